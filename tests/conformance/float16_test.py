"""Float16 models keep float32 between operators, and round only at outputs and at the file's own Casts."""

import numpy as np
import onnx
import pytest

from case import Case
from indexing_cases import CASES as INDEXING_CASES
from oracle import assert_same, model_from_text, reference_outputs
from program import compile_model, hone, hone_json, run_library, save_model

RANDOM = np.random.default_rng(16)
LARGE = np.array([300, -2, 1000, 0.5], np.float16)


def halves(*shape):
    return RANDOM.standard_normal(shape).astype(np.float16)


def outputs_of(folder, model, inputs, *flags):
    return run_library(compile_model(folder, save_model(folder, model), *flags), inputs)


def assert_rounded_once(outputs, references):
    for output, reference in zip(outputs, references, strict=True):
        assert output.dtype == (np.float16 if reference.dtype.kind == "f" else reference.dtype)
        np.testing.assert_allclose(output, reference, rtol=5e-4, atol=1e-5 * np.abs(reference).max(initial=0))


def operators_after(folder, model, step):
    return hone("inspect", save_model(folder, model), "--after", step).stdout


@pytest.mark.parametrize("is_folded", [False, True], ids=["run", "folded"])
@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("s = Mul(x, x); y = Sqrt(s)", np.abs(LARGE)),
        (
            "s = Mul(x, x); t = Transpose(s); u = Concat<axis=0>(t, x); y = Sqrt(u)",
            [300, 2, 1000, 0.5, 17.32, np.nan, 31.62, 0.707],
        ),
        ("s = Mul(x, x); y = Cast<to=1>(s)", [90000, 4, 1e6, 0.25]),
        ("y = Mul(x, x); y2 = Div(y, x)", LARGE),
        ("s = Mul(x, x); r = Cast<to=10>(s); y = Sqrt(r)", [np.inf, 2, np.inf, 0.5]),
        ("s = Mul(x, x); r = CastLike(s, x); y = Cast<to=1>(r)", [np.inf, 4, np.inf, 0.25]),
        ("s = Mul(x, x); b = BitCast<to=4>(s); y = BitCast<to=10>(b)", [np.inf, 4, np.inf, 0.25]),
        ("s = Mul(x, x); v, i = TopK(s, K); y = Sqrt(v)", [1000, 300]),
        ("c = Mul(C, C); s = Mul(x, x); t = Clip(s, , c); y = Sqrt(t)", [300, 2, 400, 0.5]),
        ("s = Mul(x, x); y = Clip(s, C)", [65504, 400, 65504, 400]),
    ],
)
def test_a_square_may_pass_the_largest_half(tmp_path, nodes, expected, is_folded):
    case = Case(nodes, x=LARGE, K=[2], C=np.float16(400))
    inputs = {} if is_folded else case.inputs()
    np.testing.assert_allclose(
        outputs_of(tmp_path, case.model(26, inputs), inputs, "--check")[-1], expected, rtol=1e-3
    )


@pytest.mark.parametrize(
    "nodes",
    [
        "n = Size(x) y = Loop(n, , zero) <body = b (int64 i, bool c, float16 t) => (bool c, float16 u)"
        "{ e = Gather(x, i) u = Add(t, e) }>",
        "y = Scan(zero, x) <num_scan_inputs=1, body = b (float16 t, float16 e) => (float16 u)"
        "{ u = Add(t, e) }>",
        """s = ReduceSum<keepdims=0>(x) c = Greater(s, zero)
           q = If(c) <then_branch = t () => (float16 a) { a = Mul(s, s) },
                      else_branch = e () => (float16 b) { b = Identity(zero) }>
           y = Sqrt(q)""",
    ],
    ids=["Loop", "Scan", "If"],
)
def test_subgraphs_hand_on_float32(tmp_path, nodes):
    model = model_from_text(f"g (float16[N] x) => (float16 y) <float16 zero = {{0}}> {{ {nodes} }}")
    (y,) = outputs_of(tmp_path, model, {"x": np.ones(5000, np.float16)})
    assert (y.dtype, y) == (np.float16, 5000)


