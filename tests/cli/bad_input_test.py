"""Bad input ends with status 1 and a message that names the cause, and nothing is lost."""

import resource
import shutil
import signal

import numpy as np
import pytest

from oracle import model_from_text
from program import SAMPLE, assert_refused, compile_model, hone_json, save_model

LEFT, RIGHT = np.zeros((2, 3, 4), np.float32), np.zeros(4, np.float32)
OPEN_BATCH = "g (float[batch,3] pixels) => (float[batch,3] y) { y = Relu(pixels) }"
UNSUPPORTED = "g (float[2,2] x) => (float y) { [the_node] y = TfIdfVectorizer(x) }"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (SAMPLE.read_bytes()[:5000], "truncated"),
        (b"Just some notes.\n", "ONNX"),
        (b"\x89PNG\r\n\x1a\n" + bytes(64), "ONNX"),
    ],
    ids=["missing", "empty", "truncated", "text", "picture"],
)
@pytest.mark.parametrize("command", ["inspect", "compile", "tune"])
def test_unreadable_model(tmp_path, command, content, cause):
    if content is not None:
        (tmp_path / "m.onnx").write_bytes(content)
    output = [] if command == "inspect" else ["-o", "result"]
    assert_refused(command, "m.onnx", *output, naming=["m.onnx", cause], cwd=tmp_path)
    assert not (tmp_path / "result").exists()


def test_model_is_a_folder(tmp_path):
    assert_refused("inspect", tmp_path, naming=[tmp_path])


def test_unsupported_operator(tmp_path):
    model = save_model(tmp_path, model_from_text(UNSUPPORTED))
    assert_refused("inspect", model, naming=[model, "TfIdfVectorizer", "the_node"])


def test_dimension_with_no_value(tmp_path):
    model = save_model(tmp_path, model_from_text(OPEN_BATCH))
    assert hone_json("inspect", model)["outputs"][0]["shape"] == ["batch", 3]
    assert hone_json("inspect", model, "--input-shapes", "pixels:[5,3]")["outputs"][0]["shape"] == [5, 3]


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ("image:[1,3]", ["image", "pixels"]),
        ("pixels:[1,3,3]", ["pixels"]),
        ("pixels:[-2,3]", ["-2"]),
        ("pixels:[1,3", ["pixels:[1,3", "brackets"]),
    ],
)
def test_wrong_input_shapes_flag(tmp_path, shapes, cause):
    model = save_model(tmp_path, model_from_text(OPEN_BATCH))
    assert_refused("inspect", model, "--input-shapes", shapes, naming=cause)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"lfet": LEFT, "right": RIGHT}, ["'lfet'", "'left'"]),
        ({"left": LEFT}, ["'right'"]),
        ({"left": LEFT.T, "right": RIGHT}, ["'left'", "shape", "[4, 3, 2]", "[2, 3, 4]"]),
        ({"left": LEFT, "right": RIGHT.astype(np.int64)}, ["'right'", "type", "i64", "f32"]),
        ({"left": LEFT, "right": RIGHT.astype(np.complex64)}, ["'right'", "<c8"]),
        ({"left": LEFT, "right": np.array([{}, {}])}, ["'right'", "|O"]),
    ],
    ids=["name", "missing", "shape", "type", "complex", "pickled"],
)
def test_wrong_input_arrays(tmp_path, difference, arrays, cause):
    np.savez(tmp_path / "in.npz", **arrays)
    assert_refused("run", difference, "--inputs", "in.npz", naming=["in.npz", *cause], cwd=tmp_path)


@pytest.mark.parametrize("length", [None, 0, 100, 5000], ids=str)
def test_unreadable_library(tmp_path, difference, length):
    if length is not None:
        (tmp_path / "m.so").write_bytes(difference.read_bytes()[:length])
    assert_refused("run", "m.so", naming=["m.so"], cwd=tmp_path)


@pytest.mark.parametrize("content", [None, b"Just some notes.\n" * 40], ids=["missing", "text"])
def test_unreadable_records(tmp_path, content):
    records = tmp_path / "records.db"
    if content:
        records.write_bytes(content)
        assert_refused("tune", SAMPLE, "-o", records, "--trials", 1, naming=[records])
    assert_refused("runs", records, naming=[records])
    assert_refused("compile", SAMPLE, "-o", tmp_path / "m.so", "--tuning-records", records, naming=[records])
    assert (records.read_bytes() if records.exists() else None) == content


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "compile"),
        (["frobnicate"], "frobnicate"),
        (["compile", SAMPLE], "--output"),
        (["compile", SAMPLE, "-o", "m.so", "--fast"], "--fast"),
        (["compile", SAMPLE, "-o", "m.so", "--threads", "-1"], "--threads"),
        (["compile", SAMPLE, "-o", "m.so", "--target", "abacus"], "abacus"),
        (["compile", SAMPLE, "-o", "m.so", "--prefix", "my-net"], "my-net"),
        (["compile", SAMPLE, "-o", "absent/m.so"], "absent"),
        (["compile", SAMPLE, "-o", "m.h"], "m.h"),
        (["tune", SAMPLE, "-o", "r.db", "--trials", "0"], "trials"),
        (["tune", SAMPLE, "-o", "r.db", "--time", "-3"], "time"),
        (["tune", SAMPLE, "-o", "r.db", "--cost-model", "oracle"], "oracle"),
        (["tune", SAMPLE, "-o", "r.db", "--search", "hunch"], "hunch"),
        (["run", "m.so", "--repeat", "0"], "--repeat"),
        (["inspect", SAMPLE, "--after", "magic"], "magic"),
        (["inspect", SAMPLE, "--kernel", "magic"], "magic"),
    ],
)
def test_wrong_usage(tmp_path, arguments, cause):
    assert_refused(*arguments, naming=[cause], cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def contents_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_an_output_never_replaces_an_input(tmp_path, difference):
    model, library = shutil.copy(SAMPLE, tmp_path), shutil.copy(difference, tmp_path)
    before = contents_of(tmp_path)
    assert_refused("compile", model, "-o", model, naming=["overwrite"])
    assert_refused("tune", model, "-o", model, naming=["overwrite"])
    assert_refused("run", library, "--outputs", library, naming=["overwrite"])
    assert contents_of(tmp_path) == before


def test_a_refused_model_leaves_the_earlier_library_whole(tmp_path):
    library = compile_model(tmp_path, SAMPLE)
    unsupported = save_model(tmp_path, model_from_text(UNSUPPORTED))
    before = contents_of(tmp_path)
    assert_refused("compile", unsupported, "-o", library, naming=["TfIdfVectorizer"])
    assert contents_of(tmp_path) == before


@pytest.mark.parametrize("share_that_fits", [0.01, 0.5, 0.99])
def test_a_full_disk_leaves_the_earlier_library_whole(tmp_path, share_that_fits):
    library = compile_model(tmp_path, SAMPLE)
    before = contents_of(tmp_path)
    limit = int(library.stat().st_size * share_that_fits)

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert_refused("compile", SAMPLE, "-o", library, naming=["too large"], preexec_fn=limit_file_size)
    assert contents_of(tmp_path) == before
