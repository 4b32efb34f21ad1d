"""The types of arguments."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypeVar

import numpy as np


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsCudaInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


AnyArray: TypeAlias = SupportsDLPack | SupportsCudaInterface


# A result with the framework and the element type of an input. A list gives a NumPy array.
if TYPE_CHECKING:
    import typing_extensions
    from numpy.typing import NDArray

    Array = typing_extensions.TypeVar("Array", bound=AnyArray, default=NDArray[Any])
else:
    Array = TypeVar("Array", bound=AnyArray)

# A result with that framework and another element type, which Python's types cannot express.
Retyped: TypeAlias = Any

ArrayLike: TypeAlias = AnyArray | Sequence[Any]
Axes: TypeAlias = int | Sequence[int] | None
Bits: TypeAlias = tuple[int, int]
Method: TypeAlias = Literal["linear", "lower", "higher", "nearest", "midpoint"]
Nans: TypeAlias = Literal["first", "last"]
Op: TypeAlias = Literal["sum", "product", "min", "max"]
Scalar: TypeAlias = complex | str | bytes | np.generic
Shape: TypeAlias = tuple[int, ...]
Side: TypeAlias = Literal["left", "right"]

# The name of a type, or the size of an element that has no order.
Format: TypeAlias = str | int
# The shape and format of an array that need not exist. An extent that is no `int` is a symbol.
Spec: TypeAlias = tuple[Sequence[Any], Format]
# Positions and counts in general, or else the results of one function: for `bincount` its sums.
Results: TypeAlias = Literal[
    "indices", "top_k", "searchsorted", "reduce", "scan", "quantile", "bincount"
]

# As `use` in native/view.hpp.
Use: TypeAlias = Literal["order", "read", "write", "update"]
WRITES = ("write", "update")
