"""Models that are cut at inner tensors, and the cuts that a refusal suggests."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from hone_library import Session
from oracle import assert_same, model_from_text
from program import assert_refused, compile_model, hone, save_model

X = np.array([[1, -2, 3], [-4, 5, -6]], np.float32)
UNSUPPORTED_TAIL = """g (float[2,3] x, float[1] late) => (float y) {
    a = Relu(x) b = Neg(a) [first] c = lab.Sharpen(b) [second] d = lab.Sharpen(c)
    [third] y = lab.Blur(d, late)
}"""
UNSUPPORTED_HEAD = """g (string[n] text, float[n,3] x) => (float y) <float[n,3] declared> {
    declared, bare = lab.Read(text) a, b = Split<axis=1>(x, sizes) sizes = Constant<value_ints=[1,2]>()
    c = Mul(declared, a) d = Gather(c, bare) y = Concat<axis=1>(d, b)
}"""


def run(library: Path, inputs: list[np.ndarray]) -> list[np.ndarray]:
    with Session(library) as session:
        return session.run(inputs)


def test_one_message_lists_every_unsupported_node(tmp_path):
    model = save_model(tmp_path, model_from_text(UNSUPPORTED_TAIL))
    words = ["lab.Sharpen", "'first', 'second'", "lab.Blur", "'third'", "--output-tensors at 'b'"]
    assert_refused("inspect", model, naming=words)


def test_a_cut_drops_what_follows(tmp_path):
    model = save_model(tmp_path, model_from_text(UNSUPPORTED_TAIL))
    outputs = run(compile_model(tmp_path, model, "--output-tensors", "b, a"), [X])
    assert_same(outputs, [-np.maximum(X, 0), np.maximum(X, 0)])


@pytest.mark.parametrize(("names", "cause"), [("z", "no such tensor"), ("first", "'c'"), ("a,a", "twice")])
def test_a_wrong_cut(tmp_path, names, cause):
    model = save_model(tmp_path, model_from_text(UNSUPPORTED_TAIL))
    assert_refused("inspect", model, "--output-tensors", names, naming=[cause])


def test_inner_tensors_become_inputs(tmp_path: Path) -> None:
    """One has a type in the file, one a type from the user, and one the type that Hone works out."""
    model = save_model(tmp_path, model_from_text(UNSUPPORTED_HEAD))
    flags = ["--input-tensors", "declared, bare:i64", "--input-tensors", "a", "--input-shapes", "bare:[?]"]
    with Session(compile_model(tmp_path, model, *flags)) as session:
        inputs = [(port["name"], port["dtype"], port["shape"][1:]) for port in session.description["inputs"]]
        assert inputs == [("x", 1, [3]), ("declared", 1, [3]), ("bare", 7, []), ("a", 1, [1])]
        scale = np.float32([[2], [3]])
        outputs = session.run([X, -X, np.array([1, 0]), scale])
    assert_same(outputs, [np.hstack([(-X * scale)[::-1], X[:, 1:]])])

    project = {"hone_project": 3, "model": model.name, "input_tensors": ["declared"], "output_tensors": ["c"]}
    (tmp_path / "cut.hone").write_text(json.dumps(project))
    hone("compile", "--project", tmp_path / "cut.hone", "-o", tmp_path / "cut.so")
    with Session(tmp_path / "cut.so") as session:
        assert [port["name"] for port in session.description["inputs"]] == ["x", "declared"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("a:i7", "no such tensor"),
        ("x", "an input already"),
        ("c,declared", "no output then depends"),
        ("declared,bare", "--input-shapes"),
    ],
)
def test_wrong_input_tensors(tmp_path: Path, names: str, cause: str) -> None:
    model = save_model(tmp_path, model_from_text(UNSUPPORTED_HEAD))
    assert_refused("inspect", model, "--input-tensors", names, naming=[cause])


@pytest.mark.parametrize(
    ("nodes", "suggestions"),
    [
        ("a = MatMul(x, v) b = MatMul(a, w) c = lab.Odd(b) y = Add(c, a)", ["output-tensors at 'b', 'a'"]),
        ("a = Relu(x) b = Neg(a) c = lab.Odd(b) y = MatMul(c, w)", ["input-tensors at 'c'"]),
        (
            "a = MatMul(x, v) c = lab.Odd(a) y = MatMul(c, w)",
            ["output-tensors at 'a'", "input-tensors at 'c'"],
        ),
        ("a = MatMul(x, v) s = Shape(a) z = ConstantOfShape(s) y = lab.Odd(z)", []),
        ("a = Relu(x) b = lab.Odd(a) c = MatMul(b, v) d = MatMul(c, w) y = lab.Odd(d)", []),
        ("a = Relu(x) b = lab.Product(a, w) y = Relu(b)", []),
    ],
)
def test_a_suggested_cut_keeps_most_of_the_work(tmp_path: Path, nodes: str, suggestions: list[str]) -> None:
    model = model_from_text(f"g (float[2,32] x) => (float y) {{ {nodes} }}")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.eye(32, dtype="f"), name) for name in "vw")
    message = hone("inspect", save_model(tmp_path, model), status=1).stderr
    assert re.findall(r"--(\w+-tensors at '\w'(?:, '\w')*)", message) == suggestions
