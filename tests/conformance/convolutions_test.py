"""Layers that are not computed as they are written: the results, and that the fast way is the one taken."""

import numpy as np
import pytest
from onnx.numpy_helper import from_array

from hone_library import Session
from oracle import model_from_text, reference_outputs
from program import compile_model, hone, save_model

RANDOM = np.random.default_rng(0)


def noise(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def model_of(nodes, shape, opset=17, **weights):
    model = model_from_text(f"g (float[{','.join(map(str, shape))}] x) => (y) {{ {nodes} }}", opset)
    model.graph.initializer.extend(from_array(value, name) for name, value in weights.items())
    return model


def assert_close(actual, expected):
    assert actual.shape == expected.shape
    finite = np.abs(expected[np.isfinite(expected)])
    np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-3 * np.median(finite))


def check_layer(folder, op, shape, weights, filters, is_open):
    """Returns the model's file. An outlier must stay in its windows."""
    declared = [*shape[:2], *"dhw"[: len(shape) - 2]] if is_open else shape
    model = model_of(f"y = {op}(x, w, b)", declared, w=noise(*weights), b=noise(filters))
    file = save_model(folder, model)
    with Session(compile_model(folder, file)) as session:
        for outlier in (0, 1e7, np.nan):
            x = noise(*shape)
            x.flat[x.size // 2 + 3] = outlier
            assert_close(session.run([x])[0], reference_outputs(model, {"x": x})[0])
    return file


# The operator, the input's and the weights' shapes, and the number of filters.
SPLIT = {
    "phases": ("ConvTranspose<strides=[8], pads=[4,4]>", (1, 16, 37), (16, 8, 16), 8),
    "one filter": ("ConvTranspose<strides=[32]>", (2, 10, 40), (10, 1, 128), 1),
    "no overlap": ("ConvTranspose<strides=[2,2]>", (1, 8, 5, 7), (8, 5, 2, 2), 5),
    "4x4": ("ConvTranspose<strides=[2,2], pads=[1,1,1,1]>", (1, 32, 19, 22), (32, 16, 4, 4), 16),
    "odd taps": (
        "ConvTranspose<strides=[2,3], pads=[1,0,1,2], output_padding=[1,2]>",
        (2, 4, 6, 9),
        (4, 9, 3, 6),
        9,
    ),
    "gaps": ("ConvTranspose<strides=[5]>", (1, 3, 11), (3, 4, 2), 4),
    "dilated": ("ConvTranspose<strides=[2,1], dilations=[3,2]>", (1, 3, 7, 40), (3, 4, 4, 3), 4),
    "many terms": ("Conv<pads=[20,0]>", (1, 64, 30), (1, 64, 24), 1),
    "3-D": ("ConvTranspose<strides=[2,2,1]>", (1, 4, 3, 9, 5), (4, 6, 3, 4, 2), 6),
    "few filters": ("Conv<pads=[4,4,4,4]>", (1, 32, 21, 18), (3, 32, 9, 9), 3),
    "few, strided": (
        "Conv<strides=[2,1], dilations=[1,3], pads=[0,9,1,0]>",
        (1, 24, 9, 20),
        (2, 24, 3, 4),
        2,
    ),
    "a signal": ("Conv<pads=[3,3]>", (2, 32, 50), (1, 32, 7), 1),
}


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("name", SPLIT)
def test_taps_become_filters(tmp_path, name, is_open):
    file = check_layer(tmp_path, *SPLIT[name], is_open)
    assert "OverlapAdd" in hone("inspect", file, "--after", "split-convolutions").stdout


@pytest.mark.parametrize(
    "layer",
    [
        ("ConvTranspose<group=12, strides=[2], pads=[1,1], output_padding=[1]>", (1, 12, 9), (12, 1, 3), 12),
        ("ConvTranspose<group=2, strides=[3,2], dilations=[1,2]>", (1, 4, 5, 6), (4, 3, 4, 2), 6),
        ("ConvTranspose<strides=[2,2]>", (1, 2, 12, 13), (2, 3, 11, 9), 3),
    ],
)
def test_groups_and_large_windows_stay_one_kernel(tmp_path, layer):
    file = check_layer(tmp_path, *layer, is_open=True)
    assert "OverlapAdd" not in hone("inspect", file, "--after", "split-convolutions").stdout


@pytest.mark.parametrize(
    ("layer", "products"),
    [
        (("Conv<dilations=[12,12], pads=[12,12,12,12]>", (2, 64, 17, 23), (10, 64, 3, 3), 10), 9),
        (("Conv<dilations=[36,9], pads=[36,9,36,2], strides=[2,3]>", (1, 64, 33, 20), (8, 64, 3, 3), 8), 3),
        (("Conv<pads=[2,2]>", (3, 70, 1), (9, 70, 5), 9), 1),
    ],
)
def test_taps_in_the_padding_are_skipped(tmp_path, layer, products):
    file = check_layer(tmp_path, *layer, is_open=False)
    graph = hone("inspect", file, "--after", "split-convolutions").stdout
    assert graph.count("= Conv(") == graph.count("= Pad(") == products


def test_filters_are_made_up_to_a_whole_vector(tmp_path):
    file = check_layer(tmp_path, "Conv", (1, 96, 9, 7), (21, 96, 1, 1), 21, is_open=True)
    assert "f32[24, 96, 1, 1]" in hone("inspect", file, "--after", "split-convolutions").stdout


@pytest.mark.parametrize(
    ("nodes", "shape", "conversions"),
    [
        # Tokens become an image, and tokens again.
        (
            "t = Transpose<perm=[0,2,1]>(x) i = Reshape(t, image) c = Conv(i, w) r = Reshape(c, tokens) "
            "y = Transpose<perm=[0,2,1]>(r)",
            (1, 24, 8),
            0,
        ),
        # One conversion at each end, and the shuffle itself.
        (
            'c = Conv(x, wide) s = DepthToSpace<blocksize=2, mode="CRD">(c) r = Relu(s) y = Conv(r, w)',
            (1, 8, 5, 3),
            3,
        ),
    ],
)
def test_rearranged_pixels_keep_their_channels_last(tmp_path, nodes, shape, conversions):
    weights = {"w": noise(8, 8, 1, 1), "wide": noise(32, 8, 1, 1)}
    model = model_of(nodes, shape, image=np.array([1, 8, 4, 6]), tokens=np.array([1, 8, 24]), **weights)
    file = save_model(tmp_path, model)
    assert hone("inspect", file, "--after", "split-convolutions").stdout.count("Transpose(") == conversions
    x = noise(*shape)
    with Session(compile_model(tmp_path, file)) as session:
        assert_close(session.run([x])[0], reference_outputs(model, {"x": x})[0])


WINOGRAD = {
    "3 taps": ("Conv<pads=[1,1]>", (1, 128, 301), (128, 128, 3)),
    "7 taps, dilated": ("Conv<pads=[9,9], dilations=[3]>", (2, 128, 203), (128, 128, 7)),
    "11 taps": ("Conv<pads=[10,0]>", (1, 128, 250), (128, 128, 11)),
    "5x5": ("Conv<pads=[2,2,2,2]>", (1, 64, 27, 30), (64, 64, 5, 5)),
    "3-D": ("Conv<pads=[1,1,1,1,1,1]>", (1, 32, 5, 14, 15), (64, 32, 3, 3, 3)),
    "in time": ("Conv<pads=[1,0,0,1,0,0]>", (1, 64, 9, 7, 10), (64, 64, 3, 1, 1)),
    "in time, strided": ("Conv<strides=[2,1,1], pads=[3,0,0,3,0,0]>", (1, 64, 16, 6, 9), (64, 64, 7, 1, 1)),
    "stride 2": ("Conv<strides=[2,2], pads=[3,3,3,3]>", (1, 64, 41, 40), (128, 64, 7, 7)),
}


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("name", WINOGRAD)
def test_winograd_serves_other_filters(tmp_path, name, is_open):
    op, shape, weights = WINOGRAD[name]
    file = check_layer(tmp_path, op, shape, weights, weights[0], is_open)
    shown = hone(
        "inspect", file, "--target", "x86-64-v3", "--kernel", "transpose_conv", "--show", "schedule"
    ).stdout
    assert "winograd" in shown


@pytest.mark.parametrize("sides", [(33, 20), ("h", "w")])
def test_normalisations_keep_the_layout_of_their_neighbours(tmp_path, sides):
    nodes = """a = Conv(x, w) s = Shape(a) g = Reshape(a, groups) n = InstanceNormalization(g, ones, zeros)
        b = Reshape(n, s) c = Conv(b, v) d = InstanceNormalization(c, scale, shift) y = Conv(d, v)"""
    weights = {"w": noise(24, 3, 1, 1), "v": noise(24, 24, 1, 1), "scale": noise(24), "shift": noise(24)}
    constants = {
        "groups": np.array([0, 2, -1]),
        "ones": np.ones(2, np.float32),
        "zeros": np.zeros(2, np.float32),
    }
    model = model_of(nodes, (2, 3, *sides), **weights, **constants)
    file = save_model(tmp_path, model)
    assert hone("inspect", file, "--after", "transform-layout").stdout.count("Transpose(") == 2
    x = noise(2, 3, 33, 20) + 10
    with Session(compile_model(tmp_path, file)) as session:
        assert_close(session.run([x])[0], reference_outputs(model, {"x": x})[0])


def as_complex(parts):
    return parts[..., 0].astype(np.float64) + 1j * (parts[..., 1] if parts.shape[-1] == 2 else 0)


# The attributes, the input's shape, the transform's length, and NumPy's name for it.
TRANSFORMS = [
    ("onesided=1", (3, 4096, 1), 4096, "rfft"),
    ("onesided=0", (2, 1000, 3, 2), 1050, "fft"),
    ("inverse=1", (1, 20000, 2), 16384, "ifft"),
    ("onesided=1", (2, 2 * 67 * 71, 1), 67 * 71, "rfft"),
    ("inverse=1", (2, 5000, 2), 6 * 1031, "ifft"),
    ("inverse=1, onesided=1", (2, 1032, 2), 2 * 1031, "irfft"),
    ("inverse=1, onesided=1", (2, 1025, 2), 2048, "irfft"),
    ("inverse=1, onesided=1", (2, 700, 2), 1215, "irfft"),
]


@pytest.mark.parametrize(("attributes", "shape", "length", "name"), TRANSFORMS)
def test_a_long_fourier_transform_is_made_of_short_ones(tmp_path, attributes, shape, length, name):
    constants = {"length": np.array(length), "axis": np.array(1)}
    model = model_of(f"y = DFT<{attributes}>(x, length, axis)", ("n", *shape[1:]), 20, **constants)
    file = save_model(tmp_path, model)
    assert "Twiddle" in hone("inspect", file, "--after", "import").stdout
    x = noise(*shape)
    signal = as_complex(x).real if name == "rfft" else as_complex(x)
    with Session(compile_model(tmp_path, file)) as session:
        assert_close(as_complex(session.run([x])[0]), getattr(np.fft, name)(signal, length, axis=1))


@pytest.mark.parametrize(
    ("attributes", "parts", "name"), sorted({(a, s[-1], n) for a, s, _, n in TRANSFORMS})
)
def test_a_fourier_transform_of_any_length(tmp_path, attributes, parts, name):
    model = model_of(f"y = DFT<{attributes}>(x, , axis)", (2, "n", 3, parts), 20, axis=np.array(1))
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        for length in (2, 3, 8, 257, 100003):
            x = noise(2, length, 3, parts)
            signal = as_complex(x).real if name == "rfft" else as_complex(x)
            assert_close(as_complex(session.run([x])[0]), getattr(np.fft, name)(signal, axis=1))


def test_a_signal_may_lack_its_last_axis(tmp_path):
    """PyTorch exports it so, although ONNX's own checks refuse it."""
    x, window = noise(2, 3000), noise(1024)
    model = model_of("y = STFT(x, step, window)", ("n", "t"), step=np.array(256), window=window)
    frames = np.lib.stride_tricks.sliding_window_view(x, 1024, 1)[:, ::256] * window.astype(np.float64)
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        assert_close(as_complex(session.run([x])[0]), np.fft.rfft(frames))
