"""The operators. Their arguments have the names of the public functions'."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .._typing import Spec
from . import derivatives as d
from . import results
from .axes import Axes, Lanes, Scatter, Search, SortedLanes, Take
from .base import Arguments, Operators, Outline
from .linear import Linear

Derivative = Callable[[Operators, Arguments, Sequence[Any]], Linear]


def _always(a: Arguments) -> bool:
    return True


def _never(a: Arguments) -> bool:
    return False


def _adds(a: Arguments) -> bool:
    return a.op in (None, "sum")


@dataclass(frozen=True)
class Operator:
    name: str
    # In PyTorch's notation, with the arrays first.
    signature: str
    results: Callable[[Operators, Arguments], list[Spec]]
    axes: Axes = field(default_factory=Axes)
    # For each array that has one: the number of the result that depends on it, and how.
    derivatives: Mapping[str, tuple[int, Derivative]] = field(default_factory=dict)
    is_linear: Callable[[Arguments], bool] = _never
    # Whether its own indices tell where each value came from.
    gives_sources: bool = False

    @cached_property
    def parameters(self) -> list[str]:
        return [each.split()[1] for each in self.signature.split(", ")]

    @cached_property
    def arrays(self) -> list[str]:
        return self.parameters[: self.signature.count("Tensor")]

    def kept_for_derivative(
        self, on: Operators, a: Arguments, found: Sequence[Any]
    ) -> tuple[Arguments, list[Any]]:
        """The arguments and results, with outlines for the arrays that may change meanwhile."""

        def outlined(x: Any) -> Any:
            return x if x is None or not on.is_inexact(x) else Outline(x.shape, x.dtype)

        if self.gives_sources or self.is_linear(a):
            a = a.but(**{name: outlined(getattr(a, name)) for name in self.arrays})
        return a, [outlined(x) if self.gives_sources else Outline(x.shape, x.dtype) for x in found]

    def batch(
        self, on: Operators, a: Arguments, batched: Sequence[str], size: Any
    ) -> tuple[Sequence[Any], list[int | None]]:
        """The results for arrays with an axis of `size` in front, and where each has that axis."""
        if (one_call := self.axes.batch(on, a, batched, size)) is None:
            if getattr(a, "size", getattr(a, "length", 0)) is None:
                option = "size" if hasattr(a, "size") else "length"
                raise ValueError(f"{self.name} needs {option}= under vmap")
            stacked = on.each(self.name, a, batched, size)
            return stacked, [0] * len(stacked)
        found = on.apply(self.name, one_call[0])
        return found, [one_call[1] if x.ndim else None for x in found]


_SEGMENTS = "Tensor? segments, int axis, str check"
_SEGMENTED = f"Tensor x, {_SEGMENTS}"
_SORT = f"{_SEGMENTED}, bool descending, str nans, int[]? bits"
_INDEXED = "Tensor x, Tensor indices, int axis, str check"
_TYPE = "str? dtype"
_SIZE = "SymInt? size"

_ALL = [
    # It is differentiated as the next.
    Operator("sort", _SORT, results.sort, SortedLanes()),
    Operator(
        "sort_with_indices",
        f"{_SORT}, {_TYPE}",
        results.sort_with_indices,
        SortedLanes(),
        {"x": (0, d.of_picked)},
        gives_sources=True,
    ),
    Operator("argsort", f"{_SORT}, {_TYPE}", results.argsort, SortedLanes()),
    Operator(
        "argsort_by",
        f"Tensor[] keys, {_SEGMENTS}, bool[] descending, str[] nans, {_TYPE}",
        results.argsort_by,
        SortedLanes(["keys"]),
    ),
    Operator(
        "top_k",
        f"Tensor x, SymInt k, int axis, bool largest, str nans, {_TYPE}",
        results.top_k,
        Lanes(),
        {"x": (0, d.of_picked)},
        gives_sources=True,
    ),
    Operator(
        "kth_value",
        f"Tensor x, SymInt k, int axis, bool descending, str nans, {_TYPE}",
        results.kth_value,
        Lanes(),
        {"x": (0, d.of_kth_value)},
        gives_sources=True,
    ),
    Operator("argmax", f"Tensor x, int axis, {_TYPE}", results.argmax, Lanes()),
    Operator("argmin", f"Tensor x, int axis, {_TYPE}", results.argmax, Lanes()),
    Operator(
        "quantile",
        "Tensor x, float[] q, int axis, str method, bool skip_nans",
        results.quantile,
        Lanes(leading=1),
        {"x": (0, d.of_quantile)},
    ),
    Operator(
        "median",
        "Tensor x, int axis, bool skip_nans",
        results.median,
        Lanes(),
        {"x": (0, d.of_median)},
    ),
    Operator(
        "take_along_axis",
        _INDEXED,
        results.take_along_axis,
        Lanes(["x", "indices"], broadcasts=True),
        {"x": (0, d.of_take_along_axis)},
        _always,
    ),
    Operator("take", _INDEXED, results.take, Take(), {"x": (0, d.of_take)}, _always),
    Operator(
        "reduce",
        f"{_SEGMENTED}, str op, {_TYPE}",
        results.reduce,
        Lanes(),
        {"x": (0, d.of_reduce)},
        _adds,
    ),
    Operator(
        "scan",
        f"{_SEGMENTED}, str op, bool exclusive, {_TYPE}",
        results.scan,
        Lanes(),
        {"x": (0, d.of_scan)},
        _adds,
    ),
    Operator(
        "searchsorted",
        f"Tensor a, Tensor v, str side, bool descending, str nans, {_TYPE}",
        results.searchsorted,
        Search(),
    ),
    Operator(
        "compress",
        f"Tensor x, Tensor condition, int axis, {_SIZE}",
        results.compress,
        Lanes(),
        {"x": (0, d.of_compress)},
        _always,
    ),
    Operator("flatnonzero", f"Tensor x, {_SIZE}", results.flatnonzero),
    Operator(
        "unique",
        f"Tensor x, bool return_index, bool return_inverse, bool return_counts, int axis, {_SIZE}",
        results.unique,
        derivatives={"x": (0, d.of_unique)},
    ),
    Operator(
        "run_lengths",
        f"Tensor x, {_SIZE}",
        results.run_lengths,
        derivatives={"x": (0, d.of_run_lengths)},
        gives_sources=True,
    ),
    Operator(
        "reduce_by_key",
        f"Tensor keys, Tensor values, str op, {_SIZE}, {_TYPE}",
        results.reduce_by_key,
        derivatives={"keys": (0, d.of_distinct_keys), "values": (1, d.of_values_by_key)},
    ),
    Operator(
        "bincount",
        f"Tensor x, Tensor? weights, SymInt minlength, SymInt? length, str check, {_TYPE}",
        results.bincount,
        derivatives={"weights": (0, d.of_bincount)},
        is_linear=_always,
    ),
    Operator(
        "scatter",
        "Tensor x, Tensor indices, Tensor values, str? op, str check",
        results.scatter,
        Scatter(),
        {"x": (0, d.of_scattered_into), "values": (0, d.of_scattered_values)},
        _adds,
    ),
]
OPERATORS = {operator.name: operator for operator in _ALL}


def tangents_of(
    on: Operators, operator: Operator, a: Arguments, found: Sequence[Any], given: Mapping[str, Any]
) -> list[Any]:
    """Those of the results, from those of some arrays. None stands for zeros."""
    tangents: list[Any] = [None] * len(found)
    for name, tangent in given.items():
        number, derivative = operator.derivatives[name]
        dtype = found[number].dtype
        term = on.cast(derivative(on, a, found).forward(on.cast(tangent, dtype)), dtype)
        tangents[number] = term if tangents[number] is None else tangents[number] + term
    return tangents


def gradient_of(
    on: Operators,
    operator: Operator,
    a: Arguments,
    found: Sequence[Any],
    name: str,
    given: Sequence[Any],
) -> Any:
    """That of one array, from those of the results. None stands for zeros."""
    number, derivative = operator.derivatives[name]
    if given[number] is None:
        return None
    return on.cast(derivative(on, a, found).backward(given[number]), getattr(a, name).dtype)
