"""Devices, and what this installation holds."""

from __future__ import annotations

import os
from typing import Any

from . import _native
from ._typing import AnyArray

_NEEDS = {
    "cuda": "the CUDA back end needs the CUDA toolkit, with nvcc on the path",
    "opencl": "the OpenCL back end needs OpenCL's headers (opencl-c-headers on Debian)",
    "highway": "sorting with SIMD on the CPU needs Highway (libhwy-dev on Debian)",
    "jax": "arrays that JAX traces or shards need the headers of jaxlib 0.10 or later",
    "command": "the stridewise command needs CLI11 (libcli11-dev on Debian)",
}


class Device(str):
    """A device's id, such as "cuda:0", which also describes it.

    >>> Device("cpu").limits["memory_bytes"] > 0
    True
    """

    __slots__ = ()

    def __new__(cls, id: str) -> Device:
        return super().__new__(cls, _native.Device(str(id)).id)

    @property
    def id(self) -> str:
        return str(self)

    @property
    def name(self) -> str:
        """What its maker calls it."""
        return _native.Device(self.id).name

    @property
    def limits(self) -> dict[str, Any]:
        """What its driver reports, under the names of the C++ `device_limits`."""
        return _native.Device(self.id).limits


def devices() -> list[Device]:
    """Returns CUDA's GPUs, OpenCL's GPUs, the CPU, and OpenCL's other devices. It starts drivers.

    >>> "cpu" in devices()
    True
    """
    return [Device(found.id) for found in _native.Device.all()]


def wait(x: AnyArray) -> None:
    """Waits for the current stream of the device that holds `x`.

    Raises IndexError, once, if a call with `check=False` met an index or a segment offset out of
    range, on that stream or in a graph. Only calls on the GPU arrays of PyTorch, CuPy and PyCUDA
    return before they are done.

    >>> import numpy as np
    >>> wait(np.arange(3))
    """
    _native.wait(x)


def max_threads() -> int:
    """Returns the most threads that a call uses on the CPU, the caller's among them.

    At first it is `OMP_NUM_THREADS`, or else the number of cores that the process may run on.

    >>> max_threads() >= 1
    True
    """
    return _native.max_threads()


def set_max_threads(count: int) -> None:
    """Changes `max_threads` for the whole process.

    >>> set_max_threads(max_threads())
    """
    _native.set_max_threads(count)


def include_dir() -> str:
    """Returns the folder with `stridewise/stridewise.hpp` and `stridewise.clh`, for your kernels.

    >>> os.path.isfile(os.path.join(include_dir(), "stridewise.clh"))
    True
    """
    return os.path.join(os.path.dirname(_native.__file__), "include")


def left_out() -> dict[str, str]:
    """Returns the parts that this installation was built without, and what each needs.

    >>> set(left_out()) <= {"cuda", "opencl", "highway", "command", "jax"}
    True
    """
    return {part: _NEEDS[part] for part in _native.left_out.split()}
