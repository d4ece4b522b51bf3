"""--precision and --max-error: what is lowered, how far the results move, and what stays as in float32."""

import json
import re

import numpy as np
import pytest
from onnx import numpy_helper

from emulated import run_emulated
from hone_library import Session, relative_error
from oracle import reference_outputs, with_weights
from program import assert_refused, compile_model, hone, hone_json, save_model

ERRORS = {"int16": 1.5e-3, "bfloat16": 1.5e-2, "int8": 6e-2}
MLP = "g (float[n,256] x) => (float[n,64] y) { a = MatMul(x, u) b = Relu(a) y = MatMul(b, v) }"
# Each with its weights' shapes, and an input's.
MODELS = {
    "perceptron": (MLP, {"u": (256, 384), "v": (384, 64)}, (37, 256)),
    "convolutions": (
        """g (float[n,64,18,w] x) => (y) { a = Conv<pads=[1,1,1,1]>(x, u) b = Relu(a)
            c = MaxPool<kernel_shape=[2,2], strides=[2,2]>(b) y = Conv<strides=[2,2]>(c, v) }""",
        {"u": (64, 64, 3, 3), "v": (96, 64, 3, 3)},
        (3, 64, 18, 22),
    ),
    "gate": (
        """g (float[n,t,128] x) => (y) { a = MatMul(x, u) s = Sigmoid(a) b = MatMul(x, v) y = Mul(s, b) }""",
        {"u": (128, 192), "v": (128, 192)},
        (3, 9, 128),
    ),
    "threshold": (
        """g (float[n,t,128] x) => (y) { a = MatMul(x, u) z = Constant<value_float=0.0>() c = Greater(a, z)
            y = Where(c, a, z) }""",
        {"u": (128, 192)},
        (3, 9, 128),
    ),
    "attention": (
        """g (float[n,t,64] x) => (y) { q = MatMul(x, u) k = Transpose<perm=[0,2,1]>(x) s = MatMul(q, k)
            h = Constant<value_float=0.125>() d = Mul(s, h) p = Softmax(d) y = MatMul(p, x) }""",
        {"u": (64, 64)},
        (3, 131, 64),
    ),
    "recurrent": (
        "g (float[t,2,128] x) => (y) { y = LSTM<hidden_size=64>(x, u, v) }",
        {"u": (1, 256, 128), "v": (1, 256, 64)},
        (11, 2, 128),
    ),
}


def noise(*shape, seed=1):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def perceptron():
    return with_weights(MLP, **MODELS["perceptron"][1])


@pytest.mark.parametrize("precision", ERRORS)
@pytest.mark.parametrize("name", MODELS)
def test_a_lower_precision_is_used_and_is_near_float32(tmp_path, name, precision):
    text, weights, shape = MODELS[name]
    model = with_weights(text, **weights)
    with Session(compile_model(tmp_path, save_model(tmp_path, model), "--precision", precision)) as session:
        for x in (noise(*shape), noise(1, *shape[1:])):
            error = relative_error(session.run([x])[0], reference_outputs(model, {"x": x})[0])
            assert 1e-5 < error < ERRORS[precision]


@pytest.mark.parametrize("name", ["perceptron", "convolutions", "gate", "threshold"])
def test_an_extreme_item_is_as_in_float32_and_changes_no_other(tmp_path, name):
    text, weights, shape = MODELS[name]
    file = save_model(tmp_path, with_weights(text, **weights))
    x = noise(3, *shape[1:])
    items = []
    for value in (np.inf, -np.inf, np.nan):
        items.append(x.copy())
        items[-1][1].flat[5] = value
    items += [x * np.float32([1, scale, 1]).reshape(3, *[1] * (x.ndim - 1)) for scale in (0, 1e-30)]
    with Session(compile_model(tmp_path, file)) as session:
        expected = [session.run([each])[0].copy() for each in items]
    with Session(compile_model(tmp_path, file, "--precision", "int16")) as session:
        ordinary = session.run([x])[0].copy()
        for each, wanted in zip(items, expected, strict=True):
            (actual,) = session.run([each])
            np.testing.assert_array_equal(actual[[0, 2]], ordinary[[0, 2]])
            finite = np.isfinite(wanted[1])
            np.testing.assert_array_equal(actual[1][~finite], wanted[1][~finite])
            scale = np.abs(wanted[1][finite]).max(initial=0)
            np.testing.assert_allclose(actual[1][finite], wanted[1][finite], rtol=0, atol=3e-3 * scale)


