"""The peers of layouts.py behind one interface: PyTorch on a GPU, and NumPy on the CPU."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Array = Any


class NumPy:
    def __init__(self) -> None:
        self.name = f"NumPy {np.__version__}"
        self.random = np.random.default_rng(0)

    def numbers(self, shape: Sequence[int], dtype: str) -> Array:
        if "int" in dtype:
            return self.random.integers(100, size=shape, dtype=np.dtype(dtype))
        return self.random.standard_normal(shape, dtype=np.float32).astype(dtype)

    def indices(self, shape: Sequence[int], extent: int) -> Array:
        return self.random.integers(extent, size=shape)

    def full(self, shape: Sequence[int], dtype: str, value: int) -> Array:
        return np.full(shape, value, dtype)

    def permuted(self, array: Array, axes: Sequence[int]) -> Array:
        return array.transpose(axes)

    def memory(self, array: Array) -> tuple[int, Sequence[int]]:
        """The address and the byte strides."""
        return array.ctypes.data, array.strides

    def run(self, call: str, source: Array, indices: Array, target: Array, axis: int) -> Array:
        if call == "take":  # It has no `out`.
            return np.take_along_axis(source, indices, axis)
        if call == "copy":
            np.copyto(target, source)
        elif call == "fill":
            target.fill(7)
        elif call == "max":
            np.max(source, axis, out=target)
        else:
            (np.sum if call == "sum" else np.cumsum)(source, axis, target.dtype, target)
        return target

    def median_time(self, work: Callable[[], object], repeats: int) -> float:
        times = []
        for _ in range(repeats + 1):
            start = time.perf_counter()
            work()
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times[1:])


class PyTorch:
    def __init__(self) -> None:
        import torch

        self.torch = torch
        self.name = f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}"
        torch.set_default_device("cuda:0")

    def numbers(self, shape: Sequence[int], dtype: str) -> Array:
        values = self.indices(shape, 100) if "int" in dtype else self.torch.randn(shape)
        return values.to(getattr(self.torch, dtype))

    def indices(self, shape: Sequence[int], extent: int) -> Array:
        return self.torch.randint(extent, shape)

    def full(self, shape: Sequence[int], dtype: str, value: int) -> Array:
        return self.torch.full(shape, value, dtype=getattr(self.torch, dtype))

    def permuted(self, array: Array, axes: Sequence[int]) -> Array:
        return array.permute(axes)

    def memory(self, array: Array) -> tuple[int, Sequence[int]]:
        """The address and the byte strides, once the array is written."""
        self.torch.cuda.synchronize()
        return array.data_ptr(), [stride * array.itemsize for stride in array.stride()]

    def run(self, call: str, source: Array, indices: Array, target: Array, axis: int) -> Array:
        if call == "copy":
            return target.copy_(source)
        if call == "fill":
            return target.fill_(7)
        if call == "take":
            return self.torch.gather(source, axis, indices, out=target)
        if call == "max":
            return self.torch.amax(source, axis, out=target)
        function = self.torch.sum if call == "sum" else self.torch.cumsum
        return function(source, axis, dtype=target.dtype, out=target)

    def median_time(self, work: Callable[[], object], repeats: int) -> float:
        start, stop = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
        times: list[float] = []
        for _ in range(repeats + 1):
            self.torch.cuda.synchronize()
            start.record()
            work()
            stop.record()
            stop.synchronize()
            times.append(start.elapsed_time(stop))
        return statistics.median(times[1:])
