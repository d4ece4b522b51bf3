"""Outside models, in ONNX's test layout, against their stored outputs."""

import onnx
import pytest

from oracle import assert_same
from program import SHARED, assert_refused, compile_model, run_library

FILES = SHARED / "onnx"
# Every other model must give the right result.
UNSUPPORTED = {"dtln_1": "LSTM", "silero_vad_op18_ifless": "If"}

pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason=f"{FILES} is absent")


def read_tensors(folder, kind):
    count = len(list(folder.glob(f"{kind}_*.pb")))
    return [onnx.numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{i}.pb")) for i in range(count)]


def read_inputs(model_file, data_set):
    graph = onnx.load(model_file).graph
    initializers = {tensor.name for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in initializers]
    return dict(zip(names, read_tensors(data_set, "input"), strict=True))


@pytest.mark.parametrize(
    "model_file", sorted(FILES.glob("*/*/model.onnx")), ids=lambda file: file.parent.name
)
def test_model(tmp_path, model_file):
    data_sets = sorted(model_file.parent.glob("test_data_set_*"))
    inputs = read_inputs(model_file, data_sets[0])
    declared = {value.name: value.type.tensor_type.shape.dim for value in onnx.load(model_file).graph.input}
    open_inputs = [name for name in inputs if any(dim.dim_value <= 0 for dim in declared[name])]
    flags = ["--input-shapes", " ".join(f"{name}:{list(inputs[name].shape)}" for name in open_inputs)]

    if operator := UNSUPPORTED.get(model_file.parent.name):
        assert_refused("compile", model_file, "-o", tmp_path / "model.so", *flags, naming=[operator])
        return
    library = compile_model(tmp_path, model_file, *flags)
    for data_set in data_sets:
        for threads in (1, 3):
            outputs = run_library(library, read_inputs(model_file, data_set), "--threads", threads)
            assert_same(outputs, read_tensors(data_set, "output"))
