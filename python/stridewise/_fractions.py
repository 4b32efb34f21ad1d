"""Reads the argument `q` of the quantiles and percentiles."""

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._typing import Shape


class Fractions(NamedTuple):
    values: list[float]
    shape: Shape
    # The real type that NumPy promotes a result with. A number of Python's has none.
    type: str | None
    are_integers: bool


def fractions_of(q: Any, whole: int = 1) -> Fractions:
    """`q` counts parts of `whole`."""
    is_number = type(q) in (int, float)
    given = Fractions([q], (), None, type(q) is int) if is_number else _of_array(q)
    for value in given.values:
        if not 0 <= value <= whole:
            verb = "holds" if given.shape else "is"
            rule = f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range"
            raise ValueError(f"{rule} [0, {whole}], but q {verb} {value}")
    if whole == 1:
        return given
    return Fractions([value / whole for value in given.values], given.shape, given.type, False)


def _of_array(q: Any) -> Fractions:
    elements, own, shape = _native.fetch("q", q)
    are_integers = "int" in own or own == "bool"
    if not are_integers and "float" not in own:
        raise TypeError(f"q has type {own}, but must hold real numbers")
    if own == "bfloat16":  # NumPy lacks it. It is the upper half of a float32.
        numbers = (elements.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        numbers = elements.view(own)
    values = numbers.ravel().tolist()
    return Fractions(values, shape, "float64" if are_integers else own, are_integers)
