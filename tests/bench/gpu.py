"""Checks networks through OpenCL against ONNX Runtime, and their PTX with ptxas. It times nothing."""

import argparse
import ctypes
import sys
import tempfile
from pathlib import Path

import numpy as np

from command import hone_json
from cuda_tools import assemble, stand_in_folder
from hone_library import TOLERANCE, Session, relative_error
from model_cache import exported_model
from peers import open_peer


def agrees(hone: Path, model: Path, target: str) -> bool:
    image = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "model.so")
        report = hone_json(hone, "compile", model, "-o", library, "--target", target)
        with Session(library) as session:
            error = relative_error(
                session.run([image])[0], open_peer(model, 1).run(None, {"image": image})[0]
            )
    on_gpu = sum(schedule["device"] == "gpu" for schedule in report["schedules"])
    print(
        f"{model.stem}: {error:.1e} from ONNX Runtime, "
        f"with {on_gpu} of {report['kernels']} kernels on {report['target']}",
        flush=True,
    )
    return error <= TOLERANCE


def assembles(hone: Path, model: Path, gpus: list[str]) -> bool:
    inspect = ["inspect", model, "--target", "cuda"]
    listings = [
        hone_json(hone, *inspect, "--kernel", kernel["name"], "--show", "assembly")["assembly"]
        for kernel in hone_json(hone, *inspect)["kernels"]
    ]
    spilling = 0
    for gpu in gpus:
        functions = [function for ptx in listings for function in assemble(ptx, gpu)]
        count = sum(stack > 0 for _, stack in functions)
        print(
            f"{model.stem}: {count} of {len(functions)} functions spill on {gpu}; "
            f"the largest has {max(functions)[0]} registers",
            flush=True,
        )
        spilling += count
    return spilling == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench gpu", description=__doc__)
    parser.add_argument("networks", nargs="*", default=["resnet18", "vgg16", "squeezenet1_1"])
    parser.add_argument("--gpus", nargs="+", default=["sm_75", "sm_86", "sm_90"], help="for ptxas")
    parser.add_argument(
        "--stand-in", action="store_true", help="run the PTX in an interpreter, in place of OpenCL"
    )
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stand_in:
        ctypes.CDLL(str(stand_in_folder(options.hone) / "libcuda.so.1"))
    failures = 0
    for model in (exported_model(name, options.models) for name in options.networks):
        failures += not assembles(options.hone, model, options.gpus)
        failures += not agrees(options.hone, model, "cuda" if options.stand_in else "opencl")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
