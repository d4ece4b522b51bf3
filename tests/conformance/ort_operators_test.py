"""What ONNX Runtime's optimisers write gives ONNX Runtime's results, and is fused as the plain model is."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from hone_library import Session
from oracle import reference_outputs
from ort_cases import GROUPS, NORMALIZATIONS, QUANTIZED, SELF_ATTENTIONS, SIZES, Group, Integers
from program import assert_refused, compile_model, hone, hone_json, save_model


def assert_agree(session: Session, group: Group, inputs: dict[str, np.ndarray]) -> None:
    outputs = session.run(list(inputs.values()))
    references = reference_outputs(group.model(group.plain), inputs)
    for port, output, reference in zip(session.description["outputs"], outputs, references, strict=True):
        np.testing.assert_allclose(output, reference, rtol=1e-4, atol=2e-5, err_msg=port["name"], strict=True)


def operators_after(file: Path, step: str) -> Counter[str]:
    graph = hone("inspect", file, "--after", step).stdout
    return Counter(re.findall(r"^\s*%\d+: .*? = (\w+)", graph, re.MULTILINE))


@pytest.mark.parametrize("group", GROUPS, ids=str)
def test_results(tmp_path: Path, group: Group) -> None:
    with Session(compile_model(tmp_path, save_model(tmp_path, group.model())), 2) as session:
        for sizes in SIZES:
            assert_agree(session, group, group.inputs(sizes))
        if group is NORMALIZATIONS:
            inputs = group.inputs(SIZES[0])
            with pytest.raises(RuntimeError, match="token is outside 0 to 8"):
                session.run(list({**inputs, "ids": -1 - inputs["ids"]}.values()))
            with pytest.raises(RuntimeError, match="more tokens than"):
                session.run(list(group.inputs({"b": 1, "n": 41}).values()))


def test_the_fast_operators_are_used(tmp_path: Path) -> None:
    left = operators_after(save_model(tmp_path, SELF_ATTENTIONS.model()), "merge-products")
    assert (left["FusedAttention"], left["Softmax"]) == (3, 0)
    left = operators_after(save_model(tmp_path, QUANTIZED.model()), "fuse-requantization")
    assert (left["IntegerMatMul"], left["FusedAttention"], left["MatMul"]) == (4, 1, 0)


def projection(name: str) -> str:
    return f"""{name}1 = MatMul(x, W{name}); {name}2 = Add({name}1, B); {name}3 = Reshape({name}2, Heads);
        {name} = Transpose<perm={[0, 2, 3, 1] if name == "k" else [0, 2, 1, 3]}>({name}3)"""


def layer(attention: str, tail: str) -> Group:
    weights = dict.fromkeys(["Wq", "Wk", "Wv", "W1", "W2", "W3"], (16, 16))
    return Group(
        "layer",
        f"{attention}; projected = MatMul(mixed, W1); {tail}",
        x=("b", "n", 16),
        mask=Integers(("b", "n"), 0, 2),
        **weights,
        Wqkv=(16, 48),
        Bqkv=(48,),
        B=(16,),
        Gamma=(16,),
        Heads=[0, 0, 2, 8],
        Joined=[0, 0, 16],
        Middle=[1, 2],
        Scale=np.float32(8**-0.5),
        Zero=np.float32(0),
        Hidden=np.float32(-1e4),
        Nothing=np.int32(0),
    )


PLAIN_ATTENTION = f"""{projection("q")}; {projection("k")}; {projection("v")};
    s1 = MatMul(q, k); s2 = Mul(s1, Scale); m1 = Unsqueeze(mask, Middle); m2 = Greater(m1, Nothing);
    m3 = Where(m2, Zero, Hidden); s3 = Add(s2, m3); p = Softmax(s3); c1 = MatMul(p, v);
    c2 = Transpose<perm=[0,2,1,3]>(c1); mixed = Reshape(c2, Joined)"""
PLAIN_TAIL = """a1 = Add(projected, B); a2 = Add(a1, x); a = LayerNormalization(a2, Gamma, B);
    h1 = MatMul(a, W2); h2 = Add(h1, B); h = Gelu(h2); o1 = MatMul(h, W3); o2 = Add(o1, B); o3 = Add(o2, a);
    y = LayerNormalization(o3, Gamma, B)"""
FUSED_TAIL = """a = ms.SkipLayerNormalization<epsilon=1e-5>(projected, x, Gamma, B, B); h1 = MatMul(a, W2);
    h = ms.BiasGelu(h1, B); o = MatMul(h, W3);
    y = ms.SkipLayerNormalization<epsilon=1e-5>(o, a, Gamma, B, B)"""


def kernels_of(file: Path) -> list[str]:
    return sorted(kernel["name"] for kernel in hone_json("inspect", file)["kernels"])


def test_a_fused_layer_has_the_kernels_of_the_plain_one(tmp_path: Path) -> None:
    plain = kernels_of(save_model(tmp_path, layer(PLAIN_ATTENTION, PLAIN_TAIL).model()))
    assert {"fusedattention", "layernormalization", "matmul_add_gelu"} <= set(plain)
    for attention in [
        "mixed = ms.Attention<num_heads=2>(x, Wqkv, Bqkv, mask)",
        "q = MatMul(x, Wq); k = MatMul(x, Wk); v = MatMul(x, Wv);"
        "mixed = ms.MultiHeadAttention<num_heads=2>(q, k, v, Bqkv, mask)",
    ]:
        assert kernels_of(save_model(tmp_path, layer(attention, FUSED_TAIL).model())) == plain


def test_what_the_optimiser_saves(tmp_path: Path) -> None:
    group = layer(PLAIN_ATTENTION, PLAIN_TAIL)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(file := tmp_path / "optimised.onnx")
    onnxruntime.InferenceSession(group.model().SerializeToString(), options)
    assert b"FusedMatMul" in file.read_bytes()
    assert operators_after(file, "merge-products")["FusedAttention"] == 1
    with Session(compile_model(tmp_path, file)) as session:
        inputs = group.inputs(SIZES[2])
        assert_agree(session, group, {**inputs, "mask": np.maximum(inputs["mask"], np.arange(19) == 0)})


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ("y = ms.Attention<num_heads=3>(x, Wqkv)", "does not divide"),
        ("y = ms.Attention<num_heads=2, qkv_hidden_sizes=[8,8]>(x, Wqkv)", "48 columns"),
        ("y = ms.Attention<num_heads=2, do_rotary=1>(x, Wqkv)", "RotaryEmbedding"),
        ("y = ms.Attention<num_heads=2, past_present_share_buffer=1>(x, Wqkv)", "shares its buffer"),
        ("y = ms.MultiHeadAttention<num_heads=2>(x, x, x, B)", "bias is too short"),
        ("y = ms.RotaryEmbedding(x, mask, W1, W1)", "16 columns"),
        ('y = ms.FusedGemm<activation="Loop">(W1, W2)', "activation 'Loop'"),
    ],
)
def test_refusals(tmp_path: Path, nodes: str, words: str) -> None:
    model = layer(PLAIN_ATTENTION, PLAIN_TAIL).model(nodes)
    assert_refused("inspect", save_model(tmp_path, model), naming=[words])
