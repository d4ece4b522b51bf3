"""Writes ONNX's node tests on plain tensors in the default domain to a folder, in ONNX's test layout.

ONNX's wheel holds the code that makes them, not the files. Each folder also gets tolerances.json.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases

PLAIN_TYPES = {
    getattr(TensorProto, name)
    for name in ("BOOL", "FLOAT16", "FLOAT", "DOUBLE")
    + tuple(f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
}


# Their stored outputs are the draws of another generator. random_test.py checks these operators.
RANDOM = {
    "Bernoulli",
    "Multinomial",
    *(f"Random{kind}{like}" for kind in ("Normal", "Uniform") for like in ("", "Like")),
}


def counts(model):
    """Only the model's own inputs, outputs and nodes decide: what it does inside is Hone's problem."""
    ports = [*model.graph.input, *model.graph.output]
    return all(port.type.tensor_type.elem_type in PLAIN_TYPES for port in ports) and all(
        node.domain in ("", "ai.onnx") and node.op_type not in RANDOM for node in model.graph.node
    )


def write_case(case, folder):
    folder.mkdir(parents=True)
    onnx.save(case.model, folder / "model.onnx")
    (folder / "tolerances.json").write_text(json.dumps({"rtol": case.rtol, "atol": case.atol}))
    for number, (inputs, outputs) in enumerate(case.data_sets):
        data_set = folder / f"test_data_set_{number}"
        data_set.mkdir()
        for kind, values in (("input", inputs), ("output", outputs)):
            for position, value in enumerate(values):
                tensor = (
                    value if isinstance(value, TensorProto) else numpy_helper.from_array(np.asarray(value))
                )
                onnx.save_tensor(tensor, data_set / f"{kind}_{position}.pb")


def main():
    # Some cases overflow or divide by zero on purpose.
    warnings.simplefilter("ignore")
    for case in collect_testcases():
        if counts(case.model):
            write_case(case, Path(sys.argv[1]) / case.name.removeprefix("test_"))


if __name__ == "__main__":
    main()
