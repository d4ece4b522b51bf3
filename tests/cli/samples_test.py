"""--samples, the sizes that Hone plans for, and inputs and shapes as people make them."""

import json

import numpy as np
import pytest
from onnx import numpy_helper

from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, run_on_file, save_model

RANDOM = np.random.default_rng(0)
PRODUCT = "g (float[rows,8] x) => (float[rows,4] y) { y = MatMul(x, W) }"
# The mask is indexed by positions that count along the cache and the new tokens, as transformers does it.
DECODER = """g (int64[1,new] ids, int64[1,total] mask, float[1,past,4] cache) => (float[1,?,4] y) {
  zero = Constant<value=int64{0}>()  one = Constant<value=int64{1}>()
  first = Constant<value=int64[1]{0}>()  last = Constant<value=int64[1]{2}>()
  fresh = Gather(W, ids)
  keys = Concat<axis=1>(cache, fresh)
  sizes = Shape(keys)  length = Gather(sizes, one)
  range = Range(zero, length, one)  row = Unsqueeze(range, first)  positions = Unsqueeze(row, last)
  shape = Shape(positions)  batch = Expand(zero, shape)
  pairs = Concat<axis=2>(batch, positions)
  seen = GatherND(mask, pairs)  column = Unsqueeze(seen, last)  weights = Cast<to=1>(column)
  y = Mul(keys, weights)
}"""
# It squares the positive inputs, and then doubles those until their sum passes 1,000.
BY_VALUE = """g (float[n] x) => (float[?] y) {
  zero = Constant<value=float{0}>()  most = Constant<value=float{1000}>()  go = Constant<value=bool{1}>()
  positive = Greater(x, zero)  kept = Compress(x, positive)  squares = Mul(kept, kept)
  y = Loop<body=b (int64 i, bool on, float[?] v) => (bool again, float[?] w) {
    w = Add(v, v)  sum = ReduceSum<keepdims=0>(w)  again = Less(sum, most)
  }>("", go, squares)
}"""


