"""A few nodes with their inputs, which can be made into a model of any opset."""

import re

import numpy as np
import onnx
from onnx import helper, numpy_helper

OLDEST_OPSET = 7
NEWEST_OPSET = onnx.defs.onnx_opset_version()


class Case:
    """`nodes` are in ONNX's text syntax, separated by semicolons. Results named y, y2, ... are outputs.

    Tensors with capitalised names are initializers, and the rest are inputs. A tuple is the shape of random
    floats; other values are taken as they are, with Python's floats as float32.
    """

    def __init__(self, nodes, since=OLDEST_OPSET, until=NEWEST_OPSET, **tensors):
        self.text, self.since, self.until = nodes, since, until
        self.nodes = [onnx.parser.parse_node(node) for node in nodes.split(";")]
        random = np.random.default_rng(0)
        self.tensors = {name: as_array(value, random) for name, value in tensors.items()}

    def __str__(self):
        return re.sub(r'[\s"]+|\by = ', "", self.text)[:100]

    def opsets(self):
        """The ends of the case's range, and each opset between them that changes one of its operators."""
        operators = {node.op_type for node in self.nodes}
        changes = {
            onnx.defs.get_schema(operator, opset).since_version
            for operator in operators
            for opset in range(self.since, self.until + 1)
        }
        return sorted({self.since, self.until} | {opset for opset in changes if opset > self.since})

    def inputs(self):
        return {name: array for name, array in self.tensors.items() if name.islower()}

    def model(self, opset, inputs):
        """Every tensor that is not among `inputs` becomes an initializer."""
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in inputs.items()
        ]
        constants = [
            numpy_helper.from_array(a, name) for name, a in self.tensors.items() if name not in inputs
        ]
        results = [name for node in self.nodes for name in node.output if name.startswith("y")]
        outputs = map(helper.make_empty_tensor_value_info, results)
        graph = helper.make_graph(self.nodes, "case", declared, list(outputs), constants)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", opset)])
        return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def as_array(value, random):
    if isinstance(value, tuple):
        return random.standard_normal(value, np.float32)
    array = np.asarray(value)
    is_python_float = array.dtype == np.float64 and not isinstance(value, np.ndarray)
    return array.astype(np.float32) if is_python_float else array
