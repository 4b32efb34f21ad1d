"""Brings an argument on the host to the type of the first array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._conversion import converted
from ._frameworks import NUMPY, framework_of
from ._typing import Format


def cast_like(values: Any, x: Any, format: Format) -> Any:
    """`values` in the type of `x`, whose view has that format, if NumPy can convert them."""
    framework = framework_of("values", values)
    if framework is None or framework is NUMPY:
        dtype = _numpy_type(x, format)
        return values if dtype is None else _cast(values, dtype)
    # Of a type that it can only move, the library knows just the size.
    if isinstance(format, int) and (own := getattr(values, "dtype", x.dtype)) != x.dtype:
        raise TypeError(f"values has type {own} but x has {x.dtype}")
    return values


def _numpy_type(x: Any, format: Format) -> np.dtype[Any] | None:
    own = getattr(x, "dtype", None)
    if isinstance(own, np.dtype):
        return own
    if isinstance(format, int):
        raise TypeError(f"x has type {own}, which NumPy lacks, so values must be of its framework")
    return None if format == "bfloat16" else np.dtype(format)


def _cast(values: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype.names and isinstance(values, (list, tuple)):
        return np.array(values, dtype)
    given = values if type(values) is np.ndarray else converted("values", values, "read")
    if given.dtype == dtype:
        return given
    if not given.size:
        return np.empty(given.shape, dtype)
    if _family(given.dtype) == _family(dtype) and (given.dtype.kind != "c" or dtype.kind == "c"):
        with np.errstate(all="ignore"):
            cast = given.astype(dtype)
            if _only_rounds(given, cast):
                return cast
    raise TypeError(
        f"values has type {given.dtype} and would change as {dtype}, the type of x; "
        "convert it first"
    )


def _family(dtype: np.dtype[Any]) -> str:
    is_flexible_or_time = issubclass(dtype.type, np.flexible) or dtype.kind in "mMOT"
    return dtype.kind if is_flexible_or_time else "numbers"


def _only_rounds(given: NDArray[Any], cast: NDArray[Any]) -> bool:
    if cast.dtype.kind in "fc" or cast.dtype.name == "bfloat16":
        return np.array_equal(np.isfinite(given), np.isfinite(cast))
    if cast.dtype.kind == "V":
        return bool(np.can_cast(given.dtype, cast.dtype))
    return np.array_equal(given, cast, equal_nan=cast.dtype.kind in "mM")


def in_one_unit(a: NDArray[Any], v: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """A table of times and the values to seek in it, in the finer of their units."""
    values = converted("v", v, "order")
    if values.size and values.dtype.kind != a.dtype.kind:
        raise TypeError(f"v has type {values.dtype}, which cannot be compared with {a.dtype}")
    common = np.promote_types(a.dtype, values.dtype if values.size else a.dtype)
    return a.astype(common, copy=False), values.astype(common, copy=False)
