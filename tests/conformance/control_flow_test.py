"""If, Loop and Scan against ONNX Runtime."""

import numpy as np
import pytest

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, save_model

YES, NO = np.array(True), np.array(False)
CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64 three = {3}, int64[1] first = {0}, bool yes = {1},
    float[3,3] w = {0.1, -0.2, 0.3, 0.4, 0.5, -0.6, 0.7, 0.8, 0.9}>"""


def floats(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def model_of(signature, nodes, opset=17):
    return model_from_text(f"g {signature} {CONSTANTS} {{ {nodes} }}", opset)


def branches(then, otherwise):
    return f"<then_branch = g () => (t) {{ {then} }}, else_branch = g () => (e) {{ {otherwise} }}>"


# For each: the signature, the nodes, and the inputs of each run.
CASES = {
    "branches with captures and weights": (
        "(bool c, float[2,3] x) => (y)",
        "v = Transpose(w) a = Relu(x) y = If(c) " + branches("t = MatMul(a, v)", "e = Add(a, x)"),
        [[c, floats(2, 3)] for c in (YES, NO)],
    ),
    "branches of different shapes": (
        "(bool[1] c, float[n,3] x) => (y, s)",
        "r = If(c) "
        + branches("t = Concat<axis=0>(x, x)", "e = Constant<value=float[1,2] {4, 5}>()")
        + " y = Softmax<axis=0>(r) s = Shape(r)",
        [[c.reshape(1), floats(n, 3)] for c, n in [(YES, 2), (NO, 2), (YES, 9)]],
    ),
    "a condition on an open dimension": (
        "(float[n,3] x) => (y)",
        "s = Shape(x) n = Gather(s, zero) c = Less(n, three) y = If(c) "
        + branches("t = Flatten<axis=0>(x)", "f = Neg(x) e = Reshape(f, s)"),
        [[floats(n, 3)] for n in (1, 5, 2)],
    ),
    "a check in the branch not taken": (
        "(bool c, int64 i, float[3] x) => (y)",
        "y = If(c) " + branches("t = Gather(x, i)", "e = ReduceSum<keepdims=0>(x)"),
        [[NO, np.array(7), floats(3)], [YES, np.array(2), floats(3)]],
    ),
    "a count, a condition and a stacked output": (
        "(int64 m, bool c, float[2,3] x) => (y, all)",
        """y, all = Loop(m, c, x) <body = g (int64 i, bool k, float[2,3] a) => (bool go, b, float[2,3] row) {
            go = Less(i, three) p = MatMul(a, w) b = Add(p, x) row = Neg(a) }>""",
        [[np.array(m), c, floats(2, 3)] for m, c in [(2, YES), (50, YES), (0, YES), (-1, YES), (5, NO)]],
    ),
    "a while loop that stacks many rows": (
        "(int64 m) => (all)",
        """all = Loop("", yes) <body = g (int64 i, bool k) => (bool go, int64 row) {
            go = Less(i, m) row = Mul(i, i) }>""",
        [[np.array(m)] for m in (3, 5000, 0)],
    ),
    "carried values that trade places and shapes": (
        "(int64 m, float[2] x, float[n] z) => (p, q)",
        """p, q = Loop(m, yes, x, z) <body = g (int64 i, bool k, float[?] a, float[?] b) => (bool go, c, d) {
            go = Identity(k) c = Identity(b) d = Concat<axis=0>(a, x) }>""",
        [[np.array(m), floats(2), floats(n)] for m, n in [(1, 3), (0, 1), (40, 5)]],
    ),
    "stacked rows of a size found at run time": (
        "(int64 m, float[6] x) => (all)",
        """all = Loop(m, "") <body = g (int64 i, bool k) => (bool go, row) {
            go = Identity(k) stop = Unsqueeze(m, first) row = Slice(x, first, stop) }>""",
        [[np.array(m), floats(6)] for m in (2, 5)],
    ),
    "nesting with captures from every level": (
        "(int64 m, float[n,3] x) => (y)",
        """v = Neg(w) y = Loop(m, yes, x) <body = g (int64 i, bool k, float[?,3] a) => (bool go, b) {
            go = Identity(k)
            b = Loop(i, yes, a) <body = g (int64 j, bool l, float[?,3] c) => (bool on, d) {
                on = Identity(l) early = Less(j, one) d = If(early) """
        + branches("t = MatMul(c, v)", "u = Sub(c, x) e = Max(u, a)")
        + "}> }>",
        [[np.array(m), floats(n, 3)] for m, n in [(4, 2), (1, 1), (3, 7)]],
    ),
    "a scan along other axes and backwards": (
        "(float[3] s, float[3,n] x, float[n,3] z) => (last, p, q)",
        """last, p, q = Scan(s, x, z) <num_scan_inputs=2, scan_input_axes=[-1, 0],
            scan_input_directions=[0, 1], scan_output_axes=[1, 0], scan_output_directions=[1, 0],
            body = g (float[3] a, float[3] b, float[3] c) => (d, e, f) {
                d = Add(a, b) e = Mul(d, c) f = MatMul(a, w) }>""",
        [[floats(3), floats(3, n), floats(n, 3)] for n in (4, 1, 9)],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_results(tmp_path, name):
    signature, nodes, runs = CASES[name]
    model = model_of(signature, nodes)
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        for arrays in runs:
            named = {info.name: array for info, array in zip(model.graph.input, arrays, strict=True)}
            assert_same(session.run(arrays), reference_outputs(model, named))


def final_graph(folder, model, *flags):
    return hone("inspect", save_model(folder, model), "--after", "plan-memory", *flags).stdout


@pytest.mark.parametrize("shape", ["2,3", "n,3"])
def test_a_known_condition_leaves_one_branch_and_the_other_may_hold_anything(tmp_path, shape):
    nodes = "s = Shape(x) n = Gather(s, zero) c = GreaterOrEqual(n, zero) y = If(c) "
    nodes += branches("t = Relu(x)", "a = Unheard(x) e = MatMul(a, nowhere)")
    graph = final_graph(tmp_path, model_of(f"(float[{shape}] x) => (y)", nodes))
    assert "<Relu>" in graph
    assert "= If(" not in graph


def test_passes_run_inside_subgraphs(tmp_path):
    nodes = "v = Neg(w) y = If(c) " + branches("u = Transpose(v) p = MatMul(x, u) t = Relu(p)", "e = Abs(x)")
    graph = final_graph(tmp_path, model_of("(bool c, float[2,3] x) => (y)", nodes))
    assert "<MatMul, Relu>" in graph
    assert "Neg" not in graph
    assert "Transpose" not in graph


SQUEEZE_IF_ONE = "s = Shape(p) n = Gather(s, zero) c = Equal(n, one) q = If(c) " + branches(
    "t = Squeeze(p, first)", "e = Identity(p)"
)


@pytest.mark.parametrize(
    ("before", "after"),
    [("p = Relu(x)", "y = Gemm<transB=1>(q, q)"), ("p = Compress<axis=0>(x, keep)", "y = Neg(q)")],
    ids=["only the other branch fits", "a count is seldom one"],
)
def test_a_conditional_squeeze_keeps_an_open_dimension(tmp_path, before, after):
    model = model_of("(float[n,3] x, bool[n] keep) => (y)", f"{before} {SQUEEZE_IF_ONE} {after}")
    inputs = {"x": floats(4, 3), "keep": np.array([True, False, True, True])}
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        assert_same(session.run(list(inputs.values())), reference_outputs(model, inputs))


@pytest.mark.parametrize(
    ("signature", "nodes", "good", "bad", "message"),
    [
        (
            "(bool c, float[2] x) => (y)",
            "y = If(c) " + branches("t = MatMul(x, w)", "e = Neg(x)"),
            [NO, floats(2)],
            [YES, floats(2)],
            "then branch was not compiled.*MatMul",
        ),
        (
            "(float[n,3] x) => (y)",
            "s = Shape(x) n = Gather(s, zero) c = Equal(n, one) y = If(c) "
            + branches("t = Squeeze(x, first)", "e = Identity(x)"),
            [floats(1, 3)],
            [floats(2, 3)],
            r"'x' is f32\[1, 3\]",  # The one size that the compiled branch serves.
        ),
        (
            "(int64 m, float[2] x) => (all)",
            """y, all = Loop(m, yes, x) <body = g (int64 i, bool k, float[?] a) => (bool go, b, row) {
                go = Identity(k) b = Concat<axis=0>(a, x) row = Neg(a) }>""",
            [np.array(1), floats(2)],
            [np.array(2), floats(2)],
            "scan output.*changes its size",
        ),
    ],
    ids=["a branch that does not fit", "branches of different ranks", "stacked rows that grow"],
)
def test_errors_at_run_time(tmp_path, signature, nodes, good, bad, message):
    file = save_model(tmp_path, model_of(signature, nodes))
    flags = ["--typical-shapes", "x:[1,3]"] if "[n,3]" in signature else []
    with Session(compile_model(tmp_path, file, *flags)) as session:
        before = session.run(good)
        with pytest.raises(RuntimeError, match=message):
            session.run(bad)
        assert_same(session.run(good), before)


@pytest.mark.parametrize(
    ("nodes", "naming"),
    [
        ("y = If(c) " + branches("t = Unheard(x)", "e = Neg(x)"), ["unsupported", "Unheard", "'t'"]),
        ("y = If(c) " + branches("t = Flatten(x)", "e = Neg(x)"), ["If", "rank"]),
        ("y = If(x) " + branches("t = Abs(x)", "e = Neg(x)"), ["If", "condition"]),
        ('y = Loop("", "", x) <body = g (i, k, a) => (k, b) { b = Neg(a) }>', ["Loop", "never end"]),
        (
            "y = Loop(three, c, x) <body = g (i, k, a) => (k, b) { b = Unsqueeze(a, first) }>",
            ["Loop", "rank"],
        ),
        ("y = Loop(three, c, x) <body = g (i, k) => (k, b) { b = Neg(x) }>", ["Loop", "2 inputs"]),
        ("y = Scan(x, w) <num_scan_inputs=2, body = g (a, b) => (d) { d = Add(a, b) }>", ["Scan", "length"]),
    ],
)
def test_refusals(tmp_path, nodes, naming):
    assert_refused(
        "inspect", save_model(tmp_path, model_of("(bool c, float[2] x) => (y)", nodes)), naming=naming
    )
