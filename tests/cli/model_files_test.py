"""Model files as exporters and download tools leave them, and files that are no model."""

import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, run_library, save_model

X = np.array([[1, -2, 3], [-4, 5, -6]], np.float32)
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 12345\n"
WEIGHTED = "g (float[2,3] x) => (float[2,3] y) <float[3] w = {1, 2, 3}> { y = Mul(x, w) }"


def run(library, inputs):
    with Session(library) as session:
        return session.run(inputs)


def external(name, shape, location, offset=0):
    tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=shape, data_location="EXTERNAL")
    for key, value in {"location": location, "offset": offset}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def save_with_external_weight(folder, location):
    model = model_from_text(WEIGHTED)
    model.graph.initializer[0].CopyFrom(external("w", [3], location))
    return save_model(folder, model)


def test_external_data_is_found_from_any_working_directory(tmp_path):
    (tmp_path / "net").mkdir()
    np.array([1, 2, 3], np.float32).tofile(tmp_path / "net" / "w.bin")
    np.zeros(3, np.float32).tofile(tmp_path / "w.bin")
    save_with_external_weight(tmp_path / "net", "w.bin")
    hone("compile", "net/model.onnx", "-o", "model.so", cwd=tmp_path)
    assert_same(run(tmp_path / "model.so", [X]), [X * np.float32([1, 2, 3])])


@pytest.mark.parametrize(
    ("location", "content", "cause"),
    [
        ("w.bin", None, "missing"),
        ("w.bin", bytes(5), "truncated"),
        ("w.bin", LFS_POINTER, "git lfs pull"),
        ("../w.bin", bytes(12), "outside"),
    ],
)
def test_unusable_external_data(tmp_path, location, content, cause):
    folder = tmp_path / "net"
    folder.mkdir()
    if content:
        (folder / location).write_bytes(content)
    assert_refused("inspect", save_with_external_weight(folder, location), naming=[location, cause])


def test_weights_of_over_two_gigabytes(tmp_path):
    rows, columns = 1 << 19, 600
    table_bytes = rows * columns * 4
    model = model_from_text(
        "g (int64[1] i) => (float[1,600] y) { p = Gather(a, i) q = Gather(b, i) y = Sub(p, q) }"
    )
    model.graph.initializer.extend(
        external(name, [rows, columns], "tables.bin", offset)
        for name, offset in [("a", 0), ("b", table_bytes)]
    )
    with (tmp_path / "tables.bin").open("wb") as tables:
        for end, value in [(table_bytes, 5), (2 * table_bytes, 3)]:
            tables.seek(end - columns * 4)
            np.full(columns, value, np.float32).tofile(tables)
    library = compile_model(tmp_path, save_model(tmp_path, model))
    try:
        assert library.stat().st_size > 1 << 31
        assert_same(run_library(library, {"i": np.array([rows - 1])}), [np.full((1, columns), 2, np.float32)])
    finally:
        library.unlink()  # pytest keeps its folders.


def test_local_functions_with_attributes_and_defaults(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 18, "my" : 1]>
        g (float[2,3] x) => (float[2,3] y) { a = my.Twice<slope = 0.25>(x) y = my.Leaky(a) }
        <domain: "my", opset_import: ["" : 18]>
        Leaky <slope: float = 0.5> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }
        <domain: "my", opset_import: ["" : 18, "my" : 1]>
        Twice <slope> (x) => (y) { a = my.Leaky<slope: float = @slope>(x) y = Add(a, a) }""")
    outputs = run(compile_model(tmp_path, save_model(tmp_path, model)), [X])
    assert_same(outputs, [np.where(X > 0, 2 * X, X / 4)])


def test_a_function_that_calls_itself(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 18, "my" : 1]>
        g (float[2] x) => (float[2] y) { y = my.Again(x) }
        <domain: "my", opset_import: ["my" : 1]> Again (x) => (y) { y = my.Again(x) }""")
    assert_refused("inspect", save_model(tmp_path, model), naming=["Again"])


def test_declared_output_shapes_are_not_trusted(tmp_path):
    model = model_from_text("g (float[n,3] x) => (float[stale,1] y) { y = Concat<axis = 0>(x, x) }")
    library = compile_model(tmp_path, save_model(tmp_path, model))
    assert_same(run(library, [X]), [np.concatenate([X, X])])


