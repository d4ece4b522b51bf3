"""Checks Hone against ONNX Runtime on pretrained transformers, and times fixed shapes beside open ones."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from bench import describe_machine, print_rows, report
from hone_library import Session, relative_error
from model_cache import exported_model, say
from peers import PEER, bind_feed, open_peer
from timing import Timing, time_interleaved

Shape = tuple[int, ...]
Inputs = dict[str, np.ndarray]


@dataclass
class Workload:
    """Each input of a model has the same shape."""

    shape: Shape  # Of the fixed library, and the typical one of the open library.
    timed: tuple[Shape, ...] = ()  # Others, at which the open library is timed.
    checked: tuple[Shape, ...] = ()  # And at which its results alone are checked.
    is_tuned: bool = True


SCRIPTS = ("transformer_models.py", "networks.py")
WORKLOADS = {
    "minilm": Workload((1, 128), ((1, 1), (1, 16), (1, 512)), ((1, 2), (1, 127), (1, 301), (3, 37))),
    "vit": Workload((1, 3, 224, 224), checked=((2, 3, 224, 224),)),
    "distilgpt2": Workload((1, 128), checked=((1, 1), (2, 37)), is_tuned=False),
    "resnet50": Workload((1, 3, 224, 224), checked=((3, 3, 224, 224),), is_tuned=False),
}


@dataclass
class Result:
    network: str
    shape: Shape
    threads: int
    relative_errors: dict[str, float]
    timings: dict[str, Timing]  # Empty for a shape that is only checked.


def make_inputs(peer: onnxruntime.InferenceSession, shape: Shape) -> Inputs:
    random = np.random.default_rng(0)
    inputs = {}
    for tensor in peer.get_inputs():
        if tensor.type == "tensor(float)":
            inputs[tensor.name] = random.standard_normal(shape, np.float32)
        elif tensor.name == "attention_mask":
            inputs[tensor.name] = np.ones(shape, np.int64)
            inputs[tensor.name][1:, shape[1] // 2 :] = 0  # The later texts of a batch are padded.
        else:
            inputs[tensor.name] = random.integers(0, 2 if tensor.name == "token_type_ids" else 30000, shape)
    return inputs


class Subject:
    """One model, with a library for its fixed shape and one for any."""

    def __init__(self, network: str, options: argparse.Namespace) -> None:
        self.network, self.options, self.workload = network, options, WORKLOADS[network]
        self.model = exported_model(network, options.models, SCRIPTS)

    def hone(self, command: str, output: Path, *flags: object, program: Path | None = None) -> Path:
        say(f"{self.network}: {command} {output.name}")
        arguments = [program or self.options.hone, command, self.model, "-o", output, *flags]
        subprocess.run(list(map(str, arguments)), check=True, stdout=subprocess.DEVNULL)
        return output

    def build(self, folder: Path, threads: int) -> dict[str, Path]:
        """Both libraries take their schedules from one tuning run."""
        names = [tensor.name for tensor in open_peer(self.model, 1).get_inputs()]
        shapes = " ".join(f"{name}:[{','.join(map(str, self.workload.shape))}]" for name in names)
        flags = ["--threads", threads]
        libraries = {"untuned": self.hone("compile", folder / "untuned.so", "--input-shapes", shapes)}
        if self.workload.is_tuned and (self.options.tune or self.options.records):
            records = self.options.records or folder / "records.db"
            if self.options.tune:
                self.hone("tune", records, "--input-shapes", shapes, "--time", self.options.tune, *flags)
            flags += ["--tuning-records", records]
            libraries["tuned"] = self.hone("compile", folder / "tuned.so", "--input-shapes", shapes, *flags)
        libraries["open"] = self.hone("compile", folder / "open.so", "--typical-shapes", shapes, *flags)
        if other := self.options.baseline:
            for name, flag in (("baseline untuned", "--input-shapes"), ("baseline open", "--typical-shapes")):
                libraries[name] = self.hone("compile", folder / f"{name}.so", flag, shapes, program=other)
        return libraries

    def measure(self, libraries: dict[str, Path], threads: int) -> list[Result]:
        say(f"{self.network}: timing, threads: {threads}")
        workload, peer = self.workload, open_peer(self.model, threads)
        results = []
        with ExitStack() as stack:
            sessions = {name: stack.enter_context(Session(file, threads)) for name, file in libraries.items()}
            for shape in (workload.shape, *workload.timed, *workload.checked):
                inputs = make_inputs(peer, shape)
                arrays, reference = list(inputs.values()), peer.run(None, inputs)[0]
                engines, errors = {PEER: bind_feed(peer, inputs)}, {}
                for name in (name for name in sessions if shape == workload.shape or name.endswith("open")):
                    errors[name] = relative_error(sessions[name].run(arrays)[0], reference)
                    engines[name] = sessions[name].bind(arrays)
                is_timed = shape not in workload.checked
                timings = (
                    time_interleaved(engines, self.options.rounds, self.options.turn) if is_timed else {}
                )
                results.append(Result(self.network, shape, threads, errors, timings))
        return results


def print_tables(results: list[Result]) -> None:
    fixed_rows, open_rows = [], []
    for result in results:
        ms = {name: timing.median_ms for name, timing in result.timings.items()}

        def time(name: str, ms: dict[str, float] = ms) -> str:
            return f"{ms[name]:.2f}" if name in ms else ""

        def ratio(over: str, under: str, ms: dict[str, float] = ms) -> str:
            return f"{ms[over] / ms[under]:.2f}x" if over in ms and under in ms else ""

        label = [result.network, "x".join(map(str, result.shape)), str(result.threads)]
        errors = dict(result.relative_errors)
        fixed = "tuned" if "tuned" in ms else "untuned"
        open_times = [time(PEER), time("open"), ratio(PEER, "open"), ratio("open", fixed)]
        open_rows.append([*label, *open_times, f"{errors.pop('open'):.1e}"])
        if "untuned" in errors:
            times = [time(PEER), time("untuned"), time("tuned"), ratio(PEER, "untuned"), ratio(PEER, "tuned")]
            fixed_rows.append([*label, *times, f"{max(errors.values()):.1e}"])

    first = ["Network", "Shape", "Threads", "ONNX Runtime"]
    print_rows([*first, "Hone untuned", "Hone tuned", "Speed untuned", "Speed tuned", "Error"], fixed_rows)
    print_rows([*first, "Hone, open shape", "Speed", "Time over fixed", "Error"], open_rows)
    print("\nTimes are medians in ms; speed is ONNX Runtime's time over Hone's.")
    print("Each network has one library of open shape, with the schedules of its last fixed one.")


def print_baseline(results: list[Result]) -> None:
    rows = []
    for result in results:
        for name in ("untuned", "open"):
            if other := result.timings.get(f"baseline {name}"):
                ratio = f"{result.timings[name].median_ms / other.median_ms:.3f}"
                rows.append(
                    [result.network, "x".join(map(str, result.shape)), str(result.threads), name, ratio]
                )
    if rows:
        print_rows(["Network", "Shape", "Threads", "Library", "Time over the baseline's"], rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench transformers", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    add(
        "--networks",
        nargs="+",
        choices=WORKLOADS,
        default=list(WORKLOADS),
        metavar="NAME",
        help="%(choices)s",
    )
    add("--threads", nargs="+", type=int, metavar="N", help="default: 1, and every core")
    add(
        "--tune",
        type=float,
        metavar="SECONDS",
        help="also tune MiniLM and ViT, once each, on the most threads",
    )
    add("--records", type=Path, metavar="DB", help="tuning records to use, and for --tune to add to")
    add("--baseline", type=Path, metavar="HONE", help="also time this other hone program's untuned libraries")
    add("--rounds", type=int, default=5, metavar="N", help="turns for each engine (default: %(default)s)")
    add("--turn", type=float, default=0.2, metavar="SECONDS", help="length of a turn (default: %(default)s)")
    add("--json", action="store_true", help="print JSON in place of the tables")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    machine = describe_machine(options.hone)
    counts = options.threads or sorted({1, len(os.sched_getaffinity(0))})
    results = []
    for network in options.networks:
        subject = Subject(network, options)
        with tempfile.TemporaryDirectory() as folder:
            libraries = subject.build(Path(folder), max(counts))
            results += [result for threads in counts for result in subject.measure(libraries, threads)]

    return report(machine, results, options.json, print_tables, print_baseline)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} ended with status {error.returncode}")
