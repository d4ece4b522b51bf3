"""A library's description repeats what the file says about its model."""

from pathlib import Path

import onnx
import onnxruntime

from hone_library import Session
from oracle import model_from_text
from program import compile_model, save_model

GRAPH = """net (float[n, 4] x) => (float[rows, four] y, float[twice, 4] z, float[?, 4] w)
    { y = Relu(x) z = Concat<axis=0>(x, x) w = Neg(x) }"""


def test_metadata_is_what_onnx_runtime_reads(tmp_path: Path) -> None:
    model = model_from_text(GRAPH)
    model.producer_name, model.producer_version, model.domain, model.model_version = (
        "lab",
        "2.1",
        "org.lab",
        2**40,
    )
    model.doc_string, model.graph.doc_string = '"*/ \\ ??/ %s {0}\n', "\u732b \U0001f408"
    onnx.helper.set_model_props(model, {"names": "{0: 'cat'}", "": "a\0b", "long": "x" * 100_000})
    meta = onnxruntime.InferenceSession(model.SerializeToString()).get_modelmeta()
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        description = session.description
    assert description["metadata"] == meta.custom_metadata_map
    names = ["producer_name", "domain", "description", "version", "graph_name", "graph_description"]
    assert description["model"] == {
        "producer_version": "2.1",
        **{name: getattr(meta, name) for name in names},
    }
    assert [port["shape"] for port in description["outputs"]] == [["rows", 4], ["twice", 4], ["n", 4]]


def test_any_bytes_stay_text(tmp_path: Path) -> None:
    model = model_from_text(GRAPH)
    onnx.helper.set_model_props(model, {"key@@": "value@@"})
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString().replace(b"@@", b"\xff\x01"))
    with Session(compile_model(tmp_path, tmp_path / "model.onnx")) as session:
        assert session.description["metadata"] == {"key\ufffd\x01": "value\ufffd\x01"}
        assert session.description["model"]["version"] is None
