"""Reads ONNX's test layout: model.onnx, and test_data_set_N/{input,output}_K.pb."""

import onnx


def read_tensors(data_set, kind):
    count = len(list(data_set.glob(f"{kind}_*.pb")))
    return [onnx.numpy_helper.to_array(onnx.load_tensor(data_set / f"{kind}_{i}.pb")) for i in range(count)]


def read_inputs(model_file, data_set):
    graph = onnx.load(model_file).graph
    initializers = {tensor.name for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in initializers]
    return dict(zip(names, read_tensors(data_set, "input"), strict=True))
