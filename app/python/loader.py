"""Runs the compiled model on NumPy arrays.

with Model() as model:
    outputs = model.run(array)  # One array for each input, in order; or one dict of them by name.
"""

from __future__ import annotations

import ctypes
import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

# `hone compile --python-loader` fills in these two.
LIBRARY = Path(__file__).resolve().with_name("model.so")
PREFIX = "hone"
# By ONNX's TensorProto.DataType.
DTYPES = {1: "f4", 2: "u1", 3: "i1", 4: "u2", 5: "i2", 6: "i4", 7: "i8", 9: "?"}
DTYPES.update({10: "f2", 11: "f8", 12: "u4", 13: "u8"})
# NumPy lacks bfloat16, so a Session takes and gives its two bytes as they are.
BFLOAT16 = 16
DTYPES[BFLOAT16] = "V2"
_DTYPE_NUMBERS = {np.dtype(name): number for number, name in DTYPES.items()}


class Model:
    """One session. `inputs` and `outputs` list each tensor's name, dtype and shape. 0 threads is every core.

    A dimension that is a name or None is open, and may differ from run to run.
    """

    _session: Session | None = None

    def __init__(self, threads: int = 0, library: str | Path = LIBRARY) -> None:
        self._locks: dict[int, threading.Lock] = {}
        self._process_id = os.getpid  # The module may be gone by the time that __del__ runs.
        self._new_lock = threading.Lock
        self._session = Session(library, threads)
        self.inputs, self.outputs = self._session.description["inputs"], self._session.description["outputs"]

    def run(self, *arrays: Any) -> list[NDArray[Any]]:
        """The outputs, in the model's order. Fixed sizes must match; floats round to the input's type.

        A bfloat16 output comes as float32.
        """
        names = [port["name"] for port in self.inputs]
        if len(arrays) == 1 and isinstance(arrays[0], Mapping):
            if set(arrays[0]) != set(names):
                raise ValueError(f"the model's inputs are {names}, not {list(arrays[0])}")
            arrays = tuple(arrays[0][name] for name in names)
        if len(arrays) != len(names):
            raise ValueError(f"the model takes {len(names)} inputs, not {len(arrays)}")
        converted = list(map(_converted, arrays, self.inputs))
        with self._lock():
            try:
                return list(map(_widened, self._open_session().run(converted)))
            except RuntimeError as error:
                raise ValueError(*error.args) from None

    def seed(self, seed: int) -> None:
        """The same seed, from 0 to 2**64 - 1, gives the same random numbers in the runs that follow."""
        with self._lock():
            self._open_session().seed(seed)

    def trim(self) -> None:
        """Gives the system back the memory that runs have added. Arrays that `run` returned stay valid."""
        with self._lock():
            self._open_session().trim()

    def close(self) -> None:
        with self._lock():
            if self._session is not None:
                self._session.close()
                self._session = None

    def _open_session(self) -> Session:
        if self._session is None:
            raise ValueError("the model is closed")
        return self._session

    def _lock(self) -> threading.Lock:
        """One for each process, since the thread that held the parent's does not live on after a fork."""
        return self._locks.setdefault(self._process_id(), self._new_lock())

    def __enter__(self) -> Model:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    __del__ = close


class Tensor(ctypes.Structure):
    """The C interface's hone_tensor."""

    _fields_ = [
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    ]

    @classmethod
    def viewing(cls, array: NDArray[Any]) -> Tensor:
        """Keeps the array alive. One that is not dense and aligned is copied."""
        if not (array.flags.c_contiguous and array.flags.aligned):
            array = array.copy()
        shape = (ctypes.c_int64 * array.ndim)(*array.shape)
        tensor = cls(array.ctypes.data, _DTYPE_NUMBERS[array.dtype], array.ndim, shape)
        tensor.owner = array
        return tensor

    def copy(self) -> NDArray[Any]:
        array = np.empty(self.shape[: self.rank], DTYPES[self.dtype])
        ctypes.memmove(array.ctypes.data, self.data, array.nbytes)
        return array


