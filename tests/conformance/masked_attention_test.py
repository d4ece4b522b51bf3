"""An attention skips the keys that its mask hides, and gives what it would have given without skipping."""

import numpy as np
import pytest

from hone_library import Session
from oracle import model_from_text, reference_outputs
from program import compile_model, hone, save_model

LOWEST = np.finfo(np.float32).min
MASKINGS = {
    "added": "l = Add(s, m)",
    "scaled": "t = Div(s, two) l = Add(t, m)",
    "selected": "c = Less(m, minus) l = Where(c, m, s)",
    "capped": "t = Tanh(s) u = Mul(t, two) l = Add(u, m)",
}


def attention(masking, batch, rows, keys, mask_rows=None):
    return model_from_text(
        f"""g (float[{batch},3,{rows},8] q, float[{batch},3,8,{keys}] k, float[{batch},3,{keys},8] v,
               float[{batch},1,{mask_rows or rows},{keys}] m) => (float[?,?,?,?] y)
            <float two = {{2}}, float minus = {{-100}}>
            {{ s = MatMul(q, k) {MASKINGS[masking]} p = Softmax<axis = -1>(l) y = MatMul(p, v) }}"""
    )


def causal_inputs(batch, rows, keys, hidden):
    random = np.random.default_rng(rows)
    shapes = {"q": (rows, 8), "k": (8, keys), "v": (keys, 8)}
    inputs = {name: random.standard_normal((batch, 3, *shape), np.float32) for name, shape in shapes.items()}
    mask = np.triu(np.full((rows, keys), hidden, np.float32), 1 + keys - rows)
    return inputs | {"m": np.tile(mask, (batch, 1, 1, 1))}


def changed(inputs, name, place, value):
    array = inputs[name].copy()
    array[place] = value
    return inputs | {name: array}


def hard_inputs(batch, rows, keys):
    plain = causal_inputs(batch, rows, keys, LOWEST)
    mild = causal_inputs(batch, rows, keys, -1e4)
    return [
        plain,
        mild,
        causal_inputs(batch, rows, keys, -np.inf),
        causal_inputs(batch, rows, keys, -3),
        changed(plain, "m", np.s_[...], 0),
        changed(plain, "m", np.s_[-1, 0, rows // 3, -1], 0),  # One row sees far ahead.
        changed(plain, "m", np.s_[0, 0, 0], LOWEST),  # One sees nothing, and so weighs all alike.
        changed(plain, "m", np.s_[0, 0, 0, -1], np.nan),
        changed(plain, "v", np.s_[0, 1, -1, 2], np.inf),  # 0 times this is NaN.
        changed(plain, "k", np.s_[-1, 2, 0, -1], np.nan),
        changed(mild, "k", np.s_[0, 0, 0, -1], 1e7),  # Its scores outweigh the mask.
    ]


def skips(file):
    return "masked.reach" in hone("inspect", file, "--kernel", "fusedattention", "--show", "lowered").stdout


def check(model, session, inputs):
    (y,) = session.run(list(inputs.values()))
    np.testing.assert_allclose(y, reference_outputs(model, inputs)[0], rtol=1e-3, atol=1e-4, equal_nan=True)


@pytest.mark.parametrize("masking", MASKINGS)
def test_fixed_shapes(tmp_path, masking):
    model = attention(masking, 2, 261, 270)
    file = save_model(tmp_path, model)
    assert skips(file)
    with Session(compile_model(tmp_path, file), 2) as session:
        for inputs in hard_inputs(2, 261, 270):
            check(model, session, inputs)


def test_open_shapes(tmp_path):
    model = attention("added", "B", "N", "K")
    with Session(compile_model(tmp_path, save_model(tmp_path, model)), 2) as session:
        for sizes in [(1, 1, 40), (2, 5, 5), (1, 600, 601), (2, 530, 1100)]:
            for inputs in hard_inputs(*sizes):
                check(model, session, inputs)


def test_padding_of_keys(tmp_path):
    model = attention("added", 2, 300, 300, mask_rows=1)
    file = save_model(tmp_path, model)
    assert skips(file)
    inputs = causal_inputs(2, 300, 300, LOWEST)
    inputs["m"] = np.stack([inputs["m"][0, :, 17:18], inputs["m"][0, :, 250:251]])
    with Session(compile_model(tmp_path, file), 2) as session:
        check(model, session, inputs)
