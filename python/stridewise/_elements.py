"""Copy, gather, reduce and scan."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._routing import traceable
from ._typing import AnyArray, Array, ArrayLike, Axes, Op, Retyped


class _Default(int):
    """An axis that was not given."""


LAST = _Default(-1)


@traceable
def copy(x: Array | Sequence[Any], *, out: Array | None = None, device: str | None = None) -> Array:
    """Returns a row-major copy of `x`, or writes it to `out`, which has its shape and type.

    The two may overlap: `x` is read first.

    >>> import numpy as np
    >>> copy(np.arange(6).reshape(2, 3).T).ravel(order="K")
    array([0, 3, 1, 4, 2, 5])
    """
    return _native.copy(x, out, device)


@traceable
def take_along_axis(
    x: Array | Sequence[Any],
    indices: ArrayLike,
    axis: int | None = -1,
    *,
    check: bool = True,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Returns the elements of each lane that `indices` names, as `numpy.take_along_axis` does.

    An index out of range is an IndexError, so the call waits for a GPU; in a CUDA graph it fails a
    device-side assertion. With `check=False`, a call on a GPU array of PyTorch or CuPy does
    neither, and `wait` raises the error.

    >>> take_along_axis([[10, 20, 30], [40, 50, 60]], [[2, 0], [-1, 1]])
    array([[30, 10],
           [60, 50]])
    """
    return _native.take_along_axis(x, indices, axis, check, out, device)


@traceable
def take(
    x: Array | Sequence[Any],
    indices: ArrayLike | int,
    axis: int | None = None,
    *,
    check: bool = True,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Returns the slices of `x` along an axis that `indices` names, as `numpy.take` does.

    With no axis, `x` is read in row-major order. `check` is as for `take_along_axis`.

    >>> take([[1, 2], [3, 4], [5, 6]], [2, 0], axis=0)
    array([[5, 6],
           [1, 2]])
    """
    return _native.take(x, indices, axis, check, out, device)


@traceable
def reduce(
    x: ArrayLike,
    op: Op,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    segments: ArrayLike | None = None,
    check: bool = True,
    dtype: Any = None,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the "sum", "product", "min" or "max" of each lane, or with no axis of all of `x`.

    `axis` may be a tuple. With `segments`, n + 1 offsets along one axis, which by default is 0,
    each of the n stretches between them gives a result. An empty one gives what an exclusive scan
    starts with. `check` is as for `sort`.

    By default, sums and products of 16-bit floats are float32, and those of narrow integers and
    bool have 64 bits; for a JAX array they have the type that JAX's own function gives. `dtype` may
    be the type of `x` or a wider one: the next wider float, or an integer of 32 or 64 bits. `out`
    has its own. A result has the same bits on every run on one device.

    >>> reduce([[1, 2], [3, 4]], "sum", axis=0)
    array([4, 6])
    >>> reduce([[1, 2], [3, 4]], "max")
    array(4)
    >>> reduce([1, 2, 3, 4], "sum", segments=[0, 3, 3, 4])
    array([6, 0, 4])
    """
    return _native.reduce(x, op, axis, keepdims, segments, check, dtype, out, device)


@traceable
def scan(
    x: ArrayLike,
    op: Op,
    axis: int | None = LAST,
    *,
    exclusive: bool = False,
    segments: ArrayLike | None = None,
    check: bool = True,
    dtype: Any = None,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the running "sum", "product", "min" or "max" along each lane.

    `exclusive` leaves each element out of its own result. With `segments`, the scan starts afresh
    at each of those offsets, and the default axis is 0. `check` and types are as for `reduce`.

    >>> scan([3, 1, 4, 1], "sum")
    array([3, 4, 8, 9])
    >>> scan([3, 1, 4, 1], "sum", exclusive=True)
    array([0, 3, 4, 8])
    >>> scan([3, 1, 4, 1], "sum", segments=[0, 2, 4])
    array([3, 4, 4, 5])
    """
    if axis is LAST and segments is not None:
        axis = 0
    return _native.scan(x, op, axis, exclusive, segments, check, dtype, out, device)
