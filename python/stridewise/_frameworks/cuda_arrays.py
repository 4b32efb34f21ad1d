import sys
from dataclasses import replace
from typing import Any

import numpy as np

from .._modules import is_a
from .._native import View, view_at
from .._queues import device_id, own_queue
from .._typing import WRITES, Format, Shape, Use
from . import cuda_driver
from .base import Maker
from .cuda_interface import CudaArray, Interface, interface_of
from .numpy import format_of, has_gaps


def _is_numbas(x: object) -> bool:
    return is_a(x, "numba.cuda.cudadrv.devicearray", "DeviceNDArray")


class CudaArrays(Maker):
    """Any producer of `__cuda_array_interface__` alone. Calls use our own queue, and wait."""

    title = "__cuda_array_interface__"

    def gpu(self, name: str, x: Any) -> int | None:
        if isinstance(x, CudaArray):
            return x.gpu
        place = self.place_of(name, interface_of(name, x))
        if place.context is not None and place.context != cuda_driver.primary_context(place.gpu):
            raise ValueError(
                f"{name} belongs to another context than the primary one of "
                f"{device_id(place.gpu)}; allocate it in the primary context"
            )
        return place.gpu

    def place_of(self, name: str, interface: Interface) -> cuda_driver.Place:
        # An empty array has no memory to say where it is.
        if interface.is_empty:
            current = cuda_driver.current_place()
            return cuda_driver.Place(current.gpu if current else 0, None)
        if place := cuda_driver.place_of(interface.address):
            return place
        raise ValueError(
            f"{name} has address {interface.address:#x}, "
            "which is not device, managed or pinned memory of CUDA's"
        )

    def view(self, name: str, x: Any, use: Use) -> View:
        interface = interface_of(name, x)
        if _is_numbas(x):  # Its interface calls a broadcast array dense.
            interface = replace(interface, strides=x.strides)
        if use in WRITES and interface.is_read_only:
            raise ValueError(f"{name} is read-only")
        if use in WRITES and has_gaps(interface.dtype):
            raise TypeError(
                f"{name} has gaps between its fields, which would be overwritten; "
                "view it as a type without gaps"
            )
        self.wait_for_producer(name, x, interface.stream)
        return view_at(
            name, x, interface.address, interface.format, interface.shape, interface.strides, 1
        )

    def wait_for_producer(self, name: str, x: Any, stream: int | None) -> None:
        gpu = self.gpu(name, x)
        assert gpu is not None
        with cuda_driver.in_primary_context(gpu):
            # That should mean that nothing is pending, but Numba says so while its kernels run.
            if stream is None:
                cuda_driver.wait_for_context()
            elif cuda_driver.is_capturing(stream):
                raise ValueError(
                    f"the stream of {name} is being captured into a graph, but this call must "
                    "wait; wrap it with cupy.asarray or torch.as_tensor"
                )
            else:
                cuda_driver.wait_for_stream(stream)

    def type_of(self, x: Any, format: Format) -> Any:
        return interface_of("x", x).dtype

    def empty(self, shape: Shape, dtype: Any, gpu: int | None) -> CudaArray:
        dtype = np.dtype(dtype)
        memory = own_queue(device_id(gpu)).empty(shape, format_of("a result", dtype))
        return CudaArray(memory, memory.address, shape, dtype, gpu)

    def address(self, room: Any) -> int:
        return int(room.address)

    def result(self, room: Any, like: Any, gpu: int | None) -> Any:
        if not _is_numbas(like):
            return room
        cuda = sys.modules["numba.cuda"]
        with cuda.gpus[gpu]:
            result = cuda.as_cuda_array(room)
            # Numba reads only the typestr, which lacks the fields of a record.
            return type(result)(result.shape, result.strides, room.dtype, gpu_data=result.gpu_data)
