import json
import sqlite3

import pytest

from program import SAMPLE, assert_refused, hone, hone_json

PRODUCT = """kernel 1
input a: f32[40, 24]
input b: f32[24, 16]
out[i: 40, j: 16] = sum(k: 24) a[i, k] * b[k, j]
"""


@pytest.fixture
def product(tmp_path):
    (tmp_path / "product.hk").write_text(PRODUCT)
    return tmp_path / "product.hk"


def tune(model, database, *flags):
    return hone_json("tune", model, "-o", database, "--threads", 1, "--no-model-timing", *flags)


def column(database, query):
    return [value for (value,) in sqlite3.connect(database).execute(query)]


def test_tasks_are_listed_and_chosen(tmp_path):
    names = [task["name"] for task in hone_json("tune", SAMPLE, "--tasks", "list")]
    assert names == [kernel["name"] for kernel in hone_json("inspect", SAMPLE)["kernels"]]
    tune(SAMPLE, tmp_path / "a.db", "--tasks", f"{names[2]},0", "--trials", 2)
    assert column(tmp_path / "a.db", "SELECT name FROM tasks") == [names[0], names[2]]
    assert_refused("tune", SAMPLE, "-o", tmp_path / "b.db", "--tasks", "99", naming=["99", len(names)])
    assert_refused("tune", SAMPLE, naming=["--output"])


def test_a_model_with_a_pass_off_is_tuned_as_it_is_compiled(tmp_path):
    flags = ["--disable-pass", "fuse-operators", "--threads", 1]
    kernels = hone_json("inspect", SAMPLE, *flags)["kernels"]
    assert len(kernels) > len(hone_json("inspect", SAMPLE)["kernels"])
    hone("tune", SAMPLE, "-o", tmp_path / "a.db", "--trials", len(kernels), "--no-model-timing", *flags)
    report = hone_json(
        "compile", SAMPLE, "-o", tmp_path / "m.so", "--tuning-records", tmp_path / "a.db", *flags
    )
    assert report["tuned_kernels"] == len(kernels)


def test_a_template_saved_on_windows_is_filled_and_resumed_without_its_file(product, tmp_path):
    template = tmp_path / "my=template.txt"
    template.write_bytes("\ufeffschedule 1\r\nsplit out i [2, 4, 8]  # rows\r\n".encode())
    assert tune(product, tmp_path / "a.db", "--template", template, "--trials", 2)["trials"] == 2
    template.unlink()
    assert hone_json("tune", product, "-o", tmp_path / "a.db", "--resume", "--trials", 50)["trials"] == 4
    schedules = column(tmp_path / "a.db", "SELECT schedule FROM trials WHERE sketch = 'template'")
    assert sorted(schedules) == [f"schedule 1\nsplit out i {factor}\n" for factor in (2, 4, 8)]


def test_a_run_keeps_the_parameters_that_it_was_given(product, tmp_path):
    parameters, database = tmp_path / "parameters.json", tmp_path / "a.db"
    tune(product, database, "--trials", 30, "--search", "random")
    hone("cost-model", "grid-search", database, "--cost-model", "lgb", "-o", parameters)
    tune(product, database, "--trials", 2, "--cost-model-parameters", parameters)
    parameters.unlink()
    tune(product, database, "--resume", "--trials", 3)
    assert [(run["cost_model"], run["trials"]) for run in hone_json("runs", database)][1:] == [("lgb", 3)]
    assert_refused("tune", product, "-o", database, "--resume", "--seed", 5, naming=["--seed", "run 2"])


def test_only_tuning_records_lets_a_run_learn_from_another(product, tmp_path):
    database = tmp_path / "a.db"
    tune(product, database, "--trials", 30)
    first_scores = "SELECT predicted FROM trials WHERE task = (SELECT max(id) FROM tasks) ORDER BY id"
    tune(product, database, "--trials", 10, "--no-prior")
    assert set(column(database, first_scores)) == {None}
    tune(product, database, "--trials", 10, "--no-prior", "--tuning-records", database)
    assert column(database, first_scores)[-1] is not None
    tune(product, database, "--trials", 10)
    assert column(database, first_scores)[0] == 1  # The prior scores the default schedule beside itself.


def test_the_whole_model_is_reported(product, tmp_path):
    report = json.loads(hone("tune", product, "-o", tmp_path / "a.db", "--trials", 1, "--json").stdout)
    assert report["model"]["tuned_ms"] == report["model"]["default_ms"] > 0
