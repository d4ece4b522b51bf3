"""Tuning runs for the studies in tuning.py. Each is kept in a folder, so a study can be done in parts."""

import json
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hone_library import TOLERANCE, Session, relative_error
from model_cache import say
from peers import PEER, bind_peer, open_peer
from timing import Engines, time_interleaved

Json = dict[str, Any]


@dataclass
class Run:
    database: Path
    library: Path
    report: Json  # What `hone tune` printed.
    analysis: Json  # What `hone compare` makes of it.

    @property
    def trials_per_second(self) -> float:
        """Of distinct candidates that were built and timed, over the whole run."""
        return float((self.report["trials"] - self.report["failed_trials"]) / self.report["seconds"])


@dataclass
class Lab:
    program: Path
    folder: Path
    threads: int

    def hone(self, *arguments: object) -> Json:
        command = [str(argument) for argument in (self.program, *arguments, "--json")]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        if finished.returncode != 0:
            raise RuntimeError(f"{' '.join(command)}: {finished.stderr[-1000:]}")
        result: Json = json.loads(finished.stdout)
        return result

    def compile(self, model: Path, name: str, *flags: object) -> Path:
        library = self.folder / f"{model.stem}-{name}.so"
        if not library.exists():
            self.hone("compile", model, "-o", library, "--threads", self.threads, *flags)
        return library

    def tune(
        self, model: Path, name: str, *flags: object, opening: Sequence[object] = (), compiles: bool = True
    ) -> Run:
        """Each run has a database of its own. The `opening` flags are for compiling too."""
        database, saved = (self.folder / f"{model.stem}-{name}.{suffix}" for suffix in ("db", "json"))
        if not saved.exists():
            say(f"{model.stem}: tuning, {name}")
            for leftover in self.folder.glob(f"{model.stem}-{name}.*"):
                leftover.unlink()
            report = self.hone("tune", model, "-o", database, "--threads", self.threads, *opening, *flags)
            saved.write_text(json.dumps(report))
        analysis = self.hone("compare", database, "--curves")["runs"][0]
        library = self.compile(model, name, "--tuning-records", database, *opening) if compiles else Path()
        return Run(database, library, json.loads(saved.read_text()), analysis)

    def time(
        self, model: Path, libraries: dict[str, Path], rounds: int, turn: float, others: Engines | None = None
    ) -> dict[str, float]:
        """Median milliseconds of the libraries, ONNX Runtime and `others`, in turns. Checks the libraries."""
        say(f"{model.stem}: timing")
        peer = open_peer(model, self.threads)
        image = np.random.default_rng(0).standard_normal(peer.get_inputs()[0].shape, np.float32)
        (reference,) = peer.run(None, {"image": image})
        engines = {PEER: bind_peer(peer, image), **(others or {})}
        with ExitStack() as sessions:
            for name, library in libraries.items():
                session = sessions.enter_context(Session(library, self.threads))
                error = relative_error(session.run([image])[0], reference)
                if not error <= TOLERANCE:
                    raise RuntimeError(f"{library} differs from ONNX Runtime by {error:.1e}")
                engines[name] = session.bind([image])
            timings = time_interleaved(engines, rounds, turn)
        return {name: timing.median_ms for name, timing in timings.items()}


def print_table(title: str, headings: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    for row in [headings, ["---"] + ["---:"] * (len(headings) - 1), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
