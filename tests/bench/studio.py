"""Times the window against its speed goals, in software rendering under Xvfb."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from model_cache import HERE, exported_model

NETWORKS = ["resnet50v2", "vgg16"]


def main() -> int:
    names = sorted(file.stem.removesuffix("_bench") for file in (HERE / "studio").glob("*_bench.cpp"))
    parser = argparse.ArgumentParser(prog="./dev bench studio", description=__doc__)
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the benchmarks to run")
    options = parser.parse_args()

    files = {f"HONE_BENCH_{network}": str(exported_model(network, options.models)) for network in NETWORKS}
    environment = os.environ | files | {"QT_QPA_PLATFORM": "xcb"}
    print("| What | Measured | Goal |\n|---|---|---|", flush=True)
    status = 0
    for name in options.only:
        program = options.hone.parent.parent / "tests" / f"{name}_bench"
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1366x768x24", str(program)]
        status = max(status, subprocess.run(command, env=environment, check=False).returncode)
    return status


if __name__ == "__main__":
    sys.exit(main())
