"""Means and normalisations on flat and offset data, element by element against float64."""

import numpy as np
import pytest
from onnx.numpy_helper import from_array

from hone_library import Session
from oracle import model_from_text, reference_outputs, with_weights
from program import compile_model, hone, save_model

EPSILON = 1e-5
SPELLED_OUT = """m = ReduceMean<axes={0}>(x) d = Sub(x, m) q = Mul(d, d) v = ReduceMean<axes={0}>(q)
    e = Add(v, epsilon) r = Sqrt(e) y = Div(d, r)"""
BY_SUMS = """s = Shape<start=2>(x) c = ReduceProd(s) n = Cast<to=1>(c) t = ReduceSum(x, space) m = Div(t, n)
    d = Sub(x, m) q = Mul(d, d) u = ReduceSum(q, space) v = Div(u, n)
    e = Add(v, epsilon) r = Sqrt(e) y = Div(d, r)"""
# Each operator, and the axes over which it normalises.
NORMS = {
    "instance": ("y = InstanceNormalization(x, ones, zeros)", (2, 3)),
    "group": ("y = GroupNormalization<num_groups=1>(x, ones, zeros)", (1, 2, 3)),
    "layer": ("y = LayerNormalization(x, one)", (3,)),
    "batch": ("y, m, v = BatchNormalization<training_mode=1>(x, ones, zeros, zeros, ones)", (0, 2, 3)),
    "spelled out": (SPELLED_OUT.format([2, 3]), (2, 3)),
    "spelled out, channels last": (SPELLED_OUT.format([1, 2]), (1, 2)),
    "spelled out with sums": (BY_SUMS, (2, 3)),
}


def library_for(folder, nodes, shape):
    constants = "float[2] ones = {1,1}, float[2] zeros = {0,0}, float[1] one = {1}, float epsilon = {1e-5}"
    constants += ", int64[2] space = {2,3}"
    opset = 21 if "Group" in nodes else 17
    model = model_from_text(f"g (float[{shape}] x) => (y) <{constants}> {{ {nodes} }}", opset)
    return compile_model(folder, save_model(folder, model))


def normalized(x, axes):
    x = x.astype(np.float64)
    deviations = x - x.mean(axes, keepdims=True)
    return deviations / np.sqrt(np.square(deviations).mean(axes, keepdims=True) + EPSILON)


@pytest.mark.parametrize("shape", ["1,2,721,1283", "1,2,h,w"])
@pytest.mark.parametrize("name", NORMS)
def test_a_normalisation_is_right_on_flat_and_offset_images(tmp_path, name, shape):
    nodes, axes = NORMS[name]
    noise = np.random.default_rng(0).standard_normal((1, 2, 721, 1283), np.float32)
    spiked = noise.copy()
    spiked[:, :, 721 // 2, 1283 // 2] = 1e6
    with Session(library_for(tmp_path, nodes, shape)) as session:
        for level in (0.7, 137.31, 255):
            assert not session.run([np.full_like(noise, level)])[0].any()
        for x in (noise + 3000, spiked):
            expected = normalized(x, axes)
            (actual,) = session.run([x])
            np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-3 * np.median(np.abs(expected)))


SIZES = "s = Shape(x) f = Cast<to=1>(s) h = Gather(f, two) w = Gather(f, three) "
MEANS = {
    "reshaped": "r = Reshape(x, rows) a = ReduceMean<axes=[2]>(r) m = Reshape(a, ones)",
    "an axis at a time": "a = ReduceMean<axes=[2]>(x) m = ReduceMean<axes=[3]>(a)",
    "a sum over its count": SIZES + "n = Mul(h, w) t = ReduceSum(x, space) m = Div(t, n)",
    "a sum over each size": SIZES + "t = ReduceSum(x, space) a = Div(t, h) m = Div(a, w)",
    "a sum times a reciprocal": SIZES
    + "n = Mul(h, w) r = Reciprocal(n) t = ReduceSum(x, space) m = Mul(r, t)",
    "a sum of fractions": SIZES + "n = Mul(h, w) a = Div(x, n) m = ReduceSum(a, space)",
    "a count in int32": """s = Shape<start=2>(x) i = Cast<to=6>(s) c = ReduceProd(i) n = Cast<to=1>(c)
        t = ReduceSum(x, space) m = Div(t, n)""",
    "a sum of means": SIZES + "a = ReduceMean<axes=[3]>(x) t = ReduceSum(a, space) m = Div(t, h)",
}


