"""Runs AArch64 code under QEMU, which shows what it computes and nothing of its speed."""

import re
import subprocess
from pathlib import Path

import numpy as np

SYSTEM = Path("/usr/aarch64-linux-gnu")


def emulator(cpu="max"):
    return ["qemu-aarch64", "-L", str(SYSTEM), "-cpu", cpu]


def run_emulated(library, array, cpu="max"):
    """The first output, flat, of a float model called model.so. A failure raises RuntimeError."""
    program = library.with_name("run_raw")
    build = ["clang-19", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-nostdlibinc", "-no-pie"]
    build += [
        "-isystem",
        SYSTEM / "include",
        "-I",
        library.parent,
        Path(__file__).parents[1] / "c_api/run_raw.c",
    ]
    subprocess.run(
        [*build, SYSTEM / "lib/crt1.o", SYSTEM / "lib/libc.so.6", library, "-o", program], check=True
    )
    command = [*emulator(cpu), program, *map(str, array.shape)]
    result = subprocess.run(command, input=array.tobytes(), capture_output=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.decode())
    return np.frombuffer(result.stdout, np.float32)


def hot_loops(assembly):
    """For each innermost loop with vector multiply-adds: their count, and that of its stack accesses."""
    loops = re.findall(r"(?ms)^(\.LBB\w+):((?:(?!^\.LBB).)*?)^\s+(?:b\.\w+|cbn?z\s+\w+,)\s+\1$", assembly)
    stack = "sp|x29" if re.search(r"(mov|add)\s+x29, sp", assembly) else "sp"  # Else x29 is no frame pointer.
    patterns = r"\b(?:fmla|sdot|usdot|sudot)\s+v", rf"\b(?:ld|st)\w+\s+q.*\[(?:{stack})\b"
    counts = [tuple(len(re.findall(pattern, body)) for pattern in patterns) for _, body in loops]
    return [count for count in counts if count[0] > 0]
