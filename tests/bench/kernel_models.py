"""The two single-operator models that the search is studied on."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

KERNELS = ["matmul", "convolution"]


def write_kernel_model(name: str, folder: Path) -> Path:
    """A 512-cubed matrix product, or ResNet-18's last convolution. The second operand is a constant."""
    if name == "matmul":
        shape, weight_shape = [512, 512], [512, 512]
        node = helper.make_node("MatMul", ["image", "weight"], ["result"])
    else:
        shape, weight_shape = [1, 512, 7, 7], [512, 512, 3, 3]
        node = helper.make_node("Conv", ["image", "weight"], ["result"], pads=[1, 1, 1, 1])
    weight = np.random.default_rng(1).standard_normal(weight_shape, np.float32)
    graph = helper.make_graph(
        [node],
        name,
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("result", TensorProto.FLOAT, shape)],
        [numpy_helper.from_array(weight, "weight")],
    )
    file = folder / f"{name}.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), file)
    return file
