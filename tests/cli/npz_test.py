"""Arrays as NumPy writes them go in, and arrays that NumPy reads come out."""

import io
import zipfile

import numpy as np
import pytest

from oracle import assert_same, model_from_text
from program import assert_refused, compile_model, run_library, run_on_file, save_model

LEFT = np.arange(24, dtype=np.float32).reshape(2, 3, 4) ** 2
RIGHT = np.array([0.5, -1, 2, 7], np.float32)


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def write_archive(file, left_bytes):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("right.npy", npy_bytes(RIGHT))
        archive.writestr("left.npy", left_bytes)
    return file


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_layouts(tmp_path, difference, save, order, dtype):
    save(tmp_path / "in.npz", right=RIGHT, left=LEFT.astype(dtype, order))
    assert_same(run_on_file(difference, tmp_path / "in.npz"), [LEFT - RIGHT])


@pytest.mark.parametrize("version", [1, 2, 3])
def test_format_versions(tmp_path, difference, version):
    inputs = write_archive(tmp_path / "in.npz", npy_bytes(LEFT, (version, 0)))
    assert_same(run_on_file(difference, inputs), [LEFT - RIGHT])


def test_every_type_and_rank_survives(tmp_path):
    types = ["float", "double", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "bool"]
    arrays = {f"x_{t}": np.arange(-1, 2).astype("float32" if t == "float" else t) for t in types}
    arrays |= {"scalar": np.array(2.5, np.float32), "none": np.zeros((2, 0), np.float32)}
    declared = [f"{t}[3] x_{t}" for t in types] + ["float scalar", "float[2,0] none"]
    nodes = " ".join(f"{name}_out = Identity({name})" for name in arrays)
    model = model_from_text(f"g ({', '.join(declared)}) => ({'_out, '.join(declared)}_out) {{ {nodes} }}")
    library = compile_model(tmp_path, save_model(tmp_path, model))
    assert_same(run_library(library, arrays), list(arrays.values()))


@pytest.mark.parametrize(
    ("left_bytes", "cause"),
    [
        (b"notes", "not a NumPy array"),
        (npy_bytes(LEFT)[:20], "truncated"),
        (npy_bytes(LEFT)[:-1], "truncated"),
        (npy_bytes(LEFT).replace(b"NUMPY\x01", b"NUMPY\x09"), "version 9"),
        (npy_bytes(LEFT).replace(b"(2, 3, 4)", b"(2, x, 4)"), "shape"),
        (npy_bytes(LEFT).replace(b"(2, 3, 4), }" + b" " * 17, b"(9999999999999, 999999999)}  "), "too large"),
    ],
    ids=["text", "short header", "short data", "version", "shape", "overflow"],
)
def test_damaged_array(tmp_path, difference, left_bytes, cause):
    write_archive(tmp_path / "in.npz", left_bytes)
    assert_refused("run", difference, "-i", "in.npz", naming=["in.npz", "'left'", cause], cwd=tmp_path)


def test_damaged_archive(tmp_path, difference):
    inputs = tmp_path / "in.npz"
    assert_refused("run", difference, "-i", inputs, naming=[inputs, "No such file"])
    whole = write_archive(inputs, npy_bytes(LEFT)).read_bytes()
    for content, cause in [
        (b"", "numpy.savez"),
        (whole[:-30], "numpy.savez"),
        (npy_bytes(LEFT), "numpy.savez"),
        (whole.replace(RIGHT.tobytes(), bytes(16)), "CRC"),
    ]:
        inputs.write_bytes(content)
        assert_refused("run", difference, "-i", inputs, naming=[inputs, cause])


def test_unwritable_outputs(tmp_path, difference):
    assert_refused("run", difference, "--outputs", tmp_path / "absent/out.npz", naming=["absent/out.npz"])
