"""The TVM peer: tunes a model from kernel_models.py with MetaSchedule, and times the result beside Hone's.

    meta_schedule.py tune MODEL.onnx -o FOLDER --time SECONDS --threads N [--seed N] [--form FORM]
    meta_schedule.py time MODEL.onnx --tvm FOLDER... [--hone LIB.so...] --threads N

Run it with the Python of tools/requirements/tvm.txt. That file holds apache-tvm-ffi back, since TVM 0.27
crashes in save_json with 0.1.16. Each command prints JSON.

TVM's weights are packed beforehand, and its input and output stay in its own layout, so it pays for no
transposition. It finishes the batch that is under way when the time is up; `seconds` is what it really had.
"""

import argparse
import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import onnx
import tvm
from tvm import relax, te, topi
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule
from tvm.topi.nn.winograd_util import winograd_transform_matrices

sys.path.append(str(Path(__file__).parents[1] / "common"))

from hone_library import TOLERANCE, Session, relative_error
from timing import time_interleaved

CHANNEL_BLOCK = 16
WINOGRAD_TILE = 2
FINALISTS = 5

Relayout = Callable[[np.ndarray], np.ndarray]


def channels_last(array: np.ndarray) -> np.ndarray:
    return array.transpose(0, 2, 3, 1)


def channels_in_blocks(array: np.ndarray) -> np.ndarray:
    batch, _, height, width = array.shape
    return array.reshape(batch, -1, CHANNEL_BLOCK, height, width).transpose(0, 1, 3, 4, 2)


