"""Writes a fuzzer's first inputs, made from the project's tests: READER FOLDER BUILD_FOLDER NODE_TESTS."""

import hashlib
import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

TESTS = Path(__file__).parents[1]
MOST_BYTES = 8192


def arrays(*_):
    for dtype in ("?", "i1", "u1", "<i2", ">u2", "<i4", "<u4", ">i8", "<u8", "<f2", "<f4", ">f4", "<f8"):
        for shape in ((), (0,), (3,), (2, 1, 3)):
            for order, version in (("C", (1, 0)), ("F", (2, 0)), ("C", (3, 0))):
                stream = io.BytesIO()
                np.lib.format.write_array(stream, np.ones(shape, dtype, order), version)
                yield stream.getvalue()


def kernels_in_tests():
    for source in sorted([*TESTS.rglob("*_test.cpp"), *TESTS.rglob("*_test.py")]):
        for match in re.finditer(r'R"\((.*?)\)"|"""(.*?)"""', source.read_text(), re.DOTALL):
            text = (match[1] or match[2] or "").strip()
            if re.search(r"^\s*input \w+:", text, re.MULTILINE):
                yield f"{text}\n" if text.startswith("kernel") else f"kernel 1\n{text}\n"


def inspect(build, model, *flags):
    result = subprocess.run([build / "bin/hone", "inspect", model, "--json", *flags], capture_output=True)
    return json.loads(result.stdout) if result.returncode == 0 else {}


def listings(build):
    """Each kernel of the tests and of the sample model, with its default schedule."""
    with tempfile.TemporaryDirectory() as folder:
        models = [build / "samples/sample.onnx"]
        for number, text in enumerate(kernels_in_tests()):
            models.append(Path(folder) / f"{number}.hk")
            models[-1].write_text(text)
        for model in models:
            for kernel in inspect(build, model).get("kernels", []):
                if listing := inspect(build, model, "--kernel", kernel["name"], "--show", "kernel,schedule"):
                    yield listing


def kernels(build, _):
    yield from (text.encode() for text in kernels_in_tests())
    yield from (listing["kernel"].encode() for listing in listings(build))


def schedules(build, _):
    yield from ((listing["kernel"] + listing["schedule"]).encode() for listing in listings(build))


def models(_, node_tests):
    from case import Case
    from operator_cases import CASES

    for case in filter(lambda each: isinstance(each, Case), CASES):
        yield case.model(case.opsets()[0], case.inputs()).SerializeToString()
    # The node tests bring every other operator. Their small inputs become constants, for shapes.
    for file in sorted(node_tests.glob("*/model.onnx")):
        if "_expanded" not in file.parent.name:
            model = onnx.load(file)
            for position, value in enumerate(model.graph.input[1:], 1):
                tensor = onnx.load_tensor(file.parent / f"test_data_set_0/input_{position}.pb")
                if len(tensor.dims) <= 1:
                    tensor.name = value.name
                    model.graph.initializer.append(tensor)
            yield model.SerializeToString()


def main():
    reader, folder, build, node_tests = sys.argv[1], *map(Path, sys.argv[2:])
    seeds = {"npy": arrays, "kernel": kernels, "schedule": schedules, "onnx": models}[reader]
    for seed in seeds(build, node_tests):
        if len(seed) <= MOST_BYTES:
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
