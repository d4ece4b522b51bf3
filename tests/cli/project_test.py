import json
import shutil

import pytest

from oracle import model_from_text
from program import assert_refused, hone, hone_json, save_model

MODEL = "g (float[batch,8] x) => (float[batch,8] y) { e = Exp(x)  y = Relu(e) }"


def save_project(folder, **fields):
    save_model(folder, model_from_text(MODEL), "模型 #1.onnx")
    project = {"hone_project": 1, "model": "模型 #1.onnx", "input_shapes": "x:[3,8]", **fields}
    (folder / "p.hone").write_text(json.dumps(project, ensure_ascii=False, indent=2))
    return folder / "p.hone"


def test_project_equals_its_flags_wherever_it_is_moved(tmp_path):
    first = tmp_path / "first"
    first.mkdir()
    save_project(first, prefix="net", disabled_passes=["fuse-operators"])
    flags = ["--input-shapes", "x:[3,8]", "--prefix", "net", "--disable-pass", "fuse-operators"]
    assert hone_json("compile", *flags, first / "模型 #1.onnx", "-o", first / "m.so")["kernels"] == 2
    expected = (first / "m.so").read_bytes()

    moved = shutil.move(first, tmp_path / "别处 2")
    hone("compile", "--project", "别处 2/p.hone", "-o", "m.so", cwd=tmp_path)
    assert (tmp_path / "m.so").read_bytes() == expected
    assert (tmp_path / "m.h").read_bytes() == (moved / "m.h").read_bytes()


def test_unfinished_work_changes_nothing_and_stays(tmp_path):
    hone("compile", "--project", save_project(tmp_path), "-o", tmp_path / "m.so")
    expected = (tmp_path / "m.so").read_bytes()
    project = save_project(
        tmp_path,
        hone_project=2,
        drafts={"exp_relu": ["split ?["], "gone": []},
        run_input={"source": "arrays", "arrays": "absent.npz"},
        tuning_budget={"trials": 5},
    ).rename(tmp_path / "P.HONE")
    text = project.read_bytes()
    assert "draft for exp_relu" in hone("compile", "--project", project, "-o", tmp_path / "m.so").stderr
    assert (tmp_path / "m.so").read_bytes() == expected and project.read_bytes() == text


def test_a_project_gives_the_soname(tmp_path):
    hone("compile", "--project", save_project(tmp_path, soname="libnet.so.7"), "-o", tmp_path / "m.so")
    assert b"libnet.so.7\0" in (tmp_path / "m.so").read_bytes()
    hone("compile", "--project", tmp_path / "p.hone", "--soname", "libnet.so.8", "-o", tmp_path / "m.so")
    assert b"libnet.so.8\0" in (tmp_path / "m.so").read_bytes()


def test_project_saved_by_a_windows_editor(tmp_path):
    project = save_project(tmp_path)
    project.write_bytes(b"\xef\xbb\xbf" + project.read_bytes().replace(b"\n", b"\r\n"))
    assert hone_json("compile", "--project", project, "-o", tmp_path / "m.so")["kernels"] == 1


def test_a_schedule_stays_with_its_kernel_when_names_shift(tmp_path):
    def save(inputs, outputs, nodes):
        return save_model(tmp_path, model_from_text(f"g ({inputs}) => ({outputs}) {{ {nodes} }}"), "m.onnx")

    def compile_with(*keys):
        project = {"hone_project": 3, "model": "m.onnx", "schedules": {key: ["schedule 1"] for key in keys}}
        (tmp_path / "p.hone").write_text(json.dumps(project))
        result = hone("compile", "--project", tmp_path / "p.hone", "-o", tmp_path / "m.so", "--json")
        kept = [each["kernel"] for each in json.loads(result.stdout)["schedules"] if each["source"] == "user"]
        return kept, result.stderr

    [kernel] = hone_json("inspect", save("float[8] x", "float[8] y", "y = Relu(x)"))["kernels"]
    assert compile_with(kernel["key"]) == (["relu"], "")
    kept, warnings = compile_with(kernel["key"], "relu")
    assert kept == ["relu"] and "another schedule" in warnings

    save("float[5] a, float[8] x", "float[5] b, float[8] y", "b = Relu(a)  y = Relu(x)")
    assert compile_with(kernel["key"]) == (["relu_2"], "")
    assert compile_with("relu") == (["relu"], "")

    save("float[9] x", "float[9] y", "y = Relu(x)")
    kept, warnings = compile_with(kernel["key"])
    assert kept == [] and "no such kernel" in warnings


