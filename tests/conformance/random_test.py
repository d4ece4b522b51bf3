"""The random operators: their distributions, and what does and does not change their numbers."""

import itertools
import math

import numpy as np
import pytest

from hone_library import Session
from oracle import model_from_text
from program import compile_model, hone, run_library, save_model

COUNT = 100_003
MODEL = model_from_text(
    """g (float[n] x, float[2,5] scores, bool c) =>
        (normal, twin, uniform, wide, half, narrow, own, own_twin, coins, classes, steps, branch)
        <int64 three = {3}, bool yes = {1}> {
    normal = RandomNormalLike<mean=3.0, scale=2.0>(x)
    twin = RandomNormalLike<mean=3.0, scale=2.0>(x)
    uniform = RandomUniformLike<low=-1.0, high=3.0>(x)
    wide = RandomNormalLike<dtype=11>(x)
    half = RandomUniform<shape=[4,16], dtype=10>()
    narrow = RandomUniform<shape=[64], low=16777216.0, high=16777218.0>()
    own = RandomNormal<shape=[2,32], seed=5.0>()
    own_twin = RandomNormal<shape=[2,32], seed=5.0>()
    coins = Bernoulli<dtype=9>(x)
    classes = Multinomial<sample_size=50000, dtype=7>(scores)
    steps = Loop(three, yes) <body = g (int64 i, bool k) => (k, row) { row = RandomUniform<shape=[64]>() }>
    branch = If(c) <then_branch = g () => (row) { row = RandomUniform<shape=[64]>() },
        else_branch = g () => (row) { row = RandomNormal<shape=[64]>() }> }"""
)
NAMES = [output.name for output in MODEL.graph.output]
CHANCES = np.array([[0.1, 0.2, 0, 0.3, 0.4], [0, 0, 1, 0, 0]])
INPUTS = {
    "x": np.resize(np.array([0, 1, 0.25], np.float32), COUNT),
    "scores": np.log(CHANCES, where=CHANCES > 0, out=np.full((2, 5), -np.inf)).astype(np.float32) + 500,
    "c": np.array(True),
}
FREE = [name for name in NAMES if name not in ("narrow", "own", "own_twin")]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    return compile_model(folder, save_model(folder, MODEL), "--check")


def runs_of(library, seed=None, threads=1, runs=1):
    with Session(library, threads) as session:
        if seed is not None:
            session.run(list(INPUTS.values()))
            session.seed(seed)
        return [dict(zip(NAMES, session.run(list(INPUTS.values())), strict=True)) for _ in range(runs)]


def differing(a, b):
    return [name for name in NAMES if not np.array_equal(a[name], b[name])]


def assert_uniform(fractions):
    """Kolmogorov's test, at the level of one in a thousand."""
    distance = np.abs(np.sort(fractions) - (np.arange(len(fractions)) + 0.5) / len(fractions)).max()
    assert distance < 1.95 / math.sqrt(len(fractions))


def test_distributions(library):
    (run,) = runs_of(library, seed=1)
    below = np.vectorize(lambda z: (1 + math.erf(z / math.sqrt(2))) / 2)
    assert_uniform(below((run["normal"] - 3) / 2))
    assert_uniform(below(run["wide"]))
    assert_uniform((run["uniform"] + 1) / 4)
    assert (run["wide"].dtype, run["half"].dtype, run["half"].shape) == (np.float64, np.float16, (4, 16))
    assert (run["narrow"] == 2**24).all()  # The only float32 of its range.
    assert [run["coins"][start::3].mean() for start in range(3)] == [0, 1, pytest.approx(0.25, abs=0.01)]
    shares = np.array([np.bincount(row, minlength=5) for row in run["classes"]]) / 50000
    np.testing.assert_allclose(shares, CHANCES, rtol=0.05)
    series = [run["normal"][1:], run["normal"][:-1], *(run[name][1:] for name in ("twin", "uniform", "wide"))]
    assert np.abs(np.corrcoef(series) - np.eye(len(series))).max() < 4 / math.sqrt(COUNT)


def test_no_two_nodes_iterations_or_runs_share_numbers(library):
    runs = runs_of(library, seed=1, runs=2)
    rows = [row for run in runs for row in (*run["steps"], run["branch"], run["own"], run["own_twin"])]
    assert not any(np.intersect1d(a, b).size for a, b in itertools.combinations(rows, 2))
    assert set(FREE) < set(differing(*runs))


def test_a_seed_fixes_the_numbers_at_any_thread_count(library):
    for one, many in zip(runs_of(library, 2**64 - 1, 1, 2), runs_of(library, 2**64 - 1, 3, 2), strict=True):
        assert differing(one, many) == []


def test_only_a_nodes_own_seed_fixes_it_in_every_session(library):
    assert differing(*runs_of(library), *runs_of(library)) == FREE
    assert differing(*runs_of(library, seed=1), *runs_of(library, seed=2)) == FREE


def test_the_command_line_seeds_and_checks(library):
    (expected,) = runs_of(library, seed=7)
    outputs = run_library(
        library, INPUTS, "--seed", 7, "--repeat", 2, "--model", library.with_suffix(".onnx")
    )
    assert differing(expected, dict(zip(NAMES, outputs, strict=True))) == []
    assert not np.array_equal(run_library(library, INPUTS)[0], run_library(library, INPUTS)[0])


def test_a_tuned_library_of_fixed_shape_draws_the_same(tmp_path, library):
    nodes = "uniform = RandomUniformLike<low=-1.0, high=3.0>(x)"
    file = save_model(tmp_path, model_from_text(f"g (float[4000] x) => (uniform) {{ {nodes} }}"))
    records = tmp_path / "records.db"
    hone("tune", file, "-o", records, "--trials", 3)
    tuned = compile_model(tmp_path, file, "--tuning-records", records)
    (numbers,) = run_library(tuned, {"x": INPUTS["x"][:4000]}, "--seed", 1)
    np.testing.assert_array_equal(numbers, runs_of(library, seed=1)[0]["uniform"][:4000])
