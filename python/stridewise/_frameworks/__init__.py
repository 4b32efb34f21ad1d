"""Finds the framework of an array. None is imported: to have made an array, it already was."""

from typing import Any, TypeVar, cast

import numpy as np

from .._columns import is_arrow
from .._modules import is_a
from .base import Framework, Tracer
from .cuda_arrays import CudaArrays
from .cupy import CuPy
from .dlpack import DLPack
from .jax import Jax
from .numpy import NumPy, refuse_masked
from .pycuda import PyCUDA
from .torch import PyTorch

NUMPY = NumPy()

Kind = TypeVar("Kind", bound=Framework)

_instances: dict[type, Framework] = {}
_known: dict[type, Framework | None] = {np.ndarray: NUMPY}


def framework_of(name: str, x: object) -> Framework | None:
    """None if `x` is not an array."""
    try:
        found = _known[type(x)]
    except KeyError:
        found = _known[type(x)] = _identify(name, x)
    # This is often an attribute of the object, so its type does not say.
    if found is None and hasattr(x, "__cuda_array_interface__"):
        return the(CudaArrays)
    return found


def type_name(dtype: Any) -> str:
    """NumPy's name for a type of any framework's, or for a text that it knows."""
    if is_a(dtype, "torch", "dtype"):
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)


def tracer_for(x: object) -> Tracer | None:
    """The framework of `x`, if it is one that has operators."""
    if is_a(x, "torch", "Tensor"):
        return the(PyTorch)
    return the(Jax) if is_a(x, "jax", "Array") or is_a(x, "jax.core", "Tracer") else None


def the(framework: type[Kind]) -> Kind:
    """Its one instance."""
    if framework not in _instances:
        _instances.setdefault(framework, framework())
    return cast(Kind, _instances[framework])


def _identify(name: str, x: object) -> Framework | None:
    if isinstance(x, np.ndarray):
        refuse_masked(name, x)
        return NUMPY
    if tracer := tracer_for(x):
        return tracer
    if is_a(x, "cupy", "ndarray"):
        return the(CuPy)
    if is_a(x, "pycuda.gpuarray", "GPUArray"):
        return the(PyCUDA)
    # Arrow's arrays offer DLPack, but only for some types, and they must never be written.
    if is_arrow(x) or isinstance(x, np.generic):
        return None
    return the(DLPack) if hasattr(x, "__dlpack__") else None
