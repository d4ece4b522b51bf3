"""Times engines in one process, in turns, so that drift in the machine's speed falls on all alike."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

Engines = dict[str, Callable[[], object]]

IDLE_WINDOW_SECONDS = 0.03
IDLE_CORES = 0.02
IDLE_PATIENCE_SECONDS = 10


@dataclass
class Timing:
    median_ms: float
    mean_ms: float
    min_ms: float
    round_medians_ms: list[float]
    runs: int
    spin_ms: float  # The most CPU time that the engine's threads used after one of its turns.


def wait_until_idle() -> float:
    """Sleeps until no thread of this process is spinning, and returns the CPU seconds used meanwhile."""
    deadline = time.monotonic() + IDLE_PATIENCE_SECONDS
    start = time.process_time()
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(IDLE_WINDOW_SECONDS)
        if time.process_time() - before < IDLE_CORES * IDLE_WINDOW_SECONDS:
            return time.process_time() - start
    raise RuntimeError("an engine's idle threads keep spinning, so the next one cannot be timed fairly")


def take_turn(run: Callable[[], object], seconds: float) -> list[float]:
    run()  # Wakes the engine's threads and refills the caches.
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 2 or time.perf_counter() < deadline:
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1e3)
    return times


def time_interleaved(engines: Engines, rounds: int, turn_seconds: float) -> dict[str, Timing]:
    names = list(engines)
    turns: dict[str, list[list[float]]] = {name: [] for name in names}
    spin = dict.fromkeys(names, 0.0)
    wait_until_idle()
    for _ in range(rounds):
        for name in names:
            turns[name].append(take_turn(engines[name], turn_seconds))
            spin[name] = max(spin[name], wait_until_idle() * 1e3)
        names.append(names.pop(0))

    timings = {}
    for name in engines:
        times = [elapsed for turn in turns[name] for elapsed in turn]
        medians = [statistics.median(turn) for turn in turns[name]]
        timings[name] = Timing(
            statistics.median(times), statistics.mean(times), min(times), medians, len(times), spin[name]
        )
    return timings
