"""CUDA without a GPU: against NVIDIA's header and assembler, and on a stand-in for its driver."""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cuda_tools import assemble, nvidia_file, stand_in_folder
from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import HONE, SAMPLE, assert_refused, compile_model, hone, hone_json, save_model

STAND_IN = {**os.environ, "LD_LIBRARY_PATH": str(stand_in_folder(HONE))}
THREE_KERNELS = """g (float[6,8] x, float[8,8] w) => (float[6,8] y) {
    a = MatMul(x, w)  b = LogSoftmax(a)  c = MatMul(b, w)  y = Tanh(c)
}"""


def test_the_drivers_functions_and_numbers_are_those_of_cuda_h():
    source = """
        #include <cuda.h>
        #include "runtime/gpu/cuda_driver.h"
        #define FUNCTION(name, ...) \\
          _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned(__VA_ARGS__)), #name);
        #define NUMBER(name, value) _Static_assert(name == value, #name);
        HONE_CUDA_FUNCTIONS(FUNCTION) HONE_CUDA_NUMBERS(NUMBER)
    """
    folders = [nvidia_file("cuda.h").parent, Path(__file__).parents[2] / "core"]
    command = ["clang-19", "-fsyntax-only", "-xc", "-", *(f"-I{folder}" for folder in folders)]
    subprocess.run(command, input=source, text=True, check=True)
    wrong = source + "FUNCTION(cuMemFree_v2, void*)"
    assert "cuMemFree_v2" in subprocess.run(command, input=wrong, text=True, capture_output=True).stderr


def test_ptx_assembles_without_spills():
    for kernel in hone_json("inspect", SAMPLE)["kernels"]:
        ptx = hone(
            "inspect", SAMPLE, "--target", "cuda", "--kernel", kernel["name"], "--show", "assembly"
        ).stdout
        assert {stack for _, stack in assemble(ptx, "sm_80")} == {0}


def test_a_run_is_one_graph_between_its_copies_and_leaves_nothing_behind(tmp_path):
    model = model_from_text(THREE_KERNELS)
    library = compile_model(tmp_path, save_model(tmp_path, model), "--target", "cuda")
    driver = ctypes.CDLL(str(stand_in_folder(HONE) / "libcuda.so.1"))
    random = np.random.default_rng(0)
    with Session(library) as session, Session(library) as other:
        assert session.description["features"] == []
        for each in (session, other, session):
            inputs = {
                "x": random.standard_normal((6, 8), np.float32),
                "w": random.standard_normal((8, 8), np.float32),
            }
            before = driver.standInGraphLaunches(), driver.standInCopies()
            assert_same(each.run(list(inputs.values())), reference_outputs(model, inputs))
            assert (driver.standInGraphLaunches(), driver.standInCopies()) == (before[0] + 1, before[1] + 3)
    assert driver.standInLiveObjects() == 0


def test_no_device_is_a_clear_error(tmp_path):
    model = save_model(tmp_path, model_from_text(THREE_KERNELS))
    library = compile_model(tmp_path, model, "--target", "cuda")
    hidden = {**STAND_IN, "CUDA_VISIBLE_DEVICES": ""}
    assert_refused("run", library, naming=["no CUDA-capable device"], env=hidden)
    assert_refused(
        "tune",
        model,
        "-o",
        tmp_path / "r.db",
        "--target",
        "cuda",
        naming=["no CUDA-capable device"],
        env=hidden,
    )
    assert not (tmp_path / "r.db").exists()
    (tmp_path / "libcuda.so.1").write_text("")
    broken = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}
    assert_refused("run", library, naming=["libcuda.so.1", "install NVIDIA's driver"], env=broken)


@pytest.mark.parametrize("cost_model", ["xgb", "lgb"])
def test_records_belong_to_the_gpu_that_measured_them(tmp_path, cost_model):
    model, records = save_model(tmp_path, model_from_text(THREE_KERNELS)), tmp_path / "r.db"
    tune = ["tune", model, "-o", records, "--trials", 60, "--number", 1, "--cost-model", cost_model]
    assert "60 trials (0 failed)" in hone(*tune, "--target", "cuda", env=STAND_IN).stdout
    assert_refused(*tune, "--target", "cuda (Other)", naming=["Stand-in", "Other"], env=STAND_IN)
    compile_with = ["compile", model, "-o", tmp_path / "m.so", "--tuning-records", records, "--target"]
    assert hone_json(*compile_with, "cuda (Stand-in)")["tuned_kernels"] == 3
    assert hone_json(*compile_with, "cuda (Other) -arch=sm_75")["tuned_kernels"] == 0
    hone(*compile_with, "cuda", "--check", env=STAND_IN)
