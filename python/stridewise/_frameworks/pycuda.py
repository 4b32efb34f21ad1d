import math
from typing import Any

import numpy as np

from .._native import Queue
from .._queues import stream_queue
from .._typing import Shape
from . import cuda_driver
from .cuda_arrays import CudaArrays
from .cuda_interface import CudaArray, interface_of


class PyCUDA(CudaArrays):
    """`pycuda.autoinit` makes a context of its own, whose memory our own queue may not touch.

    So calls join the default stream of the current context, as PyCUDA's own operations do.
    """

    title = "PyCUDA"

    def __init__(self) -> None:
        import pycuda.driver
        import pycuda.gpuarray

        self._driver = pycuda.driver
        self._array = pycuda.gpuarray.GPUArray

    def gpu(self, name: str, x: Any) -> int:
        owner = self.place_of(name, interface_of(name, x))
        current = cuda_driver.current_place()
        if current is None or owner not in (current, (current.gpu, None)):
            raise ValueError(
                f"{name} belongs to a CUDA context that is not current in this thread; "
                "push that context first"
            )
        return current.gpu

    def wait_for_producer(self, name: str, x: Any, stream: int | None) -> None:
        # An array does not know which streams are writing it.
        cuda_driver.wait_for_context()

    def queue(self, gpu: int) -> Queue:
        return stream_queue(gpu, 0, self.scratch)

    def empty(self, shape: Shape, dtype: Any, gpu: int | None) -> CudaArray:
        dtype = np.dtype(dtype)
        size = math.prod(shape) * dtype.itemsize
        if size == 0:
            return CudaArray(None, 0, shape, dtype, gpu)
        try:
            # Freeing this waits for the context's work, so it serves as scratch too.
            memory = self._driver.mem_alloc(size)
        except self._driver.MemoryError as problem:  # It is not Python's MemoryError.
            raise MemoryError(f"PyCUDA has no room for {size} bytes") from problem
        return CudaArray(memory, int(memory), shape, dtype, gpu)

    def result(self, room: Any, like: Any, gpu: int | None) -> Any:
        return self._array(room.shape, room.dtype, like.allocator, gpudata=room.owner)
