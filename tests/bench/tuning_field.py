"""The tuner on models that people deploy: what two minutes gain, and what the cost model knows beforehand."""

import statistics
from contextlib import ExitStack

import numpy as np

from bench import NETWORKS
from field import (
    AMPLIFYING,
    AMPLIFYING_LEEWAY,
    MODELS,
    SINGLE_STEPS,
    distance_without_optimiser,
    inputs_of,
    peer_engines,
)
from hone_library import TOLERANCE, Session, relative_error
from model_cache import exported_model, say
from peers import PEER, open_peer
from timing import time_interleaved
from tuning_kernels import COST_MODELS
from tuning_lab import print_table

FIELD = [name for name in MODELS if name not in SINGLE_STEPS and name != "minilm_q4"]
# Two kernels of each. The prior has seen none of these models.
UNSEEN = ["minilm_32", "piper", "wav2vec2", "unet", "lstm"]
RANDOM_TRIALS, SEARCH_TRIALS = 60, 100


def model_and_feed(name, cache):
    """The feed's file is None for a network, whose shapes are fixed."""
    if name in NETWORKS:
        return exported_model(name, cache), None
    model = exported_model(name, cache, ("field_models.py", "field_feeds.py"))
    return model, model.with_name("feed.npz")


def times_of(lab, name, model, feed_file, libraries):
    """Checks the libraries, and gives their milliseconds and the peers'."""
    peer = open_peer(model, lab.threads)
    shape = peer.get_inputs()[0].shape
    feed = (
        dict(np.load(feed_file))
        if feed_file
        else {"image": np.random.default_rng(0).random(shape, np.float32)}
    )
    references, allowed = peer.run(None, feed), TOLERANCE
    if name in AMPLIFYING:
        allowed = max(allowed, AMPLIFYING_LEEWAY * distance_without_optimiser(model, feed, references))
    engines = peer_engines(model, lab.threads, peer, feed)
    with ExitStack() as sessions:
        for label, library in libraries.items():
            session = sessions.enter_context(Session(library, lab.threads))
            error = max(map(relative_error, session.run(inputs_of(session, feed)), references))
            if not error <= allowed:
                raise RuntimeError(f"{library} differs from ONNX Runtime by {error:.1e}")
            engines[label] = session.bind(inputs_of(session, feed))
        return {label: timing.median_ms for label, timing in time_interleaved(engines, 6, 0.15).items()}


def study_field(lab, cache, names, seconds):
    """The split into graph and schedules is the tuner's own timing, and the rest is timed here."""
    rows, figures = [], {}
    for name in names:
        model, feed = model_and_feed(name, cache)
        samples = ["--samples", feed] if feed else []
        run = lab.tune(model, "field", "--time", seconds, opening=samples)
        ms = times_of(
            lab, name, model, feed, {"untuned": lab.compile(model, "default", *samples), "tuned": run.library}
        )
        own = run.report["model"]
        split = (
            [own["default_ms"] / own["graph_ms"], own["graph_ms"] / own["tuned_ms"]] if own else [None, None]
        )
        peer = min(ms[PEER], ms.get("openvino", np.inf))
        figures[name] = [*split, ms["untuned"] / ms["tuned"], peer / ms["tuned"], ms[PEER] / ms["tuned"]]
        choices = f"{len(run.report['choices'])} of {run.report['choice_trials']}"
        rows.append(
            [
                name,
                f"{ms['untuned']:.2f}",
                choices,
                *(f"{figure:.2f}x" if figure else "" for figure in figures[name]),
            ]
        )
        say(" | ".join(rows[-1]))
    for title, group in (("field models", FIELD), ("networks", NETWORKS)):
        if columns := list(zip(*(figures[name] for name in names if name in group), strict=True)):
            rows.append(
                [
                    f"Geometric mean, {title}",
                    "",
                    "",
                    *(
                        f"{statistics.geometric_mean(filter(None, each)):.2f}x" if any(each) else ""
                        for each in columns
                    ),
                ]
            )
    headings = ["Graph choices", "Schedules", "In all", "Over the faster peer", "Over ONNX Runtime"]
    print_table(f"{seconds:g} s of tuning", ["Model", "Untuned, ms", "Choices won", *headings], rows)


def unseen_kernels(lab, cache):
    """Each model's two heaviest kernels of different operators."""
    for name in UNSEEN:
        model, feed = model_and_feed(name, cache)
        tasks = lab.hone("tune", model, "--tasks", "list", "--samples", feed)
        stems = {}
        for task in sorted(tasks, key=lambda task: -task["flops"] * task["uses"]):
            stems.setdefault(task["name"].rstrip("_0123456789"), task["name"])
        yield from ((model, feed, task) for task in list(stems.values())[:2])


def tune_alone(lab, kernel, label, *flags):
    model, feed, task = kernel
    flags = ("--tasks", task, "--no-model-timing", *flags)
    return lab.tune(model, f"{task}-{label}", *flags, opening=["--samples", feed], compiles=False)


def study_prior(lab, cache):
    rows = []
    for kernel in unseen_kernels(lab, cache):
        run = tune_alone(lab, kernel, "random", "--search", "random", "--trials", RANDOM_TRIALS)
        evaluate = ["cost-model", "evaluate", run.database, "--test-run", 1, "--train-trials", 0]
        figures = [lab.hone(*evaluate, "--cost-model", name)["mean"]["spearman"] for name in COST_MODELS]
        rows.append([f"{kernel[0].stem}: {kernel[2]}", *figures])
    rows.append(["Mean", *(statistics.mean(row[i] for row in rows) for i in (1, 2))])
    cells = [[row[0], *(f"{figure:.2f}" for figure in row[1:])] for row in rows]
    print_table("Spearman on random schedules, before any trial", ["Kernel", *COST_MODELS], cells)


def trials_to_reach(run, ratio):
    """Infinite if the run never had that share of the default schedule's time, give or take 1%."""
    goal = 1.01 * ratio * run.analysis["default_latency_seconds"]
    return next(
        (point["trials"] for point in run.analysis["curve"] if point["latency_seconds"] <= goal), np.inf
    )


def study_guidance(lab, cache, seeds):
    """How soon each cost model reaches what random scores end with, in the median of the seeds."""
    rows, names = [], ["random", *COST_MODELS]
    for kernel in unseen_kernels(lab, cache):
        runs = {
            name: [
                tune_alone(
                    lab,
                    kernel,
                    f"{name}-{seed}",
                    "--cost-model",
                    name,
                    "--seed",
                    seed,
                    "--trials",
                    SEARCH_TRIALS,
                )
                for seed in range(seeds)
            ]
            for name in names
        }
        goal = statistics.median(
            run.analysis["final_latency_seconds"] / run.analysis["default_latency_seconds"]
            for run in runs["random"]
        )
        trials = [statistics.median(trials_to_reach(run, goal) for run in runs[name]) for name in names]
        rows.append(
            [f"{kernel[0].stem}: {kernel[2]}", f"{1 / goal:.2f}x", *(f"{count:.0f}" for count in trials)]
        )
    print_table(
        f"Trials to reach what random scores have after {SEARCH_TRIALS}",
        ["Kernel", "That speed", *names],
        rows,
    )