def test_a_dimension_keeps_its_name_past_a_slice_of_positions(tmp_path):
    model = model_from_text("""g (float[batch,tokens] x) => (float[?,?] y, float[?,?] a)
        <int64[1] zero = {0}, int64[1] one = {1}> {
        n = Shape<start = 1>(x) p = Slice(table, zero, n, one) a = Add(x, p) t = Transpose(a) y = MatMul(a, t)
    }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((1, 200), np.float32), "table"))
    assert hone_json("inspect", save_model(tmp_path, model))["outputs"][1]["shape"] == ["batch", "tokens"]


def test_a_large_computed_constant_is_left_to_the_run(tmp_path):
    model = model_from_text("""g (float[300000000] x) => (float[?] y)
        <int64 last = {299999999}, int64 end = {-1}, int64 step = {-1}> {
        reversed = Range(last, end, step) y = Gather(x, reversed) }""")
    assert hone_json("inspect", save_model(tmp_path, model))["outputs"][0]["shape"] == [300_000_000]


def test_an_old_opset(tmp_path):
    model = model_from_text(
        "g (float[2,3] x) => (float[3,2] y) <float[2] w = {10, 20}> "
        "{ a = Add<broadcast = 1, axis = 0>(x, w) y = Reshape<shape = [3, 2]>(a) }",
        opset=4,
    )
    outputs = run(compile_model(tmp_path, save_model(tmp_path, model)), [X])
    assert_same(outputs, [(X + np.float32([[10], [20]])).reshape(3, 2)])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (LFS_POINTER, ["Git LFS", "git lfs pull"]),
        ("archive/data.pkl", ["PyTorch", "torch.onnx.export"]),
        ("metadata.json", ["Keras", "export"]),
        (b"\x89HDF\r\n\x1a\n" + bytes(64), ["Keras"]),
        (b"\x1c\0\0\0TFL3" + bytes(64), ["TFLite", "tf2onnx"]),
        (b"\n\x20\n\x05input\x12\x0bPlaceholder" + bytes(64), ["TensorFlow", "tf2onnx"]),
        (b'\x10\0\0\0\0\0\0\0{"a":{}}', ["safetensors"]),
    ],
    ids=["lfs", "pytorch", "keras", "hdf5", "tflite", "graphdef", "safetensors"],
)
def test_another_format_is_named(tmp_path, content, words):
    file = tmp_path / "model.onnx"
    if isinstance(content, str):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(content, "{}")
    else:
        file.write_bytes(content)
    assert_refused("inspect", file, naming=words)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("g (float[2] x) => (float[2] y) { a = Add(x, y) y = Relu(a) }", "cycle"),
        ("g (float[1000000,1000000] x) => (float y) { y = Relu(x) }", "elements"),
        ("g () => (float y) <int64[2] s = {2000000, 2000000}> { y = ConstantOfShape(s) }", "elements"),
    ],
    ids=["cycle", "input", "constant"],
)
def test_an_impossible_graph(tmp_path, graph, cause):
    assert_refused("inspect", save_model(tmp_path, model_from_text(graph)), naming=[cause])


def nested_ifs(depth):
    model = model_from_text("g (bool c, float[2,3] x) => (float[2,3] y) {}")
    graph, result = model.graph, "y"
    for level in range(depth):
        node = graph.node.add(op_type="If", input=["c"], output=[result])
        branches = [node.attribute.add(name=name, type="GRAPH").g for name in ("else_branch", "then_branch")]
        for branch, name in zip(branches, [f"e{level}", f"t{level}"], strict=True):
            branch.name = name
            branch.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [2, 3]))
        branches[0].node.add(op_type="Neg", input=["x"], output=[f"e{level}"])
        graph, result = branches[1], f"t{level}"
    graph.node.add(op_type="Relu", input=["x"], output=[result])
    return model


def test_nesting_up_to_its_limit(tmp_path):
    model, inputs = nested_ifs(16), {"c": np.array(True), "x": X}
    library = compile_model(tmp_path, save_model(tmp_path, model))
    assert_same(run(library, list(inputs.values())), reference_outputs(model, inputs))
    assert_refused("inspect", save_model(tmp_path, nested_ifs(60)), naming=["nested", "limit"])


def test_the_manual_lists_todays_operators():
    manual = (Path(__file__).parents[2] / "docs" / "operators.md").read_text()
    assert manual == hone("operators").stdout, "run: build/bin/hone operators > docs/operators.md"
    assert {"LSTM", "Resize", "NonMaxSuppression"} <= set(hone_json("operators")["converted"])
