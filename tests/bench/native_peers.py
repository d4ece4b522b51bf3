"""What the benchmarks need C for. It is built on the spot, against headers that only they install."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

DARKNET = Path("/usr/lib/darknet")
DARKNET_FILES = Path("/usr/share/darknet")

YOLO_OUTPUT = """
#include <darknet.h>
const float* yolo_output(const network* net, int position) {
  for (int i = 0; i < net->n; ++i) {
    if (net->layers[i].type == YOLO && position-- == 0) return net->layers[i].output;
  }
  return 0;
}
"""

# With CPUID made to fault in this process, the handler answers in its place.
CPUID_MASK = """
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
static void answer(int number, siginfo_t* info, void* context) {
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (*(unsigned short*)registers[REG_RIP] != 0xa20f) { signal(number, SIG_DFL); return; }
  unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
  syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
  if (leaf == 7 && subleaf == 0) { b &= ~0xdc230000u; c &= ~0x5842u; d &= ~0x3c0010cu; }
  if (leaf == 7 && subleaf == 1) { a = d = 0; }
  registers[REG_RAX] = a; registers[REG_RBX] = b; registers[REG_RCX] = c; registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}
int hide(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, 0);
  return syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
}
"""


def built(source: str, *flags: object) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "helper.so")
        command = ["clang-19", "-x", "c", "-", "-O1", "-shared", "-fPIC", "-o", library, *map(str, flags)]
        subprocess.run(command, input=source, text=True, check=True)
        return ctypes.CDLL(str(library))


def hide_all_beyond_avx2() -> None:
    """From now on this process finds no AVX-512, VNNI or AMX. Call it before loading ONNX Runtime."""
    if built(CPUID_MASK).hide() != 0:
        raise RuntimeError("this CPU cannot hide its features; leave out --avx2, on one that has only AVX2")


class Darknet:
    def __init__(self, config: Path, weights: Path) -> None:
        self._library = ctypes.CDLL(str(DARKNET / "libdarknet.so"))
        self._library.load_network.restype = ctypes.c_void_p
        self._network = ctypes.c_void_p(self._library.load_network(bytes(config), bytes(weights), 0))
        self._library.set_batch_network(self._network, 1)
        self._yolo_output = built(YOLO_OUTPUT, "-I", DARKNET / "include").yolo_output
        self._yolo_output.restype = ctypes.POINTER(ctypes.c_float)

    def run(self, image: np.ndarray) -> None:
        self._library.network_predict(self._network, ctypes.c_void_p(image.ctypes.data))

    def output(self, position: int, shape: tuple[int, ...]) -> np.ndarray:
        return np.ctypeslib.as_array(self._yolo_output(self._network, position), shape).copy()
