"""For each public function, its namesake on operators.

These flatten, broadcast and reshape with the framework's own functions, so that an operator has one
axis, counted from the start, and few cases.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .._casts import cast_like
from .._elements import LAST
from .._fractions import fractions_of
from .._frameworks import tracer_for, type_name
from .base import Arguments, Operators
from .options import axes_in, axis_in, checked, constant, is_symbol

ARRAYS = ("x", "a", "v", "indices", "segments", "condition", "weights", "keys", "values")


def make(on: Operators, name: str, given: dict[str, Any]) -> Any:
    """`given` has all the arguments of the public function."""
    listed = given["keys"] if name == "argsort_by" else given.values()
    like = next((x for x in listed if tracer_for(x) is on.framework), None)
    if like is None:
        raise TypeError(f"{name} cannot take a list of traced arrays; stack them first")
    a = Arguments()
    for key, value in given.items():
        if key == "keys" and name == "argsort_by":
            a.keys = [on.array(key, each, like) for each in value]
        elif key == "values" and "inplace" in given:
            a.values = _values_to_write(on, value, a.x, given.get("op"))
        elif key in ARRAYS:
            setattr(a, key, None if value is None else on.array(key, value, like))
        elif key == "dtype" and value is not None:
            a.dtype = on.framework.result_type("indices", "", value, type_name(value))
        elif key not in ("out", "device", "inplace"):
            setattr(a, key, checked(key, value))
    return _CALLS[name](on, name, a)


def _results(on: Operators, name: str, a: Arguments) -> Any:
    results = on.apply(name, a)
    return results[0] if len(results) == 1 else tuple(results)


def _flat(on: Operators, x: Any) -> Any:
    return on.gathered(x, range(1, x.ndim)).reshape((math.prod(x.shape),))


def _along_axis(on: Operators, name: str, a: Arguments) -> Any:
    """With no axis, `x` is flattened."""
    x, axis = (_flat(on, a.x), 0) if a.axis is None else (a.x, a.axis)
    return _results(on, name, a.but(x=x, axis=axis_in(axis, x.ndim)))


def _along_axis_or_scalar(on: Operators, name: str, a: Arguments) -> Any:
    return _along_axis(on, name, a if a.x.ndim else a.but(x=_flat(on, a.x)))


def _along_given_axis(on: Operators, name: str, a: Arguments) -> Any:
    return _results(on, name, a.but(axis=axis_in(a.axis, a.x.ndim)))


def _on_flattened(on: Operators, name: str, a: Arguments) -> Any:
    return _results(on, name, a.but(x=_flat(on, a.x)))


def _over_axes(on: Operators, name: str, a: Arguments) -> Any:
    """Joins the axes into one, which the result omits, perhaps after an axis of its own."""
    x = a.x
    axes = axes_in(a.axis, x.ndim)
    first = axes[0] if axes else 0
    others = [extent for axis, extent in enumerate(x.shape) if axis not in axes]
    if len(axes) != 1:
        moved = on.xp.moveaxis(
            on.gathered(x, axes), tuple(axes), tuple(range(first, first + len(axes)))
        )
        length = math.prod(x.shape[axis] for axis in axes)
        x = moved.reshape((*others[:first], length, *others[first:]))
    result = _results(on, name, a.but(x=x, axis=first))
    if not a.keepdims:
        return result
    kept = [1 if axis in axes else extent for axis, extent in enumerate(a.x.shape)]
    return result.reshape((*result.shape[: result.ndim - len(others)], *kept))


def _over_axes_or_scalar(on: Operators, name: str, a: Arguments) -> Any:
    if a.x.ndim == 0 and not isinstance(a.axis, (list, tuple)):
        a = a.but(x=_flat(on, a.x), keepdims=False)
    return _over_axes(on, name, a)


def _argmax(on: Operators, name: str, a: Arguments) -> Any:
    if a.axis is not None:
        axis_in(a.axis, max(a.x.ndim, 1))
    return _over_axes_or_scalar(on, name, a)


def _argsort_by(on: Operators, name: str, a: Arguments) -> Any:
    def for_each_key(option: str) -> list[Any]:
        value = getattr(a, option)
        listed = value if isinstance(value, list) else [value] * len(a.keys)
        if len(listed) != len(a.keys):
            raise ValueError(
                f"{option} has {len(listed)} entries, but there are {len(a.keys)} keys"
            )
        return listed

    a = a.but(descending=for_each_key("descending"), nans=for_each_key("nans"))
    keys = [key if key.ndim else _flat(on, key) for key in a.keys]
    order = _results(on, name, a.but(keys=keys, axis=axis_in(a.axis, keys[0].ndim)))
    return order if a.keys[0].ndim else order.reshape(())


def _quantile(on: Operators, name: str, a: Arguments, whole: int = 1) -> Any:
    try:
        q = fractions_of(constant(a.q), whole)
    except TypeError:
        if tracer_for(a.q) is None or not on.is_inexact(a.q):
            raise
        raise TypeError("q requires grad or is traced, but must be known before the call") from None
    method = "lower" if q.are_integers and a.method == "linear" else a.method
    a = a.but(q=[float(each) for each in q.values], method=method, skip_nans=name.startswith("nan"))
    result = _over_axes(on, "quantile", a)
    return result.reshape((*q.shape, *result.shape[1:]))


def _median(on: Operators, name: str, a: Arguments) -> Any:
    return _over_axes(on, "median", a.but(skip_nans=name.startswith("nan")))


def _reduce(on: Operators, name: str, a: Arguments) -> Any:
    if a.segments is None:
        return _over_axes_or_scalar(on, name, a)
    axes = axes_in(0 if a.axis is None else a.axis, a.x.ndim)
    if len(axes) != 1:
        raise ValueError(f"axis is {a.axis}, but segments cut a single axis")
    return _results(on, name, a.but(axis=axes[0]))


def _scan(on: Operators, name: str, a: Arguments) -> Any:
    is_first = a.axis is LAST and a.segments is not None
    return _along_axis_or_scalar(on, name, a.but(axis=0) if is_first else a)


def _compress(on: Operators, name: str, a: Arguments) -> Any:
    condition = a.condition != 0 if on.is_inexact(a.condition) else a.condition
    if a.axis is None and condition.ndim != 1 and condition.shape == a.x.shape:
        condition = _flat(on, condition)
    return _along_axis_or_scalar(on, name, a.but(condition=condition))


def _unique(on: Operators, name: str, a: Arguments) -> Any:
    results = _along_axis(on, name, a)
    if a.axis is not None or not a.return_inverse:
        return results
    at = 1 + a.return_index
    return (*results[:at], results[at].reshape(a.x.shape), *results[at + 1 :])


def _values_to_write(on: Operators, values: Any, x: Any, op: str | None) -> Any:
    if tracer_for(values) is not on.framework:
        if is_symbol(values) and on.is_inexact(x):
            return on.cast(on.array("values", values, x), x.dtype)
        is_number = isinstance(values, (int, float, complex))
        values = cast_like(constant(values), x, on.format(x))
        if is_number:
            return on.full((), values if isinstance(values, (int, float)) else values.item(), x)
        return on.cast(on.array("values", values, x), x.dtype)
    may_widen = op is not None or getattr(values, "weak_type", False)
    if values.dtype == x.dtype or (may_widen and on.xp.result_type(values, x) == x.dtype):
        return on.cast(values, x.dtype)
    raise TypeError(
        f"values has type {values.dtype} but x has {x.dtype}; convert values to the type of x"
    )


def _scatter(on: Operators, name: str, a: Arguments) -> Any:
    axis_in(0, a.x.ndim)
    indices = _flat(on, a.indices)
    values = on.xp.broadcast_to(a.values, (*a.indices.shape, *a.x.shape[1:]))
    values = values.reshape((*indices.shape, *a.x.shape[1:]))
    return _results(on, "scatter", a.but(indices=indices, values=values))


def _put_along_axis(on: Operators, name: str, a: Arguments) -> Any:
    """A scatter to the places that `take_along_axis` would read."""
    places = on.positions(math.prod(a.x.shape), a.x).reshape(a.x.shape)
    targets = _along_axis(on, "take_along_axis", a.but(x=places))
    return _scatter(on, name, a.but(x=_flat(on, a.x), indices=targets, op=None)).reshape(a.x.shape)


_CALLS: dict[str, Callable[[Operators, str, Arguments], Any]] = {
    "argmax": _argmax,
    "argmin": _argmax,
    "argsort": _along_axis_or_scalar,
    "argsort_by": _argsort_by,
    "bincount": _results,
    "compress": _compress,
    "copy": lambda on, name, a: on.copy(a.x),
    "flatnonzero": _on_flattened,
    "kth_value": _along_given_axis,
    "median": _median,
    "nanmedian": _median,
    "nanpercentile": partial(_quantile, whole=100),
    "nanquantile": _quantile,
    "percentile": partial(_quantile, whole=100),
    "put_along_axis": _put_along_axis,
    "quantile": _quantile,
    "reduce": _reduce,
    "reduce_by_key": _results,
    "run_lengths": _on_flattened,
    "scan": _scan,
    "scatter": _scatter,
    "searchsorted": _results,
    "sort": _along_axis,
    "sort_with_indices": _along_axis,
    "take": _along_axis_or_scalar,
    "take_along_axis": _along_axis,
    "top_k": _along_given_axis,
    "unique": _unique,
}
