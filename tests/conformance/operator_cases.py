"""At least one case for each operator that Hone imports. Odd sizes leave vectors and tiles part full."""

import numpy as np

from case import Case

IMAGE = (2, 5, 9, 11)
BLOCK = (3, 4, 19)
POSITIVE = np.linspace(0.05, 9, 57, dtype=np.float32).reshape(3, 19)
SPREAD = np.linspace(-12, 12, 97, dtype=np.float32)
INTEGERS = np.arange(-20, 18).reshape(2, 19)
DIVISORS = np.array([[3], [-7]])
FLAGS = INTEGERS % 3 == 0
NORM = {"S": (5,), "B": (5,), "M": (5,), "V": [0.5, 1.0, 2.0, 0.1, 3.0]}

ELEMENT_WISE = [
    *(Case(f"y = {op}(x)", x=SPREAD) for op in ["Abs", "Ceil", "Floor", "Neg", "Relu", "Sigmoid", "Tanh"]),
    *(Case(f"y = {op}(x)", x=SPREAD) for op in ["Elu", "Selu", "Softplus", "Softsign", "HardSigmoid"]),
    *(Case(f"y = {op}(x)", x=POSITIVE) for op in ["Log", "Reciprocal", "Sqrt"]),
    *(Case(f"y = {op}(a, b)", a=BLOCK, b=(4, 1)) for op in ["Add", "Sub", "Mul", "Div", "Less", "Greater"]),
    *(
        Case(f"y = {op}(a, b)", since=14, a=INTEGERS, b=DIVISORS)
        for op in ["Add", "Sub", "Mul", "Div", "Mod"]
    ),
    *(Case(f"y = {op}(a, b, c)", since=8, a=BLOCK, b=(4, 1), c=(19,)) for op in ["Max", "Min", "Sum"]),
    *(Case(f"y = {op}(a, b)", a=FLAGS, b=FLAGS[0, ::-1]) for op in ["And", "Or", "Xor"]),
    *(Case(f"y = {op}(a, b)", since=12, a=INTEGERS, b=DIVISORS) for op in ["LessOrEqual", "GreaterOrEqual"]),
    Case("y = Exp(x)", x=BLOCK),
    Case("y = Sign(x)", since=9, x=SPREAD),
    Case("y = Round(x)", since=11, x=SPREAD),
    Case("y = HardSwish(x)", since=14, x=SPREAD),
    Case("y = Mish(x)", since=18, x=SPREAD),
    Case("y = Swish<alpha=0.5>(x)", since=24, x=SPREAD),
    Case("y = CastLike(i, x)", since=15, i=INTEGERS, x=SPREAD),
    Case("y = LeakyRelu(x)", x=SPREAD),
    Case("y = LeakyRelu<alpha=1.5>(x)", x=SPREAD),
    Case("y = PRelu(x, S)", x=IMAGE, S=(5, 1, 1)),
    Case("y = Pow(x, e)", x=POSITIVE, e=(19,)),
    Case("y = Pow(x, E)", x=SPREAD, E=2.0),
    Case("y = Not(a)", a=FLAGS),
    Case("y = Equal(a, b)", a=INTEGERS, b=DIVISORS),
    Case("y = Where(c, a, b)", since=9, c=FLAGS, a=(19,), b=(2, 1)),
    Case("y = Clip<min=0.0, max=6.0>(x)", until=10, x=SPREAD),
    Case("y = Clip(x, Low, High)", since=11, x=SPREAD, Low=0.0, High=6.0),
    Case("y = Clip(x, low)", since=11, x=SPREAD, low=-1.0),
    Case(
        "y = Cast<to=6>(x); y2 = Cast<to=9>(x); y3 = Cast<to=11>(x); y4 = Cast<to=1>(i)", x=SPREAD, i=INTEGERS
    ),
    Case("y = Identity(x)", x=BLOCK),
    Case("y = Dropout(x)", x=BLOCK),
    Case("c = Constant<value=float[2,1]{1.5, -2.0}>(); y = Mul(x, c)", x=(2, 19)),
]

