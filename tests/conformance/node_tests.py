"""Runs ONNX's own node tests through compiled libraries: ./dev conformance.

It fails on a wrong answer or a crash, and if a test in passing.txt no longer passes. A result is "inexact" if
it misses the test's tolerance by less than one rounding of the tensor's largest value, as where the expected
value is itself a rounding error. That is no pass, and no failure.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from numpy.testing import assert_allclose, assert_array_equal  # Here, or each child would import them.
from onnx import numpy_helper

from hone_library import Session
from stored_tests import read_inputs, read_tensors

PASSING = Path(__file__).with_name("passing.txt")
SECONDS_A_STEP = 120
BAD_INPUT = 1
# Operands that are shapes or axes, by their names in ONNX's schemas.
SHAPE_OPERANDS = {
    *("axes", "axis", "shape", "pads", "starts", "ends", "steps", "repeats", "split", "sizes", "scales"),
    *("K", "depth", "size", "image_shape", "block_shape", "output_shape", "dft_length", "frame_step"),
    *("frame_length", "num_mel_bins", "roi"),
}


class Result(NamedTuple):
    verdict: str  # passed, refused, inexact, wrong or crashed
    detail: str = ""
    bound: bool = False  # Whether shapes or axes were made constants.


def shape_operands(node):
    if node.op_type in ("Range", "ConstantOfShape"):
        return list(node.input)
    if node.op_type.endswith("Attention"):  # Their K is the keys.
        return []
    formals = onnx.defs.get_schema(node.op_type).inputs
    return [name for name, formal in zip(node.input, formals, strict=False) if formal.name in SHAPE_OPERANDS]


def shape_inputs(graph):
    """The inputs whose values reach an operand that is a shape or an axis."""
    reaching = set()
    for node in reversed(graph.node):
        reaching.update(shape_operands(node))
        if node.op_type not in ("Shape", "Size") and reaching.intersection(node.output):
            reaching.update(node.input)
        reaching.discard("")
    return [value.name for value in graph.input if value.name in reaching]


def one_rounding(reference):
    return np.finfo(reference.dtype).eps * np.abs(reference[np.isfinite(reference)]).max(initial=0)


def compare(library, inputs, expected, tolerances):
    result = Result("passed")
    try:
        with Session(library, threads=1) as session:
            outputs = session.run(inputs)
        assert len(outputs) == len(expected), f"it has {len(outputs)} outputs, not {len(expected)}"
        for output, reference in zip(outputs, expected, strict=True):
            actual_type, expected_type = (
                f"{array.dtype}{list(array.shape)}" for array in (output, reference)
            )
            assert actual_type == expected_type, f"an output is {actual_type}, not {expected_type}"
            if not np.issubdtype(reference.dtype, np.floating):
                assert_array_equal(output, reference)
            elif not np.allclose(output, reference, equal_nan=True, **tolerances):
                assert_allclose(output, reference, tolerances["rtol"], one_rounding(reference))
                result = Result("inexact", f"it differs by up to {np.nanmax(np.abs(output - reference)):.2g}")
    except (AssertionError, RuntimeError, OSError) as error:
        return Result("wrong", str(error))
    return result


def in_child(function, *arguments):
    """A library that crashes or hangs takes only a forked process with it."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(function(*arguments)))
    child.start()
    child.join(SECONDS_A_STEP)
    if child.exitcode == 0:
        return receiver.recv()
    child.kill()
    return Result("crashed", f"the run ended with status {child.exitcode}")


def attempt(hone, model_file, inputs, expected, tolerances, scratch):
    library = scratch / "model.so"
    command = [hone, "compile", model_file, "-o", library]
    try:
        compiled = subprocess.run(command, capture_output=True, timeout=SECONDS_A_STEP)
    except subprocess.TimeoutExpired:
        return Result("crashed", "compiling did not end")
    message = compiled.stderr.decode(errors="replace").rpartition(f"{model_file}: ")[2]
    if compiled.returncode == BAD_INPUT:
        return Result("refused", message)
    if compiled.returncode != 0:
        return Result("crashed", f"status {compiled.returncode}: {message}")
    return in_child(compare, library, list(inputs.values()), expected, tolerances)


def run_test(hone, folder):
    model_file, data_set = folder / "model.onnx", folder / "test_data_set_0"
    inputs, expected = read_inputs(model_file, data_set), read_tensors(data_set, "output")
    tolerances = json.loads((folder / "tolerances.json").read_text())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        result = attempt(hone, model_file, inputs, expected, tolerances, scratch)
        model = onnx.load(model_file)
        if result.verdict != "refused" or not (bound := shape_inputs(model.graph)):
            return result
        model.graph.initializer.extend(numpy_helper.from_array(inputs.pop(name), name) for name in bound)
        onnx.save(model, scratch / "bound.onnx")
        return attempt(hone, scratch / "bound.onnx", inputs, expected, tolerances, scratch)._replace(
            bound=True
        )


def read_passing():
    """By name, whether the test needs its shapes or axes bound."""
    lines = [line.split() for line in PASSING.read_text().splitlines() if not line.startswith("#")]
    return {words[0]: words[1:] == ["bound"] for words in lines}


def write_passing(passing):
    heading = "# ONNX's node tests that must keep passing. ./dev conformance --update adds to this list.\n"
    lines = (f"{name}{' bound' if bound else ''}\n" for name, bound in sorted(passing.items()))
    PASSING.write_text(heading + "".join(lines))


def matches(name, patterns):
    return not patterns or any(pattern in name or fnmatchcase(name, pattern) for pattern in patterns)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    parser.add_argument(
        "patterns", nargs="*", metavar="PATTERN", help="part of a name, or a glob; default all"
    )
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tests", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--skip", action="append", default=[], metavar="PATTERN", help="leave these out")
    parser.add_argument("--new", action="store_true", help="only the tests that are not in passing.txt")
    parser.add_argument("--update", action="store_true", help="add the tests that pass to passing.txt")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="tests at a time")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    listed = read_passing()
    names = sorted(folder.name for folder in arguments.tests.iterdir() if folder.is_dir())
    names = [name for name in names if matches(name, arguments.patterns)]
    names = [name for name in names if not (arguments.skip and matches(name, arguments.skip))]
    names = [name for name in names if not (arguments.new and name in listed)]
    if not names:
        sys.exit("no test matches")

    results = {}
    with ProcessPoolExecutor(arguments.jobs) as pool:
        pending = {name: pool.submit(run_test, arguments.hone, arguments.tests / name) for name in names}
        for name, future in pending.items():
            results[name] = result = future.result()
            if result.verdict != "passed":
                print(f"{result.verdict:8}{name}: {' '.join(result.detail.split())[:400]}", flush=True)

    passed = {name: result.bound for name, result in results.items() if result.verdict == "passed"}
    counts = Counter(result.verdict for result in results.values())
    print(
        f"{len(passed)} of {len(results)} passed ({len(passed) / len(results):.1%}), "
        f"{sum(passed.values())} of them with shapes or axes bound as constants; "
        + ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("refused", "inexact", "wrong", "crashed"))
    )
    lost = [name for name in names if name in listed and (name not in passed or passed[name] > listed[name])]
    if lost:
        print(f"These no longer pass as {PASSING.name} says: {' '.join(lost)}")
    if arguments.update:
        write_passing(listed | {name: bound for name, bound in passed.items() if name not in lost})
    elif new := len(passed.keys() - listed.keys()):
        print(f"{new} are not in {PASSING.name} yet; --update adds them.")
    sys.exit(1 if lost or counts["wrong"] or counts["crashed"] else 0)


if __name__ == "__main__":
    main()
