"""The functions that write to the places that indices name."""

from typing import Any

from . import _native
from ._routing import traceable
from ._typing import AnyArray, ArrayLike, Op, Retyped, Scalar


@traceable
def scatter(
    x: ArrayLike,
    indices: ArrayLike | int,
    values: ArrayLike | Scalar,
    op: Op | None = None,
    *,
    inplace: bool = True,
    check: bool = True,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Does `x[indices] = values` along axis 0, or with `op` combines them as `numpy.add.at` does.

    Args:
        x: The array that is changed.
        indices: Integers of any shape. Negative ones count from the end. Where one repeats, the
            last value wins, or with `op` all count, with the same bits on every run.
        values: Is broadcast to the shape of `indices` followed by the other axes of `x`. Numbers,
            lists and NumPy arrays are converted to the type of `x`, which may round them to a
            float but not otherwise change them.
        op: "sum", "product", "min" or "max".
        inplace: With False, `x` is left alone and a changed copy is returned, as JAX needs.
        check: As for `take_along_axis`. After an index out of range, nothing has been written.
        out: With `inplace=False`, receives the copy.
        device: Sends arrays on the host to this device and back, such as "opencl:0".

    >>> import numpy as np
    >>> totals = np.zeros(3)
    >>> scatter(totals, [2, 0, 2], [1, 2, 4], "sum")
    >>> totals
    array([2., 0., 5.])
    >>> scatter([0, 0, 0], [2, 0, 2], [1, 2, 4], inplace=False)
    array([2, 0, 4])
    """
    return _native.scatter(x, indices, values, op, inplace, check, out, device)


@traceable
def put_along_axis(
    x: ArrayLike,
    indices: ArrayLike,
    values: ArrayLike | Scalar,
    axis: int | None,
    *,
    inplace: bool = True,
    check: bool = True,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Writes `values` to the places in each lane that `indices` names, as NumPy's function does.

    Where an index repeats, the last value wins. The other arguments are those of `scatter`.

    >>> put_along_axis([[1, 2], [3, 4]], [[0], [1]], 9, 1, inplace=False)
    array([[9, 2],
           [3, 9]])
    """
    return _native.put_along_axis(x, indices, values, axis, inplace, check, out, device)


@traceable
def bincount(
    x: ArrayLike,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    length: int | None = None,
    check: bool = True,
    dtype: Any = None,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns how often each id from 0 up occurs in `x`, or the sum of its `weights`.

    The call waits to learn the greatest id, and a negative one is a ValueError. If `length` or
    `out` fixes the number of bins instead, a CUDA graph can capture the call, and an id outside
    them is a bad index, with `check` as for `take_along_axis`. The bits of sums repeat.

    >>> bincount([1, 3, 1])
    array([0, 2, 0, 1])
    >>> bincount([1, 0, 1], [0.5, 2.0, 0.25], length=3)
    array([2.  , 0.75, 0.  ])
    """
    return _native.bincount(x, weights, minlength, length, check, dtype, out, device)
