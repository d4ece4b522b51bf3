"""`hone run` profiles, compares and classifies."""

import json

import numpy as np
import pytest

from oracle import model_from_text, reference_outputs
from program import SAMPLE, assert_refused, compile_model, hone, hone_json, save_model

SHIFT = """g (float[N,4] x) => (float[N,4] y, float[N,4] z) <float by = {%s}> {
  z = Neg(x)
  [shift] y = Add(x, by)
}"""
X = np.float32([[0, 3, 1, 2]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds model.onnx, which adds 1, its library, and inputs.npz."""
    folder = tmp_path_factory.mktemp("shift")
    compile_model(folder, save_model(folder, model_from_text(SHIFT % "1.0")), "--input-shapes", "x:[1,4]")
    np.savez(folder / "inputs.npz", x=X)
    return folder


def command(folder, *flags, **expected):
    if expected:
        np.savez(folder / "expected.npz", **expected)
        flags = ("--expect", folder / "expected.npz", *flags)
    return ("run", folder / "model.so", "--inputs", folder / "inputs.npz", *flags)


def mismatch(*arguments):
    return json.loads(hone(*arguments, "--json", status=1).stdout)["check"]


def test_profile_covers_every_kernel(tmp_path):
    library = compile_model(tmp_path, SAMPLE, "--prefix", "net")
    kernels = {kernel["name"]: kernel for kernel in hone_json("inspect", SAMPLE)["kernels"]}
    profile = hone_json("run", library, "--profile", "--repeat", 3)["profile"]
    assert profile["runs"] == 3
    assert sorted(row["name"] for row in profile["kernels"]) == sorted(kernels)
    assert sum(row["time_ms"] for row in profile["kernels"]) == pytest.approx(profile["time_ms"])
    for row in profile["kernels"]:
        kernel = kernels[row["name"]]
        assert row["calls"] == kernel["uses"]
        assert row["share"] == pytest.approx(row["time_ms"] / profile["time_ms"])
        assert row["gflops"] * row["time_ms"] * 1e6 == pytest.approx(kernel["flops"] * kernel["uses"])
    text = hone("run", library, "--profile", "--repeat", 3, "--model", SAMPLE).stdout
    assert all(word in text for word in [*kernels, "GFLOPS", "output_0 agrees"])


def test_baseline_is_timed_beside(folder, difference):
    result = hone_json(*command(folder, "--baseline", folder / "model.so"))
    medians = result["baseline_time_ms"]["median"] / result["time_ms"]["median"]
    assert result["speedup"] == pytest.approx(medians)
    assert_refused(*command(folder, "--baseline", difference), naming=["other inputs"])


def test_expected_outputs_go_by_name_or_position(folder):
    y, z = reference_outputs(model_from_text(SHIFT % "1.0"), {"x": X})
    for expected in [{"y": y, "z": z}, {"output_0": y, "output_1": z}, {"arr_0": y}, {"z": np.float64(z)}]:
        check = hone_json(*command(folder, **expected))["check"]
        assert check["agrees"]
        assert sum(output is not None for output in check["outputs"]) == len(expected)


def test_tolerances_decide(folder):
    near = X + 1 + np.float32([0, 0, 0.05, 0])
    wrong = mismatch(*command(folder, y=near))["outputs"][0]
    assert (wrong["mismatches"], wrong["worst"]["index"], wrong["worst"]["actual"]) == (1, [0, 2], 2)
    hone(*command(folder, "--atol", 0.06, y=near))
    hone(*command(folder, "--atol", 0, "--rtol", 0.03, y=near))
    assert "--model" in hone(*command(folder, "--atol", 0, "--rtol", 0.02, y=near), status=1).stderr


def test_a_mismatch_is_located(folder):
    found = mismatch(*command(folder, "--model", folder / "model.onnx", y=X + 2))["divergence"]
    assert (found["stage"], found["node"]) == ("import", "shift")
    retrained = save_model(folder, model_from_text(SHIFT % "2.0"), "retrained.onnx")
    found = mismatch(*command(folder, "--model", retrained, y=X + 2))["divergence"]
    assert (found["stage"], found["node"], found["kernel"]) == ("kernel", "shift", "add")


def test_bad_comparisons_are_refused(folder):
    assert_refused(*command(folder, w=X), naming=["expected.npz", "'w'", "'y'"])
    assert_refused(*command(folder, y=X[0]), naming=["expected.npz", "shape"])
    assert_refused(*command(folder, "--rtol", -1, y=X), naming=["--rtol"])
    assert_refused(*command(folder, "--atol", 1), naming=["--expect"])
    assert_refused(*command(folder, "-o", folder / "expected.npz", y=X), naming=["overwrite"])
    assert_refused(*command(folder, "--model", SAMPLE), naming=["--model"])
    assert_refused("run", folder / "model.so", "--expect", folder / "expected.npz", naming=["--inputs"])
    np.savez(folder / "empty.npz")
    assert_refused(*command(folder, "--expect", folder / "empty.npz"), naming=["empty.npz"])


def test_best_classes(folder):
    labels = folder / "labels.txt"
    labels.write_bytes("\ufeffzero\r\n猫\r\ntwo\r\nthree, III\r\n\r\n".encode())
    top = hone_json(*command(folder, "--labels", labels))["top"]
    assert [entry["label"] for entry in top] == ["猫", "three, III", "two", "zero"]
    assert top[0]["probability"] == pytest.approx(np.exp(3) / np.exp(X).sum())
    assert [entry["class"] for entry in hone_json(*command(folder, "--top", 2))["top"]] == [1, 3]
    labels.write_text("one\ntwo\n")
    assert_refused(*command(folder, "--labels", labels), naming=["2 labels", "4 classes"])
