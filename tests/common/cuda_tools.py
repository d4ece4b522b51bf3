"""NVIDIA's assembler and header, which ./dev installs, and the stand-in for its driver."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "hone")


def nvidia_file(name: str) -> Path:
    return next((CACHE / "venv-cuda").rglob(name))


def stand_in_folder(hone: Path) -> Path:
    return hone.parents[1] / "tests" / "cuda_stand_in"


def assemble(ptx: str, gpu: str) -> list[tuple[int, int]]:
    """For each function: its registers, and its bytes of stack and spills."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [nvidia_file("ptxas"), "--verbose", "--gpu-name", gpu, "kernel.ptx"]
        log = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr
    pattern = (
        r"(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads\n.*Used (\d+) registers"
    )
    return [(int(found[3]), sum(map(int, found[:3]))) for found in re.findall(pattern, log)]
