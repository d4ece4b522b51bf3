"""Prints the bytes that a running session adds to a process: session_memory.py MODEL.onnx|LIB.so THREADS.

Mapped weights count, once they have been read. What loading needs only for a moment does not.
"""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np

from hone_library import Session
from peers import bind_peer, open_peer

RESET_PEAK = "5"


def status_bytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024


if __name__ == "__main__":
    file, threads = Path(sys.argv[1]), int(sys.argv[2])
    before = status_bytes("VmRSS")
    if file.suffix == ".so":
        session = Session(file, threads)
        image = np.ones(session.description["inputs"][0]["shape"], np.float32)
        run = session.bind([image])
    else:
        peer = open_peer(file, threads)
        image = np.ones(peer.get_inputs()[0].shape, np.float32)
        run = bind_peer(peer, image)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text(RESET_PEAK)
    for _ in range(3):
        run()
    print(status_bytes("VmHWM") - before)
