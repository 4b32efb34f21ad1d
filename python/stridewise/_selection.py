"""Finds the elements at some places of a sort, and their positions, without the sort."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._routing import traceable
from ._typing import AnyArray, Array, ArrayLike, Nans, Retyped


@traceable
def top_k(
    x: Array | Sequence[Any],
    k: int,
    axis: int = -1,
    *,
    largest: bool = True,
    nans: Nans = "last",
    out: tuple[Array, AnyArray] | None = None,
    device: str | None = None,
    dtype: Any = None,
) -> tuple[Array, Retyped]:
    """Returns the `k` largest or smallest elements of each lane, in order, and their positions.

    They are exactly the first `k` of the stable sort, so ties go to the earlier position. By
    default NaN is picked last, where PyTorch picks it first.

    >>> top_k([6, 9, 6, 9, 6], 3)
    (array([9, 9, 6]), array([1, 3, 0]))
    """
    return _native.top_k(x, k, axis, largest, nans, out, device, dtype)


@traceable
def kth_value(
    x: Array | Sequence[Any],
    k: int,
    axis: int = -1,
    *,
    descending: bool = False,
    nans: Nans = "last",
    out: tuple[Array, AnyArray] | None = None,
    device: str | None = None,
    dtype: Any = None,
) -> tuple[Array, Retyped]:
    """Returns the element that each lane's stable sort has at place `k`, and its position.

    Places count from 0, where those of `torch.kthvalue` count from 1. The results omit the axis.

    >>> kth_value([[6, 9, 6, 1], [4, 3, 2, 1]], 2)
    (array([6, 3]), array([2, 1]))
    """
    return _native.kth_value(x, k, axis, descending, nans, out, device, dtype)


@traceable
def argmax(
    x: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    dtype: Any = None,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the position of each lane's first greatest element, as `numpy.argmax` does.

    With no axis, the position counts through all of `x` in row-major order. The first NaN wins. An
    empty lane is a ValueError. `keepdims` keeps the axes that are searched, with an extent of 1.

    >>> argmax([[1, 9, 9], [7, 2, 3]], axis=1)
    array([1, 0])
    >>> argmax([1.0, float("nan"), 5.0])
    array(1)
    """
    return _native.argmax(x, axis, keepdims, out, device, dtype)


@traceable
def argmin(
    x: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    dtype: Any = None,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the position of each lane's first least element, and is otherwise as `argmax`.

    >>> argmin([[1, 9, 9], [7, 2, 3]], axis=0, keepdims=True)
    array([[0, 1, 1]])
    """
    return _native.argmin(x, axis, keepdims, out, device, dtype)
