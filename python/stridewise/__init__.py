"""Stable sorts, selection, search, scans and scatters for NumPy, PyTorch, CuPy and JAX.

An array is used where it lies, whatever its strides, and a result is the same kind of array on the
same device. Every sort gives the same order on every device.

>>> import stridewise as sw
>>> sw.argsort([30, 10, 20, 10])
array([1, 3, 2, 0])
"""

from . import _casts, _conversion, _frameworks, _native, _queues
from ._acceleration import Acceleration, accelerate_torch, load_torch_operators
from ._compaction import compress, flatnonzero, reduce_by_key, run_lengths, unique
from ._elements import copy, reduce, scan, take, take_along_axis
from ._native import version as __version__
from ._quantiles import median, nanmedian, nanpercentile, nanquantile, percentile, quantile
from ._scatters import bincount, put_along_axis, scatter
from ._searches import searchsorted
from ._selection import argmax, argmin, kth_value, top_k
from ._sorts import argsort, argsort_by, sort, sort_by_key, sort_with_indices
from ._system import Device, devices, include_dir, left_out, max_threads, set_max_threads, wait

__all__ = [
    "Acceleration",
    "Device",
    "__version__",
    "accelerate_torch",
    "argmax",
    "argmin",
    "argsort",
    "argsort_by",
    "bincount",
    "compress",
    "copy",
    "devices",
    "flatnonzero",
    "include_dir",
    "kth_value",
    "left_out",
    "load_torch_operators",
    "max_threads",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "percentile",
    "put_along_axis",
    "quantile",
    "reduce",
    "reduce_by_key",
    "run_lengths",
    "scan",
    "scatter",
    "searchsorted",
    "set_max_threads",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "take",
    "take_along_axis",
    "top_k",
    "unique",
    "wait",
]

_native.set_hooks(
    NUMPY=_frameworks.NUMPY,
    framework_of=_frameworks.framework_of,
    converted=_conversion.converted,
    cast_like=_casts.cast_like,
    in_one_unit=_casts.in_one_unit,
    own_queue=_queues.own_queue,
    type_name=_frameworks.type_name,
)
