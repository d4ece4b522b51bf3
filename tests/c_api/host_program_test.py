"""Open dimensions, run-time checks and control flow, through the C interface and the tools that use it."""

import ctypes
import importlib.util
import resource
import subprocess
import sys

import numpy as np
import pytest

from hone_library import Session, Tensor
from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, run_library, save_model

PAIR = """g (float[batch,?,3] a, float[batch,3] b) => (float[?,?,3] y, float[?,3] z) <int64[1] one = {1}> {
  row = Unsqueeze(b, one) sum = Add(a, row) y = Softmax(sum) z = Concat<axis = 0>(b, b) }"""
DOUBLE = "g (float[n] x) => (float[?] y) { m = Neg(x) y = Concat<axis = 0>(x, m) }"
LOOK_UP = "g (int64[n] i) => (float[?] y) <float[2] table = {5, 7}> { y = Gather(table, i) }"
FILL = "g (int64[2] shape) => (float[?,?] y) { y = ConstantOfShape<value = float[1] {3}>(shape) }"
BRANCH = """g (bool c, float[n] x) => (float[?] y) {
  y = If(c) <then_branch = t () => (float[?] a) { a = Concat<axis = 0>(x, x) },
             else_branch = e () => (float[?] b) { b = ReduceSum(x) }> }"""
# One carried value grows, two swap, and the loop may end early.
LOOP = """g (int64 count, float[2] x) => (float[?] all, float[2] p, float[2] q, float[?,2] steps)
  <bool yes = {1}, float most = {1000}> {
  start = Neg(x)
  all, p, q, steps = Loop(count, yes, x, x, start) <body = b (int64 i, bool go, float[?] seen, float[2] u,
      float[2] v) => (bool on, float[?] more, float[2] v2, float[2] u2, float[2] step) {
    n = Cast<to = 1>(i) step = Add(u, n) more = Concat<axis = 0>(seen, step)
    v2 = Identity(v) u2 = Identity(step) top = ReduceMax<keepdims = 0>(step) on = Less(top, most) }> }"""
FIXED_LOOP = """g (float[5,2] x, float[2] start) => (float[2] last, float[5,2] sums) {
  last, sums = Scan(start, x) <num_scan_inputs = 1,
   body = b (float[2] s, float[2] row) => (float[2] t, float[2] u) {
    t = Add(s, row) u = Neg(t) }> }"""


def floats(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    libraries = {}

    def library_of(text):
        if text not in libraries:
            folder = tmp_path_factory.mktemp("model")
            libraries[text] = compile_model(folder, save_model(folder, model_from_text(text)))
        return libraries[text]

    return library_of


def assert_agrees(session, text, *arrays):
    names = [port["name"] for port in session.description["inputs"]]
    references = reference_outputs(model_from_text(text), dict(zip(names, arrays, strict=True)))
    assert_same(session.run(arrays), references)


def test_one_session_serves_every_shape(compiled):
    with Session(compiled(PAIR)) as session:
        for batch, rows in [(1, 1), (2, 37), (9, 300), (0, 4), (3, 0), (2, 5)]:
            assert_agrees(session, PAIR, floats(batch, rows, 3), floats(batch, 3))


def test_description_names_open_dimensions(compiled):
    with Session(compiled(PAIR)) as session:
        ports = session.description["inputs"] + session.description["outputs"]
    assert [port["shape"] for port in ports] == [
        ["batch", None, 3],
        ["batch", 3],
        ["batch", None, 3],
        [None, 3],
    ]
    assert ports[3]["typical_shape"] == [2 * ports[1]["typical_shape"][0], 3]


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((2, 4, 4), r"'a' is f32\[batch, \?, 3\].* 4 in dimension 2"),
        ((5, 4, 3), r"'sum'.*do not broadcast.*'a' \[5, 4, 3\], 'b' \[2, 3\]"),
        ((2, -4, 3), "-4 in dimension 1"),
        ((2, 2**62, 3), "beyond the limit"),
        ((0, 2**62, 3), "beyond the limit"),
    ],
)
def test_wrong_shapes_are_refused(compiled, shape, message):
    a, b = floats(2, 4, 3), floats(2, 3)
    wrong = Tensor(a.ctypes.data, 1, 3, (ctypes.c_int64 * 3)(*shape))
    with Session(compiled(PAIR)) as session:
        with pytest.raises(RuntimeError, match=message):
            session.run_tensors([wrong, Tensor.viewing(b)])
        assert_agrees(session, PAIR, a, b)


def test_an_output_may_be_the_next_input_while_memory_grows(compiled):
    expected = floats(3)
    with Session(compiled(DOUBLE)) as session:
        tensors = [Tensor.viewing(first := expected.copy())]
        for _ in range(15):
            tensors = session.run_tensors(tensors)
            expected = np.concatenate([expected, -expected])
        np.testing.assert_array_equal(tensors[0].copy(), expected)
        np.testing.assert_array_equal(first, expected[:3])


def test_memory_is_reused(compiled):
    large, small = floats(100_000), floats(10)
    with Session(compiled(DOUBLE)) as session:
        addresses = {session.run_tensors([Tensor.viewing(x)])[0].data for x in (large, small, large)}
    assert len(addresses) == 1


def test_a_failed_check_leaves_the_session_usable(compiled):
    with Session(compiled(LOOK_UP)) as session:
        with pytest.raises(RuntimeError, match=r"outside -2 to 1.*'i' \[3\]"):
            session.run([np.array([0, 2, 1])])
        assert_agrees(session, LOOK_UP, np.array([1, -2, 1, 0]))


