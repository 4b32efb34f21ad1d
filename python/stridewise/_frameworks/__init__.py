"""Finds the framework of an array. None is imported: to have made an array, it already was."""

import functools
from typing import Any

import numpy as np

from .._columns import is_arrow
from .._modules import is_a
from .base import Framework
from .cuda_arrays import CudaArrays
from .cupy import CuPy
from .dlpack import DLPack
from .jax import Jax
from .numpy import NumPy, refuse_masked
from .pycuda import PyCUDA
from .torch import PyTorch

NUMPY = NumPy()

_known: dict[type, Framework | None] = {np.ndarray: NUMPY}


def framework_of(name: str, x: object) -> Framework | None:
    """None if `x` is not an array."""
    try:
        found = _known[type(x)]
    except KeyError:
        found = _known[type(x)] = _identify(name, x)
    # This is often an attribute of the object, so its type does not say.
    if found is None and hasattr(x, "__cuda_array_interface__"):
        return _the(CudaArrays)
    return found


def type_name(dtype: Any) -> str:
    """NumPy's name for a type of any framework's, or for a text that it knows."""
    if is_a(dtype, "torch", "dtype"):
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)


@functools.cache
def _the(framework: type[Framework]) -> Framework:
    return framework()


def _identify(name: str, x: object) -> Framework | None:
    if isinstance(x, np.ndarray):
        refuse_masked(name, x)
        return NUMPY
    if is_a(x, "torch", "Tensor"):
        return _the(PyTorch)
    if is_a(x, "cupy", "ndarray"):
        return _the(CuPy)
    if is_a(x, "pycuda.gpuarray", "GPUArray"):
        return _the(PyCUDA)
    if is_a(x, "jax", "Array") or is_a(x, "jax.core", "Tracer"):
        return _the(Jax)
    # Arrow's arrays offer DLPack, but only for some types, and they must never be written.
    if is_arrow(x) or isinstance(x, np.generic):
        return None
    return _the(DLPack) if hasattr(x, "__dlpack__") else None
