import sys
from typing import Any

import numpy as np

from .._native import View, as_dlpack, view_of_capsule
from .._queues import device_id, own_queue
from .._typing import WRITES, Format, Shape, Use
from .base import Maker, on_rocm

# DLPack's device types: host memory, also pinned by CUDA or ROCm; CUDA's, also managed; ROCm's.
_ON_HOST = (1, 3, 11)
_ON_CUDA = (2, 13)
_ON_ROCM = 10
# A tensor's flags.
_READ_ONLY = 1
_COPIED = 2


def _gpu_of(name: str, kind: int, number: int) -> int | None:
    if kind == _ON_ROCM:
        raise on_rocm(name)
    if kind not in _ON_HOST + _ON_CUDA:
        raise ValueError(
            f"{name} is on a device of DLPack's type {int(kind)}, "
            "but must be on the CPU or a CUDA device"
        )
    return int(number) if kind in _ON_CUDA else None


class DLPack(Maker):
    """Any other producer. It offers no stream or allocator, so calls use our own, and wait."""

    title = "DLPack"

    def gpu(self, name: str, x: Any) -> int | None:
        try:
            kind, number = x.__dlpack_device__()
        except BufferError as problem:
            raise ValueError(f"{name} is not on one device: {problem}") from problem
        return _gpu_of(name, kind, number)

    def view(self, name: str, x: Any, use: Use) -> View:
        gpu = self.gpu(name, x)
        # The producer makes this stream wait for whatever is still writing the array.
        stream = {} if gpu is None else {"stream": self.queue(gpu).stream}
        try:
            try:
                capsule = x.__dlpack__(**stream, max_version=(1, 0), copy=False)
            except TypeError:  # It is older than those two arguments.
                capsule = x.__dlpack__(**stream)
        except BufferError as problem:
            raise ValueError(f"{name} cannot be shared through DLPack: {problem}") from problem
        view, kind, number, flags = view_of_capsule(name, capsule)
        if (found := _gpu_of(name, kind, number)) != gpu:
            raise ValueError(
                f"{name} says that it is on {device_id(gpu)}, "
                f"but gave a tensor on {device_id(found)}"
            )
        if use in WRITES and flags & _READ_ONLY:
            raise ValueError(f"{name} is read-only")
        if use in WRITES and flags & _COPIED:
            raise ValueError(f"{name} gave a copy of itself, so what is written would be lost")
        return view

    def type_of(self, x: Any, format: Format) -> Any:
        return format

    def empty(self, shape: Shape, dtype: Any, gpu: int | None) -> Any:
        return own_queue(device_id(gpu)).empty(shape, dtype)

    def address(self, room: Any) -> int:
        return int(room.address)

    def result(self, room: Any, like: Any, gpu: int | None) -> Any:
        exported = as_dlpack(room, gpu)
        if hasattr(like, "__array_namespace__"):
            home = like.__array_namespace__()
        else:
            home = sys.modules.get(type(like).__module__.partition(".")[0])
        if from_dlpack := getattr(home, "from_dlpack", None):
            return from_dlpack(exported)
        return np.from_dlpack(exported) if gpu is None and room.format != "bfloat16" else exported