def noise(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def built(text, weights=None):
    model = model_from_text(text)
    if weights:
        model.graph.initializer.append(numpy_helper.from_array(noise(*weights), "W"))
    return model


def saved(folder, name, **arrays):
    np.savez(folder / name, **arrays)
    return folder / name


def planned(model, *flags):
    return [
        (entry["sizes"], entry["guessed"]) for entry in hone_json("inspect", model, *flags)["planned_sizes"]
    ]


def step(past, new, total=None):
    mask = np.ones((1, past + new if total is None else total), np.int64)
    return {"ids": np.ones((1, new), np.int64), "mask": mask, "cache": noise(1, past, 4)}


def test_samples_give_sizes_and_are_checked(tmp_path):
    model = save_model(tmp_path, built(PRODUCT, (8, 4)))
    np.save(tmp_path / "b.npy", RANDOM.random((40, 8)))
    files = [saved(tmp_path, "a.npz", x=noise(5, 8), label=np.array(["cat"])), tmp_path / "b.npy"]
    flags = [
        word for file in (*files, saved(tmp_path, "c.npz", x=noise(3, 5, 8))) for word in ("--samples", file)
    ]
    assert planned(model) == [({"rows": 1}, ["rows"])]
    assert planned(model, *flags) == [({"rows": 5}, []), ({"rows": 40}, [])]
    assert planned(model, *flags, "--typical-shapes", "40x8") == [({"rows": 40}, []), ({"rows": 5}, [])]
    assert planned(model, *flags, "--no-sample-sizes") == planned(model)

    result = hone("compile", model, "-o", tmp_path / "m.so", "--check", *flags)
    for words in ("Planned for rows=5 (given).", "Also planned for rows=40", "on 3 samples"):
        assert words in result.stdout
    assert result.stderr.count("'label'") == 1
    assert "rows=1 (guessed)" in hone("compile", model, "-o", tmp_path / "m.so").stdout
    quantize = ["--quantize", "int8", "--no-layer-timing"]
    assert (
        hone_json("compile", model, "-o", tmp_path / "m.so", *quantize, *flags)["quantization"]["samples"]
        == 48
    )
    assert_refused("compile", model, "-o", tmp_path / "m.so", *quantize, naming=["--samples"])
    assert_refused("compile", model, "-o", files[0], *flags, naming=["a.npz"])


def test_the_check_and_the_tuner_run_on_the_samples(tmp_path):
    """No random input passes this model's own check of its indices."""
    text = """g (int64[n] ids) => (float[n,4] y) {
      base = Constant<value=int64{1000}>()  rows = Sub(ids, base)  e = Gather(W, rows)  y = Tanh(e)
    }"""
    model = save_model(tmp_path, built(text, (8, 4)))
    sample = ["--samples", saved(tmp_path, "in.npz", ids=np.arange(1000, 1006))]
    assert_refused("compile", model, "-o", tmp_path / "m.so", "--check", naming=["random inputs"])
    assert hone_json("compile", model, "-o", tmp_path / "m.so", "--check", *sample)["check"]["agrees"]
    report = hone_json("tune", model, "-o", tmp_path / "r.db", "--trials", 2, "--threads", 1, *sample)
    assert report["model"]["default_ms"] > 0
    assert report["planned_sizes"] == [{"sizes": {"n": 6}, "guessed": []}]


def test_a_mask_is_as_long_as_the_cache_and_the_new_tokens(tmp_path):
    model = save_model(tmp_path, built(DECODER, (8, 4)))
    assert planned(model)[0][0] == {"new": 128, "total": 256, "past": 128}
    assert hone_json("compile", model, "-o", tmp_path / "m.so", "--check")["check"]["agrees"]
    sizes = {"new": 1, "total": 2001, "past": 2000}
    assert planned(model, "--typical-shapes", "new=1 past=2000") == [(sizes, ["total"])]
    prompt, later = saved(tmp_path, "prompt.npz", **step(0, 16)), saved(tmp_path, "later.npz", **step(16, 1))
    assert [
        sizes for sizes, _ in planned(model, "--samples", prompt, "--samples", later, "--samples", prompt)
    ] == [
        {"new": 16, "total": 17, "past": 1},
        {"new": 1, "total": 17, "past": 16},
    ]


@pytest.mark.parametrize(
    ("inputs", "nodes", "sizes"),
    [
        ("float[1,1,samples] x", "y = AveragePool<kernel_shape=[400], strides=[320]>(x)", {"samples": 32768}),
        ("float[1,1,samples] x", "y = AveragePool<kernel_shape=[8], strides=[8]>(x)", {"samples": 128}),
        (
            "float[b,3,h,w] x",
            "y = MaxPool<kernel_shape=[200,200], strides=[99,99]>(x)",
            {"b": 1, "h": 224, "w": 224},
        ),
        ("float[time,1,8] x", "y = Relu(x)", {"time": 128}),
        ("float[?,n,n] x", "y = Relu(x)", {"x.shape[0]": 1, "x.shape[1]": 128, "x.shape[2]": 128}),
    ],
)
def test_guesses_leave_ordinary_sizes(tmp_path, inputs, nodes, sizes):
    model = save_model(tmp_path, model_from_text(f"g ({inputs}) => (float[] y) {{ {nodes} }}"))
    assert planned(model) == [(sizes, list(sizes))]


def test_samples_that_do_not_fit_are_refused(tmp_path):
    text = "g (float[a,4] x, float[b,4] z) => (float[] y) { y = Concat<axis=1>(x, z) }"
    model = save_model(tmp_path, model_from_text(text))
    good = saved(tmp_path, "good.npz", x=noise(2, 4), z=noise(2, 4))
    for arrays, words in [
        ({"x": noise(2, 4), "z": noise(3, 4)}, ["do not fit"]),
        ({"x": noise(2, 4), "z": noise(2, 5)}, ["'z'", "[2, 5]"]),
        ({"x": noise(2, 4), "zed": noise(2, 4)}, ["'z'", "'zed'"]),
    ]:
        bad = saved(tmp_path, "bad.npz", **arrays)
        for before in ([], ["--samples", good]):
            assert_refused("inspect", model, *before, "--samples", bad, naming=["bad.npz", *words])
    assert_refused("inspect", model, "--samples", tmp_path / "absent.npz", naming=["absent.npz"])
    assert_refused("inspect", model, "--input-shapes", "2x4", naming=["must name", "x:[2,4]"])


def test_a_sample_gives_counts_and_trip_counts_and_a_profile_follows_them(tmp_path):
    source = model_from_text(BY_VALUE)
    model = save_model(tmp_path, source)
    x = np.array([1] * 7 + [-1] * 13, np.float32)  # 7 x 2^8 is the first sum over 1,000.
    sample = saved(tmp_path, "in.npz", x=x)
    summary = hone_json("inspect", model, "--samples", sample)
    assert summary["outputs"][0]["typical_shape"] == [7]
    library = compile_model(tmp_path, model, "--samples", sample)
    assert_same(run_on_file(library, sample), reference_outputs(source, {"x": x}))

    def flops(inputs):
        kernels = hone_json("run", library, "-i", inputs, "--profile", "--repeat", 3)["profile"]["kernels"]
        return sum(kernel["gflops"] * kernel["time_ms"] * 1e6 for kernel in kernels)

    def expected(kept, iterations):
        return kept + iterations * 2 * kept

    assert summary["flops"] == expected(7, 8) == pytest.approx(flops(sample))
    assert flops(saved(tmp_path, "other.npz", x=np.ones(300, np.float32))) == pytest.approx(expected(300, 2))


def test_inputs_as_people_make_them(tmp_path):
    library = compile_model(
        tmp_path, save_model(tmp_path, model_from_text("g (float[n] x) => (float[n] y) { y = Neg(x) }"))
    )
    x = np.array([0.1, -np.inf, np.nan, 1e-300])
    np.save(tmp_path / "bare.npy", x)
    np.savez(tmp_path / "first.npz", x)
    for file in ("bare.npy", "first.npz"):
        np.testing.assert_array_equal(run_on_file(library, tmp_path / file)[0], -x.astype(np.float32))
    assert (
        "'note'" in hone("run", library, "-i", saved(tmp_path, "more.npz", x=x, note=np.array([{}]))).stderr
    )
    assert_refused(
        "run", library, "-i", saved(tmp_path, "huge.npz", x=[1e300]), naming=["'x'", "1e+300", "f32"]
    )
    for shape, size in [("7", 7), ("(7,)", 7), ("n=3", 3), ("x:-1", 128)]:
        assert hone_json("run", library, f"--input-shapes={shape}")["outputs"][0]["shape"] == [size]

    text = "g (int32[2] a, uint8[2] b, bool[2] c) => (int32[2] y) { w = Cast<to=6>(b)  y = Where(c, a, w) }"
    library = compile_model(tmp_path, save_model(tmp_path, model_from_text(text)))
    arrays = {"a": np.array([-(2**31), 5]), "b": np.array([0, 255], np.uint64), "c": np.array([1, 0])}
    assert run_on_file(library, saved(tmp_path, "in.npz", **arrays))[0].tolist() == [-(2**31), 255]
    for name, values in [
        ("a", [0, 2**31]),
        ("a", np.array([0, 2**64 - 1], np.uint64)),
        ("b", [-1, 0]),
        ("c", [2, 0]),
    ]:
        file = saved(tmp_path, "in.npz", **arrays | {name: values})
        assert_refused("run", library, "-i", file, naming=[f"'{name}'", "does not fit"])


def test_shapes_as_people_type_them(tmp_path):
    model = save_model(tmp_path, model_from_text("g (float[batch,3,h,9] x) => (float[] y) { y = Relu(x) }"))
    for shapes, expected in [
        ("1x3x224x224", [1, 3, 224, 224]),
        ("(-1, 3, 5, -1)", ["batch", 3, 5, None]),
        ("h=6, x.shape[0]=2", [2, 3, 6, 9]),
    ]:
        assert hone_json("inspect", model, "--input-shapes", shapes)["inputs"][0]["shape"] == expected


def test_an_old_project_s_files_become_samples_and_change_no_kernel(tmp_path):
    model = save_model(tmp_path, built(PRODUCT, (8, 4)))
    expected = compile_model(tmp_path, model).read_bytes()
    saved(tmp_path, "run.npz", x=noise(5, 8))
    saved(tmp_path, "many.npz", pictures=noise(50, 8))
    work = {"run_input": {"arrays": "run.npz"}, "calibration": {"options": {"samples": "many.npz"}}}
    (tmp_path / "p.hone").write_text(json.dumps({"hone_project": 3, "model": model.name, **work}))
    report = hone_json("compile", "--project", tmp_path / "p.hone", "-o", tmp_path / "model.so", "--check")
    assert report["check"]["samples"] == 2 and (tmp_path / "model.so").read_bytes() == expected