def filters_in_blocks(weight: np.ndarray) -> np.ndarray:
    outputs, inputs = (count // CHANNEL_BLOCK for count in weight.shape[:2])
    return weight.reshape(outputs, CHANNEL_BLOCK, inputs, CHANNEL_BLOCK, 3, 3).transpose(0, 2, 4, 5, 3, 1)


def winograd_filters(weight: np.ndarray) -> np.ndarray:
    g = np.array([[1, 0, 0], [0.5, -0.5, 0.5], [0.5, 0.5, 0.5], [0, 0, 1]], np.float32)
    return np.einsum("ar,oirs,bs->aboi", g, weight, g, optimize=True)


def winograd(image: te.Tensor, filters: te.Tensor) -> te.Tensor:
    """TOPI's stages, for the schedule rules that know them. Its own function would transform the filters anew
    in every run."""
    _, height, width, inputs = map(int, image.shape)
    size, _, outputs, _ = map(int, filters.shape)
    m = WINOGRAD_TILE
    rows, columns = -(-height // m), -(-width // m)
    a, b, _ = winograd_transform_matrices(m, 3, "float32")
    no_rule = {"schedule_rule": "None"}
    after = (0, rows * m + 1 - height, columns * m + 1 - width, 0)
    padded = topi.nn.pad(image, (0, 1, 1, 0), after, name="data_pad", attrs=no_rule)
    tiled = (size, size, rows * columns, inputs)
    tiles = te.compute(
        tiled,
        lambda i, j, p, c: padded[0, p // columns * m + i, p % columns * m + j, c],
        name="input_tile",
        attrs=no_rule,
    )

    def transform(source: te.Tensor, matrix: te.Tensor, name: str) -> te.Tensor:
        r, s = te.reduce_axis((0, size), "r"), te.reduce_axis((0, size), "s")
        return te.compute(
            (matrix.shape[1], matrix.shape[1], *source.shape[2:]),
            lambda i, j, p, c: te.sum(source[r, s, p, c] * matrix[r, i] * matrix[s, j], axis=[r, s]),
            name=name,
            attrs={"schedule_rule": f"conv2d_nhwc_winograd_{name}"},
        )

    packed = transform(tiles, b, "data_pack")
    c = te.reduce_axis((0, inputs), "c")
    products = te.compute(
        (*tiled[:3], outputs),
        lambda i, j, p, k: te.sum(packed[i, j, p, c] * filters[i, j, k, c], axis=c),
        name="bgemm",
        attrs={"meta_schedule.write_cache_level": [2]},
    )
    inverse = transform(products, a, "inverse")
    return te.compute(
        (1, height, width, outputs), lambda _, y, x, k: inverse[y % m, x % m, y // m * columns + x // m, k]
    )


@dataclass
class Form:
    """One way to put a kernel to TVM."""

    operator: str
    compute: Callable[[te.Tensor, te.Tensor], te.Tensor]
    relayout: Relayout = np.asarray  # Of the input and of the output.
    relayout_weight: Relayout = np.asarray


# The first for each operator is its default.
FORMS = {
    "matmul": Form("MatMul", topi.nn.matmul),
    "winograd": Form("Conv", winograd, channels_last, winograd_filters),
    "nhwc": Form(
        "Conv",
        lambda image, weight: topi.nn.conv2d_nhwc(image, weight, 1, 1, 1),
        channels_last,
        lambda weight: weight.transpose(2, 3, 1, 0),
    ),
    "nchwc": Form(
        "Conv",
        lambda image, weight: topi.nn.conv2d_NCHWc(image, weight, 1, 1, 1, "", ""),
        channels_in_blocks,
        filters_in_blocks,
    ),
}


class Problem:
    """A model's weight, an input for it, and the output that NumPy gives."""

    def __init__(self, file: Path) -> None:
        graph = onnx.load(file).graph
        self.operator = graph.node[0].op_type
        self.weight = onnx.numpy_helper.to_array(graph.initializer[0])
        shape = [dimension.dim_value for dimension in graph.input[0].type.tensor_type.shape.dim]
        self.image = np.random.default_rng(0).standard_normal(shape, np.float32)
        if self.operator == "MatMul":
            exact = self.image.astype(np.float64) @ self.weight
        else:
            padded = np.pad(self.image.astype(np.float64), [(0, 0), (0, 0), (1, 1), (1, 1)])
            windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(2, 3))
            exact = np.einsum("nchwrs,kcrs->nkhw", windows, self.weight, optimize=True)
        self.expected = exact.astype(np.float32)


def check(name: str, actual: np.ndarray, expected: np.ndarray) -> float:
    error = relative_error(actual, expected)
    if not error <= TOLERANCE:
        raise RuntimeError(f"{name} differs from NumPy by {error:.1e}")
    return error


def tensor_of(array: np.ndarray) -> tvm.runtime.Tensor:
    return tvm.runtime.tensor(np.ascontiguousarray(array))


def load(folder: Path, problem: Problem) -> tuple[Callable[[], None], float]:
    """A function that runs an exported result once, and its error against NumPy."""
    form = FORMS[(folder / "form.txt").read_text()]
    expected = form.relayout(problem.expected)
    kernel = tvm.runtime.load_module(str(folder / "kernel.so"))["main"]
    image, weight = tensor_of(form.relayout(problem.image)), tensor_of(np.load(folder / "weight.npy"))
    result = tensor_of(np.full(expected.shape, np.nan, np.float32))
    kernel(image, weight, result)
    return lambda: kernel(image, weight, result), check(str(folder), result.numpy(), expected)


def export(
    scheduled: tvm.IRModule, form: str, problem: Problem, target: tvm.target.Target, folder: Path
) -> None:
    """Relax splits the weight's packing off the scheduled function; it is run here, once."""
    weight = tensor_of(FORMS[form].relayout_weight(problem.weight))
    builder = relax.BlockBuilder()
    kernel = builder.add_func(scheduled["main"].without_attr("global_symbol"), "kernel")
    shape = FORMS[form].relayout(problem.image).shape
    image = relax.const(np.zeros(shape, np.float32))
    with builder.function("entry", []):
        result = relax.const(FORMS[form].relayout(problem.expected).copy())
        builder.emit_func_output(
            builder.emit(relax.call_tir(kernel, [image, relax.const(weight)], result.ty))
        )
    parts = relax.transform.SplitLayoutRewritePreproc()(builder.get())
    functions = {name.name_hint: function for name, function in parts.functions_items()}

    def build(name: str) -> tvm.runtime.Module:
        return tvm.tirx.build(functions[name].with_attr("global_symbol", "main"), target=target)

    if "kernel_weight_prepack" in functions:
        shape = meta_schedule.arg_info.ArgInfo.from_prim_func(functions["kernel_weight_prepack"])[-1].shape
        plain, weight = weight, tvm.runtime.empty(tuple(shape), "float32")
        build("kernel_weight_prepack")["main"](plain, weight)
    folder.mkdir(parents=True, exist_ok=True)
    build("kernel_prepacked" if "kernel_prepacked" in functions else "kernel").export_library(
        folder / "kernel.so"
    )
    np.save(folder / "weight.npy", weight.numpy())
    (folder / "form.txt").write_text(form)


TIME_IS_UP = "the time is up"


@derived_object
class Deadline(meta_schedule.measure_callback.PyMeasureCallback):
    """MetaSchedule has no time limit of its own."""

    def __init__(self, end: float) -> None:
        self.end = end

    def apply(self, *_: object) -> None:
        if time.monotonic() >= self.end:
            raise RuntimeError(TIME_IS_UP)


def build_candidate(module: tvm.IRModule, target: tvm.target.Target, _: object) -> tvm.runtime.Module:
    """TVM's own builder spends seconds of each batch parsing tensor intrinsics, none of them for float32."""
    module = tvm.s_tir.transform.RemoveWeightLayoutRewriteBlock(skip_tensor_rewrite=True)(module)
    return tvm.tirx.build(module, target=target)


def search(
    function: tvm.tirx.PrimFunc, target: tvm.target.Target, folder: str, options: argparse.Namespace
) -> tuple[list[meta_schedule.database.TuningRecord], float]:
    """Returns the trials, fastest first, and the seconds that they took. Setting up is off the clock."""
    # It refuses a seed of 0.
    task = meta_schedule.TuneContext(
        function, target=target, space_generator="post-order-apply", search_strategy="evolutionary",
        rand_state=options.seed + 1, num_threads=options.threads,
    )  # fmt: skip
    database = meta_schedule.database.JSONDatabase(work_dir=folder)
    # By default its first two batches are chosen at random, which is much of a short run.
    model = meta_schedule.cost_model.XGBModel(
        num_warmup_samples=options.batch // 2, num_tuning_cores=options.threads
    )
    builder = meta_schedule.builder.LocalBuilder(max_workers=options.threads, f_build=build_candidate)
    runner = meta_schedule.runner.LocalRunner()
    start = time.monotonic()
    callbacks = [*meta_schedule.MeasureCallback.create("default"), Deadline(start + options.time)]
    try:
        meta_schedule.tune_tasks(
            tasks=[task], task_weights=[1.0], work_dir=folder, max_trials_global=1_000_000,
            num_trials_per_iter=options.batch, builder=builder, runner=runner, database=database,
            cost_model=model, measure_callbacks=callbacks,
        )  # fmt: skip
    except RuntimeError as error:
        if TIME_IS_UP not in str(error):
            raise
    seconds = time.monotonic() - start
    return sorted(database.get_all_tuning_records(), key=lambda record: float(record.run_secs[0])), seconds


def tune(problem: Problem, options: argparse.Namespace) -> dict[str, object]:
    name = options.form or next(name for name, form in FORMS.items() if form.operator == problem.operator)
    form = FORMS[name]
    if form.operator != problem.operator:
        sys.exit(f"the form {name} is not one of {problem.operator}")
    cpu = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": cpu, "num-cores": options.threads})
    image = te.placeholder(form.relayout(problem.image).shape, "float32", "image")
    weight = te.placeholder(form.relayout_weight(problem.weight).shape, "float32", "weight")
    with target:
        function = te.create_prim_func([image, weight, form.compute(image, weight)])
    function = function.with_attr("layout_free_buffers", [1])

    with tempfile.TemporaryDirectory() as work:
        records, seconds = search(function, target, work, options)
        # Its best few are timed again, as Hone's are, and off the clock.
        engines = {}
        for position, record in enumerate(records[:FINALISTS]):
            export(record.as_measure_candidate().sch.mod, name, problem, target, Path(work, str(position)))
            engines[str(position)], _ = load(Path(work, str(position)), problem)
        timings = time_interleaved(engines, rounds=3, turn_seconds=0.1)
        best = min(timings, key=lambda position: timings[position].median_ms)
        shutil.copytree(Path(work, best), options.output, dirs_exist_ok=True)
    return {
        "version": tvm.__version__,
        "cpu": cpu,
        "form": name,
        "trials": len(records),
        "seconds": seconds,
        "median_ms": timings[best].median_ms,
    }


def time_all(problem: Problem, options: argparse.Namespace) -> dict[str, object]:
    engines, errors = {}, {}
    with contextlib.ExitStack() as sessions:
        for library in options.hone:
            session = sessions.enter_context(Session(Path(library), options.threads))
            errors[library] = check(library, session.run([problem.image])[0], problem.expected)
            engines[library] = session.bind([problem.image])
        for folder in options.tvm:
            engines[folder], errors[folder] = load(Path(folder), problem)
        timings = time_interleaved(engines, options.rounds, turn_seconds=0.15)
    return {name: {**asdict(timing), "relative_error": errors[name]} for name, timing in timings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    tuning, timing = commands.add_parser("tune"), commands.add_parser("time")
    for command, action in ((tuning, tune), (timing, time_all)):
        command.set_defaults(action=action)
        command.add_argument("model", type=Path)
        command.add_argument("--threads", type=int, required=True)
    tuning.add_argument("-o", "--output", type=Path, required=True)
    tuning.add_argument("--time", type=float, required=True)
    tuning.add_argument("--seed", type=int, default=0)
    tuning.add_argument("--form", choices=FORMS)
    tuning.add_argument("--batch", type=int, default=64, help="trials between trainings; 64 is TVM's own")
    timing.add_argument("--tvm", nargs="+", required=True, metavar="FOLDER")
    timing.add_argument("--hone", nargs="+", default=[], metavar="LIB.so")
    timing.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()

    # Its pool would otherwise take half the cores, supposing the rest to be hyper-threads.
    os.environ["TVM_NUM_THREADS"] = str(options.threads)
    # TVM reports its progress on standard output, from C++ too.
    with os.fdopen(os.dup(1), "w") as results:
        os.dup2(2, 1)
        json.dump(options.action(Problem(options.model), options), results, indent=2)


if __name__ == "__main__":
    main()
