"""Graph choices from the command line: the user's own, and those that `tune` finds and `compile` applies."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from onnx import numpy_helper

from hone_library import Session
from oracle import assert_same, reference_outputs, with_weights
from program import HONE, assert_refused, hone, hone_json, save_model

TEXT = """g (float[1,16,20,20] x) => (y) { [first] a = Conv(x, u) b = Relu(a)
    [second] c = Conv<group=32, pads=[1,1,1,1]>(b, v) d = Relu(c) [third] e = Conv(d, w) y = Tanh(e) }"""
WEIGHTS = {"u": (32, 16, 1, 1), "v": (32, 1, 3, 3), "w": (16, 32, 1, 1)}
X = np.random.default_rng(0).standard_normal((1, 16, 20, 20), np.float32)


def sql(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def choices(file, *flags):
    return {each["site"]: each for each in hone_json("inspect", file, "--choices", *flags)["choices"]}


def compiled(file, model, *flags):
    """The library's results are checked."""
    report = hone_json("compile", file, "-o", file.with_suffix(".so"), "--threads", 1, *flags)
    with Session(file.with_suffix(".so")) as session:
        assert_same(session.run([X]), reference_outputs(model, {"x": X}))
    return report


@pytest.fixture
def net(tmp_path):
    """The model, its file, and the site that would chain its first two layers."""
    model = with_weights(TEXT, **WEIGHTS)
    file = save_model(tmp_path, model)
    return model, file, next(site for site in choices(file) if site.startswith("chain:"))


def tune(file, *flags):
    return hone_json("tune", file, "-o", file.with_suffix(".db"), "--threads", 1, *flags)


def record_a_win(file, site):
    """Which answer wins a real heat is a matter of timing, so this run is made to have ended after one."""
    run = tune(file, "--trials", 1, "--no-model-timing")["run"]
    database = file.with_suffix(".db")
    sql(database, "DELETE FROM tasks WHERE run = ?", run)
    sql(database, "DELETE FROM trials WHERE task NOT IN (SELECT id FROM tasks)")
    sql(database, "DELETE FROM rounds WHERE task NOT IN (SELECT id FROM tasks)")
    sql(
        database,
        "INSERT INTO choice_trials"
        " VALUES (NULL, ?, 1, 0.1, ?, 'chained', 'apart', 1, 0.001, 0.002, 0.003, '')",
        run,
        site,
    )
    return database


def test_the_user_can_answer_a_choice(net):
    model, file, site = net
    listed = choices(file)[site]
    assert (listed["layer"], listed["answer"], listed["source"], listed["time_ms"]) == (
        "first",
        "apart",
        "default",
        {},
    )
    plain, own = compiled(file, model), compiled(file, model, "--choice", f"{site}=chained")
    assert own["choices"] == {site: "chained"}
    assert own["kernels"] < plain["kernels"]
    assert choices(file, "--choice", f"{site}=chained")[site]["source"] == "user"
    assert site in hone("inspect", file, "--choices").stdout


@pytest.mark.parametrize("answer", ["in-turn", "larger"])
def test_branches_give_the_same_results_side_by_side_or_in_turn(tmp_path, answer):
    text = """g (float[n,16,20,20] x) => (y) { a = Conv<pads=[1,1,1,1]>(x, u) b = Relu(a)
        c = Conv<pads=[1,1,1,1]>(b, v) d = Conv<pads=[1,1,1,1]>(b, w) e = Concat<axis=1>(c, d)
        f = Conv(e, z) p = Conv<strides=[3,3]>(f, s) q = Conv<strides=[3,3]>(f, t)
        y = Concat<axis=1>(p, q) }"""
    shapes = dict.fromkeys("uvw", (16, 16, 3, 3)) | {
        "z": (64, 32, 1, 1),
        "s": (56, 64, 1, 1),
        "t": (56, 64, 1, 1),
    }
    model = with_weights(text, **shapes)
    file = save_model(tmp_path, model)
    site = next(site for site in choices(file) if site.startswith("branches:"))
    assert compiled(file, model, "--choice", f"{site}={answer}")["choices"] == {site: answer}
    with Session(file.with_suffix(".so"), 2) as session:
        for x in [X, np.concatenate([X, -X, 2 * X])] * 10:
            assert_same(session.run([x]), reference_outputs(model, {"x": x}))