CONVOLUTION = [
    Case("y = Conv<pads=[1,1,1,1]>(x, W, B)", x=IMAGE, W=(7, 5, 3, 3), B=(7,)),
    Case("y = Conv<pads=[1,1,1,1]>(x, W)", since=22, x=(1, 48, 13, 14), W=(80, 48, 3, 3)),
    Case("y = Conv<pads=[3,3,3,3], strides=[2,2]>(x, W)", since=22, x=(1, 3, 23, 22), W=(16, 3, 7, 7)),
    Case("y = Conv<pads=[0,2,1,0], strides=[2,1], dilations=[2,3]>(x, w)", x=IMAGE, w=(4, 5, 2, 3)),
    Case("y = Conv<strides=[2,2]>(x, W)", since=22, x=(1, 24, 7, 7), W=(33, 24, 1, 1)),
    Case("y = Conv<group=19, pads=[1,1,1,1], strides=[2,2]>(x, W)", x=(1, 19, 9, 8), W=(19, 1, 3, 3)),
    Case("y = Conv<group=5>(x, W, B)", since=22, x=IMAGE, W=(10, 1, 3, 3), B=(10,)),
    Case("y = Conv<group=2>(x, W)", since=22, x=(1, 6, 7, 7), W=(10, 3, 3, 3)),
    Case('y = Conv<auto_pad="SAME_UPPER", strides=[2,2]>(x, W)', x=IMAGE, W=(3, 5, 4, 2)),
    Case('y = Conv<auto_pad="SAME_LOWER", strides=[2,2]>(x, W)', x=IMAGE, W=(3, 5, 4, 2)),
    Case("y = Conv<pads=[2,1]>(x, W)", since=22, x=(2, 5, 17), W=(6, 5, 4)),
    Case("y = Conv<pads=[1,0,1,1,0,1]>(x, W)", since=22, x=(1, 3, 4, 5, 6), W=(4, 3, 3, 2, 3)),
    Case("y = ConvTranspose<strides=[2,3], pads=[1,0,0,1]>(x, W, B)", x=IMAGE, W=(5, 3, 3, 4), B=(3,)),
    Case("y = BatchNormalization<epsilon=0.01>(x, S, B, M, V)", x=IMAGE, **NORM),
    Case(
        "c = Conv(x, W); n = BatchNormalization(c, S, B, M, V); y = Relu(n)", x=IMAGE, W=(5, 5, 3, 3), **NORM
    ),
]

POOLING = [
    Case("y = MaxPool<kernel_shape=[3,3], strides=[2,2], pads=[1,1,1,1]>(x)", x=IMAGE),
    Case("y = MaxPool<kernel_shape=[2,4], strides=[2,2], ceil_mode=1>(x)", since=10, x=IMAGE),
    Case("y = MaxPool<kernel_shape=[2,3], dilations=[2,2]>(x)", since=10, x=IMAGE),
    Case('y = MaxPool<kernel_shape=[2,2], auto_pad="SAME_UPPER">(x)', x=IMAGE),
    Case("y = AveragePool<kernel_shape=[3,3], pads=[1,2,0,1]>(x)", x=IMAGE),
    Case("y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1], count_include_pad=1>(x)", x=IMAGE),
    Case("y = AveragePool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x)", since=10, x=IMAGE),
    Case("y = AveragePool<kernel_shape=[1,1]>(x)", x=IMAGE),
    Case("y = GlobalAveragePool(x)", x=IMAGE),
    Case("y = GlobalMaxPool(x)", x=IMAGE),
    Case("y = LpPool<kernel_shape=[2,3], strides=[2,1], pads=[1,0,0,1], p=3>(x)", x=IMAGE),
    Case("y = GlobalLpPool(x)", until=21, x=IMAGE),
]

MATRIX = [
    Case("y = Gemm<transB=1>(a, B, C)", a=(1, 37), B=(21, 37), C=(21,)),
    Case("y = Gemm<transA=1, alpha=0.5, beta=-2.0>(a, b, c)", a=(13, 7), b=(13, 19), c=(7, 1)),
    Case("y = Gemm(a, B)", since=11, a=(7, 13), B=(13, 35)),
    Case("y = MatMul(a, b)", a=(2, 1, 5, 7), b=(3, 7, 9)),
    Case("y = MatMul(v, M); y2 = MatMul(M, v); y3 = MatMul(v, v)", v=(9,), M=(9, 9)),
]

REDUCERS = ["ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2", "ReduceSumSquare"]
REDUCTION = [
    *(Case(f"y = {op}<axes=[0,2]>(x)", until=17, x=BLOCK) for op in REDUCERS),
    *(Case(f"y = {op}<keepdims=0>(x, Axes)", since=18, x=IMAGE, Axes=[-1, -2]) for op in REDUCERS),
    Case("y = ReduceSum<axes=[1], keepdims=0>(x)", until=12, x=BLOCK),
    Case("y = ReduceSum(x, Axes)", since=13, x=BLOCK, Axes=[-2]),
    Case("y = ReduceSum<noop_with_empty_axes=1>(x)", since=13, x=BLOCK),
    Case("y = ReduceMean(x)", x=BLOCK),
    Case("y = Softmax(x); y2 = Softmax<axis=0>(x)", x=BLOCK),
    Case("y = LogSoftmax<axis=1>(x)", x=BLOCK),
]

