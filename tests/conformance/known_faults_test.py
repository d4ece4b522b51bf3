"""Kinds of fault that compilers are known for. The right values are worked out from the specification."""

import numpy as np
import pytest

from case import Case
from hone_library import Session
from oracle import model_from_text
from program import assert_refused, compile_model, save_model

NAN = float("nan")
LINE = [[[1.0, 2, 3, 4, 5]]]
NORM = {"S": [3.0], "B": [1.0], "M": [0.0], "V": [1.0]}


def halves(values):
    return np.array(values, np.float16)


# Each case is of its newest opset, and has a value for each output.
FAULTS = {
    "same_padding_counts_the_dilation": (
        Case('y = Conv<auto_pad="SAME_LOWER", dilations=[3]>(x, W)', x=LINE, W=[[[1.0, 10]]]),
        [[[[20, 30, 41, 52, 3]]]],
    ),
    "transposed_convolution_honours_auto_pad": (
        Case(
            'y = ConvTranspose<auto_pad="SAME_LOWER", strides=[2]>(x, W)',
            x=[[[1.0, 2]]],
            W=[[[1.0, 10, 100]]],
        ),
        [[[[10, 102, 20, 200]]]],
    ),
    "ceil_mode_drops_a_window_in_the_padding": (
        Case("y = MaxPool<kernel_shape=[2], strides=[2], pads=[1,1], ceil_mode=1>(x)", x=LINE),
        [[[[1, 3, 5]]]],
    ),
    "nearest_uses_the_given_scale_and_rounds_ties_down": (
        Case("y = Resize(x, , S); y2 = Resize(x, , T)", x=LINE, S=[1, 1, 0.5], T=[1, 1, 1.5]),
        [[[[1, 3]]], [[[1, 1, 2, 3, 3, 4, 5]]]],
    ),
    "slice_steps_backwards_by_three": (
        Case("y = Slice(x, S, E, A, T)", x=LINE, S=[-1], E=[-100], A=[2], T=[-3]),
        [[[[5, 2]]]],
    ),
    "old_softmax_flattens_at_its_axis": (
        Case("y = Softmax<axis=1>(x)", until=12, x=np.log([[[1, 1], [2, 4]]], dtype=np.float32)),
        [[[[0.125, 0.125], [0.25, 0.5]]]],
    ),
    "an_empty_name_skips_an_input": (Case("y = Clip(x, , M)", x=[-9.0, 1, 9], M=2.0), [[-9, 1, 2]]),
    "folding_leaves_a_shared_weight_alone": (
        Case(
            "c = Conv(x, W); y = BatchNormalization<epsilon=0.0>(c, S, B, M, V); r = Neg(x); y2 = Conv(r, W)",
            x=[[[1.0, 2]]],
            W=[[[2.0]]],
            **NORM,
        ),
        [[[[7, 13]]], [[[-2, -4]]]],
    ),
    "an_empty_tensor_takes_part_in_a_shape": (
        Case(
            "s = Shape(x); e = Slice(s, Z, Z); t = Concat<axis=0>(e, L); y = Reshape(x, t)",
            x=LINE,
            Z=[0],
            L=[5, 1],
        ),
        [[[1], [2], [3], [4], [5]]],
    ),
    "remainders_have_their_signs": (
        Case("y = Mod(a, b); y2 = Mod<fmod=1>(a, b)", a=[8, -8, 8, -8], b=[3, 3, -3, -3]),
        [[2, 1, -1, -2], [2, -2, 2, -2]],
    ),
    "nan_passes_through_relu": (Case("y = Relu(x)", x=[NAN, -1, 1] * 7), [[NAN, 0, 1] * 7]),
    "a_lossy_cast_stays": (Case("i = Cast<to=6>(x); y = Cast<to=1>(i)", x=[2.75, -2.75]), [[2, -2]]),
    "half_batch_norm_does_not_cancel": (
        Case(
            "y = BatchNormalization<epsilon=0.0>(x, S, B, M, V)",
            x=halves([[[254, 255, 256]]]),
            S=[1.0],
            B=[0.0],
            M=[255.0],
            V=[2.0**-18],
        ),
        [[[[-512, 0, 512]]]],
    ),
    "half_mean_does_not_overflow": (Case("y = Mean(x, x, x, x)", x=halves([30000])), [[30000]]),
    "half_einsum_does_not_overflow": (
        Case('y = Einsum<equation="ij,ij,i->i">(x, x, w)', x=halves([[256, 256]]), w=halves([2**-10])),
        [[128]],
    ),
    "the_first_attention_broadcasts_its_mask": (
        Case(
            "y = Attention(q, k, v, m)",
            since=23,
            until=23,
            q=[[[[1.0]]]],
            k=[[[[1.0], [1]]]],
            v=[[[[1.0], [3]]]],
            m=[[0.0]],
        ),
        [[[[[2]]]]],
    ),
    "softplus_does_not_overflow": (Case("y = Softplus(x)", x=[-500.0, 0, 500]), [[0, np.log(2), 500]]),
}