class Session:
    """The C interface under Model. It converts no types, and serves one thread at a time.

    Close it, or use it in a `with` statement. The library's refusals are RuntimeErrors.
    """

    def __init__(self, library: str | Path, threads: int = 0) -> None:
        self._unload = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(("dlclose", ctypes.CDLL(None)))
        loaded = ctypes.CDLL(_name_of_version(Path(library).resolve()))
        self._handle: int | None = loaded._handle

        def function(name: str, result: Any) -> Any:
            found = loaded[f"{PREFIX}_{name}"]
            found.restype = result
            return found

        self._session = ctypes.c_void_p()
        try:
            self._run = function("run", ctypes.c_int)
            self._last_error = function("last_error", ctypes.c_char_p)
            self._destroy = function("destroy", None)
            # Older libraries lack these. They draw no random numbers, and cannot give memory back.
            self._seed, self._trim = (
                function(name, None) if hasattr(loaded, f"{PREFIX}_{name}") else lambda *_: None
                for name in ("seed", "trim")
            )
            self.description = json.loads(function("describe", ctypes.c_char_p)())
            self._outputs = (Tensor * len(self.description["outputs"]))()
            self._session.value = function("create", ctypes.c_void_p)(ctypes.c_int(threads))
            if not self._session:
                raise self._failure()
        except Exception:
            self.close()
            raise

    def run(self, arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        self.bind(arrays)()
        return [output.copy() for output in self._outputs]

    def run_tensors(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The outputs point into the session, and last until its next run or `trim`."""
        self._bind_tensors(tensors)()
        return list(self._outputs)

    def bind(self, arrays: Sequence[NDArray[Any]]) -> Callable[[], None]:
        """A function that runs the model on `arrays` and copies nothing, for timing."""
        return self._bind_tensors([Tensor.viewing(np.asarray(array)) for array in arrays])

    def seed(self, seed: int) -> None:
        if not 0 <= seed < 2**64:
            raise ValueError(f"a seed is from 0 to 2**64 - 1, not {seed}")
        self._require_open()
        self._seed(self._session, ctypes.c_uint64(seed))

    def trim(self) -> None:
        self._require_open()
        self._trim(self._session)

    def close(self) -> None:
        if self._session:
            self._destroy(self._session)
            self._session.value = None
        if self._handle:
            self._unload(self._handle)
            self._handle = None

    def _bind_tensors(self, tensors: Sequence[Tensor]) -> Callable[[], None]:
        inputs: Any = (Tensor * len(tensors))(*tensors)
        inputs.owners = tensors
        arguments = (self._session, inputs, len(inputs), self._outputs, len(self._outputs))

        def call() -> None:
            self._require_open()
            if self._run(*arguments) != 0:
                raise self._failure()

        return call

    def _require_open(self) -> None:
        if not self._handle:
            raise ValueError("the session is closed")

    def _failure(self) -> RuntimeError:
        return RuntimeError(self._last_error().decode(errors="replace"))

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _name_of_version(file: Path) -> str:
    """The file's path, with its inode number spelled in harmless "./" and "/".

    Given a name that it has loaded, the system returns that library again, even if the file is another now.
    """
    spelling = "".join("./" if bit == "1" else "/" for bit in f"{file.stat().st_ino:b}")
    return f"{file.parent}/{spelling}{file.name}"


def _bfloat16(array: NDArray[Any]) -> NDArray[Any]:
    """The nearest values, with halves going to even."""
    with np.errstate(over="ignore", invalid="ignore"):
        exact = array.astype(np.float64)
        last_place = np.maximum(np.frexp(exact)[1] - 8, -133)
        rounded = np.ldexp(np.rint(np.ldexp(exact, -last_place)), last_place).astype(np.float32)
    return np.asarray(rounded.view(np.uint32) >> 16, np.uint16).view(DTYPES[BFLOAT16])


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype != DTYPES[BFLOAT16]:
        return array
    return np.asarray(array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)


def _converted(values: Any, port: Mapping[str, Any]) -> NDArray[Any]:
    array, dtype = np.asarray(values), np.dtype(DTYPES[port["dtype"]])
    if port["dtype"] == BFLOAT16:
        return array if array.dtype == dtype else _bfloat16(array)
    converted = np.asarray(array, dtype, order="C")
    if not (array.dtype.kind == dtype.kind == "f" or np.array_equal(array, converted)):
        raise ValueError(f"input {port['name']!r} is {dtype}, which cannot hold these {array.dtype} values")
    return converted
