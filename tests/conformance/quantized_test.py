"""Files from ONNX Runtime's quantiser, and Hone's own quantising."""

import json

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

from hone_library import relative_error
from oracle import model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, run_library, save_model

NETWORK = """g (float[1,3,16,16] x) => (float[1,10] y) {
  [first] a = Conv<pads=[1,1,1,1]>(x, W1, B1)
  r = Relu(a)
  p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(r)
  [depthwise] d = Conv<pads=[1,1,1,1], group=16>(p, W2)
  l = LeakyRelu<alpha=0.1>(d)
  [pointwise] c = Conv(l, W3, B1)
  s = Add(c, p)
  t = Sigmoid(s)
  m = Mul(s, t)
  j = Concat<axis=1>(m, p)
  [strided] e = Conv<pads=[1,1,0,0], strides=[2,2]>(j, W4)
  v = AveragePool<kernel_shape=[3,3]>(e)
  g = GlobalAveragePool(v)
  f = Flatten(g)
  [hidden] h = MatMul(f, W5)
  [head] o = Gemm<transB=1>(h, W6, B6)
  y = Softmax(o)
}"""
WEIGHTS = {
    "W1": (16, 3, 3, 3), "B1": (16,), "W2": (16, 1, 3, 3), "W3": (16, 16, 1, 1), "W4": (24, 32, 3, 3),
    "W5": (24, 18), "W6": (10, 18), "B6": (10,),
}  # fmt: skip
LAYERS = ["first", "depthwise", "pointwise", "strided", "hidden", "head"]
SAMPLES = np.random.default_rng(1).standard_normal((12, 1, 3, 16, 16), np.float32)


def float_network():
    model = model_from_text(NETWORK)
    random = np.random.default_rng(0)
    for name, shape in WEIGHTS.items():
        values = random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
        model.graph.initializer.append(numpy_helper.from_array(values.astype(np.float32), name))
    return model


class Reader(quantization.CalibrationDataReader):
    def __init__(self):
        self.samples = iter(SAMPLES)

    def get_next(self):
        return next(({"x": sample} for sample in self.samples), None)


def kernels_of(model, *flags):
    return [task["name"] for task in hone_json("tune", model, "--tasks", "list", *flags)]


def count_integer_kernels(model, *flags):
    return sum("integer" in name for name in kernels_of(model, *flags))


def error_on_samples(library, model):
    pairs = [(run_library(library, {"x": x})[0], reference_outputs(model, {"x": x})[0]) for x in SAMPLES[:4]]
    return relative_error(*map(np.concatenate, zip(*pairs, strict=True)))


@pytest.mark.parametrize(
    ("form", "activations", "weights", "more"),
    [
        (QuantFormat.QDQ, QuantType.QInt8, QuantType.QInt8, {"per_channel": True}),
        (QuantFormat.QDQ, QuantType.QUInt8, QuantType.QInt8, {"reduce_range": True}),
        (
            QuantFormat.QDQ,
            QuantType.QUInt8,
            QuantType.QUInt8,
            {"extra_options": {"AddQDQPairToWeight": True}},
        ),
        (
            QuantFormat.QOperator,
            QuantType.QUInt8,
            QuantType.QInt8,
            {"per_channel": True, "reduce_range": True},
        ),
        (QuantFormat.QOperator, QuantType.QUInt8, QuantType.QUInt8, {}),
        (QuantFormat.QOperator, QuantType.QInt8, QuantType.QInt8, {"reduce_range": True}),
        (None, None, QuantType.QUInt8, {}),
    ],
)
def test_a_quantised_file_runs_on_integer_kernels(tmp_path, form, activations, weights, more):
    source, file = save_model(tmp_path, float_network()), tmp_path / "q.onnx"
    if form is None:
        quantization.quantize_dynamic(source, file, weight_type=weights)
    else:
        quantization.quantize_static(
            source, file, Reader(), form, activation_type=activations, weight_type=weights, **more
        )
    assert count_integer_kernels(file) == len(LAYERS)
    # A rounding that goes the other way moves a score by a step of 1/256, and a wrong zero point by far more.
    assert error_on_samples(compile_model(tmp_path, file, "--check"), onnx.load(file)) < 0.01


