"""Measures what compiling a model and loading its library cost, beside ONNX Runtime's session."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bench import NETWORKS, describe_machine, print_rows
from model_cache import HERE, exported_model, say
from peers import open_peer
from transformers_bench import SCRIPTS, WORKLOADS, make_inputs

PROCESSES = 4


def compile_library(hone: Path, model: Path, shapes: str, library: Path) -> tuple[float, int]:
    """Returns the seconds and the peak bytes that it took."""
    # A child's peak counts what it shared with its parent at birth, so a small parent has to start it.
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "--format=%e %M", "--output", report.name, str(hone)]
        flags = ["compile", str(model), "--input-shapes", shapes, "-o", str(library)]
        subprocess.run([*timed, *flags], check=True, stdout=subprocess.DEVNULL)
        seconds, kilobytes = report.read().split()
    return float(seconds), int(kilobytes) * 1024


def proportional_bytes(process: int) -> int:
    """A page that several processes map counts by its share."""
    return (
        int(re.findall(r"^Pss:\s*(\d+) kB", Path(f"/proc/{process}/smaps_rollup").read_text(), re.M)[0])
        * 1024
    )


def start_sessions(file: Path, threads: int, inputs: Path, count: int) -> dict[str, float]:
    """The costs of the first of `count` processes, and the memory that they take together."""
    command = [sys.executable, str(HERE / "session_costs.py"), str(file), str(threads), str(inputs)]
    with ExitStack() as stack:
        processes, costs = [], []
        for _ in range(count):
            process = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            assert process.stdout
            costs.append(json.loads(process.stdout.readline()))
            processes.append(process.pid)
        return {**costs[0], "together": sum(map(proportional_bytes, processes))}


def measure(network: str, options: argparse.Namespace, folder: Path) -> list[list[str]]:
    say(f"{network}: measuring")
    model = exported_model(network, options.models, *([SCRIPTS] if network in WORKLOADS else []))
    peer = open_peer(model, 1)
    inputs = make_inputs(
        peer, WORKLOADS[network].shape if network in WORKLOADS else peer.get_inputs()[0].shape
    )
    del peer
    np.savez(folder / "inputs.npz", **inputs)
    shapes = " ".join(f"{name}:{list(array.shape)}" for name, array in inputs.items())

    files, compiling = {}, {}
    for engine, hone in (("Hone", options.hone), ("Baseline", options.baseline)):
        if hone:
            files[engine] = folder / f"{engine}.so"
            seconds, peak = compile_library(hone, model, shapes, files[engine])
            compiling[engine] = [
                f"{seconds:.1f}",
                f"{peak / 1e6:.0f}",
                f"{files[engine].stat().st_size / 1e6:.0f}",
            ]
    files["ONNX Runtime"] = model
    compiling["ONNX Runtime"] = [
        "",
        "",
        f"{sum(file.stat().st_size for file in model.parent.iterdir()) / 1e6:.0f}",
    ]

    rounds = [
        {
            engine: start_sessions(file, options.threads, folder / "inputs.npz", 1)
            for engine, file in files.items()
        }
        for _ in range(options.rounds)
    ]
    rows = []
    for engine, file in files.items():
        median = {key: statistics.median(each[engine][key] for each in rounds) for key in rounds[0][engine]}
        together = start_sessions(file, options.threads, folder / "inputs.npz", PROCESSES)["together"]
        times = [f"{median[key] * 1e3:.1f}" if key in median else "" for key in ("first", "second")]
        sizes = [f"{size / 1e6:.0f}" for size in (median["resident"], together)]
        rows.append([network, engine, *compiling[engine], *times, *sizes])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench loading", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    known = [*NETWORKS, *WORKLOADS]
    add(
        "--networks",
        nargs="+",
        choices=known,
        default=[*NETWORKS, "distilgpt2"],
        metavar="NAME",
        help="%(choices)s",
    )
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="default: every core")
    add("--baseline", type=Path, metavar="HONE", help="also measure the libraries of this other hone program")
    add(
        "--rounds",
        type=int,
        default=5,
        metavar="N",
        help="fresh processes for each engine (default: %(default)s)",
    )
    options = parser.parse_args()

    rows = []
    for network in options.networks:
        with tempfile.TemporaryDirectory() as folder:
            rows += measure(network, options, Path(folder))
    print(", ".join(f"{name}: {value}" for name, value in describe_machine(options.hone).items()))
    compiling = ["Compile, s", "Compiling, MB", "File, MB"]
    sessions = ["First session, ms", "Second, ms", "A session, MB", f"{PROCESSES} processes, MB"]
    print_rows(["Network", "Engine", *compiling, *sessions], rows)


if __name__ == "__main__":
    main()
