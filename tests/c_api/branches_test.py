"""Small independent branches run on different threads, and give what one thread gives."""

import numpy as np
import pytest

from hone_library import Session
from oracle import assert_same, reference_outputs, with_weights
from program import compile_model, save_model

WIDTH = 256


def towers(rows, ends):
    layers = [
        f"{t}{i}p = MatMul({f'{t}{i - 1}' if i else source}, w{t}{i}) {t}{i} = Softmax({t}{i}p)"
        for t, source in zip("abc", "xxz", strict=True)
        for i in range(3)
    ]
    return with_weights(
        f"""g (float[{rows[0]},{WIDTH}] x, float[{rows[1]},{WIDTH}] z) => (float[?,?] y)
            {{ {" ".join(layers)} {ends} }}""",
        **{f"w{t}{i}": (WIDTH, WIDTH) for t in "abc" for i in range(3)},
    )


def check(folder, model, all_shapes, *flags):
    library = compile_model(folder, save_model(folder, model), *flags)
    random = np.random.default_rng(1)
    with Session(library, 1) as alone, Session(library, 2) as pair, Session(library, 5) as many:
        for shapes in all_shapes:
            inputs = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
            expected = alone.run(list(inputs.values()))
            assert_same(expected, reference_outputs(model, inputs))
            for session in [pair, many] * 20:
                np.testing.assert_array_equal(session.run(list(inputs.values()))[0], expected[0])
            pair.trim()


def rows_of(x, z):
    return {"x": (x, WIDTH), "z": (z, WIDTH)}


def test_branches_write_into_one_concat(tmp_path):
    check(tmp_path, towers((1, 1), "y = Concat<axis = 1>(a2, b2, c2)"), [rows_of(1, 1)])


def test_branches_of_open_size_write_into_one_concat(tmp_path):
    model = towers("NN", "y = Concat<axis = 1>(a2, b2, c2)")
    check(tmp_path, model, [rows_of(n, n) for n in (1, 2, 40, 1)], "--typical-shapes", "x:[1,256] z:[1,256]")


def test_sizes_that_grow_and_that_broadcast(tmp_path):
    model = towers("NM", "s = Add(a2, b2) y = Add(s, c2)")
    sizes = [(1, 1), (2, 2), (2, 1), (3, 3), (50, 50), (1, 2), (0, 0)]
    check(tmp_path, model, [rows_of(*each) for each in sizes], "--typical-shapes", "x:[1,256] z:[1,256]")


@pytest.mark.parametrize(("operator", "gates"), [("LSTM", 4), ("GRU", 3), ("RNN", 1)])
def test_two_directions(tmp_path, operator, gates):
    model = with_weights(
        f"""g (float[T,B,16] x) => (float[?,?,?,?] y)
            {{ y = {operator}<hidden_size = 96, direction = "bidirectional">(x, w, r) }}""",
        w=(2, gates * 96, 16),
        r=(2, gates * 96, 96),
    )
    check(tmp_path, model, [{"x": (t, b, 16)} for t, b in [(3, 1), (200, 1), (1, 2), (40, 3), (9, 70)]])


def test_a_failure_in_a_branch_reaches_the_caller(tmp_path):
    loops = [
        f"""{t} = Loop(n, , x) <body = b (int64 i, bool c, float[1,{WIDTH}] s) => (bool c, float[1,{WIDTH}] u)
            {{ p = MatMul(s, w{t}) r = Reshape({source}, shape) u = Add(p, r) }}>"""
        for t, source in zip("ab", "xz", strict=True)
    ]
    model = with_weights(
        f"""g (float[1,{WIDTH}] x, float[N] z) => (float[?,?] y)
            <int64 n = {{5}}, int64[2] shape = {{1, {WIDTH}}}>
            {{ {" ".join(loops)} y = Add(a, b) }}""",
        wa=(WIDTH, WIDTH),
        wb=(WIDTH, WIDTH),
    )
    x = np.ones((1, WIDTH), np.float32)
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 2) as session:
        for _ in range(20):
            with pytest.raises(RuntimeError, match="Reshape|reshape"):
                session.run([x, x[0, 1:]])
            assert_same(session.run([x, x[0]]), reference_outputs(model, {"x": x, "z": x[0]}))
