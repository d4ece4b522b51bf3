"""Open dimensions that turn out to be 1, in broadcasting and in Squeeze, against ONNX Runtime."""

import itertools
import random

import numpy as np
import pytest
from onnx import helper, numpy_helper

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, save_model

RANDOM = np.random.default_rng(0)
CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64[1] first = {0}, int64[1] second = {1},
    int64[1] rest = {-1}, float half = {0.5}>"""


def floats(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def model_of(inputs, nodes, **weights):
    """Results named y, y2, ... are the outputs, and `weights` are shapes."""
    model = model_from_text(f"g ({inputs}) => (unused) {CONSTANTS} {{ {nodes} }}")
    results = [name for node in model.graph.node for name in node.output if name.startswith("y")]
    model.graph.ClearField("output")
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, results))
    for name, shape in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(floats(*shape) / 4, name))
    return model


def named(model, arrays):
    return {info.name: array for info, array in zip(model.graph.input, arrays, strict=True)}


def serves_as_the_reference_does(session, model, arrays):
    """Returns whether the two took these inputs."""
    for info in model.graph.input:  # ONNX Runtime reuses a buffer on the word of a name.
        for dimension in info.type.tensor_type.shape.dim:
            dimension.ClearField("dim_param")
    try:
        references = reference_outputs(model, named(model, arrays))
    except Exception as error:
        if "ONNXRuntimeError" not in str(error):
            raise
        with pytest.raises(RuntimeError):
            session.run(arrays)
        return False
    assert_same(session.run(arrays), references)
    return True


# Each keeps the form [?, ?, 4].
STEPS = [
    "{0} = Add({1}, {2})",
    "{0} = Mul({1}, {2})",
    "{0} = Max({1}, {2}, {3})",
    "{0}c = Less({1}, half) {0} = Where({0}c, {2}, {3})",
    "{0}m = MatMul({1}, W) {0} = Sub({0}m, {2})",
    "{0}s = Shape({2}) {0} = Expand({1}, {0}s)",
    "{0}s = Softmax<axis=1>({1}) {0} = Add({0}s, {2})",
    "{0} = Add({1}, Rows)",
    "{0}t = Transpose<perm=[0,2,1]>({2}) {0}s = MatMul({1}, {0}t) "
    "{0}p = Softmax({0}s) {0} = MatMul({0}p, {2})",
    "{0} = If(flag) <then_branch = g () => (t{0}) {{ t{0} = Add({1}, {2}) }}, "
    "else_branch = g () => (e{0}) {{ e{0} = Mul({1}, {3}) }}>",
]


def random_model(seed):
    choices = random.Random(seed)
    tensors = ["a", "b", "c"]
    inputs = [f"float[{choices.choice('nn?k')},{choices.choice('mm?n')},4] {name}" for name in tensors]
    nodes = []
    for number in range(5):
        operands = [tensors[-1], *choices.sample(tensors[:-1], 2)]
        nodes.append(choices.choice(STEPS).format(f"v{number}", *operands))
        tensors.append(f"v{number}")
    nodes.append("y = MatMul(v4, W) y2 = Add(v1, b)")
    return model_of(", ".join([*inputs, "bool flag"]), " ".join(nodes), W=(4, 4), Rows=(3, 4))


@pytest.mark.parametrize("seed", range(3))
def test_any_open_dimension_may_be_one(tmp_path, seed):
    model = random_model(seed)
    served = 0
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 2) as session:
        for sizes in itertools.product([1, 2], [1, 3], repeat=3):
            arrays = [floats(*sizes[i : i + 2], 4) for i in (0, 2, 4)]
            flag = np.array(RANDOM.random() < 0.5)
            served += serves_as_the_reference_does(session, model, [*arrays, flag])
        misfit = [floats(2, 3, 4), floats(5, 2, 4), floats(2, 3, 4), np.array(True)]
        assert not serves_as_the_reference_does(session, model, misfit)
    assert served == 64


FEED_FORWARD = "w = Transpose(W) u = MatMul(o, w) v = Relu(u) d = MatMul(v, V) y = Add(d, x)"


def test_equal_sizes_keep_their_kernels_and_the_weights_are_shared(tmp_path):
    weights = {"W": (4096, 96), "V": (4096, 96)}
    attention = """h = Add(x, bias) t = Transpose<perm=[0,2,1]>(h) s = MatMul(h, t) m = Add(s, mask)
        p = Softmax(m) o = MatMul(p, h) """
    inputs = "float[b,s,96] x, float[b,s,96] bias, float[b,s,s] mask"
    model = model_of(inputs, attention + FEED_FORWARD, **weights)
    file = save_model(tmp_path, model)
    library = compile_model(tmp_path, file)

    def kernels_that_run(*shapes):
        np.savez(tmp_path / "in.npz", **named(model, [floats(*shape) for shape in shapes]))
        flags = [
            "--inputs",
            tmp_path / "in.npz",
            "--model",
            file,
            "--profile",
        ]  # The model checks the result.
        return [
            kernel["name"]
            for kernel in hone_json("run", library, *flags)["profile"]["kernels"]
            if kernel["calls"]
        ]

    def bytes_in_file_and_memory():
        with Session(library) as session:
            return library.stat().st_size + session.description["prepared_bytes"]

    equal = kernels_that_run((2, 5, 96), (2, 5, 96), (2, 5, 5))
    assert sorted(equal) == sorted(kernel["name"] for kernel in hone_json("inspect", file)["kernels"])
    assert any("attention" in name for name in equal)
    assert any(name.endswith("_fallback") for name in kernels_that_run((1, 5, 96), (2, 1, 96), (1, 1, 5)))
    with_fallback = bytes_in_file_and_memory()
    compile_model(
        tmp_path,
        save_model(tmp_path, model_of("float[b,s,96] x", "o = Softmax(x) " + FEED_FORWARD, **weights)),
    )
    assert with_fallback - bytes_in_file_and_memory() < 4096 * 96 * 4 / 2


def test_a_model_that_assumes_nothing_has_no_fallback(tmp_path):
    model = model_of(
        "float[n,4] a, float[n,4] b", "s = Add(a, b) c = Concat<axis=1>(s, a, b) y = MatMul(c, W)", W=(12, 3)
    )
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        assert not any(kernel.get("fallback") for kernel in session.description["kernels"])


def squeeze_if_one(result, tensor):
    """As PyTorch exports tensor.squeeze(0)."""
    return f"""{result}s = Shape({tensor}) {result}n = Gather({result}s, zero)
        {result}c = Equal({result}n, one)
        {result} = If({result}c) <then_branch = g () => (t) {{ t = Squeeze({tensor}, first) }},
            else_branch = g () => (e) {{ e = Identity({tensor}) }}>"""


def counts_kept(*counts):
    return [[floats(4, 3), np.arange(4) < count] for count in counts]


# For each: the inputs, the nodes, and the inputs of each run.
SQUEEZES = {
    "two open dimensions, and a layer before they rejoin": (
        "float[n,m,3] x",
        "q = Squeeze(x) p = MatMul(q, W) r = Relu(p) s = Shape(x) b = Reshape(r, s) y = Add(b, x)",
        [[floats(n, m, 3)] for n in (1, 2) for m in (1, 4)],
    ),
    "a count of detections": (
        "float[n,3] x, bool[n] keep",
        """z = NonZero(keep) i = Squeeze(z) g = Gather(x, i) e = Exp(g) y = Reshape(e, rest)
        s = Shape(g) y2 = Size(s) c = Compress<axis=0>(x, keep) y3 = Add(c, g)""",
        counts_kept(0, 1, 3),
    ),
    "a count under an If, whose shape is read": (
        "float[n,3] x, bool[n] keep",
        f"""c = Compress<axis=0>(x, keep) {squeeze_if_one("q", "c")} s = Shape(q) k = Gather(s, rest)
        t2 = Concat<axis=0>(rest, k) r = Reshape(q, t2) p = MatMul(r, W)
        j = Concat<axis=0>(k, rest) y = Reshape(p, j)""",
        counts_kept(1, 2, 4),
    ),
    "two ranks that meet, and one after them": (
        "float[n,3] a, float[m,3] b",
        f"""p = Squeeze(a) {squeeze_if_one("q", "b")} s = Mul(p, q) r = Add(s, a) u = Squeeze(r)
        y = Add(u, r)""",
        [[floats(n, 3), floats(m, 3)] for n, m in [(1, 1), (1, 2), (2, 1), (2, 2)]],
    ),
    "a rank that leaves a branch open": (
        "float[n,3] x, bool c",
        """q = If(c) <then_branch = g () => (t) { t = Squeeze(x) },
            else_branch = g () => (e) { e = Flatten<axis=0>(x) }> h = Add(q, half) y = Reshape(h, rest)""",
        [[floats(n, 3), np.array(c)] for n in (1, 2) for c in (True, False)],
    ),
    "a long way before they rejoin": (
        "float[n,3] x",
        "v0 = Squeeze(x) " + " ".join(f"v{i + 1} = Sin(v{i})" for i in range(300)) + " y = Add(v300, x)",
        [[floats(1, 3)], [floats(2, 3)]],
    ),
}


@pytest.mark.parametrize("name", SQUEEZES)
def test_readers_are_compiled_for_both_ranks(tmp_path, name):
    inputs, nodes, runs = SQUEEZES[name]
    model = model_of(inputs, nodes, W=(3, 3))
    assert hone("compile", save_model(tmp_path, model), "-o", tmp_path / "model.so").stderr == ""
    with Session(tmp_path / "model.so") as session:
        for arrays in runs:
            assert serves_as_the_reference_does(session, model, arrays)


def test_what_follows_the_rejoining_is_compiled_once(tmp_path):
    model = model_of("float[n,3] x", "q = Squeeze(x) s = Add(q, x) y = MatMul(s, W)", W=(3, 3))
    graph = hone("inspect", save_model(tmp_path, model), "--after", "import").stdout
    assert (graph.count("= Add("), graph.count("= MatMul(")) == (2, 1)


@pytest.mark.parametrize(
    ("flags", "served", "refused"), [([], 2, 1), (["--typical-shapes", "x:[1,3]"], 1, 2)]
)
def test_an_output_keeps_one_rank(tmp_path, flags, served, refused):
    model = model_of("float[n,3] x", "q = Squeeze(x) y = Neg(q)")
    result = hone("compile", save_model(tmp_path, model), "-o", tmp_path / "model.so", *flags)
    assert result.stderr.count("the output 'y' would vary") == 1
    with Session(tmp_path / "model.so") as session:
        assert serves_as_the_reference_does(session, model, [floats(served, 3)])
        with pytest.raises(RuntimeError):
            session.run([floats(refused, 3)])


@pytest.mark.parametrize("is_chain", [False, True], ids=["at once", "one by one"])
def test_a_concat_of_many_open_inputs(tmp_path, is_chain):
    names = [f"x{i}" for i in range(300)]
    nodes = f"c = Concat<axis=0>({', '.join(names)})"
    if is_chain:
        nodes = " ".join(f"c{i} = Concat<axis=0>(c{i - 1}, x{i})" for i in range(1, 300)).replace("c0", "x0")
        nodes += " c = Identity(c299)"
    inputs = ", ".join(f"float[?,2] {name}" for name in names)
    model = model_of(inputs, nodes + " t = Transpose(c) y = MatMul(c, t)")
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        assert serves_as_the_reference_does(session, model, [floats(i % 3, 2) for i in range(300)])


def test_only_stored_tensors_have_a_limit_on_elements(tmp_path):
    inputs, nodes = "float[2048,1,513] a, float[1,2048,513] b", "d = Sub(a, b) s = Mul(d, d) "
    file = save_model(tmp_path, model_of(inputs, nodes + "y = ReduceSum<keepdims=0>(s, rest)"))
    a, b = floats(2048, 1, 513), floats(1, 2048, 513)
    with Session(compile_model(tmp_path, file)) as session:
        (distances,) = session.run([a, b])
    rows, columns = a[:, 0].astype(np.float64), b[0].astype(np.float64)
    expected = (rows**2).sum(1)[:, None] + (columns**2).sum(1) - 2 * rows @ columns.T
    np.testing.assert_allclose(distances, expected, rtol=1e-5)
    file = save_model(tmp_path, model_of(inputs, nodes + "y = Neg(s)"))
    assert_refused(
        "inspect", file, naming=["model.onnx", "node 'y'", "2147483648 elements in a stored tensor"]
    )


FIRST_ROW = "v = Slice(b, first, second, first) y = Mul(a, v)"
EMPTY_BRANCH = """c = Size(b) flag = Less(c, one) y = If(flag) <else_branch = g () => (e) { e = Relu(a) },
    then_branch = g () => (t) { t = Slice(a, first, first, first) }>"""


@pytest.mark.parametrize(
    ("names", "nodes", "rows"),
    [
        ("nn", "q = Squeeze(a) y = Add(q, b)", [(3, 3), (3, 1), (1, 3)]),
        ("nm", "y = Gemm(a, W, b)", [(3, 3), (3, 1)]),
        ("nm", "y = LayerNormalization(a, b, b)", [(3, 3), (3, 1)]),
        ("nm", FIRST_ROW, [(2, 3), (1, 0), (0, 0), (0, 2)]),
        ("nm", EMPTY_BRANCH, [(2, 0), (2, 1)]),
    ],
)
def test_other_operands_that_may_be_one_or_empty(tmp_path, names, nodes, rows):
    model = model_of(f"float[{names[0]},4] a, float[{names[1]},4] b", nodes, W=(4, 4))
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        for counts in rows:
            assert serves_as_the_reference_does(session, model, [floats(count, 4) for count in counts])
