import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._modules import is_a
from .._native import View, type_names, view_of_numpy
from .._typing import WRITES, Format, Use
from .base import Framework

_formats: dict[np.dtype[Any], str] = {}


def format_of(name: str, dtype: np.dtype[Any]) -> Format:
    """The library's name for a type in either byte order, or its size if it can only be moved."""
    if known := _formats.get(dtype):
        return known
    if dtype.kind == "T":
        raise TypeError(f"{name} holds strings of any length; convert it to a type such as U10")
    if dtype.hasobject:
        raise TypeError(f"{name} holds Python objects (dtype {dtype}), but must hold numbers")
    if dtype.char in "gG" and dtype.name not in type_names:
        raise TypeError(f"{name} holds long doubles ({dtype}); convert it to 64-bit parts")
    if dtype.kind in "mM" or dtype.name in type_names:
        known = _formats[dtype] = "time64" if dtype.kind in "mM" else dtype.name
        return known
    return dtype.itemsize


@functools.lru_cache
def has_gaps(dtype: np.dtype[Any]) -> bool:
    """Whether a record has bytes that belong to no field, as a selection of fields has."""
    return dtype.names is not None and not _bytes_in_fields(dtype).all()


def _bytes_in_fields(dtype: np.dtype[Any]) -> NDArray[np.bool_]:
    if dtype.subdtype:
        element, shape = dtype.subdtype
        return np.tile(_bytes_in_fields(element), math.prod(shape))
    if dtype.fields is None or dtype.kind != "V":
        return np.ones(dtype.itemsize, bool)
    used = np.zeros(dtype.itemsize, bool)
    for field, offset, *_ in dtype.fields.values():
        used[offset : offset + field.itemsize] |= _bytes_in_fields(field)
    return used


def refuse_masked(name: str, x: object) -> None:
    if is_a(x, "numpy.ma", "MaskedArray"):
        raise TypeError(
            f"{name} is a masked array, whose mask would be lost; "
            "pass its .filled(value) or .compressed()"
        )


class NumPy(Framework):
    title = "NumPy"

    def gpu(self, name: str, x: Any) -> None:
        return None

    def view(self, name: str, x: Any, use: Use) -> View:
        if use in WRITES and not x.flags.writeable:
            raise ValueError(f"{name} is read-only")
        return view_of_numpy(x, format_of(name, x.dtype))

    def plain(self, x: Any, use: Use) -> Any:
        dtype = x.dtype
        if dtype.kind == "U":  # Strings are moved whole, in either byte order.
            return x
        if dtype.names is not None and dtype.kind != "V":
            dtype = np.dtype(dtype.str)  # A number with fields, whose `isnative` speaks of those.
        if dtype.names is None:
            return x if dtype.isnative else x.astype(dtype.newbyteorder("="))
        # Records are moved whole, but the gaps between their fields may hold another view's.
        return x.copy() if use in WRITES and has_gaps(dtype) else x
