"""ONNX Runtime's own operators, in groups that each make one model with open dimensions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

Sizes = Mapping[str, int]


class Integers:
    """An input whose values lie from `low` to before `high`, which may be formulas of the dimensions."""

    def __init__(self, shape: tuple[Any, ...], low: int, high: int | str, dtype: type = np.int32) -> None:
        self.shape, self.low, self.high, self.dtype = shape, low, high, dtype


def size_of(dimension: int | str, sizes: Sizes) -> int:
    return sum(sizes[name] for name in dimension.split("+")) if isinstance(dimension, str) else dimension


class Group:
    """`nodes` are in ONNX's text syntax, with "ms." for their domain. Results named y... are outputs.

    Tensors with capitalised names are initializers. A tuple is the shape of random floats. `plain` spells the
    same in ONNX's operators, where ONNX Runtime has no code for a CPU.
    """

    def __init__(self, name: str, nodes: str, plain: str = "", **tensors: Any) -> None:
        self.name, self.nodes, self.plain, self.tensors = name, nodes, plain or nodes, tensors

    def __str__(self) -> str:
        return self.name

    def arrays(self, wanted: Callable[[str], bool], sizes: Sizes) -> dict[str, np.ndarray]:
        random = np.random.default_rng(0)

        def made(value: Any) -> np.ndarray:
            if isinstance(value, tuple):
                return random.standard_normal([size_of(d, sizes) for d in value], np.float32) / 2
            if isinstance(value, Integers):
                shape = [size_of(d, sizes) for d in value.shape]
                return random.integers(value.low, size_of(value.high, sizes), shape, value.dtype)
            return np.asarray(value)

        return {name: made(value) for name, value in self.tensors.items() if wanted(name)}

    def inputs(self, sizes: Sizes) -> dict[str, np.ndarray]:
        return self.arrays(str.islower, sizes)

    def model(self, text: str = "") -> onnx.ModelProto:
        lines = (text or self.nodes).replace("ms.", "com.microsoft.").split(";")
        nodes = [onnx.parser.parse_node(line) for line in lines]
        inputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, value)
            if isinstance(value, tuple)
            else helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(value.dtype)), value.shape
            )
            for name, value in self.tensors.items()
            if name.islower()
        ]
        outputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            if name == "y_scores"
            else helper.make_empty_tensor_value_info(name)
            for node in nodes
            for name in node.output
            if name.startswith("y")
        ]
        constants = [
            numpy_helper.from_array(a, n) for n, a in self.arrays(lambda n: not n.islower(), {}).items()
        ]
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(
            helper.make_graph(nodes, self.name, inputs, outputs, constants),
            ir_version=10,
            opset_imports=opsets,
        )


def uint8(*shape: int) -> Integers:
    return Integers(shape, 0, 256, np.uint8)


def int8(*shape: int) -> Integers:
    return Integers(shape, -64, 64, np.int8)


PRODUCTS = Group(
    "products",
    """y1 = ms.FusedConv<activation="Relu", pads=[1,1,1,1]>(image, Filters, Bias);
    y2 = ms.FusedConv<activation="Clip", activation_params=[-0.5,0.25],
        auto_pad="SAME_UPPER">(image, Filters, "", y1);
    y3 = ms.FusedConv<activation="HardSigmoid", activation_params=[0.3,0.4], strides=[2,2],
        pads=[1,1,1,1]>(image, Filters);
    y4 = ms.FusedGemm<activation="LeakyRelu", activation_alpha=0.3, transB=1, alpha=2.0,
        beta=0.5>(rows, Square, Bias);
    y5 = ms.FusedGemm<activation="Selu", activation_alpha=0.3, activation_gamma=2.0>(rows, Square);
    y6 = ms.FusedMatMul<transB=1, alpha=0.25>(x, x);
    y7 = ms.FusedMatMul<transA=1, transBatchA=1, transBatchB=1>(image, image);
    y8 = ms.TransposeMatMul<transA=1>(Bias, x_columns);
    y9 = ms.Gelu(x); y10 = ms.BiasGelu(x, Bias); y11 = ms.FastGelu(x, Bias); y12 = ms.FastGelu(rows);
    y13 = ms.QuickGelu(x); y14 = ms.QuickGelu<alpha=1.0>(rows)""",
    image=("b", 3, "n", 5),
    rows=("n", 4),
    x=("b", "n", 4),
    x_columns=(4, "n"),
    Filters=(4, 3, 3, 3),
    Bias=(4,),
    Square=(4, 4),
)

NORMALIZATIONS = Group(
    "normalizations",
    """y1, y2, y3, y4 = ms.SkipLayerNormalization<epsilon=0.01>(x, skip, Gamma, Beta, Bias);
    y5 = ms.SkipLayerNormalization(x, shared_skip, Gamma);
    y6, y7, y8, y9 = ms.SkipSimplifiedLayerNormalization<epsilon=0.01>(x, skip, Gamma, Bias);
    y10, y11 = SimplifiedLayerNormalization<epsilon=0.01, axis=-1, stash_type=1>(x, Gamma);
    y12, y13, y14 = ms.EmbedLayerNormalization<epsilon=0.01>(ids, kinds, Words, Places, Kinds,
        Gamma, Beta, mask);
    y15, y16 = ms.EmbedLayerNormalization<epsilon=0.01>(ids, "", Words, Places, "", Gamma, Beta, "", places);
    y17, y18 = ms.QEmbedLayerNormalization<epsilon=0.01>(ids, kinds, Words8, Places8, Kinds8,
        Gamma8, Beta8, mask,
        S1, S2, S3, S2, S1, Z1, Z2, Z3, Z3, Z2)""",
    x=("b", "n", 12),
    skip=("b", "n", 12),
    shared_skip=("n", 12),
    ids=Integers(("b", "n"), 0, 9),
    kinds=Integers(("b", "n"), 0, 2),
    mask=Integers(("b", "n"), 0, 3),
    places=Integers((1, "n"), 0, 40),
    Gamma=(12,),
    Beta=(12,),
    Bias=(12,),
    Words=(9, 12),
    Places=(40, 12),
    Kinds=(2, 12),
    Gamma8=uint8(12),
    Beta8=uint8(12),
    Words8=uint8(9, 12),
    Places8=uint8(40, 12),
    Kinds8=uint8(2, 12),
    S1=np.float32(0.01),
    S2=np.float32(0.02),
    S3=np.float32(0.005),
    Z1=np.uint8(100),
    Z2=np.uint8(128),
    Z3=np.uint8(7),
)

# A sample's keys may all be hidden, and a large mask_filter_value would then round their scores.
SELF_ATTENTIONS = Group(
    "Attention",
    """y1 = ms.Attention<num_heads=2, mask_filter_value=-9.0>(x, W, B, ends, "", bias);
    y2 = ms.Attention<num_heads=2, mask_filter_value=-9.0, qkv_hidden_sizes=[6,6,12], scale=0.5>(x,
        W, "", bounds);
    y3, y4 = ms.Attention<num_heads=2, mask_filter_value=-9.0, unidirectional=1>(x, W, B, mask, past)""",
    x=("b", "n", 5),
    ends=Integers(("b",), 0, "n+b"),
    bounds=Integers(("bounds",), 0, "n+b"),
    mask=Integers(("b", "p+n"), -1, 3),
    bias=(1, 2, "n", "n"),
    past=(2, "b", 2, "p", 4),
    W=(5, 24),
    B=(24,),
)

MULTI_HEAD_ATTENTIONS = Group(
    "MultiHeadAttention",
    """y1, y2, y3, y_scores = ms.MultiHeadAttention<num_heads=2, unidirectional=1>(q, k, v, B, "",
        bias, past_k, past_v);
    y4 = ms.MultiHeadAttention<num_heads=2, mask_filter_value=-9.0>(q, cross, cross, B, mask)""",
    q=("b", "n", 8),
    k=("b", "m", 8),
    v=("b", "m", 8),
    bias=("b", 1, "n", "p+m"),
    past_k=("b", 2, "p", 4),
    past_v=("b", 2, "p", 4),
    cross=("b", 2, "m", 4),
    mask=Integers(("b", "n", "m"), 0, 2),
    B=(24,),
)

ROTATIONS = Group(
    "RotaryEmbedding",
    """y1 = ms.RotaryEmbedding(x, places, Cos, Sin);
    y2 = ms.RotaryEmbedding<interleaved=1, num_heads=2, rotary_embedding_dim=6>(x, first, Cos, Sin);
    y3 = ms.RotaryEmbedding<interleaved=1>(heads, places, Cos, Sin);
    y4 = ms.RotaryEmbedding<num_heads=2, rotary_embedding_dim=6>(wide_heads, first, Cos, Sin)""",
    x=("b", "n", 24),
    heads=("b", 2, "n", 6),
    wide_heads=("b", 2, "n", 8),
    places=Integers(("b", "n"), 0, 50, np.int64),
    first=Integers((1,), 1, 10, np.int64),
    Cos=(50, 3),
    Sin=(50, 3),
)

QUANTIZED = Group(
    "quantized",
    """y1 = ms.DynamicQuantizeMatMul(x, W, Scales, Zeros, B);
    y2 = ms.DynamicQuantizeMatMul(x, W, Scale);
    y3 = ms.MatMulIntegerToFloat(bytes, Unsigned, Scale, Scales, Zero, Zero, B);
    y4 = ms.QAttention<num_heads=2, unidirectional=1>(bytes, W, B, Scale, Scales, "", Zero, Zeros);
    steps = ms.QuantizeLinear(x, Scale, WideZero); y5 = ms.DequantizeLinear(steps, Scale, WideZero)""",
    x=("b", "n", 16),
    bytes=Integers(("b", "n", 16), 0, 256, np.uint8),
    W=int8(16, 24),
    Unsigned=uint8(16, 24),
    Scales=np.linspace(0.001, 0.01, 24, dtype=np.float32),
    Zeros=int8(24),
    Scale=np.float32(2**-7),
    Zero=np.uint8(120),
    WideZero=np.uint16(30000),
    B=(24,),
)

FOR_GPUS = Group(
    "for GPUs",
    """y1 = ms.NhwcConv<auto_pad="SAME_UPPER", strides=[2,2]>(image, Filters, B);
    y2 = ms.GroupNorm<groups=2, activation=1>(image, Gamma, B);
    y3, y4 = ms.SkipGroupNorm<groups=2, activation=0>(image, Gamma, B, skip, Gamma);
    y5 = ms.BiasSplitGelu(x, B); y6 = ms.BiasAdd(x, B, x); y7 = ms.GemmFastGelu(x, W, B);
    y8 = ms.MultiHeadAttention<num_heads=2>(qkv); y9 = ms.MultiHeadAttention<num_heads=2>(x, kv)""",
    """i = Transpose<perm=[0,3,1,2]>(image); f = Transpose<perm=[0,3,1,2]>(Filters);
    c = Conv<auto_pad="SAME_UPPER", strides=[2,2]>(i, f, B); y1 = Transpose<perm=[0,2,3,1]>(c);
    g = GroupNormalization<num_groups=2>(i, Gamma, B); s = Sigmoid(g); a = Mul(g, s);
    y2 = Transpose<perm=[0,2,3,1]>(a);
    u = Unsqueeze(skip, Middle); total = Sum(image, u, Gamma); t = Transpose<perm=[0,3,1,2]>(total);
    h = GroupNormalization<num_groups=2>(t, Gamma, B); y3 = Transpose<perm=[0,2,3,1]>(h);
    y4 = Identity(total);
    e = Add(x, B); l, r = Split<axis=2, num_outputs=2>(e); gate = Gelu(r); y5 = Mul(l, gate); y6 = Add(e, x);
    p = MatMul(x, W); o = Add(p, B); y7 = Gelu<approximate="tanh">(o);
    q5, k5, v5 = Split<axis=3, num_outputs=3>(qkv); q = Reshape(q5, Joined); k = Reshape(k5, Joined);
    v = Reshape(v5, Joined);
    y8 = ms.MultiHeadAttention<num_heads=2>(q, k, v);
    k6, v6 = Split<axis=3, num_outputs=2>(kv); k3 = Reshape(k6, Joined); v3 = Reshape(v6, Joined);
    y9 = ms.MultiHeadAttention<num_heads=2>(x, k3, v3)""",
    image=("b", "n", 5, 6),
    skip=("b", 6),
    x=("b", "n", 6),
    qkv=("b", "n", 2, 3, 3),
    kv=("b", "m", 2, 2, 3),
    Filters=(6, 3, 2, 6),
    B=(6,),
    Gamma=(6,),
    W=(6, 6),
    Middle=[1, 2],
    Joined=[0, 0, 6],
)

GROUPS = [PRODUCTS, NORMALIZATIONS, SELF_ATTENTIONS, MULTI_HEAD_ATTENTIONS, ROTATIONS, QUANTIZED, FOR_GPUS]
# "bounds" is each of the lengths that a list of them may have.
SIZES = [
    {"b": 2, "n": 7, "m": 7, "p": 3, "bounds": 4},
    {"b": 1, "n": 1, "m": 1, "p": 0, "bounds": 1},
    {"b": 3, "n": 19, "m": 33, "p": 1, "bounds": 11},
]