@pytest.mark.parametrize("is_folded", [False, True], ids=["run", "folded"])
@pytest.mark.parametrize("fault", FAULTS)
def test_right_value(tmp_path, fault, is_folded):
    case, expected = FAULTS[fault]
    inputs = {} if is_folded else case.inputs()
    with Session(compile_model(tmp_path, save_model(tmp_path, case.model(case.until, inputs)))) as session:
        for output, right in zip(session.run(list(inputs.values())), expected, strict=True):
            assert output.shape == np.shape(right)
            np.testing.assert_allclose(output, right, rtol=1e-6)


def test_an_output_may_be_an_input_or_a_constant(tmp_path):
    model = model_from_text("g (float[2] x) => (float[2] x, int64[1] c) <int64[1] c = {7}> {}")
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        outputs = session.run([np.array([1, 2], np.float32)])
        assert [output.tolist() for output in outputs] == [[1, 2], [7]]


def test_names_stay_apart_whatever_their_punctuation(tmp_path):
    names = {"a": "in.0", "b": "in/0", "c": "in_0", "y": '*/ "out"\n\\ 输出'}
    model = model_from_text("g (float[1] a, float[1] b) => (float[1] y) { c = Sub(a, b) y = Mul(c, a) }")
    for value in [*model.graph.input, *model.graph.output]:
        value.name = names[value.name]
    for node in model.graph.node:
        node.input[:], node.output[:] = ([names[name] for name in side] for side in (node.input, node.output))
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        assert session.description["outputs"][0]["name"] == names["y"]
        assert session.run([np.array([5], np.float32), np.array([3], np.float32)])[0].tolist() == [10]


def test_the_first_attention_broadcasts_a_mask_that_turns_out_short(tmp_path):
    model = model_from_text(
        "g (float[1,1,1,1] q, float[1,1,2,1] k, float[1,1,2,1] v, float[1,N] m) => (float[1,1,1,1] y)"
        "{ y = Attention(q, k, v, m) }",
        opset=23,
    )
    q, k, v = (np.array(values, np.float32).reshape(1, 1, -1, 1) for values in ([1], [1, 1], [1, 3]))
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        for mask, expected in [([0], 2), ([0, -np.inf], 1)]:
            assert session.run([q, k, v, np.array([mask], np.float32)])[0].item() == expected


@pytest.mark.parametrize("node", ["Sum(h, x)", "Mean(x, h)", 'Einsum<equation="i,i,i->i">(x, h, x)'])
def test_widening_does_not_hide_mixed_types(tmp_path, node):
    model = model_from_text(f"g (float16[2] h, float[2] x) => (float[2] y) {{ y = {node} }}")
    assert_refused("compile", save_model(tmp_path, model), "-o", tmp_path / "m.so", naming=["f16", "f32"])
