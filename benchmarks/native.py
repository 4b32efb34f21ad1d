"""Calls the functions of the modules that are built from native/."""

import ctypes
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # A NumPy array, a PyTorch tensor or a Buffer.
Work = Callable[[], Any]


class Context(ctypes.Structure):
    _fields_ = (("queue", ctypes.c_void_p), ("stream", ctypes.c_void_p))


class _Array(ctypes.Structure):
    _fields_ = (
        ("memory", ctypes.c_void_p),
        ("is_opencl", ctypes.c_bool),
        ("type", ctypes.c_char_p),
        ("size", ctypes.c_int64),
        ("rank", ctypes.c_int64),
        ("extents", ctypes.POINTER(ctypes.c_int64)),
        ("byte_strides", ctypes.POINTER(ctypes.c_int64)),
    )


@dataclass(frozen=True)
class Buffer:
    """An array in an OpenCL buffer."""

    handle: int
    dtype: str
    shape: Sequence[int]
    strides: Sequence[int]

    def transpose(self, axes: Sequence[int]) -> "Buffer":
        shape, strides = ([values[axis] for axis in axes] for values in (self.shape, self.strides))
        return Buffer(self.handle, self.dtype, shape, strides)


def type_of(x: Array) -> str:
    return str(x.dtype).removeprefix("torch.")


def _describe(x: Array) -> _Array:
    if isinstance(x, Buffer):
        memory, strides = x.handle, x.strides
    elif isinstance(x, np.ndarray):
        memory, strides = x.ctypes.data, x.strides
    else:
        memory, strides = x.data_ptr(), [stride * x.itemsize for stride in x.stride()]
    rank, size = len(x.shape), math.prod(x.shape)
    extents, steps = ((ctypes.c_int64 * rank)(*values) for values in (x.shape, strides))
    return _Array(memory, isinstance(x, Buffer), type_of(x).encode(), size, rank, extents, steps)


def _converted(argument: Any) -> Any:
    if isinstance(argument, str):
        return argument.encode()
    return ctypes.byref(_describe(argument)) if hasattr(argument, "shape") else argument


class Module:
    def __init__(self, path: Path) -> None:
        self.functions = ctypes.CDLL(str(path))

    def bind(self, name: str, context: Context, *arguments: Any) -> Work:
        """A call whose arguments are already converted. It keeps its arrays alive."""
        function = self.functions[name]
        function.restype = ctypes.c_char_p
        converted = (ctypes.byref(context), *map(_converted, arguments))

        def work(_owners: object = arguments) -> None:
            if failure := function(*converted):
                raise RuntimeError(f"{name}: {failure.decode()}")

        return work

    def text(self, name: str) -> str:
        function = self.functions[name]
        function.restype = ctypes.c_char_p
        return str(function().decode())

    def version(self, name: str, *units: int) -> str:
        """Spells out a version that is packed into one number, as 3.6.0 is into 300600."""
        rest, parts = self.functions[name](), []
        for unit in units:
            part, rest = divmod(rest, unit)
            parts.append(str(part))
        return ".".join(parts)


class Build:
    """A build folder that was configured with STRIDEWISE_BENCHMARKS."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        modules = (self.folder / "benchmarks").glob("*.so")
        self._paths = {path.stem: path for path in modules}
        self._loaded: dict[str, Module] = {}

    def has(self, name: str) -> bool:
        return name in self._paths

    def module(self, name: str) -> Module:
        if not self.has(name):
            raise FileNotFoundError(f"{self.folder} has no benchmarks/{name}.so")
        if name not in self._loaded:
            self._loaded[name] = Module(self._paths[name])
        return self._loaded[name]
