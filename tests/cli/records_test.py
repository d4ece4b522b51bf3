"""Which tuning records `compile` applies, and what it says of the rest."""

import os
import platform
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from onnx import numpy_helper

from hone_library import TOLERANCE, relative_error
from oracle import model_from_text, reference_outputs
from program import HONE, assert_refused, hone, hone_json, run_library, save_model

QUICKLY = ["--trials", "6", "--threads", "1", "--no-model-timing"]


def network(folder, name, classes=10, seed=0):
    """Two layers, whose tensors are named after the model."""
    model = model_from_text(
        f"""{name} (float[8,32] {name}_in) => (float[8,{classes}] {name}_out) {{
            product = MatMul({name}_in, {name}_body)
            hidden = Relu(product)
            {name}_out = MatMul(hidden, {name}_head)
        }}"""
    )
    random = np.random.default_rng(seed)
    for part, shape in [("body", (32, 48)), ("head", (48, classes))]:
        weight = random.standard_normal(shape, np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weight, f"{name}_{part}"))
    return model, save_model(folder, model, f"{name}.onnx")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    hone("tune", network(folder, "first")[1], "-o", folder / "records.db", *QUICKLY)
    return folder / "records.db"


@pytest.fixture
def records(first_run, tmp_path):
    return Path(shutil.copy(first_run, tmp_path))


@pytest.fixture
def model(tmp_path):
    return network(tmp_path, "first")[1]


def compile_command(model, records):
    return ["compile", model, "-o", model.with_suffix(".so"), "--tuning-records", records]


def schedules(model, records, *flags):
    return hone_json(*compile_command(model, records), *(flags or ["--threads", 1]))["schedules"]


def reasons(schedule):
    return [why["reason"] for why in schedule["passed_over"]]


def edit(records, script):
    with closing(sqlite3.connect(records)) as connection:
        connection.executescript(script)


def test_a_retrained_renamed_model_reuses_every_record(tmp_path, records):
    retrained, file = network(tmp_path, "second", seed=1)
    assert [(each["run"], each["passed_over"]) for each in schedules(file, records)] == [(1, []), (1, [])]
    inputs = {"second_in": np.random.default_rng(2).standard_normal((8, 32), np.float32)}
    (output,) = run_library(file.with_suffix(".so"), inputs)
    assert relative_error(output, reference_outputs(retrained, inputs)[0]) < TOLERANCE


def test_a_new_head_needs_only_its_own_kernel_tuned(tmp_path, records):
    _, file = network(tmp_path, "second", classes=24)
    body, head = schedules(file, records)
    assert (body["run"], head["source"], reasons(head)) == (1, "no_record", ["other_shapes"])
    assert "10" in head["passed_over"][0]["detail"]
    assert f"Not tuned: {head['kernel']}." in hone(*compile_command(file, records)).stdout

    hone("tune", file, "-o", records, "--tasks", head["kernel"], *QUICKLY)
    assert [each["run"] for each in schedules(file, records)] == [1, 2]


def test_a_gain_is_told_from_a_default_that_won(model, records):
    edit(
        records,
        """DELETE FROM confirmations;
        UPDATE trials SET relative_time = 2 WHERE origin != 'default' AND failure = '';
        INSERT INTO trials SELECT NULL, 1, 9, 9, 'mutation', 'schedule 1', '', '{}', NULL, 1, 0.5, '', ''""",
    )
    assert [(each["source"], each["speedup"]) for each in schedules(model, records)] == [
        ("record", 2),
        ("default_won", 1),
    ]
    assert (
        "1 tuned and faster than the default; 1 where the default won"
        in hone(*compile_command(model, records)).stdout
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("seconds = NULL, relative_time = NULL, failure = 'wrong'", "failed"),
        ("schedule = 'schedule 1' || char(10) || 'split absent i 4'", "no_longer_lowers"),
        ("schedule = 'schedule 0'", "no_longer_lowers"),
    ],
)
def test_a_spoilt_record_gives_way_to_the_default(model, records, change, reason):
    edit(records, f"UPDATE trials SET {change} WHERE task = 1")
    spoilt, sound = schedules(model, records)
    assert (spoilt["source"], reasons(spoilt), sound["run"]) == ("no_record", [reason], 1)


def test_the_nearest_thread_count_is_taken(model, records):
    hone("tune", model, "-o", records, "--trials", 2, "--threads", 2, "--no-model-timing")
    for each in schedules(model, records, "--threads", 4):
        assert (each["threads"], each["passed_over"]) == (2, [{"reason": "other_threads", "detail": "1"}])
    assert "the nearest to 4" in hone(*compile_command(model, records), "--threads", 4).stdout


@pytest.mark.skipif(
    platform.machine() != "x86_64" or "avx2" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2"
)
def test_a_lesser_target_tunes_here_and_has_its_own_records(model, records):
    target = ["--target", "x86-64-v3"]
    for each in schedules(model, records, *target):
        assert (each["source"], reasons(each)) == ("no_record", ["other_target"])
    assert hone_json("tune", model, "-o", records, *target, *QUICKLY)["failed_trials"] == 0
    assert [each["run"] for each in schedules(model, records, *target)] == [2, 2]
    assert [each["run"] for each in schedules(model, records)] == [1, 1]


@pytest.mark.parametrize("kind", ["missing", "empty", "text", "sqlite"])
def test_a_missing_or_foreign_file_fails_and_changes_nothing(tmp_path, model, kind):
    file = tmp_path / "other.db"
    if kind == "sqlite":
        edit(file, "CREATE TABLE runs (id, name); INSERT INTO runs VALUES (1, 'theirs')")
    elif kind != "missing":
        file.write_text("" if kind == "empty" else "notes\n")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    for command in [
        compile_command(model, file),
        ["compare", file],
        ["runs", file, "--rename", 1, "mine"],
        ["runs", file, "--delete", 1],
        ["tune", model, "-o", file, "--resume"],
        ["tune", model, "-o", tmp_path / "new.db", "--tuning-records", file],
    ]:
        assert_refused(*command, naming=[file])
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_two_processes_share_a_database(tmp_path, model):
    command = [HONE, "tune", model, "-o", tmp_path / "shared.db", *QUICKLY]
    tuners = [subprocess.Popen([*command, "--seed", seed], stdout=subprocess.DEVNULL) for seed in "12"]
    assert [tuner.wait(timeout=120) for tuner in tuners] == [0, 0]
    comparison = hone_json("compare", tmp_path / "shared.db")
    assert sorted((run["seed"], run["trials"], run["state"]) for run in comparison["runs"]) == [
        (1, 6, "finished"),
        (2, 6, "finished"),
    ]
    assert [group["runs"] for group in comparison["groups"]] == [[1, 2]]


def test_log_levels_come_from_the_environment(model, records):
    def logged(levels):
        return hone(*compile_command(model, records), env={**os.environ, "HONE_LOG": levels}).stderr

    assert "debug compile: " in logged("compile=debug")
    assert logged("search=trace") == ""
    assert "'loud' is not a log level" in logged("compile=loud")
