"""Outside models with hard data: each gives its stored outputs, element by element, with no flags."""

import platform

import numpy as np
import pytest

from hone_library import Session
from program import SHARED, compile_model
from stored_tests import read_inputs, read_tensors

FOLDERS = SHARED / "faults"
FOUR_BIT = {"int4_blocked_weights", "ms_matmul_nbits"}  # Hone has no 4-bit types.
MODELS = [
    file
    for kind in ("wrong", "refused")
    for file in sorted(FOLDERS.glob(f"{kind}/*/model.onnx"))
    if file.parent.name not in FOUR_BIT
]

pytestmark = pytest.mark.skipif(not FOLDERS.is_dir(), reason=f"{FOLDERS} is absent")


def assert_close(output, reference, is_large_normalization):
    """The tolerances are those that the folders come with."""
    assert (output.dtype, output.shape) == (reference.dtype, reference.shape)
    if reference.dtype.kind != "f":
        np.testing.assert_array_equal(output, reference)
        return
    share = 5e-3 if is_large_normalization or reference.dtype == np.float16 else 1e-3
    reference = reference.astype(np.float64)
    median = np.median(np.abs(reference[np.isfinite(reference)]))
    np.testing.assert_allclose(output.astype(np.float64), reference, rtol=share, atol=share * median)


@pytest.mark.parametrize("target", ["host", "x86-64-v3"] if platform.machine() == "x86_64" else ["host"])
@pytest.mark.parametrize("model_file", MODELS, ids=lambda file: file.parent.name)
def test_one_library_serves_every_data_set(tmp_path, model_file, target):
    flags = [] if target == "host" else ["--target", target]
    data_sets = sorted(model_file.parent.glob("test_data_set_*"))
    assert data_sets
    with Session(compile_model(tmp_path, model_file, *flags)) as session:
        for data_set in data_sets:
            outputs = session.run(list(read_inputs(model_file, data_set).values()))
            for output, reference in zip(outputs, read_tensors(data_set, "output"), strict=True):
                assert_close(output, reference, model_file.parent.name == "instancenorm_large_image")
