"""Datasets, the LSTM model, the searches that use it, and loop programs."""

import sqlite3
from pathlib import Path

import numpy as np
import pytest

from program import SAMPLE, assert_refused, compile_model, hone, hone_json, run_library

RESOURCES = Path(__file__).parents[2] / "resources"
BLUR = """kernel 1
input x: f32[66, 130]
rows[i: 66, j: 128] = x[i, j] + x[i, j + 1] + x[i, j + 2]
out[i: 64, j: 128] = rows[i, j] + rows[i + 1, j] + rows[i + 2, j]
"""


def query(database, statement):
    with sqlite3.connect(database) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def blur(tmp_path):
    (tmp_path / "blur.hk").write_text(BLUR)
    return tmp_path / "blur.hk"


def sources_of(folder, model, database):
    result = hone_json("compile", model, "-o", folder / "m.so", "--tuning-records", database)
    return {schedule["source"] for schedule in result["schedules"]}


@pytest.mark.parametrize("search", ["beam", "beam-execution", "mcts", "polyhedral", "evolution"])
def test_each_search_gives_the_right_result(tmp_path, blur, search):
    database = tmp_path / "r.db"
    flags = ["--search", search, "--cost-model", "lstm", "--trials", 10, "--no-model-timing"]
    assert hone_json("tune", blur, "-o", database, *flags)["failed_trials"] == 0
    origin = {"beam-execution": "beam", "evolution": "guess"}.get(search, search)
    assert (origin,) in query(database, "SELECT origin FROM trials")
    chosen = query(database, "SELECT position, parent FROM search_nodes WHERE chosen")
    assert bool(chosen) == (origin in ("beam", "mcts"))
    assert [parent for _, parent in chosen] == [-1, *(position for position, _ in chosen)][:-1]
    x = np.random.default_rng(0).standard_normal((66, 130), np.float32)
    (out,) = run_library(compile_model(tmp_path, blur, "--tuning-records", database), {"x": x})
    np.testing.assert_allclose(
        out, np.lib.stride_tricks.sliding_window_view(x, (3, 3)).sum((2, 3)), atol=1e-5
    )


def test_the_trees_can_guide_a_beam(tmp_path, blur):
    hone("tune", blur, "-o", tmp_path / "r.db", "--search", "beam", "--trials", 40, "--no-model-timing")
    assert ("beam",) in query(tmp_path / "r.db", "SELECT origin FROM trials")


def test_predictions_say_so_and_yield_to_measurements(tmp_path):
    database = tmp_path / "r.db"
    predict = ["tune", SAMPLE, "-o", database, "--search", "beam", "--cost-model", "lstm", "--no-measure"]
    report = hone_json(*predict)
    assert report["trials"] == 0 and report["predicted_records"] > 1 and report["tuned_ms"] is None
    assert sources_of(tmp_path, SAMPLE, database) == {"predicted"}
    hone("compile", SAMPLE, "-o", tmp_path / "m.so", "--tuning-records", database, "--check")
    hone("tune", SAMPLE, "-o", database, "--trials", report["predicted_records"], "--no-model-timing")
    hone(*predict)
    assert "predicted" not in sources_of(tmp_path, SAMPLE, database)


def test_a_doubtful_gain_is_not_taken(tmp_path):
    (tmp_path / "layer.hk").write_text(
        """kernel 1
input a: f32[1, 56, 56, 64]
weight w: f32[128, 64, 3, 3]
weight b: f32[128]
pad[n: 1, y: 57, x: 57, c: 64] = select(1 <= y && 1 <= x, a[n, y - 1, x - 1, c], 0.0)
sums[n: 1, y: 28, x: 28, k: 128] = sum(r: 3, s: 3, c: 64) pad[n, 2 * y + r, 2 * x + s, c] * w[k, c, r, s]
biased[n: 1, y: 28, x: 28, k: 128] = sums[n, y, x, k] + b[k]
out[n: 1, y: 28, x: 28, k: 128] = max(biased[n, y, x, k], 0.0)"""
    )
    # These weights come from another CPU, and promise a gain here that a Zen 3 does not give.
    weights = RESOURCES / "lstm" / "avx512.weights"
    flags = ["--search", "beam", "--no-measure", "--target", "znver3", "--threads", 2]
    report = hone_json(
        "tune", tmp_path / "layer.hk", "-o", tmp_path / "r.db", *flags, "--cost-model-weights", weights
    )
    assert report["predicted_speedup"] == 1


