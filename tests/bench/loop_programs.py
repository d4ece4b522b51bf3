"""The ten programs of resources/samples/loops, each written once for both NumPy and Halide."""

import itertools
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

# Halide has an environment of its own, since it is not published for every architecture.
sys.path.append(sysconfig.get_path("purelib", vars={"base": Path(sys.prefix).with_name("venv-halide")}))
import halide  # noqa: E402

TAPS = list(itertools.product(range(3), repeat=2))
CROSS = [(0, 1), (2, 1), (1, 0), (1, 2)]


class Maker(Protocol):
    def stage(self, shape: tuple[int, ...], body: Callable[..., Any]) -> Any: ...
    def total(self, shape: tuple[int, ...], depth: tuple[int, ...], term: Callable[..., Any]) -> Any: ...
    def where(self, condition: Any, then: Any, otherwise: Any) -> Any: ...
    def number(self, value: float) -> Any: ...


def box_blur(m: Maker, image: Any) -> Any:
    across = m.stage((3, 1024, 1022), lambda c, y, x: sum(image[c, y, x + s] for s in range(3)) / 3)
    return m.stage((3, 1022, 1022), lambda c, y, x: sum(across[c, y + r, x] for r in range(3)) / 3)


def convolution(m: Maker, image: Any, weights: Any, bias: Any) -> Any:
    shape = (2, 1022, 1022)
    sums = m.total(shape, (3, 3, 3), lambda k, y, x, c, r, s: image[c, y + r, x + s] * weights[k, c, r, s])
    return m.stage(shape, lambda k, y, x: sums[k, y, x] + bias[k,])


def conv_relu(m: Maker, *inputs: Any) -> Any:
    biased = convolution(m, *inputs)
    return m.stage((2, 1022, 1022), lambda *at: m.where(biased[at] > 0, biased[at], m.number(0)))


def cvtcolor(m: Maker, image: Any) -> Any:
    shares = list(enumerate(map(m.number, (0.299, 0.587, 0.114))))
    return m.stage((1024, 1024), lambda y, x: sum(image[y, x, c] * share for c, share in shares))


def doitgen(m: Maker, cube: Any, matrix: Any) -> Any:
    if isinstance(cube, np.ndarray):
        return cube @ matrix  # Term by term would take minutes.
    return m.total((256, 256, 256), (256,), lambda r, q, p, s: cube[r, q, s] * matrix[s, p])


def five_points(m: Maker, u: Any, own: float, other: float) -> Any:
    def body(y: Any, x: Any) -> Any:
        return m.number(own) * u[y + 1, x + 1] + m.number(other) * sum(u[y + r, x + s] for r, s in CROSS)

    return m.stage((1022, 1022), body)


def heat3d(m: Maker, u: Any) -> Any:
    around = [(1, r, s) for r, s in CROSS] + [(0, 1, 1), (2, 1, 1)]

    def body(z: Any, y: Any, x: Any) -> Any:
        return u[z + 1, y + 1, x + 1] / 4 + sum(u[z + q, y + r, x + s] for q, r, s in around) / 8

    return m.stage((64, 256, 256), body)


def mvt(m: Maker, a: Any, x: Any, y: Any) -> Any:
    plain = m.total((1024,), (1024,), lambda i, j: a[i, j] * y[0, j])
    transposed = m.total((1024,), (1024,), lambda i, j: a[j, i] * y[1, j])
    return m.stage((2, 1024), lambda h, i: x[h, i] + m.where(h == 0, plain[i,], transposed[i,]))


PROGRAMS: dict[str, Callable[..., Any]] = {
    "box_blur": box_blur,
    "convolution": convolution,
    "conv_relu": conv_relu,
    "cvtcolor": cvtcolor,
    "doitgen": doitgen,
    "heat2d": lambda m, u: five_points(m, u, 0.6, 0.1),
    "heat3d": heat3d,
    "jacobi2d": lambda m, u: five_points(m, u, 0.2, 0.2),
    "mvt": mvt,
    "seidel2d": lambda m, a: m.stage((1022, 1022), lambda y, x: sum(a[y + r, x + s] for r, s in TAPS) / 9),
}


class NumPyMaker:
    where = staticmethod(np.where)
    number = np.float32

    def stage(self, shape: tuple[int, ...], body: Callable[..., Any]) -> np.ndarray:
        return np.broadcast_to(body(*np.indices(shape, sparse=True)), shape).astype(np.float32)

    def total(self, shape: tuple[int, ...], depth: tuple[int, ...], term: Callable[..., Any]) -> np.ndarray:
        return self.stage(shape, lambda *at: sum(term(*at, *step) for step in np.ndindex(depth)))


class Reversed:
    """Halide's first index is the contiguous one."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __getitem__(self, indices: tuple[Any, ...]) -> Any:
        return halide.f32(self.source[[halide.i32(index) for index in reversed(indices)]])


class HalideMaker:
    where = staticmethod(halide.select)
    number = staticmethod(halide.f32)

    def stage(self, shape: tuple[int, ...], body: Callable[..., Any]) -> Reversed:
        function, axes = halide.Func(), [halide.Var() for _ in shape]
        function[axes[::-1]] = body(*axes)
        return Reversed(function)

    def total(self, shape: tuple[int, ...], depth: tuple[int, ...], term: Callable[..., Any]) -> Reversed:
        function, axes = halide.Func(), [halide.Var() for _ in shape]
        domain = halide.RDom([(0, extent) for extent in reversed(depth)])
        function[axes[::-1]] = halide.f32(0)
        function[axes[::-1]] += term(*axes, *[domain[i] for i in reversed(range(len(depth)))])
        return self.stage(shape, lambda *at: Reversed(function)[at])


def halide_engine(
    name: str, inputs: list[np.ndarray], output: np.ndarray, threads: int
) -> Callable[[], object]:
    """Scheduled by the autoscheduler of Adams et al. (2019), which knows every size, as Hone does."""
    halide.load_plugin(str(next(Path(halide.__file__).parent.rglob("libautoschedule_adams2019.so"))))
    parameters = [halide.ImageParam(halide.Float(32), array.ndim) for array in inputs]
    result = PROGRAMS[name](HalideMaker(), *map(Reversed, parameters)).source
    result.set_estimates([(0, extent) for extent in reversed(output.shape)])
    for buffer, array in zip([*parameters, result.output_buffer()], [*inputs, output], strict=True):
        for dimension, (extent, stride) in enumerate(
            zip(array.shape[::-1], array.strides[::-1], strict=True)
        ):
            buffer.dim(dimension).set_bounds(0, extent).set_stride(stride // 4).set_estimate(0, extent)
    pipeline, target = halide.Pipeline(result), halide.get_host_target()
    pipeline.apply_autoscheduler(
        target, halide.AutoschedulerParams("Adams2019", {"parallelism": str(threads)})
    )
    compiled = pipeline.compile_to_callable(parameters, target)
    buffers = [halide.Buffer(array) for array in (*inputs, output)]
    return lambda: compiled(*buffers)
