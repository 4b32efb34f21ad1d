"""The types of arguments, which exist for type checkers alone."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import NDArray
from typing_extensions import TypeVar

class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...

# A list gives a NumPy array.
Array = TypeVar("Array", bound=SupportsDLPack, default=NDArray[Any])
ArrayLike: TypeAlias = SupportsDLPack | Sequence[Any]
Bits: TypeAlias = tuple[int, int]
Nans: TypeAlias = Literal["first", "last"]
Op: TypeAlias = Literal["sum", "product", "min", "max"]
Shape: TypeAlias = tuple[int, ...]

# What a call does with an array: it needs only the order of its elements, reads them, writes them,
# or does both.
Use: TypeAlias = Literal["order", "read", "write", "update"]
