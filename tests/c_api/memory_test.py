"""What a session's memory grows with, and giving it back. Nothing here is timed."""

import resource
from pathlib import Path

import numpy as np

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import compile_model, hone, save_model

MEGABYTE = 2**20


def floats(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def growth_in_run(session, *arrays):
    run = session.bind(arrays)
    before = resident_bytes()
    run()
    return resident_bytes() - before


def assert_agrees(session, model, *arrays):
    named = {info.name: array for info, array in zip(model.graph.input, arrays, strict=True)}
    assert_same(session.run(arrays), reference_outputs(model, named))


def test_trim_gives_the_memory_back_to_the_system(tmp_path):
    model = model_from_text(
        """g (float[n,512] x) => (y) { s = SplitToSequence(x) c = ConcatFromSequence<axis=0>(s)
        y = Softmax(c) }"""
    )
    large = floats(4096, 512)
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 1) as session:
        for _ in range(3):  # The C library keeps blocks of a size that it has been given back before.
            before = resident_bytes()
            assert growth_in_run(session, large) > 2.5 * large.nbytes
            session.trim()
            assert resident_bytes() - before < MEGABYTE
        assert_agrees(session, model, floats(3, 512))


def test_appending_takes_memory_in_proportion(tmp_path):
    """A sequence's memory is not used again in a run, so this also bounds what is copied."""
    model = model_from_text(
        """g (int64 n) => (y) <bool yes = {1}> { none = SequenceEmpty<dtype=7>()
        all = Loop(n, yes, none) <body = g (int64 i, bool k, a) => (k, b) { b = SequenceInsert(a, i) }>
        y = ConcatFromSequence<axis=0, new_axis=1>(all) }"""
    )
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 1) as session:
        assert growth_in_run(session, np.array(100_000)) < 10 * MEGABYTE
        np.testing.assert_array_equal(session.run([np.array(100_000)])[0], np.arange(100_000))


def branches(then, otherwise):
    return f"<then_branch = g () => (t) {{ {then} }}, else_branch = g () => (e) {{ {otherwise} }}>"


def test_a_loop_does_not_copy_what_it_leaves_unchanged(tmp_path):
    """A copy would take memory. Values are passed on directly, through an inner loop and through a branch."""
    model = model_from_text(
        f"""g (float[n] x, int64 when) => (sums, y, z) <int64 three = {{3}}, bool yes = {{1}}> {{
        p, q, r, sums = Loop(three, yes, x, x, x) <body = g (int64 i, bool k, a, b, c) => (k, d, f, h, sum) {{
            d = Identity(a)
            f = Loop(three, yes, b) <body = g (int64 j, bool l, u) => (l, v) {{ v = Identity(u) }}>
            now = Equal(i, when) h = If(now) {branches("t = Neg(c)", "e = Identity(c)")}
            all = Sum(d, f, h) sum = ReduceMax(all) }}>
        y = Gather(q, three) z = Gather(r, three) }}"""
    )
    large = floats(2 * MEGABYTE)
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 1) as session:
        # Only the value that may change is copied, and only once.
        assert growth_in_run(session, large, np.array(-1)) < 1.5 * large.nbytes
        for when in (-1, 0, 2):
            assert_agrees(session, model, floats(9), np.array(when))


def test_values_that_a_branch_passes_on_may_trade_places(tmp_path):
    model = model_from_text(
        f"""g (float[n] x, float[m] z, int64 when) => (p, q, y) <int64 three = {{3}}, bool yes = {{1}}> {{
        p, q = Loop(three, yes, x, z) <body = g (int64 i, bool k, a, b) => (k, c, d) {{
            now = Equal(i, when) c = If(now) {branches("t = Identity(b)", "e = Identity(a)")}
            d = If(now) {branches("t = Identity(a)", "e = Concat<axis=0>(b, a)")} }}>
        early = Less(when, three) y = If(early) {branches("t = Identity(x)", "e = Neg(z)")} }}"""
    )
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 1) as session:
        for when in (0, 2, 3):
            assert_agrees(session, model, floats(2), floats(50), np.array(when))


def test_an_estimate_does_not_decide_an_einsums_order(tmp_path):
    model = model_from_text(
        """g (float[n,8] x, float[m,8] z, float[2,8,8] w, float[n,m] a, float[m] v) => (scores, sums) {
        scores = Einsum<equation="xi,oij,yj->oxy">(x, w, z)
        sums = Einsum<equation="xi,xy,y,zi->z">(x, a, v, z) }"""
    )
    file = save_model(tmp_path, model)
    for typical in ("x:[1,8] z:[1,8]", "x:[900,8] z:[900,8]"):
        graph = hone("inspect", file, "--after", "import", "--typical-shapes", typical).stdout
        types = [line.partition(" = ")[0] for line in graph.splitlines() if "Input" not in line]
        stored = [text for text in types if text.count("$") > 1]
        assert stored and not [
            text for text in stored if "8" in text.partition("[")[2] or text.count("$") > 2
        ]
    with Session(compile_model(tmp_path, file), 1) as session:
        assert_agrees(session, model, floats(5, 8), floats(7, 8), floats(2, 8, 8), floats(5, 7), floats(7))