@pytest.mark.parametrize(
    ("shape", "message"),
    [([2**50, 1], "between 0 and"), ([2**31 - 1] * 2, "overflows"), ([2**20, 2**20], "limit")],
)
def test_absurd_sizes_are_errors(compiled, shape, message):
    with Session(compiled(FILL)) as session:
        with pytest.raises(RuntimeError, match=message):
            session.run([np.array(shape)])
        assert_agrees(session, FILL, np.array([3, 2]))


def test_a_failed_allocation_is_an_error(compiled):
    script = f"""
import numpy as np, pathlib, resource
from hone_library import Session
with Session(pathlib.Path({str(compiled(FILL))!r}), 1) as session:
    used = int(open("/proc/self/statm").read().split()[0]) * {resource.getpagesize()}
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**28, used + 2**28))
    try:
        session.run([np.array([2**15, 2**15])])
    except RuntimeError as error:
        print(error, session.run([np.array([1, 2])]))"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env={"PYTHONPATH": ":".join(sys.path)}
    )
    assert "cannot get 4294967296 bytes" in printed and "[[3., 3.]]" in printed


def test_branches_give_different_shapes(compiled):
    with Session(compiled(BRANCH)) as session:
        for taken, size in [(True, 3), (False, 3), (True, 500), (False, 1)]:
            assert_agrees(session, BRANCH, np.array(taken), floats(size))


def test_loops_grow_swap_and_stop(compiled):
    with Session(compiled(LOOP)) as session:
        for count in [1, 4, 50, 2**62, 3]:
            assert_agrees(session, LOOP, np.array(count), floats(2))
        assert [output.shape for output in session.run([np.array(0), floats(2)])] == [
            (2,),
            (2,),
            (2,),
            (0, 2),
        ]


def test_fixed_shapes_allocate_nothing_in_a_run(compiled):
    class Statistics(ctypes.Structure):
        _fields_ = [
            ("before", ctypes.c_size_t * 7),
            ("in_use", ctypes.c_size_t),
            ("after", ctypes.c_size_t * 2),
        ]

    statistics = ctypes.CDLL(None).mallinfo2
    statistics.restype = Statistics
    arrays = [floats(5, 2), floats(2)]
    with Session(compiled(FIXED_LOOP), 1) as session:
        run = session.bind(arrays)
        before = statistics().in_use
        run()
        assert statistics().in_use == before
        assert_agrees(session, FIXED_LOOP, *arrays)


def test_run_takes_any_shape_and_checks_it(compiled, tmp_path):
    library = compiled(PAIR)
    inputs = {"a": floats(2, 5, 3), "b": floats(2, 3)}
    y, z = references = reference_outputs(model_from_text(PAIR), inputs)
    np.savez(tmp_path / "right.npz", y=y, z=z)
    flags = ["--expect", tmp_path / "right.npz", "--model", library.with_name("model.onnx"), "--profile"]
    assert_same(run_library(library, inputs, *flags), references)
    np.savez(tmp_path / "wrong.npz", z=z[1:])
    flags = ["--inputs", library.with_name("inputs.npz"), "--expect", tmp_path / "wrong.npz"]
    assert_refused("run", library, *flags, naming=["f32[4, 3]", "f32[3, 3]"])
    report = hone_json("run", library, "--input-shapes", "a:[4,2,3] b:[4,3]")
    assert [output["shape"] for output in report["outputs"]] == [[4, 2, 3], [8, 3]]
    assert_refused("run", library, "--input-shapes", "b:[4,4]", naming=["f32[batch, 3]"])


def test_random_indices_stay_in_range(compiled):
    library = compiled(LOOK_UP)
    assert hone_json("run", library, "--model", library.with_name("model.onnx"))["check"]["agrees"]


def test_profile_counts_iterations(compiled):
    library = compiled(FIXED_LOOP)
    report = hone_json("run", library, "--profile", "--repeat", 3, "--model", library.with_name("model.onnx"))
    assert max(kernel["calls"] for kernel in report["profile"]["kernels"]) % 5 == 0
    assert report["check"]["agrees"]


def test_exported_examples(tmp_path):
    text = """g (float16[n] x, uint64[n] u) => (float16[?] y, uint64[?] v) {
      y = Concat<axis = 0>(x, x) v = Add(u, u) }"""
    flags = ["--typical-shapes", "x:[2] u:[2]", "--c-example", "--python-loader", "--check"]
    hone("compile", save_model(tmp_path, model_from_text(text)), "-o", tmp_path / "m.so", *flags)
    subprocess.run(["cc", "-Wall", "-Wextra", "-Werror", "m_example.c", "./m.so"], cwd=tmp_path, check=True)
    printed = subprocess.check_output("./a.out", cwd=tmp_path, text=True)
    assert printed == "y f16[4]: 0x0000 0x0000 0x0000 0x0000\nv u64[2]: 0 0\n"
    specification = importlib.util.spec_from_file_location("m_loader", tmp_path / "m_loader.py")
    loader = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(loader)
    with loader.Model() as model:
        y, v = model.run([1.5, 2.0, 3.0], np.array([1, 2, 2**62], np.uint64))
    assert (y.dtype, y.tolist(), v.tolist()) == (np.float16, [1.5, 2, 3] * 2, [2, 4, 2**63])
