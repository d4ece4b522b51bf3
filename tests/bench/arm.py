"""Exports networks for AArch64, checks them under QEMU, and reads their hot loops. It times nothing."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from command import hone_json
from emulated import hot_loops, run_emulated
from hone_library import TOLERANCE, relative_error
from model_cache import exported_model
from peers import open_peer


def check(hone: Path, model: Path, target: str) -> bool:
    image = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "model.so")
        hone_json(hone, "compile", model, "-o", library, "--target", target)
        error = relative_error(
            run_emulated(library, image), open_peer(model, 1).run(None, {"image": image})[0].ravel()
        )
    inspect = ["inspect", model, "--target", target]
    loops = {}
    for kernel in hone_json(hone, *inspect)["kernels"]:
        listing = hone_json(hone, *inspect, "--kernel", kernel["name"], "--show", "assembly")
        loops[kernel["name"]] = hot_loops(listing["assembly"])
    spilling = {name: [loop for loop in each if loop[1] > 0] for name, each in loops.items()}
    print(
        f"{model.stem}: {error:.1e} from ONNX Runtime; "
        f"{sum(map(len, loops.values()))} loops multiply and add vectors, "
        f"and {sum(map(len, spilling.values()))} of them use the stack"
    )
    for name, each in spilling.items():
        if each:
            print(f"  {name}, as (multiply-adds, stack accesses): {each}")
    return error <= TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench arm", description=__doc__)
    parser.add_argument("networks", nargs="*", default=["resnet18", "mobilenetv2"])
    parser.add_argument("--target", default="cortex-a76")
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    models = [exported_model(name, options.models) for name in options.networks]
    return sum(not check(options.hone, model, options.target) for model in models)


if __name__ == "__main__":
    sys.exit(main())