def library_of_centring(folder, nodes, shape="1,2,301,427"):
    constants = """int64[3] rows = {1,2,-1}, int64[4] ones = {1,2,1,1}, int64[2] space = {2,3},
        int64 two = {2}, int64 three = {3}, float one = {1}"""
    model = model_from_text(f"g (float[{shape}] x) => (y) <{constants}> {{ {nodes} }}", 17)
    return compile_model(folder, save_model(folder, model))


def assert_flat_data_gives_zero(library):
    with Session(library) as session:
        for level in (0.7, 137.31, 237.3):
            assert not session.run([np.full((1, 2, 301, 427), level, np.float32)])[0].any()


@pytest.mark.parametrize("shape", ["1,2,301,427", "1,2,height,width"])
@pytest.mark.parametrize("name", MEANS)
def test_flat_data_less_its_mean_is_zero(tmp_path, name, shape):
    assert_flat_data_gives_zero(library_of_centring(tmp_path, MEANS[name] + " y = Sub(x, m)", shape))


@pytest.mark.parametrize(
    "nodes",
    [
        "m = AveragePool<kernel_shape=[301,427]>(x) y = Sub(m, x)",
        MEANS["a sum over its count"] + " g = Neg(m) y = Add(g, x)",
    ],
)
def test_a_mean_may_be_a_pool_or_be_added(tmp_path, nodes):
    assert_flat_data_gives_zero(library_of_centring(tmp_path, nodes))


def test_a_sum_of_fractions_neither_overflows_nor_divides_by_nothing(tmp_path):
    nodes = MEANS["a sum of fractions"] + " d = Sub(x, m) e = ReduceSum(d, space) y = Add(m, e)"
    with Session(library_of_centring(tmp_path, nodes, "1,2,height,width")) as session:
        huge = np.float32([2e38, 2e38, 0, 0, 1e38, -1e38, 1e38, -1e38]).reshape(1, 2, 2, 2)
        np.testing.assert_allclose(session.run([huge])[0].ravel(), [1e38, 0], atol=1e32)
        assert session.run([np.ones((1, 2, 3, 0), np.float32)])[0].ravel().tolist() == [0, 0]


def test_a_mean_that_is_used_twice_is_taken_once(tmp_path):
    nodes = (
        "a = ReduceMean<axes=[3]>(x) m = ReduceMean<axes=[2]>(a) d = Sub(x, a) e = Sub(x, m) y = Mul(d, e)"
    )
    library_of_centring(tmp_path, nodes)
    graph = hone("inspect", tmp_path / "model.onnx", "--after", "recognize-functions").stdout
    assert graph.count("= ReduceMean") == 2


@pytest.mark.parametrize("shape", ["1,2,301,427", "1,2,height,width"])
def test_a_sum_over_another_count_is_no_mean(tmp_path, shape):
    nodes = SIZES + "k = Mul(h, w) n = Sub(k, one) t = ReduceSum(x, space) m = Div(t, n) y = Sub(x, m)"
    with Session(library_of_centring(tmp_path, nodes, shape)) as session:
        (actual,) = session.run([np.ones((1, 2, 301, 427), np.float32)])
    np.testing.assert_allclose(actual, -1 / (301 * 427 - 1), rtol=0.02)


def test_a_pixel_that_is_hot_in_every_channel_is_not_typical(tmp_path):
    x = np.random.default_rng(0).standard_normal((1, 4, 512, 512), np.float32)
    x[:, :, 0, 0] = 1e6
    x = x.reshape(1, 1, 1, -1)
    with Session(library_for(tmp_path, NORMS["layer"][0], f"1,1,1,{x.size}")) as session:
        expected = normalized(x, 3)
        np.testing.assert_allclose(
            session.run([x])[0], expected, rtol=1e-3, atol=1e-3 * np.median(np.abs(expected))
        )


