from typing import Any

from .._native import Queue, View, view_at
from .._queues import stream_queue
from .._typing import WRITES, Shape, Use
from .base import Maker, on_rocm
from .numpy import format_of, has_gaps


class CuPy(Maker):
    """Reads pointer, strides and stream directly: CuPy has exported wrong strides by DLPack."""

    title = "CuPy"

    def __init__(self) -> None:
        import cupy

        self._cupy = cupy

    def gpu(self, name: str, x: Any) -> int:
        if self._cupy.cuda.runtime.is_hip:
            raise on_rocm(name)
        return int(x.device.id)

    def view(self, name: str, x: Any, use: Use) -> View:
        if use in WRITES and has_gaps(x.dtype):
            raise TypeError(
                f"{name} has gaps between its fields, which would be overwritten; "
                "view it as a type without gaps"
            )
        return view_at(name, x, x.data.ptr, format_of(name, x.dtype), x.shape, x.strides, 1)

    def empty(self, shape: Shape, dtype: Any, gpu: int | None) -> Any:
        with self._cupy.cuda.Device(gpu):
            return self._cupy.empty(shape, dtype)

    def scratch(self, gpu: int, size: int) -> tuple[object, int]:
        cuda = self._cupy.cuda
        if not cuda.get_current_stream(gpu).is_capturing():
            return super().scratch(gpu, size)
        # CuPy's pool would hand the block out again while the graph lives. This is the graph's own.
        with cuda.Device(gpu):
            block = cuda.malloc_async(size)
        return block, int(block.ptr)

    def queue(self, gpu: int) -> Queue:
        return stream_queue(gpu, self._cupy.cuda.get_current_stream(gpu).ptr, self.scratch)

    def address(self, room: Any) -> int:
        return int(room.data.ptr)
