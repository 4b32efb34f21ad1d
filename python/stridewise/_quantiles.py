"""Quantiles, percentiles and medians, as NumPy has them."""

import warnings

import numpy as np

from . import _native
from ._fractions import fractions_of
from ._routing import traceable
from ._typing import AnyArray, ArrayLike, Axes, Method, Retyped


@traceable
def quantile(
    x: ArrayLike,
    q: float | ArrayLike,
    axis: Axes = None,
    *,
    method: Method = "linear",
    keepdims: bool = False,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns what lies at place `q * (n - 1)` of the sort of each lane of n elements.

    One NaN makes all of its lane's results NaN. An empty lane is an IndexError, as in NumPy.

    Args:
        x: An array of any framework, or a list, of real numbers or times.
        q: A number from 0 to 1, or a sequence or an array of them, whose axes come first in the
            result. The call waits for one that is on a GPU.
        axis: The axis, or a tuple of the axes, that make a lane. None means all.
        method: What to give between two elements: "linear" interpolates, "lower", "higher" and
            "nearest" pick one, and "midpoint" gives their mean.
        keepdims: Keeps the lanes' axes, with an extent of 1.
        out: Receives the result, and is returned. For numbers it may have any type of float.
        device: Sends arrays on the host to this device and back, such as "opencl:0".

    >>> quantile([[10, 40, 20], [3, 1, 2]], [0.25, 1.0], axis=1)
    array([[15. ,  1.5],
           [40. ,  3. ]])
    >>> print(quantile([10, 40, 20], 0.25, method="higher"))
    20
    """
    result = _native.quantile(x, fractions_of(q), axis, method, False, keepdims, out, device)
    return _unwrapped(result, out)


@traceable
def nanquantile(
    x: ArrayLike,
    q: float | ArrayLike,
    axis: Axes = None,
    *,
    method: Method = "linear",
    keepdims: bool = False,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the `quantile` of the elements that are not NaN. A lane with none gives NaN.

    >>> nanquantile([10, float("nan"), 20], [0.5, 1.0])
    array([15., 20.])
    """
    result = _native.quantile(x, fractions_of(q), axis, method, True, keepdims, out, device)
    _warn_of_nans(result)
    return _unwrapped(result, out)


@traceable
def percentile(
    x: ArrayLike,
    q: float | ArrayLike,
    axis: Axes = None,
    *,
    method: Method = "linear",
    keepdims: bool = False,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the `quantile` for `q / 100`.

    >>> percentile([1, 2, 3, 4, 5], [25, 90])
    array([2. , 4.6])
    """
    result = _native.quantile(x, fractions_of(q, 100), axis, method, False, keepdims, out, device)
    return _unwrapped(result, out)


@traceable
def nanpercentile(
    x: ArrayLike,
    q: float | ArrayLike,
    axis: Axes = None,
    *,
    method: Method = "linear",
    keepdims: bool = False,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the `nanquantile` for `q / 100`.

    >>> print(nanpercentile([10, float("nan"), 20], 75))
    17.5
    """
    result = _native.quantile(x, fractions_of(q, 100), axis, method, True, keepdims, out, device)
    _warn_of_nans(result)
    return _unwrapped(result, out)


@traceable
def median(
    x: ArrayLike,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns each lane's middle element, or the mean of its two middle elements.

    That is NumPy's median; `torch.median` gives the lower of the two. A lane that is empty or has a
    NaN gives NaN. The arguments are those of `quantile`.

    >>> median([[7, 1, 4, 2], [5, 5, 9, 0]], axis=1)
    array([3., 5.])
    """
    result = _native.median(x, axis, False, keepdims, out, device)
    return _unwrapped(result, out)


@traceable
def nanmedian(
    x: ArrayLike,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    out: AnyArray | None = None,
    device: str | None = None,
) -> Retyped:
    """Returns the `median` of the elements that are not NaN. A lane with none gives NaN.

    >>> print(nanmedian([7, float("nan"), 4]))
    5.5
    """
    result = _native.median(x, axis, True, keepdims, out, device)
    _warn_of_nans(result)
    return _unwrapped(result, out)


def _unwrapped(result: Retyped, out: object) -> Retyped:
    """NumPy gives a scalar where the other frameworks give an array of rank 0."""
    is_scalar = out is None and type(result) is np.ndarray and result.ndim == 0
    return result[()] if is_scalar else result


def _warn_of_nans(result: Retyped) -> None:
    """The other frameworks do not. It starts with NumPy's words, which callers' filters name."""
    if isinstance(result, np.ndarray) and np.isnan(result).any():
        text = "All-NaN slice encountered, or an empty one, or the mean of opposite infinities"
        warnings.warn(text, RuntimeWarning, stacklevel=4)