def test_a_flat_image_stays_flat_through_a_convolution(tmp_path):
    weights = np.random.default_rng(0).standard_normal((64, 64, 3, 3), np.float32) / 24
    nodes = "c = Conv(x, w) " + SPELLED_OUT.format([2, 3]).replace("(x", "(c")
    model = model_from_text(f"g (float[1,64,66,66] x) => (y) <float epsilon = {{1e-5}}> {{ {nodes} }}")
    model.graph.initializer.append(from_array(weights, "w"))
    file = save_model(tmp_path, model)
    assert (
        "winograd 4"
        in hone(
            "inspect", file, "--kernel", "transpose_conv", "--show", "schedule", "--target", "x86-64-v3"
        ).stdout
    )
    with Session(compile_model(tmp_path, file, "--target", "x86-64-v3")) as session:
        assert not session.run([np.full((1, 64, 66, 66), 237.3, np.float32)])[0].any()


def test_an_empty_image_has_an_empty_normalisation(tmp_path):
    with Session(library_for(tmp_path, NORMS["instance"][0], "1,2,h,w")) as session:
        assert session.run([np.zeros((1, 2, 0, 5), np.float32)])[0].shape == (1, 2, 0, 5)


@pytest.mark.parametrize("shape", ["10000000,3", "rows,3"])
def test_a_mean_of_ten_million_rows_is_right(tmp_path, shape):
    row = np.array([0.1, -255, 3e30], np.float32)
    with Session(library_for(tmp_path, "y = ReduceMean<axes=[0], keepdims=0>(x)", shape)) as session:
        np.testing.assert_allclose(session.run([np.tile(row, (10_000_000, 1))])[0], row, rtol=2e-6)


@pytest.mark.parametrize("shape", ["1,h,w,24", "1,301,283,24"])
def test_one_pass_over_a_large_image_is_right_where_its_first_rows_mislead(tmp_path, shape):
    library = library_for(tmp_path, "y = MeanVarianceNormalization<axes=[1,2]>(x)", shape)
    listing = hone(
        "inspect", tmp_path / "model.onnx", "--kernel", "meanvariancenormalization", "--show", "kernel"
    ).stdout
    assert "power: 2" in listing
    x = np.random.default_rng(0).standard_normal((1, 301, 283, 24), np.float32) + np.float32(3000)
    x[:, :19, :, :12] += 500
    with Session(library) as session:
        assert not session.run([np.full_like(x, 137.31)])[0].any()
        expected = normalized(x, (1, 2))
        np.testing.assert_allclose(
            session.run([x])[0], expected, rtol=1e-3, atol=1e-3 * np.median(np.abs(expected))
        )


@pytest.mark.parametrize("shape", ["2,37,48", "n,t,48"])
def test_residual_sums_come_from_their_normalisations_kernels(tmp_path, shape):
    text = f"""g (float[{shape}] x) => (y) {{ e = Exp(x) s = Add(e, x) n = LayerNormalization(s, scale)
        p = MatMul(n, u) r = Transpose<perm=[1,0,2]>(p) b = Neg(r) q = Transpose<perm=[1,0,2]>(b)
        s2 = Add(q, s) n2 = LayerNormalization(s2, scale) p2 = MatMul(n2, u) y = Add(p2, s2) }}"""
    model = with_weights(text, scale=(48,), u=(48, 48))
    file = save_model(tmp_path, model)
    assert hone("inspect", file, "--after", "plan-memory").stdout.count("LayerNormalization, Stack>") == 2
    x = np.random.default_rng(0).standard_normal((2, 37, 48), np.float32)
    with Session(compile_model(tmp_path, file, "--check")) as session:
        np.testing.assert_allclose(
            session.run([x])[0], reference_outputs(model, {"x": x})[0], rtol=1e-4, atol=1e-5
        )
