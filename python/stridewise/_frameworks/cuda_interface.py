"""Reads and writes `__cuda_array_interface__`."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._typing import Format, Shape
from .numpy import format_of

_NEWEST_VERSION = 3


@dataclass(frozen=True)
class Interface:
    address: int
    shape: Shape
    strides: Shape
    dtype: np.dtype[Any]
    format: Format
    is_read_only: bool
    # None if the producer names no stream.
    stream: int | None

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape


def _dense_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _integer(name: str, what: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} has {what} {value!r}, which must be an integer") from None
    if not least <= number <= most:
        raise ValueError(f"{name} has {what} {number}, which must be from {least} to {most}")
    return number


def _integers(name: str, what: str, values: Any, least: int) -> Shape:
    if not isinstance(values, (tuple, list)):
        raise TypeError(f"{name} has {what}s {values!r}, which must be a tuple")
    return tuple(_integer(name, what, value, least) for value in values)


def _type_of(name: str, x: Any, typestr: Any) -> tuple[np.dtype[Any], Format]:
    try:
        dtype = np.dtype(str(typestr))
    except TypeError:
        raise TypeError(f"{name} has typestr {typestr!r}, which NumPy does not know") from None
    # Few producers give `descr`, so only their own `dtype` has the fields of a record.
    own = getattr(x, "dtype", None)
    has_own = isinstance(own, np.dtype) and np.dtype(own.str) == dtype
    if has_own:
        dtype = np.dtype(own)
    format = format_of(name, dtype)
    if not has_own and (isinstance(format, int) or format == "time64"):
        raise TypeError(
            f"{name} has typestr {typestr!r}, but an array of records, strings or times "
            "must also have that type as a NumPy dtype attribute"
        )
    if not dtype.isnative and not isinstance(format, int):
        raise TypeError(f"{name} has type {dtype}, but on a GPU must have the native byte order")
    return dtype, format


def interface_of(name: str, x: Any) -> Interface:
    """Refuses an interface that is malformed, or whose meaning would be lost."""
    given = x.__cuda_array_interface__
    if not isinstance(given, Mapping):
        raise TypeError(f"{name}.__cuda_array_interface__ must be a dict")
    for key in ("shape", "typestr", "data", "version"):
        if key not in given:
            raise TypeError(f"{name}.__cuda_array_interface__ has no {key!r}")
    _integer(name, "interface version", given["version"], 0, _NEWEST_VERSION)
    if given.get("mask") is not None:
        raise TypeError(f"{name} has a mask, which would be lost; drop or fill the masked values")
    dtype, format = _type_of(name, x, given["typestr"])

    shape = _integers(name, "extent", given["shape"], 0)
    if given.get("strides") is None:
        # Those of an array that is too large are refused with its size.
        strides = tuple(min(step, 2**63 - 1) for step in _dense_strides(shape, dtype.itemsize))
    else:
        strides = _integers(name, "stride", given["strides"], -(2**63))
    if len(strides) != len(shape):
        raise ValueError(f"{name} has shape {shape} but strides {strides}")

    data = given["data"]
    if not isinstance(data, (tuple, list)) or len(data) != 2:
        raise TypeError(f"{name} has data {data!r}, which must be an address and a read-only flag")
    address = _integer(name, "address", 0 if data[0] is None else data[0], 0)
    if address == 0 and 0 not in shape:
        raise ValueError(f"{name} has elements, but its address is null")

    # The protocol forbids stream 0, since it is ambiguous, but Numba gives it.
    stream = _integer(name, "stream", given.get("stream") or 0, 0) or None
    return Interface(address, shape, strides, dtype, format, bool(data[1]), stream)


@dataclass(frozen=True, eq=False)
class CudaArray:
    """A dense, row-major result on a GPU, which other packages take by its interface."""

    owner: object
    address: int
    shape: Shape
    dtype: np.dtype[Any]
    gpu: int | None

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (0 if 0 in self.shape else self.address, False),
            "strides": None,
            "stream": None,
            "version": _NEWEST_VERSION,
        }

    def __getitem__(self, first: slice) -> "CudaArray":
        """`x[:n]`, with which native/counted_results.cpp drops the entries that it did not need."""
        if not isinstance(first, slice) or first != slice(first.stop) or not self.shape:
            raise TypeError("this result takes only [:n]; wrap it with cupy.asarray or the like")
        return replace(self, shape=(len(range(self.shape[0])[first]), *self.shape[1:]))
