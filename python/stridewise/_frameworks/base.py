from abc import ABC, abstractmethod
from typing import Any

from .._native import Queue, View
from .._queues import device_id, own_queue
from .._typing import Shape, Use


class Framework(ABC):
    """What native/call.cpp asks about one kind of array. `name` is an argument's, for errors."""

    title: str
    # The default type for a sum or product of narrow unsigned integers.
    sum_of_unsigned = "uint64"

    @abstractmethod
    def gpu(self, name: str, x: Any) -> int | None:
        """The number of the CUDA device that holds `x`, or None for the host."""

    @abstractmethod
    def view(self, name: str, x: Any, use: Use) -> View:
        """The memory of `x`. Refuses an array that would lose its meaning, or cannot be so used."""

    def plain(self, x: Any, use: Use) -> Any:
        """`x`, or a copy to stand in for it if the library cannot use its bytes as they are."""
        return x


class Maker(Framework):
    """Also makes arrays and runs calls, as the extension does itself for NumPy."""

    @abstractmethod
    def empty(self, shape: Shape, dtype: Any, gpu: int | None) -> Any:
        """Dense, row-major room for a result."""

    @abstractmethod
    def address(self, room: Any) -> int:
        """Where that starts."""

    def result(self, room: Any, like: Any, gpu: int | None) -> Any:
        """That, once it is filled, as an array of the same kind as `like`."""
        return room

    def scratch(self, gpu: int, size: int) -> tuple[object, int]:
        """The owner and the address of so many bytes."""
        room = self.empty((size,), self.type_named("uint8"), gpu)
        return room, self.address(room)

    def type_named(self, name: str) -> Any:
        """The `dtype` for one of the library's types."""
        return name

    def type_of(self, x: Any, format: str | int) -> Any:
        """The `dtype` of `x`, whose view has that format."""
        return x.dtype

    def queue(self, gpu: int) -> Queue:
        return own_queue(device_id(gpu))
