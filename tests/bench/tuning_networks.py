"""The search on whole networks: a short run against a long one, and XGBoost against LightGBM."""

from pathlib import Path

from model_cache import exported_model
from peers import PEER, pytorch_engines
from tuning_kernels import COST_MODELS
from tuning_lab import Lab, print_table

SHORT_SECONDS, LONG_SECONDS = 60, 900
TRIALS = {"resnet18": 1200, "vgg16": 400, "squeezenet1_1": 1200}


def study_budget(lab: Lab, models: Path) -> None:
    model = exported_model("resnet50v2", models)
    short = lab.tune(model, "short", "--time", SHORT_SECONDS)
    long = lab.tune(model, "long", "--time", LONG_SECONDS)
    runs = {f"{SHORT_SECONDS} s": short, f"{LONG_SECONDS} s": long}
    libraries = {"untuned": lab.compile(model, "default")} | {name: run.library for name, run in runs.items()}
    ms = lab.time(model, libraries, rounds=16, turn=0.25)
    rows: list[list[object]] = []
    for name, time in ms.items():
        run = runs.get(name)
        effort = [run.report["trials"], f"{run.trials_per_second:.1f}"] if run else ["", ""]
        rows.append([name, *effort, f"{time:.2f}", f"{ms[PEER] / time:.2f}x"])
    print_table(
        "resnet50v2: by tuning time", ["Run", "Trials", "Trials a second", "Latency, ms", "Speed"], rows
    )


def study_cost_models(lab: Lab, models: Path) -> None:
    files = {network: exported_model(network, models) for network in TRIALS}
    runs = {
        (network, name): lab.tune(files[network], name, "--trials", trials, "--cost-model", name)
        for network, trials in TRIALS.items()
        for name in COST_MODELS
    }
    rows: list[list[object]] = []
    for network, model in files.items():
        libraries = {name: runs[network, name].library for name in COST_MODELS}
        libraries["untuned"] = lab.compile(model, "default")
        others = pytorch_engines(network, lab.threads)
        for name, time in lab.time(model, libraries, rounds=6, turn=0.2, others=others).items():
            effort = [""] * 4
            if run := runs.get((network, name)):
                phases = run.analysis["phase_seconds"]
                effort = [
                    run.report["trials"],
                    f"{run.report['seconds']:.0f}",
                    f"{phases['training'] + phases['prediction']:.1f}",
                    f"{run.analysis['spearman']:.2f}",
                ]
            rows.append([network, name, f"{time:.2f}", *effort])
    headings = ["Network", "Engine", "Latency, ms", "Trials", "Tuning, s", "Cost model, s", "Spearman"]
    print_table("XGBoost against LightGBM, one seed", headings, rows)
