"""Reads the argument `q` of the quantiles and percentiles."""

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._typing import Format, Shape


class Fractions(NamedTuple):
    values: list[float]
    shape: Shape
    # None for a Python float, which has no say in the type of a result.
    type: Format | None


def fractions_of(q: Any) -> Fractions:
    values, shape, own = _numbers_up_to(1, q)
    return Fractions(values, shape, "int64" if type(q) is int else own)


def fractions_of_percents(q: Any) -> Fractions:
    values, shape, own = _numbers_up_to(100, q)
    is_integer = own is not None and "int" in str(own)
    return Fractions([value / 100 for value in values], shape, "float64" if is_integer else own)


def _numbers_up_to(most: int, q: Any) -> tuple[list[float], Shape, Format | None]:
    values, shape, own = ([q], (), None) if type(q) in (int, float) else _numbers_in(q)
    for value in values:
        if not 0 <= value <= most:
            verb = "holds" if shape else "is"
            raise ValueError(f"q {verb} {value} but must be from 0 to {most}")
    return values, shape, own


def _numbers_in(q: Any) -> tuple[list[float], Shape, Format]:
    elements, own, shape = _native.fetch("q", q)
    if own in ("bool", "complex64", "complex128", "time64"):
        raise TypeError(f"q has type {own}, but must hold real numbers")
    if own == "bfloat16":  # NumPy lacks it. It is the upper half of a float32.
        numbers = (elements.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        numbers = elements.view(own)
    return numbers.ravel().tolist(), shape, own