def test_weights_and_embeddings_take_half_the_file_and_need_no_preparing(tmp_path):
    text = "g (int64[t] x) => (y) { e = Gather(table, x) y = MatMul(e, u) }"
    model = with_weights(text, table=(2000, 512), u=(512, 2048))
    command = ["compile", save_model(tmp_path, model), "-o", tmp_path / "model.so"]
    whole = hone_json(*command)["library_bytes"]
    report = hone_json(*command, "--precision", "int16")
    assert report["library_bytes"] < 0.55 * whole
    assert report["prepared_bytes"] == 0
    x = np.array([0, 1999, -1, 7])
    with Session(tmp_path / "model.so") as session:
        assert relative_error(session.run([x])[0], reference_outputs(model, {"x": x})[0]) < ERRORS["int16"]


def test_an_embedding_may_be_the_output(tmp_path):
    model, x = (
        with_weights("g (int64[t] x) => (y) { y = Gather(table, x) }", table=(2000, 64)),
        np.array([3, 1999]),
    )
    with Session(compile_model(tmp_path, save_model(tmp_path, model), "--precision", "bfloat16")) as session:
        assert (
            0
            < relative_error(session.run([x])[0], reference_outputs(model, {"x": x})[0])
            < ERRORS["bfloat16"]
        )


@pytest.mark.parametrize(
    ("target", "precision", "instruction"),
    [
        ("cortex-a76", "int8", "sdot"),
        ("neoverse-v1", "int8", "(us|su)dot"),
        ("neoverse-v1", "bfloat16", "bfdot"),
    ],
)
def test_arm_takes_its_dot_products(tmp_path, target, precision, instruction):
    model, x = perceptron(), noise(37, 256)
    file, flags = save_model(tmp_path, model), ["--target", target, "--precision", precision]
    actual = run_emulated(compile_model(tmp_path, file, *flags), x)
    assert relative_error(actual, reference_outputs(model, {"x": x})[0].ravel()) < ERRORS[precision]
    kernel = hone_json("inspect", file, *flags)["kernels"][0]["name"]
    assert re.search(
        rf"\b{instruction}", hone("inspect", file, *flags, "--kernel", kernel, "--show", "assembly").stdout
    )


def bounded(folder, model, bound, *flags, samples=None):
    np.savez(folder / "samples.npz", x=noise(4, 200, 256) if samples is None else samples)
    command = ["compile", save_model(folder, model), "-o", folder / "model.so", "--threads", 1]
    return hone_json(*command, "--samples", folder / "samples.npz", "--max-error", bound, *flags)["precision"]


@pytest.mark.parametrize("bound", [1e-6, 2e-3, 0.1])
def test_a_bound_holds_on_other_inputs_and_its_plan_repeats_the_build(tmp_path, bound):
    model, x = perceptron(), noise(200, 256, seed=2)
    report = bounded(tmp_path, model, bound, "--save-quantization", tmp_path / "plan.json")
    assert (report["samples"], report["held_out"], report["too_few_samples"]) == (4, 2, True)
    assert report["error"] <= report["allowed_error"] < bound
    assert all(layer["int16"]["effect"] > 1e-5 for layer in report["layers"])
    lowered = {layer["name"]: layer["choice"] for layer in report["layers"] if layer["choice"] != "float32"}
    assert json.loads((tmp_path / "plan.json").read_text()).get("precisions", {}) == lowered
    assert bound > 1e-5 or not lowered
    with Session(tmp_path / "model.so") as session:
        assert relative_error(session.run([x])[0], reference_outputs(model, {"x": x})[0]) <= bound
    first = (tmp_path / "model.so").read_bytes()
    flags = ["--samples", tmp_path / "samples.npz", "--threads", 1, "--quantization", tmp_path / "plan.json"]
    assert compile_model(tmp_path, tmp_path / "model.onnx", *flags, "--check").read_bytes() == first


@pytest.mark.parametrize("stacked", [(200, 256), (200, 1, 256)])
def test_a_bound_is_checked_on_a_batch_too(tmp_path, stacked):
    """One row multiplies in float32, and so shows none of the error of rounding the data."""
    model, x = perceptron(), noise(200, 256)
    report = bounded(tmp_path, model, 0.05, samples=x.reshape(stacked))
    whole = next(each for each in report["builds"] if set(each["precisions"].values()) == {"int16"})
    with Session(compile_model(tmp_path, tmp_path / "model.onnx", "--precision", "int16")) as session:
        error = relative_error(session.run([x])[0], reference_outputs(model, {"x": x})[0])
    assert whole["error"] > 0.9 * error


