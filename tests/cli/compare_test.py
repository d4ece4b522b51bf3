"""`hone runs` and `hone compare` on made-up runs, whose right figures are known. The files are in format
version 1, so these also show that old files keep working."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from program import assert_refused, hone, hone_json


class Database:
    def __init__(self, file):
        self.file = file
        self.connection = sqlite3.connect(file, isolation_level=None)
        self.connection.executescript(Path(__file__).with_name("records_version1.sql").read_text())
        self.connection.execute("PRAGMA synchronous = OFF")

    def insert(self, table, **row):
        statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.connection.execute(statement, list(row.values())).lastrowid

    def begin_run(self, **settings):
        usual = {"model": "m.onnx", "target": "t", "threads": 1, "cost_model": "xgb", "search": "evolution"}
        self.run = self.insert("runs", **{**usual, "seed": 0, "options": "{}", **settings})
        self.clock = 0

    def task(self, kernel="a", weight=1):
        self.connection.execute("INSERT OR IGNORE INTO kernels (text, flops) VALUES (?, 4e9)", [kernel])
        (row,) = self.connection.execute("SELECT id FROM kernels WHERE text = ?", [kernel]).fetchone()
        return self.insert("tasks", run=self.run, kernel=row, name=kernel, weight=weight)

    def trial(self, task, ratio, default=1.0, predicted=None, round=0):
        """Takes ten seconds. Without a ratio, it crashed."""
        self.clock += 10
        texts = {"origin": "", "schedule": "", "sketch": "", "decisions": "{}", "detail": ""}
        outcome = {"seconds": ratio * default, "failure": ""} if ratio else {"failure": "crash"}
        timing = {"round": round, "elapsed": self.clock, "relative_time": ratio, "predicted": predicted}
        return self.insert("trials", task=task, **texts, **outcome, **timing)

    def confirm(self, task, trial, ratio, default=1.0):
        times = {"elapsed": self.clock + 1, "seconds": ratio * default, "default_seconds": default}
        self.insert("confirmations", task=task, trial=trial, **times)

    def add_run(self, ratios, default=1.0, **settings):
        self.begin_run(**settings)
        task = self.task()
        for ratio in ratios:
            self.trial(task, ratio, default)
        return task

    def compare(self, *runs):
        return hone_json("compare", self.file, *runs, "--curves")


@pytest.fixture
def database(tmp_path):
    made = Database(tmp_path / "records.db")
    with closing(made.connection):
        yield made


def points(curve):
    return [(point["trials"], round(point["latency_seconds"], 9)) for point in curve]


def read_csv(*arguments):
    return list(csv.DictReader(io.StringIO(hone(*arguments, "--csv").stdout)))


def test_latency_is_the_weighted_sum_of_the_tasks(database):
    database.begin_run()
    first, second = database.task("a", weight=3), database.task("b")
    for task, ratio, default in [(first, 1, 2), (second, 1, 4), (first, None, 2), (first, 0.5, 2)]:
        database.trial(task, ratio, default)
    database.trial(second, 0.97, 4)
    database.trial(second, 2, 4)
    for task in (first, second):
        database.connection.execute("INSERT INTO rounds VALUES (?, 0, 0, 1, 2, 3, 4, 5, 6)", [task])

    (run,) = database.compare()["runs"]
    assert points(run["curve"]) == [(2, 10), (4, 7), (5, 6.88), (6, 6.88)]
    assert points(run["tasks"][0]["curve"]) == [(1, 2), (4, 1)]
    assert run["curve"][0]["gflops"] == approx(1.6)
    assert (run["default_latency_seconds"], run["final_latency_seconds"]) == approx((10, 6.88))
    assert run["to_95_percent"] == {"seconds": 40, "trials": 4}
    assert (run["failed_trials"], run["tasks"][0]["failed_trials"]) == (1, 1)
    phases = ["search", "features", "training", "prediction", "building", "timing"]
    assert run["phase_seconds"] == dict(zip(phases, range(2, 14, 2), strict=True))


def test_a_busy_machine_does_not_decide(database):
    database.add_run([1, 0.8], default=1)
    database.add_run([1, 0.5], default=3)
    quiet, busy = database.compare()["runs"]
    assert (quiet["final_latency_seconds"], busy["final_latency_seconds"]) == approx((1.6, 1))
    assert (quiet["to_95_percent"]["trials"], quiet["to_own_95_percent"]["trials"]) == (None, 2)


def test_a_lucky_timing_does_not_count(database):
    task = database.add_run([1, 0.9, 0.1])
    winner = database.trial(task, 0.6)
    for ratio in (0.7, 0.75, 0.4):
        database.confirm(task, winner, ratio)
    database.confirm(task, database.trial(task, None), 0.2)  # It won, and failed later.
    assert points(database.compare()["runs"][0]["curve"]) == [(1, 1), (2, 0.9), (4, 0.7), (5, 0.7)]


def test_a_run_that_missed_a_task_has_no_latency(database):
    for measured in (1, 2):
        database.begin_run()
        for task in [database.task("a"), database.task("b"), database.task("never")][:measured]:
            database.trial(task, 1)
    assert [run["final_latency_seconds"] for run in database.compare()["runs"]] == [None, 2]


def test_errors_are_per_task(database):
    """Each task is ranked backwards, though the scores of the two together follow their speeds."""
    database.begin_run()
    speeds, scores = np.array([0.1, 0.2, 0.3]), np.array([0.3, 0.2, 0.1])
    for kernel, offset in [("a", 0), ("b", 0.6)]:
        task = database.task(kernel)
        database.trial(task, 1)
        for speed, score in zip(speeds + offset, scores + offset, strict=True):
            database.trial(task, 1 / speed, predicted=score, round=1)
    (run,) = database.compare()["runs"]
    for part in [run, *run["tasks"]]:
        assert (part["spearman"], part["rmse"]) == approx((-1, np.sqrt(np.mean((speeds - scores) ** 2))))


def test_seeds_are_grouped(database):
    for seed, ratios in enumerate([[1, 0.5], [1, 1, 1, 0.51], [1, 0.9]]):
        database.add_run(ratios, seed=seed)
    database.add_run([1], cost_model="lgb")
    database.add_run([1], options=json.dumps({"loss": "ranking"}))
    groups = database.compare()["groups"]
    labels = [(group["label"], group["runs"]) for group in groups]
    assert labels == [
        ("xgb evolution", [1, 2, 3]),
        ("lgb evolution", [4]),
        ("xgb evolution loss=ranking", [5]),
    ]
    assert groups[0]["final_latency_seconds"] == approx({"median": 0.51, "min": 0.5, "max": 0.9})
    assert groups[0]["to_95_percent"]["trials"] == {"median": 4, "min": 2, "max": None}
    assert "4 (2 to never)" in hone("compare", database.file).stdout


def test_other_workloads_are_refused(database):
    assert_refused("compare", database.file, naming=["no trials"])
    database.add_run([1], target="other")
    database.add_run([1], threads=8)
    database.add_run([1])
    database.task("extra")
    database.add_run([1], options=json.dumps({"cache-state": "cold"}))
    database.add_run([1])
    reasons = ["targets, other and t", "threads, 8 and 1", "2 and 1 kernels", "states, cold and model"]
    for run, reason in [*enumerate(reasons, 1), (9, "no run 9")]:
        assert_refused("compare", database.file, run, 5, naming=[reason])
    comparison = database.compare()
    assert ([run["id"] for run in comparison["runs"]], len(comparison["left_out"])) == ([5], 4)
    assert_refused("compare", database.file, "--curves", naming=["--json or --csv"])


def test_names_stay_text(database):
    database.add_run([1, 0.5], model='a,"b"\nc')
    for name, cell in [("=1+1", "'=1+1"), ("@run", "'@run"), ("第一; 'x'", "第一; 'x'"), ("", "")]:
        assert hone_json("runs", database.file, "--rename", 1, name)[0]["name"] == name
        for command in ("runs", "compare"):
            (row,) = read_csv(command, database.file)
            assert (row["name"], row["model"], row["trials"]) == (cell, 'a,"b"\nc', "2")
    assert len(hone("runs", database.file).stdout.splitlines()) == 2
    curves = read_csv("compare", database.file, "--curves")
    assert [(row["task"], float(row["gflops"])) for row in curves] == [("", 4), ("", 8), ("a", 4), ("a", 8)]


def test_an_old_file_is_read_as_it_is_and_upgraded_whole(database):
    for _ in range(2):
        task = database.add_run([1])
        database.confirm(task, database.trial(task, 0.5), 0.6)
    content = database.file.read_bytes()
    before = database.compare()
    assert_refused("runs", database.file, "--delete", 7, naming=["no run 7"])
    assert database.file.read_bytes() == content

    hone("runs", database.file, "--rename", 1, "")
    assert database.connection.execute("PRAGMA user_version").fetchone() == (4,)
    assert database.compare() == before
    assert [run["id"] for run in hone_json("runs", database.file, "--delete", 1)] == [2]
    assert list(database.file.parent.iterdir()) == [database.file]