def test_a_key_is_the_same_at_any_typical_shape_and_in_every_release(tmp_path):
    graph = "g (float[m] a, float[n] x) => (float[m] b, float[n] y) { b = Relu(a)  y = Relu(x) }"
    model = save_model(tmp_path, model_from_text(graph))
    for shapes in ("a:[8] x:[64]", "a:[100] x:[2]"):
        kernels = hone_json("inspect", model, "--typical-shapes", shapes)["kernels"]
        assert [kernel["key"] for kernel in kernels] == ["relu#09a542a249e57d62", "relu_2#09a542a249e57d63"]


def test_what_cannot_be_used_is_named(tmp_path):
    schedules = {"gone": ["schedule 1"], "exp_relu": ["schedule 1", "vectorize nothing here"]}
    project = save_project(tmp_path, schedules=schedules, tuning_records="absent.db")
    warnings = hone("compile", "--project", project, "-o", tmp_path / "m.so").stderr
    assert all(name in warnings for name in ["gone", "exp_relu", "absent.db"])
    assert not (tmp_path / "absent.db").exists()


@pytest.mark.parametrize(
    ("fields", "naming"),
    [
        ({"hone_project": 99}, ["p.hone", "format 99"]),
        ({"drafts": {"exp_relu": 7}}, ["p.hone", "drafts", "exp_relu"]),
        ({"tuning_budget": {"trials": -1}}, ["p.hone", "tuning_budget", "trials"]),
        ({"run_input": {"source": "camera"}}, ["p.hone", "source", "picture"]),
        ({"calibration": {"sample": "x.npz"}}, ["p.hone", "calibration", "sample"]),
        ({"darknet_batch_norm": "v4"}, ["p.hone", "darknet_batch_norm", "fork"]),
        ({"thread": 2}, ["p.hone", "thread"]),
        ({"threads": -1}, ["p.hone", "threads"]),
        ({"threads": 1.5}, ["p.hone", "threads"]),
        ({"target": 3}, ["p.hone", "target"]),
        ({"model": ""}, ["p.hone", "model"]),
        ({"model": "absent.onnx"}, ["absent.onnx"]),
        ({"disabled_passes": ["no-such-pass"]}, ["no-such-pass"]),
        ({"schedules": {"exp_relu": ["split"]}}, ["p.hone", "exp_relu", "line 1"]),
        ({"tuning_records": "absent.db", "run": 1}, ["absent.db"]),
    ],
)
def test_bad_field_is_refused(tmp_path, fields, naming):
    project = save_project(tmp_path, **fields)
    assert_refused("compile", "--project", project, "-o", tmp_path / "m.so", naming=naming)


@pytest.mark.parametrize("text", ["", "[]", '{"hone_project": 1', "[" * 100_000], ids=len)
def test_other_text_is_refused(tmp_path, text):
    (tmp_path / "p.hone").write_text(text)
    flags = ["--project", tmp_path / "p.hone", "-o", tmp_path / "m.so"]
    assert_refused("compile", *flags, naming=["p.hone", "not a Hone project"])


def test_misused_flags_are_refused(tmp_path):
    project, library = save_project(tmp_path), tmp_path / "m.so"
    assert_refused("compile", "-o", library, naming=["MODEL"])
    assert_refused("compile", project, "-o", library, naming=["--project"])
    assert_refused("compile", "--project", project, "--threads", 1, "-o", library, naming=["--threads"])
    assert_refused("compile", "--project", project, "-o", project, naming=["overwrite"])
