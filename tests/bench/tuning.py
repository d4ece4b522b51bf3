"""Studies the auto-scheduler. All of it takes about three hours, on a machine that does nothing else."""

import argparse
import os
import tempfile
from pathlib import Path

from bench import NETWORKS, describe_machine
from kernel_models import KERNELS
from tuning_field import FIELD, study_field, study_guidance, study_prior
from tuning_kernels import plot_curves, study_search, study_tvm
from tuning_lab import Lab
from tuning_networks import study_budget, study_cost_models

STUDIES = ["field", "prior", "guidance", "search", "tvm", "budget", "cost-models"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench tuning", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    add("--studies", nargs="+", choices=STUDIES, default=STUDIES, metavar="NAME", help="%(choices)s")
    add("--kernels", nargs="+", choices=KERNELS, default=KERNELS, metavar="NAME", help="%(choices)s")
    networks = [*FIELD, *NETWORKS]
    add(
        "--networks",
        nargs="+",
        choices=networks,
        default=networks,
        metavar="NAME",
        help="for the field study",
    )
    add(
        "--time",
        type=float,
        default=120,
        metavar="SECONDS",
        help="for the field study (default: %(default)s)",
    )
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: every core")
    add("--seeds", type=int, default=3, help="for the studies of kernels (default: %(default)s)")
    add("--tvm-time", type=float, default=100, metavar="SECONDS", help="default: %(default)s")
    add("--folder", type=Path, help="keep the runs here, and use those that it already has")
    add("--plot", type=Path, metavar="IMAGE", help="draw the search study's curves")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    print(", ".join(f"{name}: {value}" for name, value in describe_machine(options.hone).items()))
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(options.hone, options.folder or Path(scratch), options.threads)
        lab.folder.mkdir(parents=True, exist_ok=True)
        if "field" in options.studies:
            study_field(lab, options.models, options.networks, options.time)
        if "prior" in options.studies:
            study_prior(lab, options.models)
        if "guidance" in options.studies:
            study_guidance(lab, options.models, options.seeds)
        if "search" in options.studies:
            curves = {kernel: study_search(lab, kernel, options.seeds) for kernel in options.kernels}
            if options.plot:
                plot_curves(curves, options.plot)
        if "tvm" in options.studies:
            for kernel in options.kernels:
                study_tvm(lab, kernel, options.tvm_time)
        if "budget" in options.studies:
            study_budget(lab, options.models)
        if "cost-models" in options.studies:
            study_cost_models(lab, options.models)


if __name__ == "__main__":
    main()
