"""Calls an exported library through its C interface, and compares results."""

import ctypes
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from onnx.helper import np_dtype_to_tensor_dtype, tensor_dtype_to_np_dtype

TOLERANCE = 1e-4


def relative_error(actual: np.ndarray, reference: np.ndarray) -> float:
    """The norm of the difference over the norm of the reference.

    It is infinite if the types or shapes differ, or if a NaN or an infinity is not matched.
    """
    if actual.dtype != reference.dtype or actual.shape != reference.shape:
        return np.inf
    actual, reference = actual.astype(np.float64), reference.astype(np.float64)
    finite = np.isfinite(actual) & np.isfinite(reference)
    if not np.array_equal(actual[~finite], reference[~finite], equal_nan=True):
        return np.inf
    difference = np.linalg.norm(actual[finite] - reference[finite])
    return float(difference / max(np.linalg.norm(reference[finite]), 1e-30))


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    ]

    @classmethod
    def viewing(cls, array: np.ndarray) -> "Tensor":
        shape = (ctypes.c_int64 * array.ndim)(*array.shape)
        return cls(array.ctypes.data, np_dtype_to_tensor_dtype(array.dtype), array.ndim, shape)

    def copy(self) -> np.ndarray:
        array = np.empty(self.shape[: self.rank], tensor_dtype_to_np_dtype(self.dtype))
        ctypes.memmove(array.ctypes.data, self.data, array.nbytes)
        return array


class Session:
    """One session of a library with the default prefix. Use it in a `with` statement."""

    def __init__(self, file: Path, threads: int = 0) -> None:
        self._library = library = ctypes.CDLL(str(file.resolve()))
        library.hone_describe.restype = library.hone_last_error.restype = ctypes.c_char_p
        library.hone_create.restype = ctypes.c_void_p
        self.description = json.loads(library.hone_describe())
        self._outputs = (Tensor * len(self.description["outputs"]))()
        self._session = ctypes.c_void_p(library.hone_create(threads))
        self._check(bool(self._session))

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._library.hone_destroy(self._session)

    def bind(self, arrays: Sequence[np.ndarray]) -> Callable[[], None]:
        """A function that runs the model on `arrays`, which must be contiguous and must outlive it."""
        inputs = (Tensor * len(arrays))(*map(Tensor.viewing, arrays))
        arguments = (self._session, inputs, len(inputs), self._outputs, len(self._outputs))
        return lambda: self._check(self._library.hone_run(*arguments) == 0)

    def run(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        dense = [np.asarray(array, order="C") for array in arrays]
        self.bind(dense)()
        return [output.copy() for output in self._outputs]

    def run_tensors(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The outputs as the library gives them, pointing into the session."""
        inputs = (Tensor * len(tensors))(*tensors)
        status = self._library.hone_run(self._session, inputs, len(inputs), self._outputs, len(self._outputs))
        self._check(status == 0)
        return list(self._outputs)

    def _check(self, succeeded: bool) -> None:
        if not succeeded:
            raise RuntimeError(self._library.hone_last_error().decode())
