"""Measures a session in a fresh process: session_costs.py MODEL.onnx|LIB.so THREADS INPUTS.npz.

It prints a line of JSON once it has run, and then keeps the session until its input closes. `resident` is the
bytes that the session adds. Mapped weights count once they have been read, and what loading needs only for a
moment does not.
"""

import ctypes
import json
import re
import sys
import time
from pathlib import Path

import numpy as np

from hone_library import Session
from peers import open_peer

RESET_PEAK = "5"


def status_bytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024


def main() -> None:
    file, threads, inputs = Path(sys.argv[1]), int(sys.argv[2]), dict(np.load(sys.argv[3]))
    is_library = file.suffix == ".so"
    before = status_bytes("VmRSS")
    start = time.perf_counter()
    session = Session(file, threads) if is_library else open_peer(file, threads)
    costs = {"first": time.perf_counter() - start}
    if is_library:
        start = time.perf_counter()
        with Session(file, threads):
            costs["second"] = time.perf_counter() - start
    run = session.bind(list(inputs.values())) if is_library else lambda: session.run(None, inputs)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text(RESET_PEAK)
    for _ in range(3):
        run()
    costs["resident"] = status_bytes("VmHWM") - before
    print(json.dumps(costs), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
