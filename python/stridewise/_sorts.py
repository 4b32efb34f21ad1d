from collections.abc import Sequence
from typing import Any

from . import _composite, _native
from ._routing import traceable
from ._typing import AnyArray, Array, ArrayLike, Bits, Nans, Retyped


@traceable
def sort(
    x: Array | Sequence[Any],
    axis: int | None = -1,
    *,
    descending: bool = False,
    nans: Nans = "last",
    bits: Bits | None = None,
    segments: ArrayLike | None = None,
    check: bool = True,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Returns `x` sorted along an axis.

    Args:
        x: A NumPy, PyTorch, CuPy or JAX array, any other DLPack producer, or a list. NumPy's
            fixed-width strings and records are keys too.
        axis: Each lane along it is sorted on its own. None flattens `x`.
        descending: Puts the greatest first.
        nans: The end at which NaN and NaT gather, in either direction: "last" or "first".
        bits: For unsigned keys, compares only the bits from `begin` to before `end`.
        segments: For one axis, n + 1 offsets between which n stretches are sorted on their own.
        check: Whether the call raises the IndexError for a bad offset, which makes it wait for a
            GPU. With False, a call that does not wait leaves that to `wait`.
        out: Receives the result, and is returned. It may be `x` or overlap it.
        device: Sends arrays on the host to this device and back, such as "opencl:0".

    >>> sort([[3, 1, 2], [9, 7, 8]], descending=True)
    array([[3, 2, 1],
           [9, 8, 7]])
    >>> sort([8, 5, 4, 3, 2], segments=[0, 2, 5])
    array([5, 8, 2, 3, 4])
    """
    if _composite.is_composite(x):
        order = _composite.argsort(
            "x", x, axis, descending, nans, bits, segments, check, None, device, None
        )
        return _native.take_along_axis(x, order, axis, True, out, None)
    return _native.sort(x, axis, descending, nans, bits, segments, check, out, device)


@traceable
def argsort(
    x: ArrayLike,
    axis: int | None = -1,
    *,
    descending: bool = False,
    nans: Nans = "last",
    bits: Bits | None = None,
    segments: ArrayLike | None = None,
    check: bool = True,
    out: AnyArray | None = None,
    device: str | None = None,
    dtype: Any = None,
) -> Retyped:
    """Returns the positions that would sort `x`. Ties keep their order, in either direction.

    The arguments are those of `sort`. `dtype` is a 32- or 64-bit integer type; `out` has its own.
    By default it is int64, or for a JAX array the type that JAX's own function gives.

    >>> argsort([4, 7, 4, 7], descending=True)
    array([1, 3, 0, 2])
    """
    if _composite.is_composite(x):
        return _composite.argsort(
            "x", x, axis, descending, nans, bits, segments, check, out, device, dtype
        )
    return _native.argsort(x, axis, descending, nans, bits, segments, check, out, device, dtype)


@traceable
def sort_with_indices(
    x: Array | Sequence[Any],
    axis: int | None = -1,
    *,
    descending: bool = False,
    nans: Nans = "last",
    bits: Bits | None = None,
    segments: ArrayLike | None = None,
    check: bool = True,
    out: tuple[Array, AnyArray] | None = None,
    device: str | None = None,
    dtype: Any = None,
) -> tuple[Array, Retyped]:
    """Returns what `sort` and `argsort` do, from one sort. `out` is a pair.

    >>> sort_with_indices([2.5, float("nan"), 1.0])
    (array([1. , 2.5, nan]), array([2, 0, 1]))
    """
    if _composite.is_composite(x):
        order = _composite.argsort(
            "x", x, axis, descending, nans, bits, segments, check, None, device, dtype
        )
        values: Any = _native.take_along_axis(x, order, axis, True, None, None)
        return _composite.copied([values, order], out)
    return _native.sort_with_indices(
        x, axis, descending, nans, bits, segments, check, out, device, dtype
    )


def sort_by_key(
    keys: AnyArray,
    values: AnyArray | tuple[AnyArray, ...],
    axis: int = -1,
    *,
    descending: bool = False,
    nans: Nans = "last",
    bits: Bits | None = None,
    segments: ArrayLike | None = None,
    check: bool = True,
    device: str | None = None,
) -> None:
    """Sorts `keys` in place, and moves `values` with them.

    `values` has the shape of `keys`, perhaps with more axes after it. It may hold records, and the
    keys may be one of its fields or columns. It may also be a tuple of such arrays. The other
    arguments are those of `sort`.

    >>> import numpy as np
    >>> table = np.array([[1, 30], [2, 10], [3, 20]])
    >>> sort_by_key(table[:, 1], table)
    >>> table.tolist()
    [[2, 10], [3, 20], [1, 30]]
    """
    if _composite.is_composite(keys):
        order = _composite.argsort(
            "keys", keys, axis, descending, nans, bits, segments, check, None, device, None
        )
        return _native.reorder(keys, values, order, axis)
    _native.sort_by_key(keys, values, axis, descending, nans, bits, segments, check, device)


@traceable
def argsort_by(
    keys: Sequence[ArrayLike],
    axis: int = -1,
    *,
    descending: bool | Sequence[bool] = False,
    nans: Nans | Sequence[Nans] = "last",
    segments: ArrayLike | None = None,
    check: bool = True,
    out: AnyArray | None = None,
    device: str | None = None,
    dtype: Any = None,
) -> Retyped:
    """Returns the positions that would sort by the first key, its ties by the second, and so on.

    That is the opposite order of keys to `numpy.lexsort`. The keys have one shape and any types.
    `descending` and `nans` are one value for all keys, or a list with one for each.

    >>> argsort_by([[2, 1, 2, 1], [0.5, 0.1, 0.9, 0.7]], descending=[False, True])
    array([3, 1, 2, 0])
    """
    if isinstance(keys, (list, tuple)) and any(map(_composite.is_composite, keys)):
        keys, descending, nans = _composite.expanded(keys, descending, nans)
    return _native.argsort_by(keys, axis, descending, nans, segments, check, out, device, dtype)
