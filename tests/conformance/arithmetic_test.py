"""Arithmetic operators through compiled libraries, with fixed and with open dimensions."""

import platform

import numpy as np
import pytest

from arithmetic_cases import CASES, HALVES, RANDOM, half
from case import Case
from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, run_library, save_model

NEWEST_ORACLE_OPSET = 23


def model_of(case):
    return case.model(min(case.until, NEWEST_ORACLE_OPSET), case.inputs())


def outputs_of(folder, model, inputs, *flags):
    return run_library(compile_model(folder, save_model(folder, model), *flags), inputs)


def with_open_dimensions(model):
    """Each size above 2 gets a name of its own, so the compiler knows of no two that are equal."""
    for position, tensor in enumerate(model.graph.input):
        for axis, dimension in enumerate(tensor.type.tensor_type.shape.dim):
            is_group_channel = axis == 1 and model.graph.node[0].op_type == "GroupNormalization"
            if dimension.dim_value > 2 and not is_group_channel:
                dimension.dim_param = f"size_{position}_{axis}"
    return model


@pytest.mark.parametrize("case", CASES, ids=str)
@pytest.mark.parametrize("prepare", [lambda model: model, with_open_dimensions], ids=["fixed", "open"])
def test_against_onnx_runtime(tmp_path, case, prepare):
    references = reference_outputs(model_of(case), case.inputs())
    assert_same(outputs_of(tmp_path, prepare(model_of(case)), case.inputs()), references)


@pytest.mark.parametrize("case", HALVES, ids=str)
@pytest.mark.parametrize("target", ["host", "x86-64"] if platform.machine() == "x86_64" else ["host"])
def test_float16_is_float32_rounded_once(tmp_path, case, target):
    wide = Case(case.text, case.since, **{name: t.astype(np.float32) for name, t in case.tensors.items()})
    references = reference_outputs(model_of(wide), wide.inputs())
    outputs = outputs_of(tmp_path, model_of(case), case.inputs(), "--target", target)
    for output, reference in zip(outputs, references, strict=True):
        assert output.dtype == (np.float16 if reference.dtype == np.float32 else reference.dtype)
        np.testing.assert_allclose(output, reference, rtol=5e-4, atol=1e-5 * np.abs(reference).max())


@pytest.mark.parametrize("size", [1, 3, 12])
def test_determinant(tmp_path, size):
    matrices = RANDOM.standard_normal((5, size, size))
    matrices[0, 0, 0] = 0
    case = Case("y = Det(x)", since=11, x=matrices)
    assert_same(outputs_of(tmp_path, model_of(case), case.inputs()), [np.linalg.det(matrices)])


def test_what_onnx_runtime_lacks(tmp_path):
    x = np.array([-7.5, -0.0, 1e-9, 4, np.inf], np.float32)
    spectrum = RANDOM.standard_normal((3, 6, 2), np.float32)
    case = Case(
        "y = Mod(x, D); y2 = Log1p(x); y3 = Expm1(x); y4 = BitCast<to=6>(x); y5 = BitCast<to=5>(h);"
        "y6 = DFT<inverse=1, onesided=1>(s); y7 = Gemm<transB=1, alpha=2.0>(s, W, B)",
        x=x,
        D=[[2.0], [-2.0]],
        h=half(19),
        s=spectrum,
        W=(4, 2),
        B=(4,),
    )
    t = case.tensors
    with np.errstate(invalid="ignore"):
        references = [
            np.mod(x, t["D"]),
            np.log1p(x),
            np.expm1(x),
            x.view(np.int32),
            t["h"].view(np.int16),
            np.fft.irfft(spectrum.view(np.complex64), axis=1).astype(np.float32),
            2 * spectrum @ t["W"].T + t["B"],
        ]
    outputs = outputs_of(tmp_path, case.model(29, case.inputs()), case.inputs())
    assert_same(outputs, references)
    np.testing.assert_allclose([outputs[1][2], outputs[2][2]], 1e-9, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('y = Einsum<equation="ij,jk->ik">(x, x)', "dimensions of 4 and 3"),
        ('y = Einsum<equation="ijk->i">(x)', "does not fit"),
        ('y = Einsum<equation="ij->ii">(x)', "twice"),
        ('y = Einsum<equation="i.j">(x)', "only letters"),
        ("y = Det(x)", "square"),
        ("y = BitwiseNot(x)", "integers"),
        ("y = BitCast<to=7>(x)", "differ in size"),
        ('y = Gelu<approximate="fast">(x)', "approximate"),
        ("y = LpNormalization<p=3>(x)", "1 or 2"),
        ("y = GroupNormalization<num_groups=3>(x, x, x)", "equal groups"),
        ("y = DFT(x)", "last dimension"),
        ("y = QuantizeLinear(x, x)", "scale"),
    ],
)
def test_mistakes_are_refused(tmp_path, text, reason):
    model = model_from_text(f"wrong (float[3, 4] x) => (float[?] y) {{ {text} }}", 26)
    assert_refused(
        "compile", save_model(tmp_path, model), "-o", tmp_path / "model.so", naming=["node 'y'", reason]
    )


def test_the_phase_of_a_negative_mean_is_pi(tmp_path):
    """Exporters spell atan2 with a test of the imaginary part against 0."""
    model = model_from_text("g (float[1,20,1] x) => (y) { y = DFT<onesided=1>(x) }")
    inputs = {"x": -np.ones((1, 20, 1), np.float32)}
    (spectrum,) = run_library(compile_model(tmp_path, save_model(tmp_path, model)), inputs)
    assert spectrum[0, 0, 0] == -20
    assert 0 < spectrum[0, 0, 1] < 1e-14
