"""Compares the searches on ten loop programs that the LSTM never learned from, and predicts ResNet-18."""

import argparse
import json
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bench import describe_machine, print_rows
from command import hone_json
from hone_library import TOLERANCE, Session, relative_error
from loop_programs import PROGRAMS, NumPyMaker, halide_engine
from model_cache import HERE, exported_model, say
from peers import open_peer
from timing import time_interleaved

BY_EXECUTION = "Beam, execution"
SEARCHES = {
    BY_EXECUTION: ["--search", "beam-execution", "--trials", 5000],
    "Beam, no trials": ["--search", "beam", "--no-measure"],
    "Beam": ["--search", "beam", "--cost-model", "lstm", "--trials", 4],
    "MCTS": ["--search", "mcts", "--cost-model", "lstm", "--trials", 4],
    "Evolution": ["--trials", 64],
    "isl": ["--search", "polyhedral", "--trials", 2],
}
BASELINE_TRIAL = "SELECT schedule, relative_time FROM trials WHERE sketch = 'loops' AND origin = 'guess'"
Figures = tuple[
    dict[str, float], dict[str, float]
]  # Each schedule's milliseconds, and each search's seconds.


def query(database: Path, statement: str) -> list[tuple]:
    with sqlite3.connect(database) as connection:
        return connection.execute(statement).fetchall()


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, as the tuner's arguments do."""
    room = np.empty(array.size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: array.size].reshape(array.shape)
    copy[...] = array
    return copy


class Study:
    def __init__(self, hone: Path, folder: Path, threads: int) -> None:
        self.hone, self.folder, self.threads = hone, folder, threads
        self.wrong: list[str] = []

    def run(self, *arguments: object) -> dict:
        return hone_json(self.hone, *arguments, "--threads", self.threads)

    def with_schedule(self, model: Path, schedule: str) -> list[object]:
        (task,) = hone_json(self.hone, "tune", model, "--tasks", "list")
        project = {"hone_project": 1, "model": str(model), "schedules": {task["name"]: schedule.splitlines()}}
        file = Path(tempfile.mkdtemp(dir=self.folder), "schedule.hone")
        file.write_text(json.dumps(project))
        return ["--project", file]

    def open(self, stack: ExitStack, source: list[object]) -> Session:
        library = Path(tempfile.mkdtemp(dir=self.folder), "model.so")
        hone_json(self.hone, "compile", *source, "-o", library)
        return stack.enter_context(Session(library, self.threads))

    def check(self, label: str, output: np.ndarray, reference: np.ndarray) -> None:
        if relative_error(output, reference) > TOLERANCE:
            self.wrong.append(label)

    def compare(self, name: str) -> Figures:
        model = HERE.parents[1] / "resources" / "samples" / "loops" / f"{name}.hk"
        sources: dict[str, list[object]] = {"Default": [model]}
        seconds = {}
        for search, flags in SEARCHES.items():
            database = self.folder / f"{name} {search}.db"
            report = self.run("tune", model, "-o", database, "--no-model-timing", *flags)
            say(f"{name}, {search}: {report['trials']} trials in {report['seconds']:.2f} s")
            seconds[search] = report["seconds"]
            sources[search] = [model, "--tuning-records", database, "--threads", self.threads]
            if query(database, "SELECT 1 FROM trials WHERE failure = 'wrong'"):
                self.wrong.append(f"{name}, a trial of {search}")
        # A record would be the default schedule wherever that beats isl's.
        sources["isl"] = self.with_schedule(model, query(database, "SELECT schedule FROM trials")[-1][0])
        sources["Baseline"] = self.with_schedule(
            model, query(self.folder / f"{name} Beam.db", BASELINE_TRIAL)[0][0]
        )
        with ExitStack() as stack:
            sessions = {label: self.open(stack, source) for label, source in sources.items()}
            ports = sessions["Default"].description["inputs"]
            inputs = [
                aligned(np.random.default_rng(0).standard_normal(port["shape"], np.float32)) for port in ports
            ]
            reference = PROGRAMS[name](NumPyMaker(), *inputs)
            engines = {label: session.bind(inputs) for label, session in sessions.items()}
            output, start = aligned(np.zeros_like(reference)), time.perf_counter()
            engines["Halide"] = halide_engine(name, inputs, output, self.threads)
            seconds["Halide"] = time.perf_counter() - start
            engines["Halide"]()
            self.check(f"{name}, Halide", output, reference)
            for label, session in sessions.items():
                self.check(f"{name}, {label}", session.run(inputs)[0], reference)
            return {
                label: timing.median_ms for label, timing in time_interleaved(engines, 5, 0.04).items()
            }, seconds

    def error_on_trials(self, names: list[str]) -> dict:
        """Makes a dataset of what beam search by execution measured, and tests the shipped model on it."""
        dataset = self.folder / "real.db"
        self.run("dataset", "-o", dataset, "--samples", 1)
        with sqlite3.connect(dataset) as connection:
            connection.executescript("DELETE FROM samples; DELETE FROM programs")
            for number, name in enumerate(names):
                database = self.folder / f"{name} {BY_EXECUTION}.db"
                ((baseline, unit),) = query(database, BASELINE_TRIAL)
                ((kernel,),) = query(database, "SELECT text FROM kernels")
                connection.execute(
                    "INSERT INTO programs VALUES (?, ?, ?, ?, 0)", [number, kernel, self.threads, baseline]
                )
                for trial in query(
                    database, "SELECT sketch, schedule, relative_time FROM trials WHERE failure = ''"
                ):
                    connection.execute(
                        "INSERT INTO samples VALUES (?, ?, ?, ?, ?, NULL)", [number, *trial, unit]
                    )
        flags = ["--cost-model", "lstm", "--all-programs"]
        return hone_json(self.hone, "cost-model", "evaluate", dataset, *flags)["cost_models"]["lstm"]

    def predict_network(self, model: Path) -> None:
        database = self.folder / "network.db"
        report = self.run("tune", model, "-o", database, *SEARCHES["Beam, no trials"])
        image = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
        with ExitStack() as stack:
            default = self.open(stack, [model])
            predicted = self.open(stack, [model, "--tuning-records", database, "--threads", self.threads])
            self.check(
                model.stem, predicted.run([image])[0], open_peer(model, 1).run(None, {"image": image})[0]
            )
            times = time_interleaved(
                {"default": default.bind([image]), "predicted": predicted.bind([image])}, 15, 0.2
            )
        print(
            f"\n{model.stem}, with no trials: {report['seconds']:.1f} s of search, "
            f"and {times['predicted'].median_ms:.2f} ms against "
            f"{times['default'].median_ms:.2f} ms by default. "
            f"{report['predicted_speedup']:.2f}x was predicted."
        )