@pytest.mark.parametrize("data", [np.uint8, np.int8])
@pytest.mark.parametrize("weights", [np.uint8, np.int8])
def test_integer_operators_are_exact_at_the_extremes(tmp_path, data, weights):
    random = np.random.default_rng(2)

    def extremes(dtype, *shape):
        return random.choice([np.iinfo(dtype).min, np.iinfo(dtype).max], shape).astype(dtype)

    x, z, w, columns = (
        extremes(data, 1, 8, 1, 300),
        extremes(data),
        extremes(weights, 300, 20),
        extremes(weights, 20),
    )
    filters = extremes(weights, 5, 8, 1, 3)
    name = data.__name__
    model = model_from_text(
        f"g ({name}[1,8,1,N] x, {name} z) => (int32[1,8,1,20] y, int32[1,5,1,M] y2)"
        "{ y = MatMulInteger(x, W, z, C)  y2 = ConvInteger<pads=[0,1,0,1]>(x, F, z) }"
    )
    model.graph.initializer.extend(map(numpy_helper.from_array, (w, columns, filters), "WCF"))
    flags = ["--input-shapes", "x:[1,8,1,300]"]
    assert count_integer_kernels(save_model(tmp_path, model), *flags) == 2
    y, y2 = run_library(compile_model(tmp_path, tmp_path / "model.onnx", *flags), {"x": x, "z": z})
    centred = x.astype(int) - z
    np.testing.assert_array_equal(y, centred @ (w.astype(int) - columns))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(centred[0, :, 0], [(0, 0), (1, 1)]), 3, 1)
    np.testing.assert_array_equal(
        y2[0, :, 0], np.einsum("cxs,kcs->kx", windows, filters[:, :, 0].astype(int))
    )


@pytest.fixture
def quantize(tmp_path):
    model = save_model(tmp_path, float_network())

    def run(*flags, samples=SAMPLES):
        np.savez(tmp_path / "samples.npz", x=samples)
        command = ["compile", model, "-o", tmp_path / "m.so", "--quantize", "int8"]
        return hone_json(*command, "--calibration", tmp_path / "samples.npz", *flags)["quantization"]

    return run


@pytest.mark.parametrize(
    "flags", [["--calibration-method", "minmax"], ["--weight-bits", 7], ["--calibration-method", "kl"]]
)
def test_quantising_stays_near_float(tmp_path, quantize, flags):
    plan = ["--quantization", tmp_path / "plan.json"]
    report = quantize("--no-layer-timing", "--min-snr", 0, "--check", "--save-quantization", plan[1], *flags)
    assert [(layer["name"], layer["choice"]) for layer in report["layers"]] == [
        (name, "int8") for name in LAYERS
    ]
    assert count_integer_kernels(tmp_path / "model.onnx", *plan) == len(LAYERS)
    error = error_on_samples(tmp_path / "m.so", float_network())
    assert 1e-4 < error < (0.2 if "kl" in flags else 0.03)
    assert abs(report["snr_db"] + 20 * np.log10(error)) < 4


def test_ranges_and_noise_are_what_numpy_finds(quantize):
    first = quantize(
        "--no-layer-timing", "--calibration-method", "minmax", samples=SAMPLES[:8, 0].astype(float)
    )["layers"][0]
    low, high = SAMPLES[:8].min(), SAMPLES[:8].max()
    assert first["input_range"] == [low, high]
    weights, bias = map(numpy_helper.to_array, float_network().graph.initializer[:2])

    def convolve(x, w):
        windows = np.lib.stride_tricks.sliding_window_view(
            np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3)
        )
        return np.einsum("ncyxrs,kcrs->nyxk", windows, w) + bias

    step, steps = (high - low) / 255, np.abs(weights).max((1, 2, 3), keepdims=True) / 127
    x = SAMPLES[:8, 0]
    error = relative_error(
        convolve(np.round(x / step) * step, np.round(weights / steps) * steps), convolve(x, weights)
    )
    assert first["snr_db"] == pytest.approx(-20 * np.log10(error), abs=0.1)
    clipped = quantize("--no-layer-timing", "--percentile", 99)["layers"][0]["input_range"]
    np.testing.assert_allclose(clipped, np.percentile(SAMPLES, [1, 99]), atol=0.01)


