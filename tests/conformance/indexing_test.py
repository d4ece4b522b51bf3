"""Indexing, selection and sampling against ONNX Runtime, with fixed shapes, open shapes and constants."""

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from case import Case
from hone_library import Session
from indexing_cases import BEYOND_RUNTIME, CASES, IMAGE, OUT_OF_RANGE
from oracle import assert_same, reference_outputs
from program import assert_refused, compile_model, save_model

OPSET = 26


def model_of(case, inputs):
    model = case.model(case.until if case in BEYOND_RUNTIME else min(case.until, OPSET), inputs)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return model


def expected(case):
    model = model_of(case, case.inputs())
    if case in BEYOND_RUNTIME:
        return ReferenceEvaluator(model).run(None, case.inputs())
    return reference_outputs(model, case.inputs())


def opened(model):
    for tensor in model.graph.input:
        for position, dimension in enumerate(tensor.type.tensor_type.shape.dim):
            if len(tensor.name) == 1:
                dimension.dim_param = f"{tensor.name}{position}"
    return model


def session_of(folder, model):
    return Session(compile_model(folder, save_model(folder, model)))


def run(session, inputs):
    return session.run([array.copy() for array in inputs.values()])


@pytest.mark.parametrize("form", ["fixed", "open", "constant"])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_values(tmp_path, case, form):
    inputs = {} if form == "constant" else case.inputs()
    model = model_of(case, inputs)
    with session_of(tmp_path, opened(model) if form == "open" else model) as session:
        assert_same(run(session, inputs), expected(case))


@pytest.mark.parametrize(
    ("case", "name", "faults", "reason"), OUT_OF_RANGE, ids=[str(row[0]) for row in OUT_OF_RANGE]
)
def test_out_of_range_fails_the_run_and_names_the_node(tmp_path, case, name, faults, reason):
    inputs = case.inputs()
    model = model_of(case, inputs)
    model.graph.node[0].name = "culprit"
    with session_of(tmp_path, model) as session:
        before = run(session, inputs)
        for fault in faults:
            with pytest.raises(RuntimeError, match=f"culprit.*{reason}"):
                run(session, {**inputs, name: np.array(fault, inputs[name].dtype)})
        assert_same(run(session, inputs), before)


def test_constant_index_out_of_range_is_refused(tmp_path):
    case = Case("y = GatherElements(x, I)", x=(3,), I=[0, -4])
    model = save_model(tmp_path, model_of(case, case.inputs()))
    assert_refused("compile", model, "-o", tmp_path / "model.so", naming=["-4", "-3 to 2"])


def test_no_index_fits_an_empty_dimension(tmp_path):
    case = Case("y = Gather(x, i)", x=(3,), i=[0])
    nothing = {"x": np.zeros(0, np.float32), "i": np.zeros(0, np.int64)}
    with session_of(tmp_path, opened(model_of(case, case.inputs()))) as session:
        assert run(session, nothing)[0].shape == (0,)
        with pytest.raises(RuntimeError, match="index"):
            run(session, {**nothing, "i": np.zeros(1, np.int64)})


def test_top_k_puts_nan_above_infinity_and_ties_the_zeros(tmp_path):
    case = Case("y, y2 = TopK(x, K)", x=[-0.0, np.inf, -1.0, np.nan, 0.0], K=[5])
    with session_of(tmp_path, model_of(case, case.inputs())) as session:
        assert run(session, case.inputs())[1].tolist() == [3, 1, 0, 4, 2]


def test_samples_far_outside_the_image_are_zero(tmp_path):
    far = np.array(
        [[1e30, 1e30, 3e38, 3e38], [np.inf, -np.inf, 0, 0], [-1e15, -1e15, 1e15, 1e15]], np.float32
    )
    case = Case(
        "y = GridSample(x, g); y2 = RoiAlign(x, r, n)",
        x=(1, *IMAGE[1:]),
        g=far.reshape(1, 3, 2, 2)[:, ::2],
        r=far,
        n=[0] * 3,
    )
    with session_of(tmp_path, model_of(case, case.inputs())) as session:
        for output in run(session, case.inputs()):
            np.testing.assert_allclose(output, 0, atol=1e-20)
