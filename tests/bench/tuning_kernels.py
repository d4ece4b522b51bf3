"""The search on single kernels: against random search, against random scores, and against TVM."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from kernel_models import write_kernel_model
from model_cache import HERE, say
from peers import PEER
from tuning_lab import Json, Lab, Run, print_table

LONG, SHORT = 1000, 300
COST_MODELS = ["xgb", "lgb"]
VARIANTS: dict[str, tuple[int, list[str]]] = {
    "random": (LONG, ["--search", "random"]),
    "xgb": (LONG, ["--cost-model", "xgb"]),
    "lgb": (LONG, ["--cost-model", "lgb"]),
    "guided": (SHORT, []),
    "random-scores": (SHORT, ["--cost-model", "random"]),
}


def sibling_python(venv: str) -> Path:
    return Path(sys.prefix).with_name(f"venv-{venv}") / "bin" / "python"


def spread(values: Iterable[float], digits: int) -> str:
    ordered = sorted(values)
    return f"{median(ordered):.{digits}f} ({ordered[0]:.{digits}f} to {ordered[-1]:.{digits}f})"


def tune_kernel(lab: Lab, model: Path, name: str, *flags: object) -> Run:
    """The convolution's second task only transposes its result."""
    return lab.tune(model, name, "--tasks", 0, "--no-model-timing", *flags)


def tune_variant(lab: Lab, model: Path, name: str, seed: int) -> Run:
    trials, flags = VARIANTS[name]
    return tune_kernel(lab, model, f"{name}-{seed}", "--trials", trials, "--seed", seed, *flags)


def held_out_spearman(lab: Lab, trained: Run, held_out: Run, cost_model: str) -> float:
    flags = ["--train-run", 1, "--train-trials", SHORT, "--test-run", 1, "--cost-model", cost_model]
    result = lab.hone(
        "cost-model", "evaluate", trained.database, "--test-database", held_out.database, *flags
    )
    return float(result["tasks"][0]["spearman"])


def curve_of(run: Run, default_gflops: float) -> list[tuple[int, float]]:
    """In units of the default schedule, which every run times beside its trials, so that runs compare."""
    default_seconds = run.analysis["default_latency_seconds"]
    points = run.analysis["curve"]
    return [
        (point["trials"], default_gflops * default_seconds / point["latency_seconds"]) for point in points
    ]


def study_search(lab: Lab, kernel: str, seeds: int) -> dict[str, list[list[tuple[int, float]]]]:
    """Prints its tables, and returns each variant's curves."""
    model = write_kernel_model(kernel, lab.folder)
    by_seed = [{name: tune_variant(lab, model, name, seed) for name in VARIANTS} for seed in range(seeds)]
    runs = {name: [each[name] for each in by_seed] for name in VARIANTS}
    libraries = {f"{name}-{seed}": run.library for name in runs for seed, run in enumerate(runs[name])}
    ms = lab.time(model, {"default": lab.compile(model, "default"), **libraries}, rounds=17, turn=0.05)
    megaflops = runs["random"][0].analysis["tasks"][0]["flops"] / 1e6

    rows: list[list[object]] = [
        [name, "", f"{megaflops / ms[name]:.1f}", f"{ms[PEER] / ms[name]:.2f}x", "", "", ""]
        for name in (PEER, "default")
    ]
    for name, group in runs.items():
        times = [ms[f"{name}-{seed}"] for seed in range(seeds)]
        spearman = ""
        if name in COST_MODELS:
            pairs = zip(group, runs["random"][1:] + runs["random"][:1], strict=True)
            spearman = spread((held_out_spearman(lab, run, other, name) for run, other in pairs), 2)
        rows.append([
            name,
            VARIANTS[name][0],
            spread((megaflops / time for time in times), 1),
            f"{ms[PEER] / median(times):.2f}x",
            f"{median(run.report['seconds'] for run in group):.0f}",
            f"{median(run.analysis['phase_seconds']['training'] for run in group):.1f}",
            spearman,
        ])  # fmt: skip
    headings = ["Search", "Trials", "GFLOPS", "Speed", "Tuning, s", "Training, s", f"Spearman after {SHORT}"]
    print_table(f"{kernel}: median (range) over {seeds} seeds; speed is against ONNX Runtime", headings, rows)
    return {name: [curve_of(run, megaflops / ms["default"]) for run in runs[name]] for name in runs}


def plot_curves(curves: Json, image: Path) -> None:
    command = [sibling_python("plot"), HERE / "plot_curves.py", image]
    subprocess.run(command, input=json.dumps(curves), text=True, check=True)


def meta_schedule(lab: Lab, *arguments: object) -> Json:
    command = [sibling_python("tvm"), HERE / "meta_schedule.py", *arguments, "--threads", lab.threads]
    with (lab.folder / "tvm.log").open("a") as log:
        result: Json = json.loads(subprocess.check_output(list(map(str, command)), stderr=log))
    return result


def tune_with_tvm(lab: Lab, model: Path, seconds: float) -> tuple[Path, Json]:
    folder = lab.folder / f"{model.stem}-tvm"
    if not (folder / "report.json").exists():
        say(f"{model.stem}: tuning with TVM")
        report = meta_schedule(lab, "tune", model, "-o", folder, "--time", seconds)
        (folder / "report.json").write_text(json.dumps(report))
    return folder, json.loads((folder / "report.json").read_text())


def study_tvm(lab: Lab, kernel: str, seconds: float) -> None:
    """Hone's run is the search study's first, unless that took longer than TVM did."""
    model = write_kernel_model(kernel, lab.folder)
    folder, theirs = tune_with_tvm(lab, model, seconds)
    ours = tune_variant(lab, model, "xgb", 0)
    if ours.report["seconds"] > theirs["seconds"]:
        ours = tune_kernel(lab, model, "beside-tvm", "--time", theirs["seconds"])
    timings = meta_schedule(lab, "time", model, "--tvm", folder, "--hone", ours.library)
    entrants = [(f"TVM {theirs['version']}", theirs, folder), ("Hone", ours.report, ours.library)]
    rows: list[list[object]] = [
        [name, f"{report['seconds']:.0f}", report["trials"], f"{timings[str(path)]['median_ms']:.3f}"]
        for name, report, path in entrants
    ]
    print_table(f"{kernel}: beside MetaSchedule", ["Tuner", "Tuning, s", "Trials", "Latency, ms"], rows)
