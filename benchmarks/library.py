"""Times the calls in layout_calls.cpp on arrays of PyTorch's or NumPy's."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

from layout_frameworks import Array, NumPy, PyTorch


class ForeignArray(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_char_p),
        ("rank", ctypes.c_int64),
        ("extents", ctypes.POINTER(ctypes.c_int64)),
        ("byte_strides", ctypes.POINTER(ctypes.c_int64)),
    )


class Library:
    def __init__(self, path: Path, framework: NumPy | PyTorch, device: str, repeats: int) -> None:
        self.framework = framework
        self.device = device
        self.repeats = repeats
        self.module = ctypes.CDLL(str(path.resolve()))
        self.module.time_call.restype = ctypes.c_double

    def time(self, call: str, arrays: Sequence[Array], axis: int = 0) -> float:
        """The median milliseconds of a call on a source, indices or offsets, and a target."""
        described = []
        for array in arrays:
            address, strides = self.framework.memory(array)
            name = str(array.dtype).removeprefix("torch.").encode()
            integers = ctypes.c_int64 * array.ndim
            foreign = ForeignArray(
                address, name, array.ndim, integers(*array.shape), integers(*strides)
            )
            described.append(ctypes.pointer(foreign))
        median: float = self.module.time_call(
            self.device.encode(), call.encode(), *described, axis, self.repeats
        )
        if median < 0:
            raise SystemExit(1)
        return median