def test_a_function_of_the_file_rounds_only_at_its_casts(tmp_path):
    model = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 17, "own" : 1]>
        g (float16[4] x) => (float16[4] y, float16[4] z) { s, r = own.Square(x) y = Sqrt(s) z = Sqrt(r) }
        <domain: "own", opset_import: ["" : 17]> Square (a) => (b, c) { b = Mul(a, a) c = Cast<to=10>(b) }"""
    )
    outputs = outputs_of(tmp_path, model, {"x": LARGE})
    assert [output.tolist() for output in outputs] == [[300, 2, 1000, 0.5], [np.inf, 2, np.inf, 0.5]]


def test_the_casts_in_a_definition_of_onnx_do_not_round(tmp_path):
    case = Case("w = HannWindow<output_datatype=10>(N); y = Cast<to=1>(w)", N=np.int64(100))
    (y,) = outputs_of(tmp_path, case.model(17, {}), {})
    np.testing.assert_allclose(y, np.hanning(101)[:-1], atol=1e-6)


def as_type(case, dtype):
    """With its floats rounded to float16, and then of the type. Resize's scales are always float32."""
    tensors = {
        name: t.astype(np.float16).astype(dtype) if t.dtype.kind == "f" and name.lower() != "scales" else t
        for name, t in case.tensors.items()
    }
    return Case(case.text, case.since, case.until, **tensors)


CHAINS = [
    Case(
        "y, y2, y3 = LSTM<hidden_size=8>(x, W, R)",
        x=(300, 2, 4),
        W=(1, 32, 4),
        R=RANDOM.uniform(-0.2, 0.2, (1, 32, 8)),
    ),
    Case(
        'y, y2 = GRU<hidden_size=4, activations=["Sigmoid", "ScaledTanh"], activation_alpha=[0.7003],'
        "activation_beta=[0.3001]>(x, W, R)",
        x=(50, 1, 3),
        W=(1, 12, 3),
        R=(1, 12, 4),
    ),
    Case(
        "c = Conv<pads=[1,1,1,1]>(x, W); n = BatchNormalization(c, S, S, S, V); r = Relu(n);"
        "p = LpPool<kernel_shape=[2,2], p=3>(r); i = InstanceNormalization(p, S, S); y = Softmax<axis=1>(i)",
        x=(1, 8, 12, 12),
        W=(8, 8, 3, 3),
        S=(8,),
        V=np.full(8, 0.3),
    ),
    Case(
        "d = DFT<axis=1>(x); y = DFT<axis=1, inverse=1>(d)", until=19, x=RANDOM.uniform(2e4, 4e4, (2, 16, 1))
    ),
    Case("a = Attention(q, k, v); y = Sub(a, q)", q=(1, 2, 9, 8), k=(1, 2, 5, 8), v=(1, 2, 5, 8)),
    *[
        case
        for case in INDEXING_CASES
        if any(op in case.text for op in ("Cum", "RoiAlign", "cubic", "Deform", "Col2Im"))
    ],
]


@pytest.mark.parametrize("case", CHAINS, ids=str)
def test_a_model_is_its_float32_twin_rounded_once(tmp_path, case):
    narrow, wide = as_type(case, np.float16), as_type(case, np.float32)
    opset = min(case.until, 26)
    references = outputs_of(tmp_path, wide.model(opset, wide.inputs()), wide.inputs())
    assert_rounded_once(
        outputs_of(tmp_path, narrow.model(opset, narrow.inputs()), narrow.inputs()), references
    )


def test_a_fused_attention_rounds_where_the_file_does(tmp_path):
    """Float16 makes 4097 equal to 4096, and the last weight 0."""
    case = Case(
        "s = MatMul(q, k); h = Cast<to=10>(s); f = Cast<to=1>(h); p = Softmax(f); r = Cast<to=10>(p);"
        "w = Cast<to=1>(r); y = MatMul(w, v)",
        q=np.tile(np.float32([4096, 1]), (2, 8, 1)),
        k=np.tile(np.float32([[1, 1, 1], [0, 1, -19]]), (2, 1, 1)),
        v=np.tile(np.float32([[1, 0], [0, 0], [0, 1e9]]), (2, 1, 1)),
    )
    model = case.model(17, case.inputs())
    assert "FusedAttention" in operators_after(tmp_path, model, "recognize-attention")
    np.testing.assert_array_equal(outputs_of(tmp_path, model, case.inputs())[0], np.tile([0.5, 0], (2, 8, 1)))


