"""Draws GFLOPS against trials: plot_curves.py IMAGE, with {kernel: {search: [curve, ...]}} as JSON input."""

import json
import sys

import numpy as np
from matplotlib.figure import Figure

SEARCHES = {"xgb": "-", "lgb": "--", "random": "-.", "random-scores": ":"}


def main() -> None:
    kernels = json.load(sys.stdin)
    figure = Figure(figsize=(5.2 * len(kernels), 3.6), layout="constrained")
    panels = figure.subplots(1, len(kernels), squeeze=False)[0]
    for panel, (kernel, searches) in zip(panels, kernels.items(), strict=True):
        for search, style in SEARCHES.items():
            curves = [np.array(curve) for curve in searches[search]]
            trials = np.arange(1, max(curve[-1, 0] for curve in curves) + 1)
            held = [curve[np.searchsorted(curve[:, 0], trials, "right") - 1, 1] for curve in curves]
            panel.plot(trials, np.median(held, 0), style, label=search)
            panel.fill_between(trials, np.min(held, 0), np.max(held, 0), alpha=0.15)
        panel.set(title=kernel, xlabel="Trials", ylabel="GFLOPS of the best so far")
        panel.grid(alpha=0.3)
    panels[0].legend(loc="lower right")
    figure.savefig(sys.argv[1], dpi=100)


if __name__ == "__main__":
    main()
