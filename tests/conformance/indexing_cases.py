"""Operators that index, select and sample. Inputs with one-letter names also get open dimensions."""

import numpy as np

from case import Case

RANDOM = np.random.default_rng(1)
IMAGE = (2, 3, 7, 9)


def integers(low, high, *shape, dtype=np.int64):
    return RANDOM.integers(low, high, shape).astype(dtype)


def reals(low, high, *shape):
    return RANDOM.uniform(low, high, shape).astype(np.float32)


def boxes(count):
    corners = reals(0, 6, 2, count, 2)
    return np.concatenate([corners, corners + reals(-4, 4, 2, count, 2)], axis=2)


GATHER = [
    Case("g = Gather(W, i); y = Add(g, x)", W=(50, 37), i=integers(-50, 50, 2, 5), x=(2, 5, 37)),
    Case("g = Gather(W, i); y = MatMul(g, M)", W=(50, 37), i=integers(0, 50, 2, 5), M=(37, 21)),
    Case("y = Gather<axis=-1>(x, i)", x=(3, 19), i=integers(-19, 19, 21, dtype=np.int32)),
    Case("y = Gather<axis=1>(x, Last); y2 = Gather(x, Some)", x=(3, 4, 5), Last=-1, Some=[[2, -3]]),
    Case("y = GatherElements<axis=1>(x, i)", x=(4, 5, 19), i=integers(-5, 5, 3, 7, 18)),
    Case("y = GatherND(x, at)", x=(4, 5, 19), at=integers(-4, 4, 3, 2, 2)),
    Case("y = GatherND<batch_dims=1>(x, at)", x=(3, 5, 4), at=integers(-5, 5, 3, 2, 1)),
    Case("y = OneHot<axis=1>(i, depth, values)", i=integers(-9, 9, 3, 4), depth=7, values=[0.5, 2.0]),
    Case("y = Trilu(x, kk); y2 = Trilu<upper=0>(x)", x=(2, 5, 19), kk=-2),
    Case("y = EyeLike<k=1, dtype=7>(x)", x=(4, 19)),
    Case("y = ReverseSequence(x, n)", x=(5, 3, 9), n=[5, 1, 3]),
    Case('y = DepthToSpace<blocksize=2, mode="CRD">(x); y2 = DepthToSpace<blocksize=2>(x)', x=(2, 8, 3, 5)),
    Case("y = SpaceToDepth<blocksize=3>(x)", x=(2, 2, 6, 9)),
]

SCATTER = [
    Case("y = Scatter<axis=1>(x, i, u)", until=10, x=(2, 5), i=[[1, 3], [4, 0]], u=(2, 2)),
    *(
        Case(f'y = ScatterElements<reduction="{r}">(x, i, u)', x=(3, 37), i=integers(-3, 3, 5, 35), u=(5, 35))
        for r in ["none", "add", "mul", "min"]
    ),
    Case(
        'y = ScatterElements<axis=1, reduction="add">(x, i, u)', x=(2, 3), i=integers(0, 3, 2, 40), u=(2, 40)
    ),
    Case('y = ScatterND<reduction="max">(x, at, u)', x=(3, 2, 37), at=integers(-2, 2, 9, 2), u=(9, 37)),
    Case("y = TensorScatter(x, u, n)", x=(2, 3, 6, 19), u=(2, 3, 2, 19), n=[4, 1]),
    Case("y = CumSum(x, First); y2 = CumSum(x, Last)", x=(5, 37), First=0, Last=-1),
    Case("y = CumSum<exclusive=1, reverse=1>(i, Axis)", i=integers(-9, 9, 2, 5, 19), Axis=1),
    Case("y = CumProd<exclusive=1>(x, Axis)", x=(3, 19), Axis=1),
]