@pytest.mark.parametrize("search", ["beam", "mcts"])
def test_the_first_trials_go_to_unlike_sketches(tmp_path, search):
    # No sketch's guess is its best here, so each has something to try.
    program = RESOURCES / "samples" / "loops" / "convolution.hk"
    flags = ["--search", search, "--cost-model", "lstm", "--trials", 5, "--no-model-timing"]
    hone("tune", program, "-o", tmp_path / "r.db", *flags)
    trials = query(tmp_path / "r.db", "SELECT sketch, origin FROM trials ORDER BY id")
    assert len({sketch for sketch, origin in trials if origin == search}) > 1


def test_predicting_needs_no_machine_of_the_target(tmp_path, blur):
    host = hone_json("compile", blur, "-o", tmp_path / "m.so")["target"]
    other = "neoverse-v1" if "neon" in host else "x86-64-v4"
    assert hone_json("tune", blur, "-o", tmp_path / "r.db", "--no-measure", "--target", other)["trials"] == 0


def test_a_dataset_resumes_and_trains_a_model(tmp_path, blur):
    dataset, weights = tmp_path / "d.db", tmp_path / "w.weights"
    first = hone_json("dataset", "-o", dataset, "--samples", 1, "--seed", 3)
    kept = query(dataset, "SELECT * FROM samples")
    assert_refused("cost-model", "train", dataset, "-o", weights, naming=["too few"])
    assert_refused("dataset", "-o", dataset, "--seed", 4, naming=["--seed 3"])
    second = hone_json("dataset", "-o", dataset, "--samples", 135, "--seed", 3)
    assert second["new_samples"] == second["samples"] - first["samples"] and second["failed_schedules"] == 0
    assert query(dataset, "SELECT * FROM samples")[: len(kept)] == kept

    trained = hone_json("cost-model", "train", dataset, "-o", weights, "--fine-tune", "--epochs", 2)
    tested = hone_json(
        "cost-model", "evaluate", dataset, "--cost-model", "lstm", "--cost-model-weights", weights
    )
    assert len(trained["curve"]) == 2 and tested["cost_models"] == trained["cost_models"]
    assert trained["train_samples"] + tested["cost_models"]["lstm"]["samples"] == second["samples"]
    tuning = ["tune", blur, "-o", tmp_path / "r.db", "--no-measure", "--cost-model-weights", weights]
    hone(*tuning)
    weights.write_bytes(weights.read_bytes()[:-9])
    assert_refused(*tuning, naming=[weights, "network 2, 'head 2'"])


def test_a_program_may_update_a_stage_that_others_read(tmp_path):
    (tmp_path / "p.hk").write_text(
        "kernel 2\ninput x: f32[5, 4]\ndoubled[i: 5, j: 4] = x[i, j] * 2.0\n"
        "total[i: 5, j: 4] = doubled[i, j]\n"
        "update(i: 4, j: 4) total[i + 1, j] = total[i, j] + doubled[i + 1, j]\n"
        "out[i: 5] = sum(j: 4) total[i, j]\n"
    )
    x = np.arange(20, dtype=np.float32).reshape(5, 4)
    (out,) = run_library(compile_model(tmp_path, tmp_path / "p.hk"), {"x": x})
    np.testing.assert_array_equal(out, (2 * x).cumsum(0).sum(1))


def test_a_mistake_in_a_program_names_its_line(tmp_path, blur):
    blur.write_text(BLUR.replace("rows[i + 1", "row[i + 1"))
    assert_refused("tune", blur, "-o", tmp_path / "r.db", naming=[blur, "line 4", "row"])


@pytest.mark.parametrize("stage", ["out[i: 64] = sum(i: 8) rows[i, i]", "out[i: 67] = rows[i, 0]"])
def test_a_fault_of_a_whole_stage_names_it(tmp_path, blur, stage):
    blur.write_text(BLUR[: BLUR.index("out[")] + stage)
    assert_refused("compile", blur, "-o", tmp_path / "m.so", naming=[blur, "in 'out'"])


def test_a_stage_may_have_an_operators_name(tmp_path):
    (tmp_path / "p.hk").write_text(
        "kernel 2\ninput x: f32[4]\n"
        "a[i: 4] = x[i]\nupdate(i: 3) a[i + 1] = a[i] + a[i + 1]\n"
        "b[i: 4] = x[i]\nupdate(i: 3) b[i + 1] = b[i] * b[i + 1]\n"
        "Concat[i: 8] = select(i < 4, a[i], b[i - 4])\n"
    )
    x = np.arange(1, 5, dtype=np.float32)
    (out,) = run_library(compile_model(tmp_path, tmp_path / "p.hk"), {"x": x})
    np.testing.assert_array_equal(out, [*x.cumsum(), *x.cumprod()])


def test_the_ten_loop_programs_compile_and_check(tmp_path):
    programs = sorted(SAMPLE.with_name("loops").glob("*.hk"))
    assert len(programs) == 10
    for program in programs:
        hone("compile", program, "-o", tmp_path / "m.so", "--check" if program.stem == "mvt" else "--json")