def test_a_loop_programs_branches_can_be_tuned(tmp_path):
    file = tmp_path / "sums.hk"
    file.write_text(
        """kernel 2
input x: f32[400, 400]
a[i: 400, j: 400] = x[i, j]
update(i: 399, j: 400) a[i + 1, j] = a[i, j] + a[i + 1, j]
b[i: 400, j: 400] = x[i, j]
update(i: 399, j: 400) b[i + 1, j] = max(b[i, j], b[i + 1, j])
y[i: 400, j: 400] = a[i, j] + b[i, j]
"""
    )
    [site] = choices(file)
    database = record_a_win(file, site)
    sql(database, "UPDATE choice_trials SET answer = 'larger', other = 'small'")
    tune(file, "--resume", "--trials", 2, "--no-model-timing")
    assert choices(file, "--tuning-records", database, "--threads", 1)[site]["answer"] == "larger"


def test_a_wrong_choice_is_named(net):
    _, file, site = net
    assert_refused("inspect", file, "--choice", site, naming=["SITE=ANSWER"])
    assert_refused(
        "inspect", file, "--choice", f"{site}=apart", "--choice", f"{site}=chained", naming=["two answers"]
    )
    assert "only chained and apart" in hone("inspect", file, "--choice", f"{site}=joined").stderr
    assert "no site 'tail:Conv:0'" in hone("inspect", file, "--choice", "tail:Conv:0=apart").stderr


def test_a_winner_applies_to_a_retrained_model_and_yields_to_the_user(net, tmp_path):
    model, file, site = net
    records = ["--tuning-records", record_a_win(file, site)]
    assert compiled(file, model, *records)["choices"] == {}  # None of its kernels is tuned yet.
    tune(file, "--resume", "--trials", 2, "--no-model-timing")
    model.graph.initializer[0].CopyFrom(numpy_helper.from_array(np.full(WEIGHTS["u"], 0.1, np.float32), "u"))
    model.graph.node[0].name = "renamed"
    other = save_model(tmp_path, model, "retrained.onnx")
    assert compiled(other, model, *records)["choices"] == {site: "chained"}
    listed = choices(other, *records)[site]
    assert (listed["source"], listed["time_ms"]) == ("record", {"chained": 1, "apart": 2})
    assert compiled(other, model, *records, "--choice", f"{site}=apart")["choices"] == {}
    assert compiled(other, model, *records, "--target", "x86-64-v2")["choices"] == {}


def test_a_winner_stands_when_a_third_answer_loses_to_it(net):
    _, file, site = net
    database = record_a_win(file, site)
    sql(
        database,
        "INSERT INTO choice_trials"
        " SELECT NULL, run, 2, 0.2, site, 'third', answer, 0, 0.002, 0.001, 0.003, '' FROM choice_trials",
    )
    tune(file, "--resume", "--trials", 2, "--no-model-timing")
    assert choices(file, "--tuning-records", database, "--threads", 1)[site]["answer"] == "chained"


def test_a_mismatch_is_traced_in_the_librarys_own_graph(net, tmp_path):
    model, file, site = net
    compiled(file, model, "--choice", f"{site}=chained")
    model.graph.initializer[2].CopyFrom(numpy_helper.from_array(np.ones(WEIGHTS["w"], np.float32), "w"))
    other = save_model(tmp_path, model, "other.onnx")
    assert (
        hone_json("run", file.with_suffix(".so"), "--model", other, status=1)["check"]["divergence"]["stage"]
        == "kernel"
    )


def test_a_run_tunes_the_kernels_of_its_graph_and_compares_with_another(net):
    model, file, site = net
    database = record_a_win(file, site)
    flags = ["--trials", 12, "--no-model-timing"]
    assert tune(file, "--resume", *flags)["choices"] == {site: "chained"}
    afresh = hone("tune", file, "-o", database, "--threads", 1, *flags)
    assert "--run 2" in afresh.stderr
    assert tune(file, "--tuning-records", database, *flags)["choices"] == {site: "chained"}
    first, second, third = (
        compiled(file, model, "--tuning-records", database, "--run", run) for run in (1, 2, 3)
    )
    assert first["kernels"] == third["kernels"] < second["kernels"]
    assert all(each["tuned_kernels"] == each["kernels"] for each in (first, second, third))
    runs = hone_json("compare", database, 1, 2)["runs"]
    assert [len(run["tasks"]) for run in runs] == [first["kernels"], second["kernels"]]
    hone("runs", database, "--delete", 1)
    assert {run for (run,) in sql(database, "SELECT run FROM choice_trials")} == {3}