TIED = integers(0, 4, 3, 37, 2)
SELECTION = [
    Case("y, y2 = TopK<k=3>(x)", until=9, x=(4, 37)),
    Case("y, y2 = TopK<axis=1>(i, kk)", i=TIED, kk=[11]),
    Case("y, y2 = TopK<axis=1, largest=0>(x, K)", x=TIED.astype(np.float64) - 2, K=[37]),
    Case("y = NonZero(i)", i=TIED),
    Case("n = NonZero(x); y = Transpose(n)", x=np.zeros((2, 3), np.float32)),
    Case("y = Compress<axis=1>(x, c); y2 = Compress(x, c)", x=(3, 9, 2), c=TIED[0, :8, 0] > 1),
    Case("y, y2, y3, y4 = Unique(i)", i=TIED),
    Case("y, y2, y3, y4 = Unique<axis=1, sorted=0>(x)", x=integers(0, 2, 2, 37, 2, dtype=np.float32)),
    Case(
        "y = NonMaxSuppression(b, s, Most, Iou, low)",
        b=boxes(60),
        s=(2, 3, 60),
        Most=[25],
        Iou=[0.2],
        low=[-0.5],
    ),
    Case("y = NonMaxSuppression<center_point_box=1>(b, s, most)", b=abs(boxes(9)), s=(2, 1, 9), most=[99]),
]

REGIONS = np.array([[1, 1, 15, 11], [-6, 2, 9, 30], [3, 3, 3.5, 3.5], [-90, -70, 200, 150]], np.float32)
SAMPLING = [
    *(
        Case(
            f'y = GridSample<mode="{m}", padding_mode="{p}", align_corners={a}>(x, g)',
            x=IMAGE,
            g=(2, 4, 11, 2),
        )
        for m, p, a in [
            ("linear", "zeros", 0),
            ("linear", "reflection", 1),
            ("nearest", "reflection", 0),
            ("cubic", "border", 0),
            ("cubic", "zeros", 1),
        ]
    ),
    Case('y = GridSample<padding_mode="border">(x, g)', x=(1, 2, 3, 4, 5), g=(1, 2, 3, 4, 3)),
    Case(
        "y = RoiAlign<output_height=3, output_width=2>(x, r, n)", until=15, x=IMAGE, r=REGIONS, n=[1, 0, 0, 1]
    ),
    Case(
        'y = RoiAlign<mode="max", sampling_ratio=2, spatial_scale=0.5, output_width=3>(x, r, n)',
        until=21,
        x=(2, 70, 7, 9),
        r=REGIONS,
        n=[1, 0, 0, 1],
    ),
    Case(
        "y = MaxRoiPool<pooled_shape=[2,3], spatial_scale=0.5>(x, r)",
        until=21,
        x=IMAGE,
        r=np.insert(REGIONS, 0, [1, 0, 0, 1], axis=1),
    ),
    Case(
        "y = DeformConv<group=2, offset_group=2, pads=[1,0,1,0], strides=[2,1]>(x, W, o, B, m)",
        x=(2, 4, 7, 9),
        W=(6, 2, 3, 2),
        o=(2, 24, 4, 8),
        B=(6,),
        m=(2, 12, 4, 8),
    ),
    Case(
        "y = Col2Im<strides=[2,1], dilations=[1,2], pads=[1,0,0,1]>(x, size, Block)",
        x=(2, 12, 15),
        size=[6, 6],
        Block=[3, 2],
    ),
    Case(
        "y, y2 = MaxPool<kernel_shape=[3,2], pads=[1,1,1,0]>(x)", x=integers(0, 3, *IMAGE, dtype=np.float32)
    ),
    Case("y, y2 = MaxPool<kernel_shape=[2,2], dilations=[2,1], storage_order=1>(x)", x=IMAGE),
    Case(
        "p, i = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x); s = Shape(x);"
        "y = MaxUnpool<kernel_shape=[2,2], strides=[2,2]>(p, i, s)",
        until=21,
        x=IMAGE,
    ),
]


def resize(attributes, operands, **tensors):
    return Case(f"y = Resize<{attributes}>(x, {operands})", **{"x": IMAGE, **tensors})


def coordinates(name):
    return f'coordinate_transformation_mode="{name}"'


