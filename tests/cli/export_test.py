"""What `hone compile` writes and reports besides the library."""

import importlib
import platform
import re
import runpy
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import SAMPLE, assert_refused, compile_model, hone, hone_json, run_library, save_model

NAMES = {"x": 'in "1" */ ??/\n\\', "n": "数 {0} %s", "y": "out\\", "m": "%n'\t1"}


def odd_model():
    model = model_from_text(
        """g (float[2,3] x, int64 n) => (float[2,3] y, int64 m) <float half = {0.5}, int64 seven = {7}> {
          y = Add(x, half)
          m = Sub(n, seven)
        }"""
    )
    for value in [*model.graph.input, *model.graph.output]:
        value.name = NAMES[value.name]
    for node in model.graph.node:
        node.input[0], node.output[0] = NAMES[node.input[0]], NAMES[node.output[0]]
    return model


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("模型 folder")
    flags = ["--prefix", "odd", "--c-example", "--python-loader", "--check"]
    model = save_model(folder, odd_model())
    return folder, hone_json("compile", model, "-o", folder / "it's 模型.so", *flags)


def build_command_of(report):
    return re.search(r"^//   cc (.*)$", Path(report["c_example"]).read_text(), re.MULTILINE)[1]


def test_the_c_example_builds_as_its_comment_says(exported):
    folder, report = exported
    strict = "cc -std=c99 -pedantic -Wall -Wextra -Werror "
    printed = subprocess.check_output(strict + build_command_of(report), shell=True, cwd=folder, text=True)
    assert printed == f"{NAMES['y']} f32[2, 3]:{' 0.5' * 5}\n{NAMES['m']} i64[]: -7\n"


def test_the_python_loader_matches_onnx_runtime(exported, monkeypatch):
    monkeypatch.syspath_prepend(exported[0])
    loader = importlib.import_module("it_s_模型_loader")
    x = np.arange(6, dtype=np.float32).reshape(3, 2).T
    inputs = {NAMES["x"]: x, NAMES["n"]: np.array(3)}
    expected = reference_outputs(odd_model(), inputs)
    with loader.Model(threads=2) as model:
        first = model.run(inputs)
        assert_same(model.run(x.astype(np.float64), 3), expected)
        model.run(x + 1, 4)
        model.seed(1)
        model.trim()
        assert_same(first, expected)
        for wrong, reason in [((x.T, 3), "shape"), ((x, 3.5), "int64"), ((x,), "2 inputs")]:
            with pytest.raises(ValueError, match=reason):
                model.run(*wrong)
    with pytest.raises(ValueError, match="closed"):
        model.run(inputs)


def test_a_bound_call_keeps_its_inputs_and_ends_with_its_session(exported):
    report = exported[1]
    with runpy.run_path(report["python_loader"])["Session"](report["library"]) as session:
        x = np.ones((2, 3), np.float32)
        watched = weakref.ref(x)
        call = session.bind([x, np.array(3)])
        del x
        assert watched() is not None
        call()
    with pytest.raises(ValueError, match="closed"):
        call()


def test_needs_are_those_of_the_file(exported):
    _, report = exported
    assert report["check"]["agrees"]
    assert report["time_ms"]["median"] > 0
    dump = subprocess.check_output(["readelf", "-W", "-d", "-V", report["library"]], text=True)
    versions = re.findall(r"GLIBC_([\d.]+)", dump)
    assert report["glibc"] == max(versions, key=lambda version: [int(part) for part in version.split(".")])
    assert sorted(report["system_libraries"]) == sorted(re.findall(r"NEEDED.*\[(.*)\]", dump))
    symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", report["library"]], text=True)
    functions = ["abi_version", "create", "describe", "destroy", "last_error", "run", "seed", "trim"]
    assert sorted(symbols.split()) == [f"odd_{function}" for function in functions]


def test_exports_are_reproducible(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    hone("compile", SAMPLE, "-o", tmp_path / "a.so")
    hone("compile", SAMPLE, "-o", "b.so", "--check", cwd=tmp_path / "elsewhere")
    assert (tmp_path / "a.so").read_bytes() == (tmp_path / "elsewhere/b.so").read_bytes()


def test_an_example_that_cannot_be_written_leaves_nothing(tmp_path):
    model = save_model(tmp_path, odd_model())
    assert_refused("compile", model, "-o", tmp_path / 'a"b.so', "--c-example", naming=["double quote"])
    (tmp_path / "a_loader.py").mkdir()
    assert_refused("compile", model, "-o", tmp_path / "a.so", "--python-loader", naming=["a_loader.py"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a_loader.py", "model.onnx"]


def test_a_check_that_cannot_be_made_fails(tmp_path):
    other = "aarch64" if platform.machine() == "x86_64" else "x86-64"
    command = ["compile", SAMPLE, "-o", tmp_path / "m.so", "--check", "--target", other]
    assert_refused(*command, naming=["--check", "cannot run"])
    assert list(tmp_path.iterdir()) == []


def test_a_soname_lets_a_library_be_installed(tmp_path):
    flags = ["-o", tmp_path / "net.so", "--c-example", "--soname"]
    report = hone_json("compile", SAMPLE, *flags, "libnet.so.1")
    in_place = subprocess.check_output("cc " + build_command_of(report), shell=True, cwd=tmp_path)
    (tmp_path / "lib").mkdir()
    (tmp_path / "net.so").rename(tmp_path / "lib/libnet.so.1")
    assert (
        subprocess.check_output(tmp_path / "example", env={"LD_LIBRARY_PATH": tmp_path / "lib"}) == in_place
    )
    assert_refused("compile", SAMPLE, *flags, "lib/libnet.so.1", naming=["soname", "no folder"])


def test_a_library_from_before_seed_and_trim_still_loads(tmp_path):
    library = compile_model(
        tmp_path, save_model(tmp_path, model_from_text("g (float[1] x) => (y) { y = Neg(x) }"))
    )
    library.write_bytes(
        library.read_bytes().replace(b"hone_seed", b"hone_none").replace(b"hone_trim", b"hone_gone")
    )
    x = np.ones(1, np.float32)
    assert run_library(library, {"x": x}, "--seed", 1) == [-1]
    with Session(library) as session:
        session.seed(1)
        session.trim()
        assert session.run([x]) == [-1]


def test_the_python_loader_runs_what_was_last_compiled(tmp_path):
    def compile_adding(number):
        model = model_from_text(
            f"g (float[1] x) => (float[1] y) <float w = {{{number}}}> {{ y = Add(x, w) }}"
        )
        hone("compile", save_model(tmp_path, model), "-o", tmp_path / "m.so", "--python-loader")
        return runpy.run_path(tmp_path / "m_loader.py")["Model"]

    first = compile_adding(1)
    oldest = first()
    first().close()
    for number in [2, 3, 4]:
        latest = compile_adding(number)
        with first() as by_old_module, latest() as by_new_module:
            assert [model.run([0])[0] for model in [oldest, by_old_module, by_new_module]] == [
                1,
                number,
                number,
            ]
    oldest.close()
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()
