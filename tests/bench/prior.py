"""Measures schedules of many families' kernels, and trains the priors of resources/priors on them."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from command import hone_json
from model_cache import exported_model, say
from prior_models import FAMILIES

PRIORS = Path(__file__).resolve().parents[2] / "resources" / "priors"
TASKS, TRIALS_OF_TASK = 12, 24


def spread_of_tasks(hone, model):
    """From the heaviest kernel to the lightest, most of them heavy."""
    tasks = sorted(hone_json(hone, "tune", model, "--tasks", "list"), key=lambda task: -task["flops"])
    places = np.linspace(0, 1, TASKS) ** 2 * (len(tasks) - 1)
    picked = tasks if len(tasks) <= TASKS else [tasks[i] for i in sorted(set(places.round().astype(int)))]
    return [task["name"] for task in picked]


def measure(options, database):
    """Evolution with random scores gives random schedules, and also neighbours of the fastest."""
    for number, family in enumerate(FAMILIES):
        model = exported_model(family, options.models, ("prior_models.py",))
        tasks = spread_of_tasks(options.hone, model)
        for turn, target in enumerate(options.targets):
            say(f"{family}: {target}")
            hone_json(
                options.hone, "tune", model, "-o", database, "--target", target, "--seed", 2 * number + turn,
                "--threads", 1 + (number + turn) % 2, "--tasks", ",".join(tasks), "--cost-model", "random",
                "--trials", TRIALS_OF_TASK * len(tasks), "--early-stopping", TRIALS_OF_TASK,
                "--no-model-timing",
            )  # fmt: skip


def main():
    parser = argparse.ArgumentParser(prog="./dev bench prior", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    add("--targets", nargs="+", default=["host", "x86-64-v3"], metavar="TARGET", help="default: %(default)s")
    add("--database", type=Path, help="add the trials to this one, and learn from all that it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        database = options.database or Path(scratch) / "trials.db"
        measure(options, database)
        for library in ("xgb", "lgb"):
            flags = ["--cost-model", library, "-o", PRIORS / f"{library}.json"]
            print(hone_json(options.hone, "cost-model", "train-prior", database, *flags))


if __name__ == "__main__":
    main()
