"""Checks options as the extension does, but while a call is traced."""

import operator
from typing import Any, get_args

import numpy as np

from .._typing import Method, Nans, Op, Side

_WORDS = {"nans": Nans, "op": Op, "side": Side, "method": Method}
_FLAGS = ("descending", "largest", "exclusive", "keepdims", "check")
_COUNTS = ("k", "size", "length", "minlength")


def checked(name: str, value: Any) -> Any:
    """An option as an operator takes it. `argsort_by` has lists of some."""
    if name in ("descending", "nans") and isinstance(value, (list, tuple)):
        return [checked(name, each) for each in value]
    if name in _FLAGS or name.startswith("return_"):
        if value not in (False, True):
            raise TypeError(f"{name} is {value!r} but must be True or False")
        return bool(value)
    if value is None:
        return None
    if name in _WORDS and value not in (words := get_args(_WORDS[name])):
        allowed = ", ".join(map(repr, words[:-1])) + f" or {words[-1]!r}"
        raise ValueError(f"{name} is {value!r} but must be {allowed}")
    if name == "bits":
        if not isinstance(value, (list, tuple)) or len(value) != 2:
            raise TypeError(f"bits is {value!r} but must be a pair (begin, end)")
        return [_integer(name, each) for each in value]
    if name in _COUNTS and not is_symbol(value):
        value = _integer(name, value)
        if value < 0:
            raise ValueError(f"{name} is {value} but must not be negative")
    return value


def is_symbol(value: Any) -> bool:
    """Whether it is a number that PyTorch's compiler lets vary, unless something reads it."""
    return type(value).__name__ in ("SymInt", "SymFloat")


def constant(value: Any) -> Any:
    """Reads the symbols in it, so that the call is compiled again if they change."""
    if isinstance(value, (list, tuple)):
        return [constant(each) for each in value]
    if is_symbol(value):
        return int(value) if type(value).__name__ == "SymInt" else float(value)
    return value


def axis_in(axis: Any, rank: int) -> int:
    """Counted from the start."""
    number = _integer("axis", axis)
    if not -rank <= number < rank:
        raise np.exceptions.AxisError(number, rank)
    return number % rank


def axes_in(axes: Any, rank: int) -> list[int]:
    """In ascending order. None means all."""
    if axes is None:
        return list(range(rank))
    found = sorted(axis_in(a, rank) for a in (axes if isinstance(axes, (list, tuple)) else [axes]))
    if len(set(found)) < len(found):
        raise ValueError(f"axis is {axes}, which names an axis twice")
    return found


def _integer(name: str, value: Any) -> int:
    try:
        if not isinstance(value, (bool, np.bool_)):
            return operator.index(value)
    except TypeError:
        pass
    raise TypeError(f"{name} is {value!r} but must be an integer that is known before the call")