def test_calibration_can_keep_to_the_first_samples(quantize):
    flags = ["--no-layer-timing", "--calibration-method", "minmax"]
    assert quantize(*flags, "--max-samples", 3) == quantize(*flags, samples=SAMPLES[:3])
    assert quantize(*flags, "--max-samples", 999)["samples"] == len(SAMPLES)


def test_a_layer_stays_in_float_for_each_reason(quantize):
    ratios = sorted(layer["snr_db"] for layer in quantize("--no-layer-timing")["layers"])
    report = quantize("--min-snr", ratios[1], "--float-layer", "strided")
    for layer in report["layers"]:
        assert layer["float_ms"] > 0 and layer["int8_ms"] > 0
        expected = ["float_accuracy"] if layer["snr_db"] < ratios[1] else ["int8", "float_faster"]
        assert layer["choice"] in (["float_requested"] if layer["name"] == "strided" else expected)
    assert report["chosen_ms"] <= report["float_ms"]


def test_int8_is_kept_between_layers_and_is_tunable(tmp_path, quantize):
    plan = tmp_path / "plan.json"
    quantize("--no-layer-timing", "--save-quantization", plan)
    flags = [tmp_path / "model.onnx", "--quantization", plan]
    assert "f32" not in hone("inspect", *flags, "--kernel", "maxpool", "--show", "kernel").stdout
    assert hone_json("tune", *flags, "-o", tmp_path / "r.db", "--trials", 40)["failed_trials"] == 0
    plan.write_text(json.dumps({**json.loads(plan.read_text()), "weight_bits": 3}))
    assert_refused("inspect", *flags, naming=[plan, "weight_bits"])


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"x": SAMPLES[:, 0].transpose(0, 2, 3, 1)}, ["[12, 16, 16, 3]", "[1, 3, 16, 16]"]),
        ({"x": SAMPLES.astype(np.uint8)}, ["u8", "f32"]),
        ({"x": SAMPLES[:0]}, ["[0, 1"]),
        ({"a": SAMPLES, "b": SAMPLES}, ["no array for the input 'x'"]),
        (
            {"x": np.where(np.arange(12).reshape(-1, 1, 1, 1, 1) == 5, np.nan, SAMPLES)},
            ["sample 5", "'first'"],
        ),
    ],
)
def test_bad_samples_are_refused(tmp_path, arrays, words):
    np.savez(tmp_path / "s.npz", **arrays)
    command = [
        "compile",
        save_model(tmp_path, float_network()),
        "-o",
        tmp_path / "m.so",
        "--quantize",
        "int8",
    ]
    assert_refused(*command, "--calibration", tmp_path / "s.npz", naming=["s.npz", *words])


def test_the_check_lets_a_tie_round_either_way(tmp_path):
    """A quarter of the means of four steps lie just between two."""
    model = model_from_text("""g (float[1,16,32,32] x) => (float[1,16,31,31] y) {
      s = Constant<value=float{0.037}>()
      q = QuantizeLinear(x, s)
      d = DequantizeLinear(q, s)
      m = AveragePool<kernel_shape=[2,2]>(d)
      r = QuantizeLinear(m, s)
      y = DequantizeLinear(r, s)
    }""")
    assert hone_json("compile", save_model(tmp_path, model), "-o", tmp_path / "m.so", "--check")["check"][
        "agrees"
    ]


def quantize_small(folder, text, weights, **samples):
    model = model_from_text(text)
    model.graph.initializer.append(numpy_helper.from_array(np.ones(weights, np.float32), "W"))
    np.savez(folder / "samples.npz", **samples)
    flags = [
        "--quantize",
        "int8",
        "--calibration",
        folder / "samples.npz",
        "--no-layer-timing",
        "--min-snr",
        0,
    ]
    return hone_json("compile", save_model(folder, model), "-o", folder / "m.so", *flags)["quantization"]


