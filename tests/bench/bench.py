"""Checks Hone on convolutional networks, and times it beside ONNX Runtime, OpenVINO and PyTorch."""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from hone_library import TOLERANCE, Session, relative_error
from model_cache import exported_model, say
from peers import PEER, bind_peer, open_peer, openvino_engine, pytorch_engines
from timing import Timing, time_interleaved

NETWORKS = ["resnet18", "resnet50v2", "vgg16", "squeezenet1_1", "mobilenetv2", "yolov3"]
PEER_TITLES = {PEER: "ONNX Runtime", "openvino": "OpenVINO", "pytorch": "PyTorch"}


@dataclass
class Result:
    network: str
    threads: int
    relative_errors: dict[str, float]
    timings: dict[str, Timing]


class Subject:
    """One network, and Hone's commands on it."""

    def __init__(self, network: str, options: argparse.Namespace) -> None:
        self.network, self.options = network, options
        scripts = () if network in NETWORKS else (("other_networks.py", "networks.py"),)
        self.model = exported_model(network, options.models, *scripts)

    def hone(
        self, command: str, output: Path, threads: int, *flags: object, program: Path | None = None
    ) -> None:
        say(f"{self.network}: {command}, threads: {threads}")
        arguments = [
            program or self.options.hone,
            command,
            self.model,
            "-o",
            output,
            "--threads",
            threads,
            *flags,
        ]
        subprocess.run(list(map(str, arguments)), check=True, stdout=subprocess.DEVNULL)

    def measure(self, threads: int, records: Path | None, folder: Path) -> Result:
        libraries = {"untuned": folder / "untuned.so"}
        self.hone("compile", libraries["untuned"], threads)
        if records:
            libraries["tuned"] = folder / "tuned.so"
            self.hone("compile", libraries["tuned"], threads, "--tuning-records", records)
        others = {}
        for name in libraries if self.options.baseline else ():
            others[f"baseline {name}"] = other = folder / f"baseline-{name}.so"
            flags = ("--tuning-records", records) if name == "tuned" else ()
            self.hone("compile", other, threads, *flags, program=self.options.baseline)
        return Result(self.network, threads, *self.time(libraries | others, threads))

    def time(self, libraries: dict[str, Path], threads: int) -> tuple[dict[str, float], dict[str, Timing]]:
        say(f"{self.network}: timing, threads: {threads}")
        peer = open_peer(self.model, threads)
        image = np.random.default_rng(0).standard_normal(peer.get_inputs()[0].shape, np.float32)
        (reference,) = peer.run(None, {"image": image})
        engines, errors = {PEER: bind_peer(peer, image)}, {}
        if "openvino" in self.options.peers:
            engines["openvino"] = openvino_engine(self.model, threads, {"image": image})
        if "pytorch" in self.options.peers and self.network in NETWORKS:
            set_ups = pytorch_engines(self.network, threads)
            trial = time_interleaved(set_ups, 1, self.options.turn)
            engines["pytorch"] = set_ups[min(trial, key=lambda name: trial[name].min_ms)]
        with ExitStack() as sessions:
            for name, library in libraries.items():
                session = sessions.enter_context(Session(library, threads))
                errors[name] = relative_error(session.run([image])[0], reference)
                engines[name] = session.bind([image])
            return errors, time_interleaved(engines, self.options.rounds, self.options.turn)


def describe_machine(hone: Path) -> dict[str, object]:
    cpu = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "cpu": cpu[1] if cpu else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "hone": subprocess.check_output([hone, "--version"], text=True).split()[-1],
        **{package: version(package) for package in (PEER, "openvino", "torch")},
    }


def print_rows(headings: list[str], rows: list[list[str]]) -> None:
    print()
    for row in [headings, ["---"] + ["---:"] * (len(headings) - 1), *rows]:
        print("| " + " | ".join(row) + " |")


