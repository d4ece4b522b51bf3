"""Bfloat16 is a type of storage, as float16 is. The reference for its rounding is ml_dtypes."""

from pathlib import Path

import numpy as np
from ml_dtypes import bfloat16

from case import Case
from hone_library import Session
from loader import Model
from program import compile_model, hone, run_library, save_model

EVERY_VALUE = np.arange(1 << 16, dtype=np.uint16).view(bfloat16)
RANDOM = np.random.default_rng(16)


def compiled(folder: Path, case: Case, *flags: str) -> Path:
    return compile_model(folder, save_model(folder, case.model(26, case.inputs())), *flags)


def assert_identical(actual: np.ndarray, expected: np.ndarray) -> None:
    actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    np.testing.assert_array_equal(actual, expected, strict=True)
    np.testing.assert_array_equal(np.signbit(actual), np.signbit(expected))


def test_every_value_and_every_tie(tmp_path: Path) -> None:
    upper = EVERY_VALUE.view(np.uint16).astype(np.uint32) << 16
    floats = (upper[:, None] | np.uint32([1, 0x7FFF, 0x8000, 0x8001, 0xFFFF])).view(np.float32)
    case = Case(
        "y = Cast<to=16>(f); y2 = Cast<to=1>(x); y3 = Concat<axis=0>(x, x); y4 = Cast<to=16>(Folded);"
        "u = BitCast<to=4>(x); y5 = BitCast<to=16>(u)",
        f=floats,
        x=EVERY_VALUE,
        Folded=floats[::61],
    )
    library = compiled(tmp_path, case)
    with Session(library) as session:
        assert [port["dtype"] for port in session.description["outputs"]] == [16, 1, 16, 16, 16]
        rounded, widened, moved, folded, recast = session.run([floats, EVERY_VALUE.view("V2")])
    with np.errstate(invalid="ignore"):
        assert_identical(rounded.view(bfloat16), floats.astype(bfloat16))
        assert_identical(folded.view(bfloat16), floats[::61].astype(bfloat16))
        assert_identical(widened, EVERY_VALUE)
        assert_identical(recast.view(bfloat16), EVERY_VALUE)
        assert moved.tobytes() == 2 * EVERY_VALUE.tobytes()
        with Model(library=library) as model:
            assert_identical(model.run(floats, floats[:, 2])[1], floats[:, 2].astype(bfloat16))
            assert_identical(model.run(floats, EVERY_VALUE)[2][: 1 << 16], EVERY_VALUE)


def test_a_model_rounds_only_at_its_casts_and_outputs(tmp_path: Path) -> None:
    x, weights, table = (
        RANDOM.standard_normal(shape).astype(bfloat16) for shape in [(1, 512), (512, 512), (99, 512)]
    )
    case = Case(
        "p = MatMul(x, W); e = Gather(Table, i); y = Add(p, e); r = Cast<to=16>(p); y2 = Sub(p, r);"
        "many = Add(Many, One); count = Cast<to=7>(many); y3 = ConstantOfShape(count)",
        x=x,
        i=[7],
        W=weights,
        Table=table,
        Many=np.array([256], bfloat16),
        One=np.array([1], bfloat16),
    )
    library = compiled(tmp_path, case, "--check", "--c-example")
    assert library.stat().st_size < 1.3 * (weights.nbytes + table.nbytes)
    product = x.astype(np.float64) @ weights.astype(np.float64)
    total, lost, zeros = run_library(library, case.inputs())
    assert total.dtype == np.float32
    np.testing.assert_allclose(total, product + table[7].astype(np.float64), rtol=2**-8, atol=1e-4)
    assert (
        np.median(np.abs(lost - (product - product.astype(bfloat16).astype(np.float64))))
        < 1e-3
        < np.median(np.abs(lost))
    )
    assert zeros.shape == (257,)


def test_a_fused_attention_rounds_where_the_file_does(tmp_path: Path) -> None:
    """Bfloat16 makes 513 equal to 512, and a third 0.333984375."""
    case = Case(
        "s = MatMul(q, k); h = Cast<to=16>(s); f = Cast<to=1>(h); p = Softmax(f); r = Cast<to=16>(p);"
        "w = Cast<to=1>(r); y = MatMul(w, v)",
        q=np.tile(np.float32([512, 1]), (2, 8, 1)),
        k=np.tile(np.float32([[1, 1, 1], [0, 1, 0]]), (2, 1, 1)),
        v=np.tile(np.float32([[1, 0], [0, 1], [0, 1]]), (2, 1, 1)),
    )
    (y,) = run_library(compiled(tmp_path, case), case.inputs())
    assert (
        "FusedAttention" in hone("inspect", tmp_path / "model.onnx", "--after", "recognize-attention").stdout
    )
    np.testing.assert_array_equal(y, np.tile([0.333984375, 0.66796875], (2, 8, 1)))
