"""Sequences and optionals against ONNX Runtime."""

import numpy as np
import pytest

from hone_library import Session
from oracle import model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, run_library, save_model

CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64 two = {2}, int32 last = {-1}, int64[1] first = {0},
    int64[3] parts = {1, 0, 2}, bool yes = {1}>"""


def floats(*shape, dtype=np.float32):
    values = np.random.default_rng(0).standard_normal(shape).astype(dtype)
    values.flat[:1] = np.nan
    return values


def model_of(signature, nodes):
    return model_from_text(f"g {signature} {CONSTANTS} {{ {nodes} }}", 18)


FIXED = """s = SplitToSequence<axis=1, keepdims=0>(x, one) a = SequenceAt(s, last)
    t = SplitToSequence<axis=-1>(x, two) b = SequenceAt(t, one) length = SequenceLength(t)
    u = SplitToSequence<axis=1>(x, parts) v = SequenceErase(u, zero) w = Identity(v)
    z = SequenceInsert(w, x, one)
    c = ConcatFromSequence<axis=1>(z)
    p = SequenceEmpty() q = SequenceInsert(p, a) r = SequenceInsert(q, a)
    d = ConcatFromSequence<axis=-1, new_axis=1>(r)
    mixed = SequenceConstruct(x, a) e = SequenceAt(mixed, one)"""

# For each: the signature, the nodes, and the inputs of each run.
CASES = {
    "fixed lengths": (
        "(float[n,3,3] x) => (a, b, c, d, e, length)",
        FIXED,
        [[floats(n, 3, 3)] for n in (2, 0, 1)],
    ),
    "lengths and positions from the run": (
        "(float16[2,n,3] x, int64 i, int64[k] sizes) => (a, b, c, d, e, f, length)",
        """s = SplitToSequence<axis=1, keepdims=0>(x) a = SequenceAt(s, i) length = SequenceLength(s)
        t = SplitToSequence<axis=1>(x, two) b = SequenceAt(t, last)
        u = SplitToSequence<axis=1>(x, sizes) v = SequenceInsert(u, b, i) w = SequenceErase(v, one)
        c = ConcatFromSequence<axis=1>(w) d = ConcatFromSequence<axis=2, new_axis=1>(s)
        p = SequenceInsert(u, x) q = SequenceInsert(p, x) r = SequenceInsert(p, b)
        rest = SequenceErase(r, zero)
        e = ConcatFromSequence<axis=1>(q) f = ConcatFromSequence<axis=1>(rest)""",
        [
            [floats(2, sum(sizes), 3, dtype=np.float16), np.array(i), np.array(sizes)]
            for i, sizes in [(-2, [2, 0, 3]), (0, [1]), (2, [1] * 300)]
        ],
    ),
    "appending in a loop": (
        "(float[n,3] x, bool[n] keep) => (stacked, joined, kept, mapped)",
        """rows = SplitToSequence<keepdims=0>(x) n = SequenceLength(rows) none = SequenceEmpty()
        some = SequenceConstruct(x)
        all, picked = Loop(n, yes, none, some) <body = g (int64 i, bool k, a, b) => (go, c, d) {
            go = Identity(k) row = SequenceAt(rows, i) count = SequenceLength(a) later = Greater(count, zero)
            next = If(later) <then_branch = g () => (t) { before = SequenceAt(a, last) t = Sub(row, before) },
                else_branch = g () => (e) { e = Neg(row) }>
            c = SequenceInsert(a, next) wanted = Gather(keep, i)
            d = If(wanted) <then_branch = g () => (t) {
                    end = Unsqueeze(i, first) start = Slice(x, first, end) t = SequenceInsert(b, start) },
                else_branch = g () => (e) { e = Identity(b) }> }>
        stacked = ConcatFromSequence<axis=1, new_axis=1>(all) joined = ConcatFromSequence<axis=0>(all)
        kept = ConcatFromSequence<axis=0>(picked)
        sums = SequenceMap(all, rows) <body = g (float[3] a, float[3] b) => (float[3] c) { c = Add(a, b) }>
        mapped = ConcatFromSequence<axis=0>(sums)""",
        [[np.nan_to_num(floats(n, 3)), np.arange(n) % 3 != 1] for n in (5, 1, 40)],
    ),
    "optionals": (
        "(bool c, float[n,3] x, optional(float[p,3]) past) => (y, z)",
        """o = If(c) <then_branch = g () => (t) { m = Neg(x) t = Optional(m) },
            else_branch = g () => (e) { e = Optional<type = float[?,3]>() }>
        has = OptionalHasElement(o) given = OptionalHasElement(past)
        y = If(has) <then_branch = g () => (t) { t = OptionalGetElement(o) },
            else_branch = g () => (e) { e = Abs(x) }>
        z = If(given) <then_branch = g () => (t) { cache = OptionalGetElement(past)
        t = Concat<axis=0>(cache, x) },
            else_branch = g () => (e) { e = Abs(x) }>""",
        [[np.array(c), floats(2, 3), floats(p, 3)] for c, p in [(True, 4), (False, 0)]],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_results(tmp_path, name):
    signature, nodes, runs = CASES[name]
    model = model_of(signature, nodes)
    file = save_model(tmp_path, model)
    library = compile_model(tmp_path, file)
    with Session(library) as session:
        for arrays in runs:
            named = {info.name: array for info, array in zip(model.graph.input, arrays, strict=True)}
            for output, reference in zip(session.run(arrays), reference_outputs(model, named), strict=True):
                np.testing.assert_array_equal(output, reference, strict=True)
    run_library(library, named, "--model", file)


def test_sequences_of_fixed_length_cost_nothing_at_run_time(tmp_path):
    file = save_model(tmp_path, model_of(*CASES["fixed lengths"][:2]))
    assert "Routine" not in hone("inspect", file, "--after", "plan-memory").stdout


def test_errors_at_run_time(tmp_path):
    nodes = """s = SplitToSequence(x, sizes) [pick] a = SequenceAt(s, i)
        [stack] b = ConcatFromSequence<axis=0, new_axis=1>(s)"""
    model = model_of("(float[4] x, int64[k] sizes, int64 i) => (a, b)", nodes)
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        for sizes, i, message in [
            ([2, 2], 2, "'pick'.*position"),
            ([2, 2], -3, "'pick'.*position"),
            ([1, 3], 0, "'stack'.*differ in shape"),
            ([2, 3], 0, "does not add up"),
            ([5, -1], 0, "size"),
        ]:
            with pytest.raises(RuntimeError, match=message):
                session.run([floats(4), np.array(sizes), np.array(i)])


@pytest.mark.parametrize(
    ("nodes", "naming"),
    [
        ("y = SequenceConstruct(x)", ["'y' is a sequence"]),
        ("s = SequenceConstruct(x) y = Neg(s)", ["Neg", "'s' is a sequence"]),
        ("y = SequenceAt(x, zero)", ["must be a sequence"]),
        ("s = SequenceConstruct(x) y = SequenceAt(s, one)", ["position 1"]),
        ("f = Flatten(x) s = SequenceConstruct(x, f) y = SequenceAt(s, i)", ["several ranks"]),
        ("s = SequenceEmpty() y = ConcatFromSequence<axis=0>(s)", ["empty"]),
    ],
)
def test_refusals(tmp_path, nodes, naming):
    assert_refused(
        "inspect", save_model(tmp_path, model_of("(float[2] x, int64 i) => (y)", nodes)), naming=naming
    )
