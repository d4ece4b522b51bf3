"""Element-wise operators, reductions, normalisations, products and transforms."""

import numpy as np

from case import Case

RANDOM = np.random.default_rng(1)
BLOCK = (3, 4, 19)
IMAGE = (3, 6, 5, 11)
SPREAD = np.linspace(-12, 12, 97, dtype=np.float32)
SPECIAL = np.array([0, -0.0, 1e-40, 1.5, -2.5, np.inf, -np.inf, np.nan, 3e38], np.float32)
TIES = RANDOM.integers(0, 3, BLOCK).astype(np.float32)


def whole(dtype, *shape):
    return RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def half(*shape):
    return RANDOM.standard_normal(shape).astype(np.float16)


def each(forms, **tensors):
    """One model with an output for each form, since compiling is what takes the time."""
    return Case(";".join(f"y{position} = {form}" for position, form in enumerate(forms)), **tensors)


def einsum(equation, **tensors):
    return Case(f'y = Einsum<equation="{equation}">({", ".join(tensors)})', since=12, **tensors)


ELEMENT_WISE = [
    each(
        [f"{op}(x)" for op in ["Sin", "Cos", "Tan", "Atan", "Sinh", "Cosh", "Asinh", "Erf"]],
        since=13,
        x=SPREAD,
    ),
    each(["Asin(x)", "Acos(x)", "Atanh(x)", "Acosh(z)"], since=9, x=SPREAD / 13, z=SPREAD + 13),
    each(
        [
            "Gelu(x)",
            'Gelu<approximate="tanh">(x)',
            "Celu<alpha=2.0>(x)",
            "ThresholdedRelu(x)",
            "Shrink<bias=0.3, lambd=1.5>(x)",
        ],
        since=20,
        x=SPREAD,
    ),
    each(
        ["IsNaN(x)", "IsInf(x)", "IsInf<detect_negative=0>(x)", "IsInf<detect_positive=0>(x)"],
        since=10,
        x=SPECIAL,
    ),
    each(
        [*(f"Bitwise{op}(a, b)" for op in ["And", "Or", "Xor"]), "BitwiseNot(a)"],
        since=18,
        a=whole(np.int16, 3, 19),
        b=whole(np.int16, 19),
    ),
    each(
        [
            'BitShift<direction="LEFT">(a, b)',
            'BitShift<direction="RIGHT">(a, b)',
            "Div(a, b)",
            "Mod(a, b)",
            "Max(a, b)",
            "Less(a, b)",
            "Cast<to=1>(a)",
        ],
        since=14,
        a=whole(np.uint64, 3, 19),
        b=np.arange(1, 58, 3, dtype=np.uint64),
    ),
    each(
        ["Pow(x, i)", "Pow(i, E)", "Pow(i, i)", "Mean(x, x, z)"],
        since=12,
        x=(3, 7),
        z=(7,),
        i=np.arange(7),
        E=1.5,
    ),
    Case("y, y2 = Dropout(x)", since=12, x=BLOCK),
]

REDUCTIONS = [
    each([f"Reduce{op}<axes=[0,2]>(x)" for op in ["Prod", "L1", "LogSumExp"]], until=17, x=BLOCK),
    each(["ReduceLogSum(x, A)", "ReduceLogSumExp<keepdims=0>(x, A)"], since=18, x=TIES * 400 + 1, A=[-1]),
    each(
        ["ReduceMax(b, A)", "ReduceMin(b, A)", "ReduceProd(i, A)", "ReduceL1(i)"],
        since=20,
        b=TIES > 0,
        i=TIES.astype(np.int32) - 3,
        A=[1],
    ),
    each(
        [f"Reduce{op}(x, A)" for op in ["Sum", "Prod", "Max", "L2", "LogSumExp"]],
        since=20,
        x=(3, 0, 5),
        A=[1],
    ),
    each(
        [
            "ArgMax(x)",
            "ArgMin<axis=-1, keepdims=0>(x)",
            "ArgMax<axis=2, select_last_index=1>(x)",
            "ArgMin<axis=1, select_last_index=1>(x)",
            "Hardmax(x)",
        ],
        since=12,
        x=TIES,
    ),
    Case(
        "c = Conv(x, W); y = ArgMax<axis=1>(c); y2 = LRN<size=3>(c);"
        "y3 = InstanceNormalization(c, S, B); y4 = LpNormalization<axis=1>(c)",
        x=IMAGE,
        W=(7, 6, 1, 1),
        S=(7,),
        B=(7,),
    ),
]

NORMALIZATIONS = [
    Case(
        "y, y2, y3 = LayerNormalization<axis=1>(x, s, b); y4 = LayerNormalization(x, S)",
        since=17,
        x=BLOCK,
        s=(4, 19),
        b=(4, 19),
        S=(19,),
    ),
    Case("y = RMSNormalization<epsilon=0.1>(x, s)", since=23, x=BLOCK, s=(19,)),
    Case("y = GroupNormalization<num_groups=2>(x, S, B)", since=21, x=IMAGE, S=(6,), B=(6,)),
    each(
        [
            "InstanceNormalization(x, s, b)",
            "MeanVarianceNormalization<axes=[0,2,3]>(x)",
            "LpNormalization<p=1>(x)",
            "LRN<size=5, alpha=0.5, beta=0.6, bias=2.0>(x)",
        ],
        since=9,
        x=IMAGE,
        s=(6,),
        b=(6,),
    ),
    Case(
        "y, y2, y3 = BatchNormalization<training_mode=1>(x, S, B, m, v)",
        since=15,
        x=IMAGE,
        S=(6,),
        B=(6,),
        m=(6,),
        v=(6,),
    ),
    Case(
        "y = BatchNormalization<spatial=0>(x, S, B, M, V)",
        until=8,
        x=BLOCK,
        S=(4, 19),
        B=(4, 19),
        M=(4, 19),
        V=TIES[0] + 1,
    ),
]