@pytest.mark.parametrize(
    ("nodes", "inputs"),
    [
        ("y = Gather(W, i)", {"i": np.array([3, 1])}),
        ("y = Add(x, W)", {"x": halves(1024, 512)}),
        ("y = MatMul(x, W)", {"x": halves(1, 1024)}),
        ("t = Transpose(W); y = MatMul(t, x)", {"x": halves(1024, 1)}),
        ("y = Gemm<transB=1>(x, W)", {"x": halves(1, 512)}),
        ("y = MatMul(x, W); y2 = MatMul(z, W)", {"x": halves(1, 1024), "z": halves(1, 1024)}),
        ("y = Add(x, W); y2 = Mul(z, W)", {"x": halves(1024, 512), "z": halves(1024, 512)}),
    ],
    ids=["table", "element-wise", "row", "column", "Gemm", "two rows", "two element-wise"],
)
def test_large_constants_stay_float16(tmp_path, nodes, inputs):
    case = Case(nodes, W=halves(1024, 512), **inputs)
    wide = as_type(case, np.float32)
    references = reference_outputs(wide.model(17, wide.inputs()), wide.inputs())
    assert_rounded_once(outputs_of(tmp_path, case.model(17, inputs), inputs), references)
    assert (tmp_path / "model.so").stat().st_size < 1.25 * case.tensors["W"].nbytes


def float32_product(weights, rows):
    model = model_from_text(f"g (float[{rows}, 512] x) => (float[?, ?] y) {{ y = MatMul(x, w) }}")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights.astype(np.float32), "w"))
    return model


@pytest.mark.parametrize(
    ("first_row", "stored"),
    [
        (np.arange(512) * 2.0**-24, "f16"),
        (np.arange(512) % 2 * 65504, "f16"),
        (np.full(512, 65536), "bf16"),
        (np.full(512, 2.0**-25), "bf16"),
        (np.full(512, 1 + 2.0**-11), "f32"),
        (np.full(512, 257 * 2.0**-25), "f32"),
    ],
)
def test_float32_weights_are_narrowed_only_without_loss(tmp_path, first_row, stored):
    weights = np.vstack([-first_row, RANDOM.integers(-100, 100, (511, 512)) / 64])
    model = float32_product(weights, 4)
    assert f" {stored}[512, 512] = Constant" in operators_after(tmp_path, model, "narrow-weights")
    (y,) = outputs_of(tmp_path, model, {"x": np.eye(4, 512, dtype=np.float32)})
    np.testing.assert_array_equal(y, weights[:4])


@pytest.mark.parametrize("target", ["native", "x86-64-v3"])
def test_a_model_with_a_cache_reads_narrow_weights(tmp_path, target):
    model = model_from_text(
        """g (float[N, 512] x, float[P, 512] past) => (float[?, 512] y)
           { k = MatMul(x, w) y = Concat<axis = 0>(past, k) }"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(halves(512, 512).astype(np.float32), "w"))
    library = compile_model(tmp_path, save_model(tmp_path, model), "--target", target)
    assert library.stat().st_size < 0.8 * 512 * 512 * 4
    for rows in (1, 7, 300):
        inputs = {"x": halves(rows, 512).astype(np.float32), "past": np.ones((2, 512), np.float32)}
        assert_same(run_library(library, inputs), reference_outputs(model, inputs))


def test_a_narrowed_weight_stays_tied_to_its_table(tmp_path):
    case = Case(
        "e = Gather(W, i); y = Gemm<transB=1>(e, W)", W=halves(1000, 512).astype(np.float32), i=[3, 1]
    )
    model = case.model(17, case.inputs())
    assert_same(outputs_of(tmp_path, model, case.inputs()), reference_outputs(model, case.inputs()))
    assert (tmp_path / "model.so").stat().st_size < 1.1 * case.tensors["W"].nbytes


def test_each_user_of_a_weight_widens_it(tmp_path):
    case = Case("a = MatMul(x, W); y = MatMul(a, W)", x=halves(1, 64), W=halves(64, 64))
    summary = hone_json("inspect", save_model(tmp_path, case.model(17, case.inputs())))
    assert all("matmul" in kernel["name"] for kernel in summary["kernels"])


@pytest.mark.parametrize(("rows", "growth"), [(1, 1), (100, 2)])
def test_branches_share_a_weight(tmp_path, rows, growth):
    model = model_from_text(
        """g (bool c, float16[N, 512] x) => (float16[N, 512] y) {
          y = If(c) <then_branch = t () => (float16[N, 512] a) { a = MatMul(x, w) },
                     else_branch = e () => (float16[N, 512] b) { b = MatMul(x, w) }> }"""
    )
    weight = halves(512, 512)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
    library = compile_model(tmp_path, save_model(tmp_path, model), "--typical-shapes", f"x:[{rows},512]")
    assert library.stat().st_size < (growth + 0.5) * weight.nbytes