@pytest.mark.parametrize("name", ["perceptron", "recurrent"])
def test_a_plan_is_refused_for_other_weights(tmp_path, name):
    text, weights, shape = MODELS[name]
    model, plan = with_weights(text, **weights), tmp_path / "plan.json"
    report = bounded(tmp_path, model, 0.1, samples=noise(*shape))
    # Which build is chosen is a matter of timing.
    fields = {"precisions": report["builds"][1]["precisions"], "weight_hashes": report["weight_hashes"]}
    plan.write_text(json.dumps({"hone_quantization": 2, "weight_bits": 8, "input_ranges": {}, **fields}))
    compile_model(tmp_path, tmp_path / "model.onnx", "--quantization", plan)
    model.graph.initializer[1].CopyFrom(numpy_helper.from_array(noise(*weights["v"], seed=5), "v"))
    command = ["compile", save_model(tmp_path, model), "-o", tmp_path / "other.so", "--quantization", plan]
    assert_refused(*command, naming=["other weights"])


def test_a_class_is_judged_by_its_scores(tmp_path):
    model = with_weights("g (float[n,256] x) => (y) { s = MatMul(x, u) y = ArgMax<axis=1>(s) }", u=(256, 384))
    report = bounded(tmp_path, model, 1e-6, samples=noise(1, 200, 256))
    assert report["judges_inner_tensors"]
    assert report["layers"][0]["int16"]["effect"] > 1e-5
    assert report["layers"][0]["choice"] == "float32"
    assert report["builds"][1]["top1_agreement"] > 0.98


@pytest.mark.parametrize(
    "decision",
    [
        "i = ArgMax<axis=1, keepdims=0>(s)",
        "z = Constant<value_float=0.0>() c = Greater(s, z) i = Cast<to=7>(c)",
        "r = Hardmax(s) i = Cast<to=7>(r)",
    ],
)
def test_a_layer_that_decides_what_later_ones_read_keeps_its_precision(tmp_path, decision):
    text = f"""g (float[n,256] x) => (y) {{ [router] s = MatMul(x, u) {decision}
        e = Gather(codes, i) [expert] y = MatMul(e, v) }}"""
    report = bounded(
        tmp_path,
        with_weights(text, u=(256, 64), codes=(64, 256), v=(256, 384)),
        0.5,
        samples=noise(4, 8, 256),
    )
    assert {layer["name"]: layer["pinned"] for layer in report["layers"]} == {"router": True, "expert": False}
    assert all("router" not in build["precisions"] for build in report["builds"])


def test_tuning_keeps_the_precision(tmp_path):
    model, x = perceptron(), noise(37, 256)
    flags = ["--precision", "int16", "--input-shapes", "x:[37,256]"]
    file = save_model(tmp_path, model)
    hone("tune", file, "-o", tmp_path / "records.db", "--trials", 12, *flags)
    report = hone_json(
        "compile", file, "-o", tmp_path / "model.so", "--tuning-records", tmp_path / "records.db", *flags
    )
    assert report["tuned_kernels"] == 2
    with Session(tmp_path / "model.so") as session:
        assert relative_error(session.run([x])[0], reference_outputs(model, {"x": x})[0]) < ERRORS["int16"]


def test_what_cannot_be_checked_is_refused(tmp_path):
    np.savez(tmp_path / "samples.npz", x=noise(4, 256))
    command = ["compile", save_model(tmp_path, perceptron()), "-o", tmp_path / "model.so"]
    sampled = [*command, "--samples", tmp_path / "samples.npz", "--max-error"]
    assert_refused(*command, "--max-error", 0.01, naming=["--max-error", "--samples"])
    assert_refused(*sampled, 0, naming=["--max-error"])
    assert_refused(*sampled, 0.01, "--target", "cortex-a76", naming=["cannot run", "--precision"])
    assert_refused(*sampled, 0.01, "--float-layer", "absent", naming=["no layer 'absent'"])
    assert_refused(*sampled, 0.01, "--precision", "int16", naming=["--precision"])
    np.savez(tmp_path / "samples.npz", x=np.zeros((4, 256), np.float32))
    assert_refused(*sampled, 0.01, naming=["all zeros", "real inputs"])
    (tmp_path / "copy.hk").write_text("kernel 1\ninput a: f32[4]\nb[i: 4] = a[i]\n")
    assert_refused("inspect", tmp_path / "copy.hk", "--precision", "int16", naming=["kernel file"])
    assert_refused(*command, "--precision", "int4", naming=["int16"])
    assert not (tmp_path / "model.so").exists()
