"""Each command, used as the manual describes."""

import json
import os
import pty
import signal
import subprocess

import numpy as np
import onnx
import pytest

from oracle import assert_same, reference_outputs
from program import HONE, SAMPLE, compile_model, hone, hone_json, run_library

MATMUL_KERNEL = """kernel 1
input a: f32[5, 7]
input b: f32[7, 19]
out[i: 5, j: 19] = sum(k: 7) a[i, k] * b[k, j]
"""


def test_help_and_version():
    assert all(command in hone("--help").stdout for command in ["inspect", "compile", "tune", "run", "runs"])
    assert hone("--version").stdout.startswith("hone ")


def test_inspect_summary():
    summary = hone_json("inspect", SAMPLE)
    assert summary["inputs"] == [{"name": "image", "dtype": 1, "shape": [1, 3, 64, 64]}]
    assert summary["outputs"] == [{"name": "probabilities", "dtype": 1, "shape": [1, 10]}]
    assert summary["operators"]["Conv"] == 5
    assert summary["passes"][0]["nodes"] > summary["passes"][-1]["nodes"]
    text = hone("inspect", SAMPLE).stdout
    assert all(entry["name"] in text for entry in summary["passes"] + summary["kernels"])


def test_inspect_graph_after_a_pass():
    names = [step["name"] for step in hone_json("inspect", SAMPLE)["passes"]]
    assert len(set(names)) == len(names)
    first, *_, last = names
    assert "Sigmoid" in hone("inspect", SAMPLE, "--after", first).stdout
    assert "Sigmoid" not in hone_json("inspect", SAMPLE, "--after", last)["graph"]


def test_inspect_kernel():
    name = hone_json("inspect", SAMPLE)["kernels"][0]["name"]
    listing = hone_json("inspect", SAMPLE, "--kernel", name, "--show", "schedule,llvm")
    assert set(listing) == {"name", "tuned", "schedule", "llvm", "planned_sizes"}
    assert "define " in listing["llvm"]
    assert hone("inspect", "--show", "schedule", SAMPLE, "--kernel", name).stdout == listing["schedule"]


def test_compile_reports_what_it_wrote(tmp_path):
    library = tmp_path / "my model.so"
    report = hone_json("compile", SAMPLE, "--output", library)
    assert sorted(map(str, tmp_path.iterdir())) == [report["header"], report["library"]]
    assert report["library_bytes"] == library.stat().st_size
    assert (report["kernels"], report["tuned_kernels"]) == (len(hone_json("inspect", SAMPLE)["kernels"]), 0)


def test_compile_a_kernel_file(tmp_path):
    (tmp_path / "matmul.hk").write_text(MATMUL_KERNEL)
    random = np.random.default_rng(0)
    a, b = random.random((5, 7), np.float32), random.random((7, 19), np.float32)
    assert_same(run_library(compile_model(tmp_path, tmp_path / "matmul.hk"), {"a": a, "b": b}), [a @ b])


def test_run_on_random_inputs_by_relative_path(tmp_path, difference):
    result = hone("run", difference.name, "--output", tmp_path / "out.npz", cwd=difference.parent)
    assert "random" in result.stderr
    assert len(np.unique(np.load(tmp_path / "out.npz")["output_0"])) == 24


def test_print_time(difference):
    result = hone_json("run", difference, "--print-time", "--repeat", 2)
    time = result["time_ms"]
    assert result["repeat"] == 2
    assert time["min"] > 0
    assert time["mean"] == time["median"] == pytest.approx((time["min"] + time["max"]) / 2)
    assert time["std"] == pytest.approx((time["max"] - time["min"]) / 2)
    text = hone("run", difference, "--print-time").stdout
    assert all(f"{statistic} (ms)" in text for statistic in ["mean", "median", "max", "min", "std"])


def test_tune_then_compile(tmp_path):
    records = tmp_path / "records.db"
    settings = [("xgb", "evolution"), ("lgb", "random")]
    for cost_model, search in settings:
        flags = ["--trials", 24, "--cost-model", cost_model, "--search", search, "--threads", 1]
        assert hone_json("tune", SAMPLE, "--output", records, *flags)["trials"] == 24
    runs = hone_json("runs", records)
    assert [(run["cost_model"], run["search"]) for run in runs] == settings
    assert all(run["trials"] == 24 and run["seconds"] > 0 for run in runs)
    assert len(hone("runs", records).stdout.splitlines()) == 3

    library = tmp_path / "tuned.so"
    assert hone_json("compile", SAMPLE, "-o", library, "--tuning-records", records)["tuned_kernels"] > 0
    inputs = {"image": np.random.default_rng(0).standard_normal((1, 3, 64, 64), np.float32)}
    assert_same(run_library(library, inputs), reference_outputs(onnx.load(SAMPLE), inputs))


def test_ctrl_c_on_a_terminal_stops_tuning_and_keeps_the_trials(tmp_path):
    screen, terminal = pty.openpty()
    command = [HONE, "tune", SAMPLE, "-o", tmp_path / "records.db", "--time", "120", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, process_group=0) as tuner:
        os.close(terminal)
        shown = b""
        while b"trial" not in shown:
            shown += os.read(screen, 1024)
        os.killpg(tuner.pid, signal.SIGINT)  # A terminal signals the whole group.
        report = json.loads(tuner.communicate(timeout=60)[0])
    os.close(screen)

    assert b"\r" in shown and b"%" in shown
    assert (tuner.returncode, report["stopped"], report["failed_trials"]) == (0, True, 0)
    (run,) = hone_json("runs", tmp_path / "records.db")
    assert run["state"] == "stopped"
    assert run["trials"] == report["trials"] > 0
