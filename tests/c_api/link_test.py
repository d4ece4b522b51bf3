"""Exports two models and builds two_models.c against them, as a user's build would."""

import subprocess
from pathlib import Path

from oracle import model_from_text
from program import hone, save_model

MODELS = {
    "dense": "g (float[37,37] x, float[37,37] w) => (float[37,37] y) { y = MatMul(x, w) }",
    "flip": """
        g (float[37,37] x) => (float[37,37] y)
        <float one = {1.0}, int64[1] from = {-1}, int64[1] to = {-99}, int64[1] axes = {0}> {
          transposed = Transpose(x)
          reversed = Slice(transposed, from, to, axes, from)
          y = Add(reversed, one)
        }""",
}


def test_two_models_in_one_c_program(tmp_path):
    for name, text in MODELS.items():
        model = save_model(tmp_path, model_from_text(text))
        hone("compile", model, "-o", tmp_path / f"{name}.so", "--prefix", name)
    source = Path(__file__).with_name("two_models.c")
    flags = ["-std=c11", "-D_POSIX_C_SOURCE=200809L", "-pedantic", "-Wall", "-Wextra", "-Werror", "-pthread"]
    libraries = ["dense.so", "flip.so", "-lm", "-Wl,-rpath,$ORIGIN"]
    subprocess.run(["cc", *flags, "-I.", source, *libraries, "-o", "two_models"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "two_models"], text=True, timeout=120) == "passed\n"


def test_fork_and_unloading(tmp_path):
    model = save_model(tmp_path, model_from_text("g (float[256,256] x) => (float[256,256] y) { y = Neg(x) }"))
    hone("compile", model, "-o", tmp_path / "model.so")
    source = Path(__file__).with_name("lifecycle.c")
    flags = ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-pthread"]
    subprocess.run(["cc", *flags, "-I.", source, "-ldl", "-o", "lifecycle"], cwd=tmp_path, check=True)
    command = [tmp_path / "lifecycle", tmp_path / "model.so"]
    assert subprocess.check_output(command, text=True, timeout=120) == "passed\n"