def print_speeds(results: list[Result]) -> None:
    variants = list(results[0].relative_errors)
    peers = [peer for peer in PEER_TITLES if all(peer in result.timings for result in results)]

    def speed(result: Result, variant: str) -> float:
        return result.timings[PEER].median_ms / result.timings[variant].median_ms

    rows = []
    for threads in sorted({result.threads for result in results}):
        alike = [result for result in results if result.threads == threads]
        for result in alike:
            times = [f"{result.timings[name].median_ms:.2f}" for name in peers + variants]
            speeds = [f"{speed(result, variant):.2f}x" for variant in variants]
            error = f"{max(result.relative_errors.values()):.1e}"
            rows.append([result.network, str(threads), *times, *speeds, error])
        means = [
            f"{statistics.geometric_mean(speed(r, variant) for r in alike):.2f}x" for variant in variants
        ]
        rows.append(["Geometric mean", str(threads), *[""] * len(peers + variants), *means, ""])
    engines = [PEER_TITLES[peer] for peer in peers] + [f"Hone {variant}" for variant in variants]
    print_rows(["Network", "Threads", *engines, *(f"Speed {variant}" for variant in variants), "Error"], rows)
    spins = (f"{name} {max(r.timings[name].spin_ms for r in results):.1f} ms" for name in peers + variants)
    print("\nTimes are medians in ms; speed is ONNX Runtime's time over Hone's.")
    print(f"Each turn began once every thread was idle. Most CPU time used after a turn: {', '.join(spins)}.")


def report(
    machine: dict[str, object], results: list, as_json: bool, *printers: Callable[[list], None]
) -> int:
    """Returns the exit status, which is 1 if any result is wrong."""
    if as_json:
        print(json.dumps({"machine": machine, "results": list(map(asdict, results))}, indent=2))
    else:
        print(", ".join(f"{name}: {value}" for name, value in machine.items()))
        for print_table in printers:
            print_table(results)
    wrong = {result.network for result in results if max(result.relative_errors.values()) > TOLERANCE}
    if wrong:
        say(f"error above {TOLERANCE} in: {', '.join(sorted(wrong))}")
    return 1 if wrong else 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    others = "or torchvision's, or timm's trained ones; NAME-8 is a batch of 8"
    add("--networks", nargs="+", default=NETWORKS, metavar="NAME", help=f"{', '.join(NETWORKS)}, {others}")
    optional = ["openvino", "pytorch"]
    add("--peers", nargs="*", choices=optional, default=optional, help="beside ONNX Runtime (default: both)")
    add("--threads", nargs="+", type=int, metavar="N", help="default: 1, and every core")
    add("--tune", type=float, metavar="SECONDS", help="also tune each network, once, on the most threads")
    add("--records", type=Path, metavar="DB", help="tuning records to use, and for --tune to add to")
    add("--baseline", type=Path, metavar="HONE", help="also time the libraries of this other hone program")
    add("--rounds", type=int, default=8, metavar="N", help="turns for each engine (default: %(default)s)")
    add("--turn", type=float, default=0.4, metavar="SECONDS", help="length of a turn (default: %(default)s)")
    add("--json", action="store_true", help="print JSON in place of the tables")
    return parser.parse_args()


def measure_network(network: str, options: argparse.Namespace, counts: list[int]) -> list[Result]:
    subject = Subject(network, options)
    with tempfile.TemporaryDirectory() as folder:
        records = options.records
        if options.tune:
            records = records or Path(folder) / "records.db"
            subject.hone("tune", records, max(counts), "--time", options.tune)
        # A folder each, since a process keeps the first library that it loaded from a path.
        return [subject.measure(threads, records, Path(tempfile.mkdtemp(dir=folder))) for threads in counts]


def main() -> int:
    options = parse_options()
    machine = describe_machine(options.hone)
    counts = options.threads or sorted({1, len(os.sched_getaffinity(0))})
    results = [result for network in options.networks for result in measure_network(network, options, counts)]

    return report(machine, results, options.json, print_speeds)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} ended with status {error.returncode}")
