"""Checks Hone against ONNX Runtime on six networks, and times the two side by side."""

import argparse
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnxruntime

from hone_library import TOLERANCE, Session, relative_error
from timing import Timing, time_interleaved

HERE = Path(__file__).resolve().parent
NETWORKS = ["resnet18", "resnet50v2", "vgg16", "squeezenet1_1", "mobilenetv2", "yolov3"]
PEER = "onnxruntime"


@dataclass
class Result:
    network: str
    threads: int
    compile_seconds: float  # Untuned.
    relative_errors: dict[str, float]
    timings: dict[str, Timing]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def exported_model(network: str, cache: Path) -> Path:
    recipe = (HERE / "networks.py").read_text() + (HERE / "yolov3.py").read_text() + version("torch")
    folder = cache / hashlib.sha256(recipe.encode()).hexdigest()[:12] / network
    model = folder / f"{network}.onnx"
    if not model.exists():
        say(f"{network}: exporting to {model}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        unfinished = Path(tempfile.mkdtemp(dir=folder.parent))
        # In a process of its own, so that PyTorch's threads never share ours.
        command = [sys.executable, HERE / "networks.py", network, unfinished / model.name]
        subprocess.run(command, check=True, stdout=sys.stderr)
        unfinished.rename(folder)
    return model


def open_peer(model: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def bind_peer(peer: onnxruntime.InferenceSession, image: np.ndarray) -> Callable[[], object]:
    """Binding spares the peer the conversion of arrays on each call, which Hone is spared too."""
    binding = peer.io_binding()
    binding.bind_cpu_input("image", image)
    binding.bind_output(peer.get_outputs()[0].name)
    return lambda: peer.run_with_iobinding(binding)


def measure(network: str, threads: int, options: argparse.Namespace, folder: Path) -> Result:
    model = exported_model(network, options.models)

    def hone(command: str, output: Path, *flags: object) -> None:
        say(f"{network}: {command}, threads: {threads}")
        arguments = [options.hone, command, model, "-o", output, "--threads", threads, *flags]
        subprocess.run(list(map(str, arguments)), check=True, stdout=subprocess.DEVNULL)

    libraries = {"untuned": folder / "untuned.so"}
    start = time.perf_counter()
    hone("compile", libraries["untuned"])
    compile_seconds = time.perf_counter() - start
    records = options.records or folder / "records.db"
    if options.tune:
        hone("tune", records, "--time", options.tune)
    if options.tune or options.records:
        libraries["tuned"] = folder / "tuned.so"
        hone("compile", libraries["tuned"], "--tuning-records", records)

    say(f"{network}: timing, threads: {threads}")
    peer = open_peer(model, threads)
    image = np.random.default_rng(0).standard_normal(peer.get_inputs()[0].shape, np.float32)
    (reference,) = peer.run(None, {"image": image})
    engines, errors = {PEER: bind_peer(peer, image)}, {}
    with ExitStack() as sessions:
        for name, library in libraries.items():
            session = sessions.enter_context(Session(library, threads))
            errors[name] = relative_error(session.run([image])[0], reference)
            engines[name] = session.bind([image])
        timings = time_interleaved(engines, options.rounds, options.turn)
    return Result(network, threads, compile_seconds, errors, timings)


def describe_machine(hone: Path) -> dict[str, object]:
    cpu = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "cpu": cpu[1] if cpu else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "hone": subprocess.check_output([hone, "--version"], text=True).split()[-1],
        PEER: version(PEER),
        "torch": version("torch"),
    }


def print_table(machine: dict[str, object], results: list[Result]) -> None:
    variants = list(results[0].relative_errors)
    headings = ["Network", "Threads", "ONNX Runtime, ms"]
    for variant in variants:
        headings += [f"Hone {variant}, ms", "Speed"]
    rows = [[*headings, "Compile, s", "Error"], ["---"] + ["---:"] * (len(headings) + 1)]
    for result in results:
        peer_ms = result.timings[PEER].median_ms
        row = [result.network, str(result.threads), f"{peer_ms:.2f}"]
        for variant in variants:
            hone_ms = result.timings[variant].median_ms
            row += [f"{hone_ms:.2f}", f"{peer_ms / hone_ms:.2f}x"]
        rows.append([*row, f"{result.compile_seconds:.1f}", f"{max(result.relative_errors.values()):.1e}"])

    print(", ".join(f"{name}: {value}" for name, value in machine.items()), end="\n\n")
    for row in rows:
        print("| " + " | ".join(row) + " |")
    spins = (f"{name} {max(r.timings[name].spin_ms for r in results):.1f} ms" for name in [PEER, *variants])
    print("\nTimes are medians; speed is ONNX Runtime's time over Hone's.")
    print(f"Each turn began once every thread was idle. Most CPU time used after a turn: {', '.join(spins)}.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    add("--networks", nargs="+", choices=NETWORKS, default=NETWORKS, metavar="NAME", help="%(choices)s")
    add("--threads", nargs="+", type=int, metavar="N", help="default: 1, and every core")
    add("--tune", type=float, metavar="SECONDS", help="also tune each network at each thread count")
    add("--records", type=Path, metavar="DB", help="tuning records to use, and for --tune to add to")
    add("--rounds", type=int, default=8, metavar="N", help="turns for each engine (default: %(default)s)")
    add("--turn", type=float, default=0.4, metavar="SECONDS", help="length of a turn (default: %(default)s)")
    add("--json", action="store_true", help="print JSON in place of the table")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    machine = describe_machine(options.hone)
    results = []
    for network in options.networks:
        for threads in options.threads or sorted({1, machine["cores"]}):
            with tempfile.TemporaryDirectory() as folder:
                results.append(measure(network, threads, options, Path(folder)))

    if options.json:
        print(json.dumps({"machine": machine, "results": list(map(asdict, results))}, indent=2))
    else:
        print_table(machine, results)
    wrong = {result.network for result in results if max(result.relative_errors.values()) > TOLERANCE}
    if wrong:
        say(f"error above {TOLERANCE} in: {', '.join(sorted(wrong))}")
    return 1 if wrong else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} ended with status {error.returncode}")
