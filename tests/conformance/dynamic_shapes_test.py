"""One library, several shapes, against ONNX Runtime; and shapes that do not fit."""

import re

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from case import as_array
from dynamic_cases import CASES, Dynamic
from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import SHARED, assert_refused, compile_model, hone_json, save_model

RANDOM = np.random.default_rng(0)


def model_of(case):
    nodes = case.nodes.replace(";", "\n")
    model = model_from_text(f"g ({case.inputs}) => (unused) {{ {nodes} }}", case.opset)
    results = [name for node in model.graph.node for name in node.output if name.startswith("y")]
    model.graph.ClearField("output")
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, results))
    model.graph.initializer.extend(
        numpy_helper.from_array(as_array(value, RANDOM), name) for name, value in case.constants.items()
    )
    return model


def check_run(session, model, arrays):
    names = [entry["name"] for entry in session.description["inputs"]]
    assert_same(session.run(arrays), reference_outputs(model, dict(zip(names, arrays, strict=True))))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_one_library_serves_each_shape(tmp_path, case):
    model = model_of(case)
    with Session(compile_model(tmp_path, save_model(tmp_path, model), *case.flags), 2) as session:
        for values, words in case.refused:
            with pytest.raises(RuntimeError, match=re.escape(words)):
                session.run([as_array(value, RANDOM) for value in values])
        for value in model.graph.input:  # The flags may have changed them.
            value.type.tensor_type.ClearField("shape")
        for values in case.runs:
            check_run(session, model, [as_array(value, RANDOM) for value in values])


def saved(folder, inputs, nodes, **constants):
    return save_model(folder, model_of(Dynamic("", inputs, nodes, [], constants=constants)))


def test_shape_arithmetic_leaves_no_kernels(tmp_path):
    nodes = """s = Shape(x); f = Cast<to=1>(s); d = Mul(f, Scales); i = Cast<to=6>(d); t = Cast<to=7>(i);
        r = Reshape(x, t); y = Relu(r)"""
    summary = hone_json("inspect", saved(tmp_path, "float[n,m] x", nodes, Scales=[2.0, 0.5]))
    assert len(summary["kernels"]) == 1


def test_equal_kernels_of_other_symbols_are_one(tmp_path):
    summary = hone_json("inspect", saved(tmp_path, "float[a,4] x, float[b,4] z", "y = Exp(x); y2 = Exp(z)"))
    assert len(summary["kernels"]) == 1


def test_inputs_keep_their_names_and_outputs_are_worked_out(tmp_path):
    text = "g (float[batch,?,width] x) => (float[stale,stale,7] y) { y = MatMul(x, W) }"
    model = model_from_text(text)
    model.graph.initializer.append(numpy_helper.from_array(as_array((4, 3), RANDOM), "W"))
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        assert session.description["inputs"][0]["shape"] == ["batch", None, 4]
        assert session.description["outputs"][0]["shape"] == ["stale", "stale", 3]


@pytest.mark.parametrize(
    ("inputs", "nodes", "flags", "words"),
    [
        ("float[n] x, int64[1] a", "y = Unsqueeze(x, a)", [], ["axes", "compile time"]),
        ("float[n] x, int64[r] s", "y = Reshape(x, s)", [], ["length of its shape", "--input-shapes"]),
        ("float[1,1,n] x, float[1,1,taps] w", "y = Conv(x, w)", [], ["filters", "taps", "--input-shapes"]),
        ("float[n] x", "y = Reshape(x, Pairs)", ["--typical-shapes", "x:[7]"], ["typical", "reshape"]),
        ("float[n,3] x", "y = Relu(x)", ["--typical-shapes", "x:[7,4]"], ["--typical-shapes", "fixed at 3"]),
        ("float[n,3] x", "y = Relu(x)", ["--typical-shapes", "z:[7,3]"], ["--typical-shapes", "'z'"]),
        ("float[] x", "y = Relu(x)", [], ["no declared shape", "--input-shapes"]),
    ],
)
def test_refusals(tmp_path, inputs, nodes, flags, words):
    assert_refused("inspect", saved(tmp_path, inputs, nodes, Pairs=[-1, 2]), *flags, naming=words)


@pytest.mark.parametrize(
    ("name", "flags", "shapes"),
    [
        ("ppocr_cls", [], [(1, 3, 48, 192), (3, 3, 37, 101)]),
        ("magika_v3_3", [], [(1, 2048), (3, 2048)]),
        (
            "ultraface_rfb_320",
            ["--input-shapes", "input:[?,3,240,320]"],
            [(1, 3, 240, 320), (2, 3, 240, 320)],
        ),
    ],
)
def test_outside_models(tmp_path, name, flags, shapes):
    file = SHARED / "onnx/models" / name / "model.onnx"
    if not file.is_file():
        pytest.skip(f"{file} is absent")
    model = onnx.load(file)
    declared = model.graph.input[0].type.tensor_type
    declared.ClearField("shape")
    model.graph.ClearField("value_info")
    with Session(compile_model(tmp_path, file, *flags)) as session:
        for shape in shapes:
            is_float = declared.elem_type == onnx.TensorProto.FLOAT
            array = as_array(shape, RANDOM) if is_float else RANDOM.integers(0, 256, shape, np.int32)
            check_run(session, model, [array])
