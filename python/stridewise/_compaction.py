"""The functions whose results have a size that depends on the data."""

from collections.abc import Sequence
from typing import Any

from . import _composite, _native
from ._routing import traceable
from ._typing import AnyArray, ArrayLike, Op, Retyped


@traceable
def compress(
    condition: ArrayLike,
    x: ArrayLike,
    axis: int | None = None,
    *,
    size: int | None = None,
    out: Sequence[AnyArray] | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the slices of `x` along an axis at which `condition` is not zero.

    Args:
        condition: Has one axis, which is no longer than that of `x`. With no `axis` it may also
            have the shape of `x`.
        x: Decides the framework and the device.
        axis: None flattens `x`.
        size: Without it, the call waits to learn the result's size. With it nothing waits, so a
            CUDA graph can capture the call. The result has so many entries, of which those past the
            count are zeros, and is followed by the count, which may be greater, as an array of
            rank 0.
        out: With `size`, a tuple that receives the result and the count.
        device: Sends arrays on the host to this device and back, such as "opencl:0".

    >>> compress([True, False, True], [10, 20, 30])
    array([10, 30])
    >>> compress([True, False, True], [10, 20, 30], size=3)
    (array([10, 30,  0]), array(2))
    """
    return _native.compress(condition, x, axis, size, out, device)


@traceable
def flatnonzero(
    x: ArrayLike,
    *,
    size: int | None = None,
    out: Sequence[AnyArray] | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the row-major positions of the elements that are not zero.

    `size` and `out` are as for `compress`.

    >>> flatnonzero([[0, 7], [-1, 0]])
    array([1, 2])
    """
    return _native.flatnonzero(x, size, out, device)


@traceable
def unique(
    x: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    size: int | None = None,
    out: Sequence[AnyArray] | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the distinct elements of `x`, or its distinct slices along an axis, in order.

    As with `numpy.unique`, these can follow: the position of each one's first occurrence, each
    key's position among them, and how often each occurs. Keys that tie in a sort are one key, as
    all NaNs are, and the first stands for it. `size` and `out` are as for `compress`, but the
    inverse keeps its shape.

    >>> unique([30, 10, 30, 20], return_inverse=True, return_counts=True)
    (array([10, 20, 30]), array([2, 0, 2, 1]), array([1, 1, 2]))
    >>> unique(["to", "be", "or", "to"])
    array(['be', 'or', 'to'], dtype='<U2')
    """
    if _composite.is_composite(x):
        more = (return_index, return_inverse, return_counts)
        return _composite.unique(x, more, axis, size, out, device)
    return _native.unique(x, return_index, return_inverse, return_counts, axis, size, out, device)


@traceable
def run_lengths(
    x: ArrayLike,
    *,
    size: int | None = None,
    out: Sequence[AnyArray] | None = None,
    device: str | None = None,
) -> tuple[Retyped, ...]:
    """Returns the value of each run of equal neighbours, and the n + 1 offsets of the n runs.

    `x` is read in row-major order, and the offsets serve as `segments`. `size` and `out` are as for
    `compress`, but there are `size + 1` offsets, which repeat their last.

    >>> run_lengths([5, 5, 2, 5])
    (array([5, 2, 5]), array([0, 2, 3, 4]))
    >>> run_lengths([5, 5, 2], size=3)
    (array([5, 2, 0]), array([0, 2, 3, 3]), array(2))
    """
    return _native.run_lengths(x, size, out, device)


@traceable
def reduce_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    op: Op,
    *,
    size: int | None = None,
    dtype: Any = None,
    out: Sequence[AnyArray] | None = None,
    device: str | None = None,
) -> tuple[Retyped, ...]:
    """Returns the distinct keys, ascending, and the "sum", "product", "min" or "max" for each.

    `keys` has one axis and any order. `values` has a slice along axis 0 for each key. Types are as
    for `reduce`, and `size` and `out` as for `compress`. The bits are the same on every run.

    >>> reduce_by_key([7, 3, 7], [1.5, 2.0, 4.0], "sum")
    (array([3, 7]), array([2. , 5.5]))
    """
    return _native.reduce_by_key(keys, values, op, size, dtype, out, device)