def test_a_run_with_no_kernels_yet_is_not_resumed_with_another_graph(net):
    _, file, site = net
    database = record_a_win(file, site)
    command = ["tune", file, "-o", database, "--resume", "--run", 1, "--output-tensors", "d"]
    assert_refused(*command, naming=["run 1", "another graph"])


def test_a_recorded_choice_leaves_the_users_schedule_its_kernel(net, tmp_path):
    _, file, site = net
    database = record_a_win(file, site)
    tune(file, "--resume", "--trials", 2, "--no-model-timing")
    for key in ("key", "name"):
        kernel = hone_json("inspect", file)["kernels"][1]
        fields = {
            "model": file.name,
            "tuning_records": database.name,
            "schedules": {kernel[key]: ["schedule 1"]},
        }
        (tmp_path / "net.hone").write_text(json.dumps({"hone_project": 1, **fields}))
        report = hone_json("compile", "--project", tmp_path / "net.hone", "-o", tmp_path / "net.so")
        assert (report["choices"], report["schedules"][1]["source"]) == ({}, "user")


def test_a_run_that_is_killed_among_its_choices_loses_none(net):
    model, file, _ = net
    database = file.with_suffix(".db")
    command = [HONE, "tune", file, "-o", database, "--threads", "1", "--time", "200"]
    environment = {**os.environ, "HONE_LOG": "store=trace", "TMPDIR": str(file.parent)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        assert any("heat 1 is stored" in line for line in process.stderr)
        process.send_signal(signal.SIGKILL)
    before = sql(database, "SELECT * FROM choice_trials")
    assert before
    assert not sql(database, "SELECT * FROM tasks")

    report = tune(file, "--resume", "--time", 16)
    after = sql(database, "SELECT * FROM choice_trials")
    assert (report["run"], report["choice_trials"], after[: len(before)]) == (1, len(after), before)
    # Only a winner is timed again, in the last heat.
    assert not {row[4] for row in before if not row[7]} & {row[4] for row in after[len(before) :]}
    assert 0 < report["largest_gain"] < 1
    assert set(report["model"]) >= {"default_ms", "graph_ms", "tuned_ms"}
    result = compiled(file, model, "--tuning-records", database)
    assert (result["choices"], result["tuned_kernels"]) == (report["choices"], result["kernels"])


def test_each_samples_variant_is_tuned(tmp_path):
    model = with_weights("g (float[n,64] x) => (y) { y = MatMul(x, u) }", u=(64, 96))
    file, samples = save_model(tmp_path, model), []
    for rows in (40, 2):
        np.savez(tmp_path / f"{rows}.npz", x=np.ones((rows, 64), np.float32))
        samples += ["--samples", tmp_path / f"{rows}.npz"]
    tune(file, "--trials", 20, *samples)
    assert sql(
        file.with_suffix(".db"), "SELECT name, weight FROM tasks WHERE id IN (SELECT task FROM trials)"
    ) == [
        ("matmul", 1),
        ("matmul@2", 0),
    ]
    command = [
        "compile",
        file,
        "-o",
        tmp_path / "model.so",
        "--tuning-records",
        file.with_suffix(".db"),
        *samples,
    ]
    log = hone(*command, env={**os.environ, "HONE_LOG": "compile=debug"}).stderr
    assert log.count("record from run 1") == 2


def test_a_busy_machine_is_noticed(net):
    _, file, _ = net
    core = {min(os.sched_getaffinity(0))}
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, core)}
    with subprocess.Popen([sys.executable, "-c", "while True: pass"], **confined) as other:
        try:
            flags = ["--trials", 16, "--repeat", 60, "--no-model-timing"]
            result = hone("tune", file, "-o", file.with_suffix(".db"), *flags, **confined)
        finally:
            other.kill()
    assert "other programs disturbed" in result.stderr
