"""`hone cost-model`, on real schedules whose stored times are set by a known rule."""

import json
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from program import HONE, assert_refused, hone, hone_json

KERNEL = """kernel 1
input a: f32[48, 64]
input b: f32[64, 64]
product[i: 48, j: 64] = sum(k: 64) a[i, k] * b[k, j]
"""
TILES = [(rows, columns) for rows in (1, 2, 3, 4, 6, 8) for columns in (4, 8, 16, 32, 64)]


def schedule(rows, columns, steps):
    return (
        f"schedule 1\nsplit product i {rows}\nsplit product j {columns}\nsplit product k {steps}\n"
        "reorder product i.0 j.0 k.0 k.1 i.1 j.1\nunroll product i.1\nvectorize product j.1\n"
    )


def edit(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement, values)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two runs of 30 trials, one for each tile. Larger tiles are faster; the runs split k differently."""
    folder = tmp_path_factory.mktemp("records")
    (folder / "product.hk").write_text(KERNEL)
    database = folder / "records.db"
    for run in (1, 2):
        flags = ["--trials", len(TILES), "--search", "random", "--threads", 1, "--no-model-timing"]
        hone("tune", folder / "product.hk", "-o", database, *flags)
        for position, (rows, columns) in enumerate(TILES):
            edit(
                database,
                "UPDATE trials SET schedule = ?, relative_time = ? WHERE id = ?",
                schedule(rows, columns, 8 * run),
                1 / (rows * columns) ** 0.5,
                (run - 1) * len(TILES) + position + 1,
            )
    return database


@pytest.fixture
def database(original, tmp_path):
    return shutil.copy(original, tmp_path / "records.db")


def evaluate(database, *flags):
    return hone_json("cost-model", "evaluate", database, "--train-run", 1, *flags)


@pytest.mark.parametrize("name", ["xgb", "lgb"])
@pytest.mark.parametrize("loss", ["squared", "ranking"])
def test_predicts_another_run(database, name, loss):
    report = evaluate(database, "--test-run", 2, "--cost-model", name, "--loss", loss)
    (task,) = report["tasks"]
    assert (report["cost_model"], report["loss"], report["train_trials"]) == (name, loss, 30)
    assert (task["run"], task["trials"]) == (2, 30)
    assert task["spearman"] > 0.9 and task["rmse"] < 0.15


def test_random_scores_predict_nothing(database):
    assert abs(evaluate(database, "--test-run", 2, "--cost-model", "random")["mean"]["spearman"]) < 0.6


def test_leaves_out_the_schedules_that_it_learned_from(database, original):
    report = evaluate(database, "--train-trials", 20, "--test-run", 1, "--test-database", original)
    assert (report["train_trials"], report["tasks"][0]["trials"]) == (20, 10)
    same_run = ["--train-run", 1, "--test-run", 1]
    assert_refused("cost-model", "evaluate", database, *same_run, naming=["not among"])


def test_skips_trials_that_say_nothing_of_speed(database):
    edit(database, "UPDATE trials SET schedule = 'schedule 1\nsplit absent i 2' WHERE id = 3")
    for trial, failure in ((4, "crash"), (5, "timeout")):
        change = "UPDATE trials SET failure = ?, seconds = NULL, relative_time = NULL WHERE id = ?"
        edit(database, change, failure, trial)
    report = evaluate(database, "--test-run", 2)
    assert (report["train_trials"], report["skipped_trials"]) == (28, 2)
    text = hone("cost-model", "evaluate", database, "--train-run", 1, "--test-run", 2).stdout
    assert "Spearman" in text and "2 trials were skipped" in text


def test_grid_search_gives_both_libraries_the_same_settings(database, tmp_path):
    before = database.read_bytes()
    output = tmp_path / "best 参数.json"
    report = hone_json("cost-model", "grid-search", database, "--folds", 2, "-o", output)
    settings = report["settings"]
    tried = {
        name: sorted(json.dumps([s["loss"], s["parameters"]]) for s in settings if s["cost_model"] == name)
        for name in ("xgb", "lgb")
    }
    assert tried["xgb"] == tried["lgb"] and len(set(tried["xgb"])) == len(settings) / 2 > 1
    scores = [setting["mean"]["spearman"] for setting in settings]
    assert scores == sorted(scores, reverse=True) and scores[0] > 0.8
    assert [(task["run"], task["trials"]) for task in settings[0]["tasks"]] == [(1, 30), (2, 30)]
    assert database.read_bytes() == before

    used = evaluate(database, "--test-run", 2, "--cost-model-parameters", output)
    assert all(used[field] == settings[0][field] for field in ("cost_model", "loss", "parameters"))


def test_grid_search_can_be_narrowed(database):
    flags = ["--cost-model", "lgb", "--loss", "ranking", "--max-trials", 24]
    text = hone("cost-model", "grid-search", database, *flags).stdout
    assert "on 24 trials" in text and "ranking" in text and "xgb" not in text and "squared" not in text


def test_interrupt_leaves_the_earlier_file(database, tmp_path):
    output = tmp_path / "best.json"
    hone("cost-model", "grid-search", database, "--folds", 2, "--cost-model", "lgb", "-o", output)
    earlier = output.read_text()
    command = [HONE, "cost-model", "grid-search", database, "--folds", "20", "-o", output]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "%" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    assert output.read_text() == earlier


def test_refuses_bad_input(database, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a database, and not JSON\n" * 20)
    search = ["cost-model", "grid-search"]
    assert_refused("cost-model", naming=["subcommand"])
    assert_refused(*search, tmp_path / "absent.db", naming=["absent.db"])
    assert not (tmp_path / "absent.db").exists()
    assert_refused(*search, notes, naming=["notes.txt"])
    assert_refused(*search, database, "--cost-model", "random", naming=["xgb, lgb"])
    assert_refused(*search, database, "--loss", "hinge", naming=["squared, ranking"])
    assert_refused(*search, database, "--folds", 1, naming=["--folds"])
    assert_refused(*search, database, "--max-trials", 0, naming=["--max-trials"])
    assert_refused(*search, database, "-o", database, naming=["records.db"])
    assert_refused(*search, database, "-o", tmp_path, naming=["not a file"])
    assert_refused(*search, database, "-o", tmp_path / "absent" / "best.json", naming=["absent"])

    test = ["cost-model", "evaluate", database, "--train-run", 1, "--test-run"]
    assert_refused(*test, 7, naming=["run 7"])
    assert_refused(*test, 2, "--train-trials", -1, naming=["--train-trials"])
    assert_refused(*test, 2, "--cost-model-parameters", notes, naming=["notes.txt", "not JSON"])
    assert_refused(*test, 2, "--cost-model-parameters", database, naming=["records.db"])

    edit(database, "UPDATE trials SET failure = 'crash', seconds = NULL, relative_time = NULL WHERE id > 2")
    assert_refused(*search, database, naming=["too few"])


@pytest.mark.parametrize("library", ["xgb", "lgb"])
def test_a_prior_ranks_schedules_before_any_trial(original, tmp_path, library):
    """The stored times are turned round, so that only a prior that has learned them can rank them."""
    database, prior = shutil.copy(original, tmp_path), tmp_path / "prior.json"
    edit(database, "UPDATE trials SET relative_time = 1 / relative_time")
    columns = (
        "task, round, elapsed, origin, schedule, sketch, decisions, seconds, relative_time, failure, detail"
    )
    for _ in range(5):
        edit(database, f"INSERT INTO trials ({columns}) SELECT {columns} FROM trials")
    assert (
        hone_json("cost-model", "train-prior", database, "-o", prior, "--cost-model", library)["trials"]
        == 60 * 32
    )
    evaluate = [
        "cost-model",
        "evaluate",
        database,
        "--test-run",
        2,
        "--train-trials",
        0,
        "--cost-model",
        library,
    ]
    assert hone_json(*evaluate)["mean"]["spearman"] < 0
    assert hone_json(*evaluate, "--prior", prior)["mean"]["spearman"] > 0.7
    assert_refused(*evaluate, "--no-prior", naming=["--train-trials"])

    contents = json.loads(prior.read_text())
    for change, word in (
        ({"trees": "{}"}, "damaged"),
        ({"features": ["absent"]}, "absent"),
        ({"version": 9}, "version"),
    ):
        prior.write_text(json.dumps(contents | change))
        assert_refused(*evaluate, "--prior", prior, naming=[prior, word])
