"""Outside models, in ONNX's test layout, against their stored outputs."""

import pytest

from oracle import assert_same
from program import SHARED, compile_model, hone, hone_json, run_library
from stored_tests import read_inputs, read_tensors

FILES = SHARED / "onnx"
TRIALS_A_KERNEL = 3

pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason=f"{FILES} is absent")
each_model = pytest.mark.parametrize(
    "model_file", sorted(FILES.glob("*/*/model.onnx")), ids=lambda file: file.parent.name
)


def data_sets_of(model_file):
    return sorted(model_file.parent.glob("test_data_set_*"))


def shapes_of(model_file, data_set):
    return " ".join(f"{name}:{list(a.shape)}" for name, a in read_inputs(model_file, data_set).items())


def check(library, model_file, data_sets):
    for data_set in data_sets:
        for threads in (1, 3):
            outputs = run_library(library, read_inputs(model_file, data_set), "--threads", threads)
            assert_same(outputs, read_tensors(data_set, "output"))


@each_model
def test_with_no_flags(tmp_path, model_file):
    check(compile_model(tmp_path, model_file), model_file, data_sets_of(model_file))


@each_model
def test_with_fixed_shapes(tmp_path, model_file):
    first = data_sets_of(model_file)[0]
    library = compile_model(tmp_path, model_file, "--input-shapes", shapes_of(model_file, first))
    check(library, model_file, [first])


@each_model
def test_tuned(tmp_path, model_file):
    data_sets, records = data_sets_of(model_file), tmp_path / "records.db"
    flags = ["--typical-shapes", shapes_of(model_file, data_sets[0])]
    trials = TRIALS_A_KERNEL * len(hone_json("inspect", model_file, *flags)["kernels"])
    hone("tune", model_file, "-o", records, "--trials", trials, "--no-model-timing", *flags)
    check(compile_model(tmp_path, model_file, "--tuning-records", records, *flags), model_file, data_sets)
