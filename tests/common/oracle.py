"""Small models, and what ONNX Runtime makes of them."""

import numpy as np
import onnx
import onnxruntime

from hone_library import TOLERANCE, relative_error


def model_from_text(graph, opset=17):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> {graph}')


def with_weights(text, **shapes):
    model = model_from_text(text)
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        values = random.standard_normal(shape, np.float32) / np.float32(shape[-1] ** 0.5)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return model


def reference_outputs(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


def assert_same(outputs, references):
    for output, reference in zip(outputs, references, strict=True):
        assert (output.dtype, output.shape) == (reference.dtype, reference.shape)
        if np.issubdtype(reference.dtype, np.floating):
            assert relative_error(output, reference) <= TOLERANCE
        else:
            np.testing.assert_array_equal(output, reference)
