"""What an exported library promises as a file: its symbols, its needs and its description."""

import platform
import re
import subprocess

import numpy as np
import onnx
import pytest

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import SAMPLE, compile_model, run_library, save_model

FUNCTIONS = ["abi_version", "create", "describe", "destroy", "last_error", "run", "seed", "trim"]
IMAGE = np.random.default_rng(0).standard_normal((1, 3, 64, 64), np.float32)


def output_of(*command):
    return subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return compile_model(tmp_path_factory.mktemp("sample"), SAMPLE)


@pytest.fixture(scope="module")
def references():
    return reference_outputs(onnx.load(SAMPLE), {"image": IMAGE})


@pytest.mark.parametrize("prefix", ["hone", "my_net2"])
def test_exports_only_the_interface(tmp_path, prefix):
    library = compile_model(tmp_path, SAMPLE, "--prefix", prefix)
    symbols = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert sorted(symbols) == [f"{prefix}_{function}" for function in FUNCTIONS]


def test_needs_only_libc_and_libm(library):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", library))
    assert {"libc.so.6"} <= set(needed) <= {"libc.so.6", "libm.so.6"}


def test_imports_are_versioned(library):
    imports = output_of("nm", "--dynamic", "--undefined-only", "--just-symbols", library).split()
    assert imports
    assert [symbol for symbol in imports if "@GLIBC_" not in symbol] == []


def test_description(library):
    with Session(library) as session:
        assert session.description["inputs"] == [{"name": "image", "dtype": 1, "shape": [1, 3, 64, 64]}]
        assert session.description["outputs"] == [{"name": "probabilities", "dtype": 1, "shape": [1, 10]}]
        assert session.description["target"]


@pytest.mark.parametrize("threads", [0, 1, 2, 7])
def test_any_thread_count(library, references, threads):
    assert_same(run_library(library, {"image": IMAGE}, "--threads", threads), references)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86-64 CPU")
@pytest.mark.parametrize("target", ["llvm", "llvm -mcpu=x86-64", "nehalem"])
def test_other_targets(tmp_path, references, target):
    assert_same(
        run_library(compile_model(tmp_path, SAMPLE, "--target", target), {"image": IMAGE}), references
    )


def test_names_stay_text(tmp_path):
    name = 'a "b" */ \\ é\n#error x??/'
    model = model_from_text("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    model.graph.input[0].name = model.graph.node[0].input[0] = name
    library = compile_model(tmp_path, save_model(tmp_path, model))
    with Session(library) as session:
        assert session.description["inputs"][0]["name"] == name
    for language in ("c", "c++"):
        output_of("clang-19", "-fsyntax-only", "-Wall", "-Werror", "-x", language, library.with_suffix(".h"))
