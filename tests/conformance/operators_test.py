"""Each operator against ONNX Runtime, at every opset that changes it."""

import pytest

from hone_library import Session
from operator_cases import CASES
from oracle import assert_same, reference_outputs
from program import compile_model, save_model

# ONNX Runtime refuses opsets newer than this. For those, the same nodes at an earlier one are the reference.
ORACLE_OPSET = 28


def check(folder, case, opset, inputs):
    oracle_opset = max(known for known in case.opsets() if known <= min(opset, ORACLE_OPSET))
    references = reference_outputs(case.model(oracle_opset, case.inputs()), case.inputs())
    library = compile_model(folder, save_model(folder, case.model(opset, inputs)))
    with Session(library) as session:
        assert_same(session.run(list(inputs.values())), references)


@pytest.mark.parametrize(("case", "opset"), [(c, opset) for c in CASES for opset in c.opsets()], ids=str)
def test_generated_code(tmp_path, case, opset):
    check(tmp_path, case, opset, case.inputs())


@pytest.mark.parametrize("case", CASES, ids=str)
def test_constant_inputs(tmp_path, case):
    check(tmp_path, case, case.until, inputs={})
