"""Targets, and libraries for another architecture."""

import re

import numpy as np
import pytest
from onnx import numpy_helper

from emulated import hot_loops, run_emulated
from hone_library import relative_error
from oracle import model_from_text
from program import SAMPLE, assert_refused, compile_model, hone, hone_json, run_library, save_model


@pytest.fixture(scope="module")
def sample_inputs():
    (port,) = hone_json("inspect", SAMPLE)["inputs"]
    return {port["name"]: np.random.default_rng(0).standard_normal(port["shape"], np.float32)}


def error_under_emulation(folder, inputs, target, *flags):
    expected = run_library(compile_model(folder, SAMPLE, *flags), inputs)[0]
    library = compile_model(folder, SAMPLE, "--target", target, *flags)
    return relative_error(run_emulated(library, *inputs.values()), expected.ravel())


def test_targets_of_both_architectures_have_their_own_registers_and_caches():
    targets = {target["name"]: target for target in hone_json("targets")}
    assert "i386" not in targets
    assert (targets["haswell"]["vector_registers"], targets["haswell"]["cache_bytes"][1]) == (16, 256 << 10)
    assert (targets["neoverse-n1"]["architecture"], targets["neoverse-n1"]["cpu_features"]) == (
        "aarch64",
        ["dotprod"],
    )
    assert targets["neoverse-n1"]["cache_bytes"][:2] == [64 << 10, 1 << 20]
    assert targets["cortex-a53"]["runs_here"] != targets["x86-64"]["runs_here"]


@pytest.mark.parametrize(("typed", "meant"), [("cortexa72", "cortex-a72"), ("ZNVER3", "znver3")])
def test_a_misspelt_target_gets_the_nearest_names(tmp_path, typed, meant):
    assert_refused(
        "compile", SAMPLE, "-o", tmp_path / "m.so", "--target", typed, naming=[f"nearest are {meant}"]
    )


@pytest.mark.parametrize("target", ["aarch64", "llvm -mtriple=aarch64-linux-gnu -mcpu=cortex-a72"])
def test_an_arm_library_gives_the_same_numbers(tmp_path, sample_inputs, target):
    assert error_under_emulation(tmp_path, sample_inputs, target) < 1e-5
    assert_refused("run", tmp_path / "model.so", naming=["is for aarch64"])


@pytest.mark.parametrize(
    ("target", "instruction", "feature", "older"),
    [
        ("cortex-a76", r"\bsdot", "dotprod", "cortex-a53"),
        ("neoverse-v1", r"\b(us|su)dot", "i8mm", "cortex-a76"),
    ],
)
def test_int8_on_arm_takes_the_dot_product_and_needs_it(
    tmp_path, sample_inputs, target, instruction, feature, older
):
    np.savez(tmp_path / "samples.npz", **sample_inputs)
    plan = tmp_path / "plan.json"
    calibration = [
        "--calibration",
        tmp_path / "samples.npz",
        "--no-layer-timing",
        "--save-quantization",
        plan,
    ]
    compile_model(tmp_path, SAMPLE, "--quantize", "int8", *calibration)
    assert error_under_emulation(tmp_path, sample_inputs, target, "--quantization", plan) < 1e-3
    # The message names one missing extension, and the second older CPU has no bf16 either.
    with pytest.raises(RuntimeError, match=f"this CPU lacks ({feature}|bf16)"):
        run_emulated(tmp_path / "model.so", *sample_inputs.values(), cpu=older)
    flags = ["--target", target, "--quantization", plan]
    needs = hone("compile", SAMPLE, *flags, "-o", tmp_path / "model.so").stdout.partition("a CPU with")[2]
    assert feature in needs
    kernel = max(hone_json("inspect", SAMPLE, *flags)["kernels"], key=lambda kernel: kernel["flops"])
    assembly = hone("inspect", SAMPLE, *flags, "--kernel", kernel["name"], "--show", "assembly").stdout
    assert re.search(instruction, assembly)


@pytest.mark.parametrize(
    ("channels", "filters", "attributes"),
    [(64, 64, "pads=[1,1,1,1]"), (3, 32, "strides=[2,2]"), (32, 32, "group=32")],
    ids=["winograd", "first layer", "depthwise"],
)
def test_a_convolution_spills_no_vector_on_an_out_of_order_core(tmp_path, channels, filters, attributes):
    model = model_from_text(
        f"g (float[1,{channels},56,56] x) => (float[1,{filters},?,?] y) {{ y = Conv<{attributes}>(x, w) }}"
    )
    shape = (filters, 1 if "group" in attributes else channels, 3, 3)
    weights = np.random.default_rng(0).standard_normal(shape, np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    inspect = ["inspect", save_model(tmp_path, model), "--target", "cortex-a76"]
    kernel = max(hone_json(*inspect)["kernels"], key=lambda kernel: kernel["flops"])
    loops = hot_loops(hone(*inspect, "--kernel", kernel["name"], "--show", "assembly").stdout)
    assert {spills for _, spills in loops} == {0}


def test_a_product_keeps_its_tile_in_neon_registers(tmp_path):
    kernel = tmp_path / "product.hk"
    kernel.write_text(
        "kernel 1\ninput a: f32[96, 256]\nweight b: f32[256, 128]\n"
        "out[i: 96, j: 128] = sum(k: 256) a[i, k] * b[k, j]"
    )
    (task,) = hone_json("tune", kernel, "--tasks", "list")
    flags = ["--target", "cortex-a72", "--kernel", task["name"], "--show", "assembly"]
    loops = hot_loops(hone("inspect", kernel, *flags).stdout)
    assert max(loops)[0] >= 16
    assert all(spills == 0 for _, spills in loops)