def print_comparison(results: dict[str, Figures]) -> None:
    labels = ["Default", *SEARCHES, "Halide"]
    gains = {label: [times["Baseline"] / times[label] for times, _ in results.values()] for label in labels}
    rows = [
        [name, f"{times['Baseline']:.3f}", *(f"{gains[label][i]:.2f}" for label in labels)]
        for i, (name, (times, _)) in enumerate(results.items())
    ]
    rows.append(
        ["Geometric mean", "", *(f"{statistics.geometric_mean(gains[label]):.2f}" for label in labels)]
    )
    seconds = {label: [spent[label] for _, spent in results.values()] for label in labels[1:]}
    rows.append(["Seconds of search, in all", "", "", *(f"{sum(each):.1f}" for each in seconds.values())])
    ratios = [statistics.geometric_mean(np.divide(seconds[BY_EXECUTION], each)) for each in seconds.values()]
    rows.append(["Times faster than by execution", "", "", *(f"{ratio:.1f}" for ratio in ratios)])
    print_rows(["Speed-up", "Baseline (ms)", *labels], rows)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench searches", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a program, or resnet18 (default: all)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.environ["HL_NUM_THREADS"] = str(options.threads)
    names = options.names or [*PROGRAMS, "resnet18"]
    print(describe_machine(options.hone), f"on {options.threads} threads")
    with tempfile.TemporaryDirectory() as folder:
        study = Study(options.hone, Path(folder), options.threads)
        if programs := [name for name in names if name != "resnet18"]:
            print_comparison({name: study.compare(name) for name in programs})
            error = study.error_on_trials(programs)
            print(
                f"\nOn their {error['samples']} trials by execution: MAPE {error['mape']:.0%}, "
                f"Pearson {error['pearson']:.2f}, Spearman {error['spearman']:.2f}, "
                f"and {error['program_spearman']:.2f} within a program."
            )
        if "resnet18" in names:
            study.predict_network(exported_model("resnet18", options.models))
    if study.wrong:
        say(f"wrong results: {'; '.join(study.wrong)}")
    return 1 if study.wrong else 0


if __name__ == "__main__":
    sys.exit(main())