def test_a_layer_that_saw_only_zeros_stays_in_float(tmp_path):
    text = "g (float[B,8] x, float[B] l) => (float[B,8] y, float[B] m) { y = MatMul(x, W)  m = Neg(l) }"
    report = quantize_small(tmp_path, text, (8, 8), x=np.zeros((6, 8)), l=np.ones(6))
    assert (report["samples"], report["layers"][0]["choice"]) == (6, "float_accuracy")


@pytest.mark.parametrize("last", ["Identity", "Abs"])
def test_an_output_is_not_rounded_for_a_layer_beside_it(tmp_path, last):
    text = (
        "g (float[1,2,4,4] x) => (float[1,4,4,4] y)"
        f"{{ r = Relu(x)  c = Conv(r, W)  j = Concat<axis=1>(r, c)  y = {last}(j) }}"
    )
    x = np.abs(SAMPLES[0, :, :2, :4, :4]) * np.float32([1000, 1]).reshape(2, 1, 1)
    assert quantize_small(tmp_path, text, (2, 2, 1, 1), x=x)["layers"][0]["choice"] == "int8"
    np.testing.assert_array_equal(run_library(tmp_path / "m.so", {"x": x})[0][:, :2], x)


def test_labels_have_no_signal_to_noise_ratio(tmp_path):
    text = "g (float[B,8] x) => (int64[B,1] y) { s = MatMul(x, W)  y = ArgMax<axis=1>(s) }"
    assert quantize_small(tmp_path, text, (8, 8), x=np.eye(8))["snr_db"] is None


def test_a_plan_is_for_the_weights_that_it_was_calibrated_with(tmp_path, quantize):
    plan, model = tmp_path / "plan.json", tmp_path / "model.onnx"
    quantize("--no-layer-timing", "--save-quantization", plan)
    check = hone_json("run", tmp_path / "m.so", "--model", model, "--quantization", plan)["check"]
    assert check["agrees"] and not check["from_unoptimised"]["agrees"]
    assert count_integer_kernels(model, "--quantization", plan, "--output-tensors", "c") == 3
    retrained = float_network()
    first = retrained.graph.initializer[0]
    first.CopyFrom(numpy_helper.from_array(3 * numpy_helper.to_array(first), first.name))
    save_model(tmp_path, retrained)
    assert_refused(
        "compile", model, "-o", tmp_path / "m.so", "--quantization", plan, naming=["other weights"]
    )


def test_a_quantising_run_resumes_and_its_plan_overwrites_no_records(tmp_path):
    np.savez(tmp_path / "s.npz", x=SAMPLES)
    records = tmp_path / "r.db"
    command = ["tune", save_model(tmp_path, float_network()), "-o", records, "--no-model-timing"]
    command += ["--quantize", "int8", "--calibration", tmp_path / "s.npz"]
    hone(*command, "--trials", 1)
    assert_refused(*command, "--save-quantization", records, naming=["overwrite"])
    assert hone_json(*command, "--resume", "--trials", 3)["trials"] == 3


@pytest.mark.parametrize("per_channel", [False, True])
def test_a_dynamically_quantised_lstm_is_read(tmp_path, per_channel):
    model = model_from_text(
        "g (float[5,2,6] x) => (float[5,2,2,4] y) "
        '{ y = LSTM<hidden_size=4, direction="bidirectional">(x, W, R, B) }'
    )
    random = np.random.default_rng(3)
    for name, shape in {"W": (2, 16, 6), "R": (2, 16, 4), "B": (2, 32)}.items():
        model.graph.initializer.append(
            numpy_helper.from_array(random.standard_normal(shape, np.float32) / 2, name)
        )
    file, inputs = tmp_path / "q.onnx", {"x": random.standard_normal((5, 2, 6), np.float32)}
    # With 7 bits, ONNX Runtime's sums cannot saturate.
    quantization.quantize_dynamic(
        save_model(tmp_path, model), file, per_channel=per_channel, reduce_range=True
    )
    assert "DynamicQuantizeLSTM" in [node.op_type for node in onnx.load(file).graph.node]
    (expected,) = reference_outputs(onnx.load(file), inputs)
    assert relative_error(run_library(compile_model(tmp_path, file), inputs)[0], expected) < 0.02