RESIZE = [
    resize('mode="linear"', ", Scales", Scales=[1.0, 1.0, 2.0, 1.5]),
    resize('mode="linear", ' + coordinates("align_corners"), ", , sizes", sizes=[2, 3, 12, 5]),
    resize('mode="linear", ' + coordinates("pytorch_half_pixel"), ", , sizes", sizes=[2, 3, 1, 20]),
    resize('mode="linear", ' + coordinates("half_pixel_symmetric"), ", Scales", Scales=[1.0, 1.0, 1.5, 0.5]),
    resize('mode="linear"', ", scales", scales=[1.0, 1.0, 0.75, 2.5]),
    resize('mode="nearest"', ", scales", scales=[1.0, 1.0, 0.5, 3.0]),
    resize('nearest_mode="ceil", ' + coordinates("asymmetric"), ", , Sizes", Sizes=[2, 3, 16, 4]),
    resize('mode="cubic"', ", Scales", Scales=[1.0, 1.0, 2.0, 0.75]),
    resize('mode="cubic", cubic_coeff_a=-0.5, exclude_outside=1', ", , sizes", sizes=[2, 3, 10, 20]),
    resize('mode="linear", antialias=1, axes=[3,2]', ", , Sizes", Sizes=[4, 3]),
    resize('mode="cubic", antialias=1, axes=[2,3]', ", scales", scales=[0.5, 1.5]),
    resize('mode="linear", axes=[2,3], keep_aspect_ratio_policy="not_larger"', ", , sizes", sizes=[12, 12]),
    resize('axes=[2,3], keep_aspect_ratio_policy="not_smaller"', ", , Sizes", Sizes=[5, 4]),
    resize(
        'mode="linear", extrapolation_value=9.0, ' + coordinates("tf_crop_and_resize"),
        "roi, , Sizes",
        roi=[0.0, 0.0, -0.2, 0.3, 1.0, 1.0, 0.7, 1.3],
        Sizes=[2, 3, 5, 6],
    ),
    Case("y = Upsample(x, scales)", until=9, x=IMAGE, scales=[1.0, 1.0, 2.0, 1.5]),
]

# ONNX Runtime lacks these, or departs from the specification, so ONNX's own evaluator is their reference.
BEYOND_RUNTIME = [
    Case(
        'y = ScatterND<reduction="mean">(i, at, u)',
        i=integers(-9, 9, 3, 4),
        at=[[1], [1]],
        u=integers(-9, 9, 2, 4),
    ),
    Case('y = TensorScatter<mode="circular">(x, u, n)', x=(2, 4, 5), u=(2, 3, 5), n=[3, 9]),
    Case("y = LogCumSumExp<axis=1>(x)", x=reals(-200, 200, 2, 9, 19)),
    resize(
        'mode="cubic"',
        ", Scales",
        x=integers(0, 256, 1, 1, 4, 4, dtype=np.uint8),
        Scales=[1.0, 1.0, 1.0, 2.25],
    ),
]

CASES = GATHER + SCATTER + SELECTION + SAMPLING + RESIZE + BEYOND_RUNTIME

# A case that runs, the input to replace, values that are out of range, and what the message says.
OUT_OF_RANGE = [
    (
        Case("y = Gather(W, i)", W=(5, 9), i=[0, -5, 4]),
        "i",
        [[0, 5, 0], [-6, 0, 0], [0, 0, -(2**63)]],
        "-5 to 4",
    ),
    (Case("y = GatherElements(x, i)", x=(3,), i=[2]), "i", [[3], [2**40]], "index"),
    (Case("y = GatherND(x, at)", x=(9, 2), at=[[8, 1]]), "at", [[[1, 2]], [[-10, 0]]], "index"),
    (Case("y = ScatterElements(x, i, u)", x=(3,), i=[2], u=(1,)), "i", [[3], [2**63 - 1]], "index"),
    (Case("y = ScatterND(x, at, u)", x=(3, 2), at=[[2]], u=(1, 2)), "at", [[[3]], [[-4]]], "index"),
    (Case("y = TensorScatter(x, u, n)", x=(1, 4, 2), u=(1, 3, 2), n=[1]), "n", [[2], [-1]], "write index"),
    (Case("y = ReverseSequence(x, n)", x=(3, 1), n=[3]), "n", [[4], [-1]], "sequence length"),
    (Case("y = Compress(x, c)", x=(2,), c=[True, False, False]), "c", [[False, False, True]], "index"),
    (Case("y, y2 = TopK(x, kk)", x=(3,), kk=[3]), "kk", [[4], [-1]], "k"),
    (
        Case("y = MaxUnpool<kernel_shape=[2]>(x, i)", x=(1, 1, 1), i=[[[1]]]),
        "i",
        [[[[2]]], [[[-1]]]],
        "index",
    ),
    (Case("y = RoiAlign(x, r, n)", x=IMAGE, r=REGIONS[:1], n=[1]), "n", [[2], [-1]], "batch index"),
    (
        resize('mode="linear"', ", scales", scales=[1.0] * 4),
        "scales",
        [[1, 1, 1, -1], [1, 1, np.nan, 1]],
        "scales",
    ),
]
