"""Producers write straight into their part of a Concat, so no kernel copies it."""

import numpy as np
import onnx
import pytest

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import compile_model, hone_json, save_model

# Each weight is named after its output and input channels and its side.
WEIGHTS = {
    "w8_6_1": (8, 6, 1, 1),
    "w5_6_3": (5, 6, 3, 3),
    "w4_8_3": (4, 8, 3, 3),
    "w4_12_3": (4, 12, 3, 3),
    "w7_13_1": (7, 13, 1, 1),
    "w7_16_1": (7, 16, 1, 1),
}
SAME = "<pads = [1, 1, 1, 1]>"
FIRE = f"""a = Conv(x, w8_6_1) r = Relu(a) b = Conv{SAME}(x, w5_6_3) j = Concat<axis = 1>(r, b)
           y = Conv(j, w7_13_1)"""
DENSE = f"""a = Conv(x, w8_6_1) b = Conv{SAME}(a, w4_8_3) j = Concat<axis = 1>(a, b)
            c = Conv{SAME}(j, w4_12_3) k = Concat<axis = 1>({{}}) y = Conv(k, w7_16_1)"""
# The body, and how many kernels may still copy.
CASES = {
    "branches": (FIRE, 0),
    "nested": (DENSE.format("j, c"), 0),
    "repeated": (DENSE.format("a, b, c"), 0),
    "reordered": (DENSE.format("b, a, c"), 1),
    "twice": ("a = Conv(x, w8_6_1) j = Concat<axis = 1>(a, a) y = Conv(j, w7_16_1)", 1),
    "rows": ("a = Conv(x, w8_6_1) b = Conv(x, w8_6_1) s = Sigmoid(b) y = Concat<axis = 2>(a, s)", 1),
}


def build(folder, body, shape):
    model = model_from_text(f"g (float[{shape}] x) => (float[?,?,?,?] y) {{ {body} }}")
    random = np.random.default_rng(0)
    for name, extents in WEIGHTS.items():
        if name in body:
            values = random.standard_normal(extents, np.float32)
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return model, compile_model(folder, save_model(folder, model))


def copying_kernels(session):
    return sum("concat" in kernel["name"] for kernel in session.description["kernels"])


@pytest.mark.parametrize("case", CASES)
def test_parts_are_written_in_place(tmp_path, case):
    body, copies = CASES[case]
    model, library = build(tmp_path, body, "2,6,9,7")
    x = np.random.default_rng(1).standard_normal((2, 6, 9, 7), np.float32)
    with Session(library) as session:
        assert_same(session.run([x]), reference_outputs(model, {"x": x}))
        assert copying_kernels(session) <= copies


def test_with_open_dimensions(tmp_path):
    model, library = build(tmp_path, CASES["nested"][0], "N,6,H,7")
    with Session(library) as session:
        assert copying_kernels(session) == 0
        for shape in [(1, 6, 1, 7), (3, 6, 10, 7)]:
            x = np.random.default_rng(1).standard_normal(shape, np.float32)
            assert_same(session.run([x]), reference_outputs(model, {"x": x}))


def test_a_mismatch_is_located_past_strided_parts(tmp_path):
    model, library = build(tmp_path, FIRE, "1,6,9,7")
    last = model.graph.initializer[-1]
    last.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(last), last.name))
    model.graph.node[-1].name = "last"
    report = hone_json("run", library, "--model", save_model(tmp_path, model, "other.onnx"), status=1)
    assert report["check"]["divergence"]["node"] == "last"
