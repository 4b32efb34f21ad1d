from typing import Any

from . import _composite, _native
from ._routing import traceable
from ._typing import AnyArray, ArrayLike, Nans, Retyped, Scalar, Side


@traceable
def searchsorted(
    a: ArrayLike,
    v: ArrayLike | Scalar,
    side: Side = "left",
    *,
    descending: bool = False,
    nans: Nans = "last",
    out: AnyArray | None = None,
    device: str | None = None,
    dtype: Any = None,
) -> Retyped:
    """Returns the position at which each value of `v` could be inserted into the sorted table `a`.

    A value goes before the keys that tie with it, or with `side="right"` after them. `descending`
    and `nans` say how `a` was sorted. If `a` has more axes, each of its lanes along the last one
    serves that lane of `v`. Different types are compared in the one that NumPy promotes both to.
    `dtype` is as for `argsort`.

    >>> searchsorted([10, 20, 20, 30], [20, 25, 5])
    array([1, 3, 0])
    >>> searchsorted([[1, 3], [2, 4]], [[3], [3]], "right")
    array([[2],
           [1]])
    """
    if by_rows := _composite.is_composite(a):
        a, v = _composite.comparable_rows(a, v, (nans == "last") != descending)
    return _native.searchsorted(a, v, side, descending, nans, out, device, dtype, by_rows)
