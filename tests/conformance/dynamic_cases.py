"""Small models with open dimensions or run-time shape operands, and the inputs that each is run on."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Dynamic:
    """`inputs` and `nodes` are in ONNX's text syntax; results named y, y2, ... are outputs.

    A run has one entry an input: a tuple is the shape of random floats, and anything else is a value.
    `refused` pairs a run with words of its error. `constants` are initializers, given in the same way.
    """

    name: str
    inputs: str
    nodes: str
    runs: list
    refused: list = field(default_factory=list)
    constants: dict = field(default_factory=dict)
    opset: int = 19
    flags: tuple = ()

    def __str__(self):
        return self.name


END = 2**63 - 1
INDICES = {"I0": [0], "I1": [1], "I2": [2], "I3": [3], "Last": [-1], "End": [END]}

WINDOWS = [
    Dynamic(
        "strided convolutions and pools",
        "float[n,3,h,w] x",
        """a = Conv<pads=[1,1,1,1], strides=[2,2]>(x, W, B); b = Relu(a);
        c = MaxPool<kernel_shape=[3,3], strides=[2,2], ceil_mode=1>(b);
        y = AveragePool<kernel_shape=[3,2], pads=[1,1,1,0]>(c); y2 = GlobalAveragePool(b)""",
        [[(1, 3, 20, 31)], [(3, 3, 5, 6)], [(2, 3, 33, 18)]],
        [([(1, 3, 2, 9)], "window of 3 does not fit"), ([(1, 4, 9, 9)], "x")],
        {"W": (10, 3, 3, 3), "B": (10,)},
    ),
    Dynamic(
        "same padding, and back up",
        "float[?,4,?] x",
        """a = Conv<auto_pad="SAME_LOWER", strides=[3], group=2>(x, W);
        y = ConvTranspose<strides=[2], pads=[1,0]>(a, T);
        y2 = LpPool<kernel_shape=[2], p=3, pads=[1,0]>(x)""",
        [[(1, 4, 1)], [(2, 4, 17)], [(1, 4, 36)]],
        constants={"W": (6, 2, 4), "T": (6, 3, 3)},
    ),
    Dynamic(
        "a skip connection that needs an even size",
        "float[1,2,h] x",
        """a = MaxPool<kernel_shape=[2], strides=[2]>(x); b = ConvTranspose<strides=[2]>(a, T);
        c = Concat<axis=1>(x, b); y = Conv(c, W)""",
        [[(1, 2, 2)], [(1, 2, 22)]],
        [([(1, 2, 7)], "may differ only on axis 1")],
        {"T": (2, 3, 2), "W": (4, 5, 1)},
    ),
    Dynamic(
        "a dense layer that fixes the image's area",
        "float[n,1,h,w] x",
        "a = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x); b = Flatten(a); y = Gemm(b, W)",
        [[(2, 1, 6, 6)], [(1, 1, 2, 19)]],
        [([(1, 1, 8, 8)], "cannot multiply")],
        {"W": (9, 5)},
    ),
]

NAMES = [
    Dynamic(
        "different names for one size",
        "float[a,b] x, float[c,d] z, float[e,f] v",
        "s = Add(x, z); y = MatMul(s, v)",
        [[(3, 5), (3, 5), (5, 2)], [(1, 20), (1, 20), (20, 19)], [(0, 2), (0, 2), (2, 3)]],
        [([(3, 5), (3, 5), (4, 2)], "v"), ([(3, 5), (2, 5), (5, 2)], "z")],
    ),
    Dynamic(
        "one name for unrelated sizes",
        "float[n,n] x, float[n] z",
        "t = Transpose(x); y = Relu(t); y2 = Neg(z)",
        [[(3, 19), (5,)], [(2, 2), (2,)]],
    ),
    Dynamic(
        "sizes that turn out to be 1",
        "float[a,b] x, float[c,d] z",
        "s = Mul(x, z); y = Add(s, C)",
        [[(3, 1), (1, 4)], [(3, 4), (3, 4)], [(1, 1), (5, 1)]],
        [([(3, 4), (2, 4)], "do not broadcast"), ([(3, 2), (3, 2)], "do not broadcast")],
        {"C": (4,)},
    ),
    Dynamic(
        "a typical 1 broadcasts before a product too",
        "float[a,4] x, float[b,4] z",
        "s = Add(x, z); y = MatMul(s, W)",
        [[(5, 4), (1, 4)], [(3, 4), (3, 4)]],
        constants={"W": (4, 3)},
        flags=("--typical-shapes", "x:[8,4] z:[1,4]"),
    ),
    Dynamic(
        "a fixed dimension opened",
        "float[1,4] x",
        "y = Softmax(x)",
        [[(1, 4)], [(6, 4)]],
        flags=("--input-shapes", "x:[?,4]"),
    ),
]

MOVEMENT = [
    Dynamic(
        "slices from both ends",
        "float[n,m] x",
        """y = Slice(x, I1, Last, I1); y2 = Slice(x, Last, Far, I1, Back); y3 = Slice(x, I0, I3, I0);
        e = Slice(x, Last, End, I1); y4 = Mul(x, e); y5 = Gather<axis=1>(x, Minus)""",
        [[(1, 1)], [(2, 2)], [(5, 19)]],
        [([(2, 0)], "node")],
        {**INDICES, "Far": [-END], "Back": [-2], "Minus": -1},
    ),
    Dynamic(
        "join, split, tile and pad",
        "float[n,m] x, float[n,k] z",
        """c = Concat<axis=1>(x, z, x); y, y2 = Split<axis=1, num_outputs=2>(c); y3 = Tile(x, R);
        y4 = Pad<mode="reflect">(x, P); y5 = Pad<mode="edge">(x, P); y6 = Pad<mode="wrap">(x, P);
        y7 = Pad(x, P)""",
        [[(2, 3), (2, 0)], [(3, 9), (3, 4)]],
        [([(2, 3), (3, 3)], "z")],
        {"R": [2, 3], "P": [1, 2, 0, 1]},
    ),
    Dynamic(
        "a table cut to the input's length",
        "float[b,s,4] x",
        """n = Shape<start=1, end=2>(x); p = Slice(Table, I0, n, I1); a = Add(x, p); y = MatMul(a, W);
        m = Neg(n); y2 = Slice(Table, m, End, I1)""",
        [[(1, 1, 4)], [(3, 12, 4)]],
        [([(1, 13, 4)], "do not broadcast")],
        {**INDICES, "Table": (1, 12, 4), "W": (4, 3)},
    ),
    Dynamic(
        "squeeze without axes",
        "float[n,1,3] x",
        "y = Squeeze(x)",
        [[(2, 1, 3)], [(5, 1, 3)]],
        [([(1, 1, 3)], "--input-shapes")],
    ),
]

SHAPE_ARITHMETIC = [
    Dynamic(
        "heads",
        "float[b,s,12] x",
        """d = Shape<end=2>(x); t = Concat<axis=0>(d, I3, Last); h = Reshape(x, t); r = Reshape(h, Rows);
        g = Gemm(r, W); u = Concat<axis=0>(d, Last); y = Reshape(g, u); y2 = Shape(h); y3 = Size(r)""",
        [[(1, 1, 12)], [(3, 7, 12)]],
        constants={**INDICES, "Rows": [-1, 12], "W": (12, 5)},
    ),
    Dynamic(
        "sizes through floats",
        "float[n] x",
        """s = Shape(x); f = Cast<to=1>(s); h = Mul(f, Half); c = Ceil(h); k = Cast<to=7>(c);
        y = Slice(x, I0, k); g = Mul(f, Most); j = Cast<to=7>(g); y2 = Slice(x, I0, j); r = Sqrt(f);
        y3 = Div(x, r)""",
        [[(1,)], [(10,)], [(33,)]],
        constants={**INDICES, "Half": 0.5, "Most": 0.7},
    ),
    Dynamic(
        "a causal mask",
        "float[b,s,s] x",
        """d = Shape(x); n = Gather(d, One); r = Range(Zero, n, One); c = Unsqueeze(r, I1);
        m = LessOrEqual(r, c); q = Equal(d, Last); t = Where(q, I1, d); e = Expand(m, t);
        z = ConstantOfShape<value=float[1]{-9.0}>(d); y = Where(e, x, z)""",
        [[(1, 1, 1)], [(2, 9, 9)]],
        constants={**INDICES, "Zero": 0, "One": 1},
    ),
    Dynamic(
        "groups that must divide",
        "float[n] x",
        "y = Reshape(x, Groups)",
        [[(7,)], [(21,)]],
        [([(8,)], "cannot reshape")],
        {"Groups": [-1, 7]},
    ),
]

RUN_TIME_OPERANDS = [
    Dynamic(
        "no rows against one",
        "float[n,3] a, float[m,3] b",
        "y = Add(a, b)",
        [[(4, 3), (1, 3)], [(0, 3), (1, 3)], [(1, 3), (0, 3)], [(2, 3), (2, 3)]],
        [([(0, 3), (2, 3)], "broadcast")],
    ),
    Dynamic(
        "reshape",
        "float[2,m] x, int64[3] s",
        "r = Reshape(x, s); y = Relu(r)",
        [[(2, 6), [0, -1, 2]], [(2, 12), [4, 3, 2]], [(2, 5), [-1, 1, 1]]],
        [([(2, 6), shape], "reshape") for shape in ([5, 1, -1], [-1, -1, 12], [-2, 3, 2])]
        + [([(2, 6), [2**31, 2**31, 9]], "overflows")],
    ),
    Dynamic(
        "slice",
        "float[4,m] x, int64[1] a, int64[1] b, int64[1] by",
        "y = Slice(x, a, b, I1, by)",
        [[(4, 9), *bounds] for bounds in ([[1], [END], [2]], [[-1], [-END], [-3]], [[5], [2], [1]])],
        [([(4, 9), [0], [3], [0]], "a step is 0")],
        INDICES,
    ),
    Dynamic(
        "pad",
        "float[3,m] x, int64[4] p, float v",
        'y = Pad(x, p, v); y2 = Pad<mode="reflect">(x, p); y3 = Pad<mode="edge">(x, p)',
        [[(3, 5), [1, 2, 0, 3], 1.5], [(3, 9), [0, -2, 1, 1], -1.0]],
        [([(3, 5), [0, -9, 0, 0], 0.0], "Pad")],
    ),
    Dynamic(
        "pad of four dimensions",
        "float[n,3,h,5] x, int64[8] p",
        'y = Pad(x, p); y2 = Pad<mode="edge">(x, p)',
        [[(1, 3, 4, 5), [0, 0, 1, 1, 0, 0, 1, 1]], [(2, 3, 2, 5), [1, -1, 0, 3, 0, 2, 2, -2]]],
        [([(1, 3, 4, 5), [0, -2, 0, 0, 0, -2, 0, 0]], "cut off more")],
    ),
    Dynamic(
        "expand, tile, fill and split",
        "float[3,1] x, int64[2] s, int64[2] parts",
        "y = Expand(x, s); y2 = Tile(x, s); y3 = ConstantOfShape(s); y4, y5 = Split(x, parts)",
        [[(3, 1), [1, 5], [1, 2]], [(3, 1), [3, 0], [3, 0]]],
        [
            ([(3, 1), [2, 5], [1, 2]], "do not broadcast"),
            ([(3, 1), [3, -5], [1, 2]], "must lie between"),
            ([(3, 1), [3, 5], [2, 2]], "do not split"),
        ],
    ),
    Dynamic(
        "range",
        "float a, float b, float by, int32 n",
        "y = Range(a, b, by); y2 = Range(n, Low, Down)",
        [[1.0, 5.2, 0.5, np.int32(10)], [3.0, 1.0, 1.0, np.int32(-9)]],
        [([1.0, 2.0, 0.0, np.int32(1)], "delta is 0")],
        {"Low": np.int32(-2), "Down": np.int32(-3)},
    ),
]

CASES = WINDOWS + NAMES + MOVEMENT + SHAPE_ARITHMETIC + RUN_TIME_OPERANDS