RESIZE = {"x": (1, 3, 5, 6), "Roi": np.zeros(0, np.float32)}
MOVEMENT = [
    Case("y = Reshape(x, Shape)", x=IMAGE, Shape=[0, -1, 11]),
    Case("y = Flatten(x); y2 = Flatten<axis=0>(x); y3 = Flatten<axis=3>(x)", x=IMAGE),
    Case("y = Squeeze<axes=[2]>(x); y2 = Squeeze(x)", until=12, x=(1, 3, 1, 5)),
    Case("y = Squeeze(x, Axes); y2 = Squeeze(x)", since=13, x=(1, 3, 1, 5), Axes=[-2]),
    Case("y = Unsqueeze<axes=[0,3]>(x)", until=12, x=(3, 5)),
    Case("y = Unsqueeze(x, Axes)", since=13, x=(3, 5), Axes=[-1, 0]),
    Case("y = Transpose<perm=[0,2,3,1]>(x); y2 = Transpose(x)", x=IMAGE),
    Case("y = Concat<axis=1>(a, B, a)", a=IMAGE, B=(2, 3, 9, 11)),
    Case("y = Concat<axis=-1>(a, b)", since=11, a=BLOCK, b=(3, 4, 2)),
    Case("y, y2 = Split<axis=1, split=[1,3]>(x)", until=12, x=BLOCK),
    Case("y, y2 = Split<axis=-1>(x, Sizes)", since=13, x=BLOCK, Sizes=[4, 15]),
    Case("y, y2, y3 = Split<axis=2, num_outputs=3>(x)", since=18, x=BLOCK),
    Case("y = Slice<starts=[1,-5], ends=[100,-1], axes=[0,2]>(x)", until=9, x=BLOCK),
    Case(
        "y = Slice(x, From, To, Axes, By)",
        since=10,
        x=BLOCK,
        From=[-1, 1],
        To=[-99, 2**63 - 1],
        Axes=[2, 0],
        By=[-3, 1],
    ),
    Case("y = Gather<axis=1>(x, I)", x=BLOCK, I=[[3, 0], [1, 1]]),
    Case("y = Gather<axis=-1>(x, I)", since=11, x=BLOCK, I=[-1, 0, 7]),
    Case("y = Expand(x, Shape)", since=8, x=(4, 1), Shape=[2, 1, 19]),
    Case("y = Tile(x, Repeats)", x=(3, 5), Repeats=[2, 3]),
    Case("y = Pad<pads=[0,1,2,1,0,3], value=1.5>(x)", until=10, x=BLOCK),
    Case("y = Pad(x, Pads, Value)", since=11, x=BLOCK, Pads=[0, 1, -2, 1, 0, 3], Value=1.5),
    Case(
        'y = Pad<mode="reflect">(x, P); y2 = Pad<mode="edge">(x, P)', since=11, x=BLOCK, P=[0, 1, 2, 1, 0, 3]
    ),
    Case("y = Upsample<scales=[1.0,1.0,2.0,3.0]>(x)", until=8, x=IMAGE),
    Case("y = Upsample(x, Scales)", since=9, until=9, x=IMAGE, Scales=[1.0, 1.0, 2.0, 2.0]),
    Case("y = Resize(x, Scales)", since=10, until=10, x=IMAGE, Scales=[1.0, 1.0, 2.0, 0.5]),
    Case(
        'y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(x, Roi, Scales)',
        since=11,
        Scales=[1.0, 1.0, 2.0, 2.0],
        **RESIZE,
    ),
    Case('y = Resize<mode="linear">(x, Roi, Scales)', since=11, Scales=[1.0, 1.0, 1.5, 2.0], **RESIZE),
    Case("y = Resize(x, , , Sizes)", since=13, x=IMAGE, Sizes=[2, 5, 4, 17]),
]

SHAPE_ARITHMETIC = [
    Case("y = Shape(x)", x=BLOCK),
    Case("y = Size(x)", x=BLOCK),
    Case("y = Shape<start=1, end=-1>(x)", since=15, x=IMAGE),
    Case("s = Shape(x); c = ConstantOfShape<value=float[1]{2.5}>(s); y = Add(x, c)", since=9, x=BLOCK),
    Case("r = Range(From, To, By); y = Add(x, r)", since=11, x=BLOCK, From=10.0, To=0.75, By=-0.5),
    Case(
        "s = Shape(x); n = Gather(s, I); t = Concat<axis=0>(n, Rest); y = Reshape(x, t)",
        x=IMAGE,
        I=[0],
        Rest=[-1],
    ),
]

CASES = ELEMENT_WISE + CONVOLUTION + POOLING + MATRIX + REDUCTION + MOVEMENT + SHAPE_ARITHMETIC
