"""Measures how the CPU time and the memory of `hone compile` grow with the number of nodes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

CHANNELS = 8
# How much dearer a node may be in the largest graph than in the smallest.
MOST_GROWTH = 1.5


@dataclass
class Form:
    """A graph repeats `block`, in ONNX's text syntax: {x} is its input, {y} its output and a prefix.

    {step} is the block's number.
    """

    shape: str
    block: str
    nodes: int
    weight: tuple[int, ...] = ()  # Each block has its own, {y}w.
    start: str = "x"  # The first block's input.
    ending: Callable[[list[str]], str] = lambda tensors: f"y = Identity({tensors[-1]})"


def summed(tensors: list[str]) -> str:
    return f"y = Sum({', '.join(tensors)})"


def concatenated(tensors: list[str]) -> str:
    return f"y = Concat<axis=0>({', '.join(tensors)})"


ATTENTION = (
    "{y}n = LayerNormalization({x}, scale) {y}q = MatMul({y}n, {y}w) {y}k = Transpose<perm=[0,2,1]>({y}q) "
    "{y}s = MatMul({y}q, {y}k) {y}p = Softmax({y}s) {y}v = MatMul({y}p, {y}n) {y}z = Shape({x}) "
    "{y}f = Flatten<axis=2>({y}v) {y}r = Reshape({y}f, {y}z) {y} = Add({y}r, {x})"
)
FORMS = {
    "element-wise chain": Form("1,8", "{y}a = Add({x}, {y}w) {y} = Tanh({y}a)", 2, (CHANNELS,)),
    "residual convolutions": Form(
        "1,8,6,6",
        "{y}c = Conv<pads=[1,1,1,1]>({x}, {y}w) {y}n = BatchNormalization({y}c, scale, scale, scale, scale) "
        "{y}r = Relu({y}n) {y} = Add({y}r, {x})",
        4,
        (CHANNELS, CHANNELS, 3, 3),
    ),
    "attention": Form("1,16,8", ATTENTION, 10, (CHANNELS, CHANNELS)),
    "attention, open shapes": Form("batch,tokens,8", ATTENTION, 10, (CHANNELS, CHANNELS)),
    "one input, many readers": Form(
        "1,8", "{y}m = MatMul(x, {y}w) {y} = Relu({y}m)", 2, (CHANNELS, CHANNELS), ending=summed
    ),
    "unrolled recurrent network": Form(
        "{steps},1,8",
        "{y}i = Constant<value_int={step}>() {y}x = Gather(x, {y}i) {y}a = MatMul({y}x, shared) "
        "{y}b = MatMul({x}, shared) {y}c = Add({y}a, {y}b) {y} = Tanh({y}c)",
        6,
        start="state",
        ending=concatenated,
    ),
    "branches": Form(
        "1,8",
        "{y} = If(flag) <then_branch = g () => ({y}t) {{ {y}m = MatMul({x}, {y}w) {y}t = Relu({y}m) }}, "
        "else_branch = g () => ({y}e) {{ {y}e = Neg({x}) }}>",
        4,
        (CHANNELS, CHANNELS),
    ),
}


@dataclass
class Result:
    form: str
    nodes: int
    kernels: int
    cpu_seconds: float
    peak_bytes: int


def write_model(form: Form, nodes: int, file: Path) -> None:
    tensors = [f"t{block}" for block in range(nodes // form.nodes)]
    inputs = [form.start, *tensors]
    blocks = " ".join(form.block.format(x=inputs[step], y=y, step=step) for step, y in enumerate(tensors))
    shape = form.shape.format(steps=len(tensors))
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 18]> '
        f"scaling (float[{shape}] x, bool flag) => (y) {{ {blocks} {form.ending(tensors)} }}"
    )
    random = np.random.default_rng(0)
    weights = {f"{y}w": random.standard_normal(form.weight, np.float32) for y in tensors}
    weights["scale"] = random.uniform(1, 2, CHANNELS).astype(np.float32)
    weights["shared"] = random.standard_normal((CHANNELS, CHANNELS), np.float32)
    weights["state"] = random.standard_normal((1, CHANNELS), np.float32)
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    onnx.save(model, file)


def measure(hone: Path, name: str, nodes: int, folder: Path) -> Result:
    write_model(FORMS[name], nodes, folder / "model.onnx")
    command = [hone, "compile", folder / "model.onnx", "-o", folder / "model.so", "--json"]
    with (folder / "report").open("w") as report, (folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=report, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{name}, {nodes} nodes: {(folder / 'log').read_text()}")
    kernels = json.loads((folder / "report").read_text())["kernels"]
    return Result(name, nodes, kernels, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def growth(results: list[Result], cost: Callable[[Result], float]) -> float:
    """The cost of a node in the last step between sizes, over that in the first. Start-up cancels out."""

    def of_a_node(small: Result, large: Result) -> float:
        return (cost(large) - cost(small)) / (large.nodes - small.nodes)

    return of_a_node(results[-2], results[-1]) / max(of_a_node(results[0], results[1]), 1e-12)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hone", type=Path, required=True)
    parser.add_argument("--models", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS), metavar="FORM")
    parser.add_argument("--nodes", nargs=3, type=int, default=[1000, 4000, 10000])
    parser.add_argument("--json", action="store_true", help="print the measurements as JSON")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        table = [
            [measure(options.hone, n, size, Path(folder)) for size in options.nodes] for n in options.forms
        ]
    if options.json:
        print(json.dumps([asdict(result) for row in table for result in row], indent=2))
        return
    sizes = " | ".join(f"{size:,} nodes" for size in options.nodes)
    print(f"| Graph | {sizes} | Growth of a node's time | Of its memory |\n|{'---|' * 6}")
    for row in table:
        cells = [f"{r.cpu_seconds:.2f} s, {r.peak_bytes / 1e6:.0f} MB, {r.kernels} kernels" for r in row]
        ratios = [growth(row, lambda r: r.cpu_seconds), growth(row, lambda r: r.peak_bytes)]
        cells += [f"{ratio:.2f}x" + (" (above the goal)" if ratio > MOST_GROWTH else "") for ratio in ratios]
        print(f"| {row[0].form} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