PRODUCTS = [
    einsum("aecd,abcd->acbe", q=(3, 5, 4, 19), k=(3, 7, 4, 19)),
    einsum("abc,cde->abde", x=BLOCK, W=(19, 3, 5)),
    einsum("...ij, ...jk", a=(3, 1, 4, 5), b=(1, 6, 5, 7)),
    einsum("ij,kl,jk,m->li", a=(3, 4), b=(5, 6), c=(4, 5), d=(7,)),
    einsum("iij,jB->B", a=(4, 4, 5), b=(5, 3)),
    einsum("i,j->ij", a=(3,), b=(19,)),
    einsum("...ii->...i", a=(3, 5, 5)),
    einsum("ij,ij->", a=TIES[0].astype(np.int64), b=TIES[1].astype(np.int64)),
    each(["Det(a)", "Det(b)"], since=11, a=(19, 2, 2), b=np.array([[0, 1], [0, 2]], np.float32)),
]

QUANTIZED = [
    Case(
        "y = QuantizeLinear(x, S, Z); y2 = DequantizeLinear(y, S, Z); y3, y4, y5 = DynamicQuantizeLinear(x)",
        since=13,
        x=BLOCK,
        S=[0.01, 0.02, 0.5, 1.0],
        Z=whole(np.int8, 4),
    ),
    Case(
        "y = QuantizeLinear<axis=2, block_size=8>(x, S, Z);"
        "y2 = DequantizeLinear<axis=2, block_size=8>(y, S, Z)",
        since=21,
        x=BLOCK,
        S=(3, 4, 3),
        Z=whole(np.uint16, 3, 4, 3),
    ),
    Case("y, y2, y3 = DynamicQuantizeLinear(x)", since=11, x=np.zeros(5, np.float32)),
    Case(
        "y = MatMulInteger(a, B, Az, Bz); y2 = QLinearMatMul(a, As, Az, B, Bs, Bz, Ys, Yz)",
        since=10,
        a=whole(np.uint8, *BLOCK),
        B=whole(np.uint8, 19, 3),
        Az=np.uint8(100),
        Bz=whole(np.uint8, 3),
        As=0.03,
        Bs=[0.01, 0.02, 0.03],
        Ys=0.7,
        Yz=np.uint8(90),
    ),
    Case(
        "y = ConvInteger<pads=[1,1,1,1]>(x, W, Xz);"
        "y2 = QLinearConv<strides=[2,1]>(x, Xs, Xz, W, Ws, Wz, Ys, Yz, B)",
        since=10,
        x=whole(np.uint8, *IMAGE),
        W=whole(np.uint8, 3, 6, 3, 3),
        Xz=np.uint8(120),
        Wz=np.uint8(130),
        Xs=0.03,
        Ws=[0.01, 0.02, 0.03],
        Ys=0.7,
        Yz=np.uint8(90),
        B=np.array([5, -900, 70], np.int32),
    ),
]

SIGNALS = [
    each(
        ["DFT(x)", "DFT<inverse=1>(x, N)", "DFT<onesided=1>(r)"],
        since=17,
        x=(3, 5, 19, 2),
        r=(3, 5, 19, 1),
        N=32,
    ),
    Case("y = DFT<onesided=1>(x)", since=20, x=(1, 2048, 1)),
    Case("y = STFT(x, Step, W)", since=17, x=(3, 100, 1), Step=7, W=(16,)),
    Case(
        "y = MelWeightMatrix(Bands, Length, rate, low, high)",
        since=17,
        Bands=20,
        Length=64,
        rate=16000,
        low=0.0,
        high=8000.0,
    ),
]

CASES = ELEMENT_WISE + REDUCTIONS + NORMALIZATIONS + PRODUCTS + QUANTIZED + SIGNALS

# The sums are long enough that float16 accumulators would miss by far more than one rounding.
HALVES = [
    each(
        [
            "ReduceSum(x)",
            "ReduceMean(x)",
            "MatMul(x, W)",
            "Softmax(x)",
            "LayerNormalization(x, S)",
            "Gelu(x)",
            "Tanh(x)",
            "Cast<to=6>(x)",
        ],
        since=20,
        x=np.abs(half(3, 4099)) + 1,
        W=np.abs(half(4099, 5)),
        S=half(4099),
    ),
    Case(
        "y = Conv<pads=[1,1,1,1]>(x, W, B); y2 = AveragePool<kernel_shape=[2,2]>(x);"
        "y3 = InstanceNormalization(x, S, S)",
        x=half(1, 64, 7, 9),
        W=half(5, 64, 3, 3),
        B=half(5),
        S=half(64),
    ),
]
