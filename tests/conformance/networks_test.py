"""Blocks of convolutional networks: what the passes make of them, and their numbers against ONNX Runtime."""

import re

import numpy as np
import pytest

from case import Case
from oracle import assert_same, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, run_library, save_model

SAME = "pads=[1,1,1,1]"
BOTTLENECK = f"""a = Conv(x, E, B); b = Relu(a); c = Conv<group=72, {SAME}, strides=[%d,%d]>(b, D);
    d = Relu(c); e = Conv(d, P); y = %s"""
BOTTLENECK_TENSORS = {"E": (72, 9, 1, 1), "B": (72,), "D": (72, 1, 3, 3), "P": (9, 72, 1, 1)}
PAIRS = "kernel_shape=[2,2], strides=[2,2]"

# Each with its kernels' operators, conversions included, and a step that the default schedules must have.
BLOCKS = {
    "bottleneck": (
        Case(BOTTLENECK % (1, 1, "Add(e, x)"), x=(2, 9, 45, 47), **BOTTLENECK_TENSORS),
        ["Transpose", "Conv, Relu, Conv, Relu, Conv, Add", "Transpose"],
        "fold_storage",
    ),
    "strided bottleneck": (
        Case(BOTTLENECK % (2, 2, "Relu(e)"), x=(1, 9, 51, 54), **BOTTLENECK_TENSORS),
        ["Transpose, Conv, Relu, Conv, Relu, Conv, Relu", "Transpose"],
        "fold_storage",
    ),
    "stem": (
        Case(
            f"""a = Conv<pads=[3,3,3,3], strides=[2,2]>(x, W); b = Relu(a);
                y = MaxPool<kernel_shape=[3,3], strides=[2,2], {SAME}>(b)""",
            x=(1, 3, 123, 118),
            W=(40, 3, 7, 7),
        ),
        ["Transpose, Conv, Relu, MaxPool", "Transpose"],
        "fold_storage",
    ),
    "transition": (
        Case(
            f"a = Relu(x); b = Conv(a, W); y = AveragePool<{PAIRS}>(b)", x=(1, 20, 57, 55), W=(48, 20, 1, 1)
        ),
        ["Relu, Transpose, Conv, AveragePool", "Transpose"],
        "compute_at",
    ),
    **{
        f"Winograd and {pool}": (
            Case(
                f"a = Conv<{SAME}>(x, W, B); b = Relu(a); c = {pool}<{PAIRS}>(b); y = Neg(c)",
                x=(2, 32, 19, 22),
                W=(43, 32, 3, 3),
                B=(43,),
            ),
            [f"Transpose, Conv, Relu, {pool}, Neg", "Transpose"],
            "winograd",
        )
        for pool in ("MaxPool", "AveragePool")
    },
    "dilated": (
        Case("y = Conv<dilations=[2,3], pads=[2,1,0,3]>(x, W)", x=(2, 32, 23, 27), W=(32, 32, 3, 3)),
        ["Transpose, Conv", "Transpose"],
        "winograd",
    ),
    **{
        f"groups of {size}": (
            Case(f"y = Conv<group=5, {SAME}>(x, W)", x=(1, 15, 9, 17), W=(5 * size, 3, 3, 3)),
            ["Transpose, Conv", "Transpose"],
            "vectorize",
        )
        for size in (2, 4, 12)
    },
    "channel shuffle": (
        Case(
            """a = Conv(x, W); b = Reshape(a, Split); c = Transpose<perm=[0,2,1,3,4]>(b);
            d = Reshape(c, Join); y = Conv(d, W)""",
            x=(2, 12, 5, 7),
            W=(12, 12, 1, 1),
            Split=[2, 3, 4, 5, 7],
            Join=[2, 12, 5, 7],
        ),
        ["Transpose, Conv", "Transpose", "Conv", "Transpose"],
        "vectorize",
    ),
    "patches as tokens": (
        Case(
            "a = Conv<strides=[2,2]>(x, W); b = Reshape(a, Flat); y = Transpose<perm=[0,2,1]>(b)",
            x=(2, 3, 10, 14),
            W=(12, 3, 2, 2),
            Flat=[2, 12, 35],
        ),
        ["Transpose, Conv"],
        "vectorize",
    ),
    "lone pool": (Case(f"y = MaxPool<{PAIRS}>(x)", x=(1, 5, 12, 34)), ["MaxPool"], "vectorize"),
}


@pytest.mark.parametrize("name", BLOCKS)
def test_block(tmp_path, name):
    case, kernels, step = BLOCKS[name]
    model = case.model(17, case.inputs())
    file = save_model(tmp_path, model)
    assert re.findall(r"Kernel<(.*?)>", hone("inspect", file, "--after", "fuse-operators").stdout) == kernels
    names = [kernel["name"] for kernel in hone_json("inspect", file)["kernels"]]
    assert any(step in hone("inspect", file, "--kernel", name).stdout for name in names)
    library = compile_model(tmp_path, file)
    for threads in (1, 3):
        assert_same(
            run_library(library, case.inputs(), "--threads", threads), reference_outputs(model, case.inputs())
        )


def test_a_size_limit_gives_up_large_transformed_weights(tmp_path):
    case = Case(
        f"a = Conv<{SAME}>(x, W); b = MaxPool<kernel_shape=[3,3], strides=[2,2]>(a); y = Conv<{SAME}>(b, V)",
        x=(1, 96, 33, 33),
        W=(96, 96, 3, 3),
        V=(96, 96, 3, 3),
    )
    model = case.model(17, case.inputs())
    file, records = save_model(tmp_path, model), tmp_path / "records.db"
    weights = 2 * 96 * 96 * 9 * np.dtype(np.float32).itemsize

    def bytes_needed(*flags):
        report = hone_json("compile", file, "-o", tmp_path / "a.so", *flags)
        return report["library_bytes"] + report["prepared_bytes"]

    assert bytes_needed() > 2 * weights
    limit = ["--max-library-size", f"{2 * weights // 1000}kB"]

    # Records from a free search are passed over, and a limited search leaves none that need be.
    hone("tune", file, "-o", records, "--trials", 8, "--no-model-timing")
    assert (
        "limit on size"
        in hone("compile", file, "-o", tmp_path / "a.so", "--tuning-records", records, *limit).stdout
    )
    assert bytes_needed("--tuning-records", records, *limit) <= 2 * weights
    records = tmp_path / "limited.db"
    hone("tune", file, "-o", records, "--trials", 12, "--no-model-timing", *limit)
    library = compile_model(tmp_path, file, "--tuning-records", records)
    assert bytes_needed("--tuning-records", records) <= 2 * weights
    assert_same(run_library(library, case.inputs()), reference_outputs(model, case.inputs()))

    assert_refused(
        "compile", file, "-o", library, "--max-library-size", "100kB", naming=["smallest weights", "MB"]
    )
