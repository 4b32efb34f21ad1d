from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from .._native import Queue, View
from .._queues import device_id, own_queue
from .._typing import Format, Results, Shape, Use

if TYPE_CHECKING:
    from .._operators.base import Operators

NEW_ARRAYS_ONLY = (
    "only a call that returns new arrays can be recorded, "
    "so use inplace=False, and no out or device"
)


def on_rocm(name: str) -> ValueError:
    return ValueError(
        f"{name} is on an AMD GPU, but Stridewise has no ROCm back end; copy it to the host, "
        'from where device="opencl:0" can send it to a GPU'
    )


class Framework(ABC):
    """What native/call.cpp asks about one kind of array. `name` is an argument's, for errors."""

    title: str

    @abstractmethod
    def gpu(self, name: str, x: Any) -> int | None:
        """The number of the CUDA device that holds `x`, or None for the host."""

    @abstractmethod
    def view(self, name: str, x: Any, use: Use) -> View:
        """The memory of `x`. Refuses an array that would lose its meaning, or cannot be so used."""

    def plain(self, x: Any, use: Use) -> Any:
        """`x`, or a staging copy if the library cannot use its bytes as they are."""
        return x

    def was_written(self, x: Any) -> None:  # noqa: B027 (few frameworks keep track)
        """Follows the work on an array that is written, unless the call was refused."""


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

    def result_type(self, results: Results, own: Format, asked: Any, usual: str) -> str:
        """The type of such results of an array of format `own`.

        `usual` is the name of the `dtype` that was `asked` for, or if that is None of NumPy's.
        """
        return usual

    def type_named(self, name: str) -> Any:
        """The `dtype` for one of the library's types."""
        return name

    def type_of(self, x: Any, format: Format) -> Any:
        """The `dtype` of `x`, whose view has that format."""
        return x.dtype

    def queue(self, gpu: int) -> Queue:
        return own_queue(device_id(gpu))


class Tracer(Maker):
    """Also traces, transforms and differentiates calls, which are then its own operators."""

    @abstractmethod
    def needs_operators(self, x: Any, has_gradient: bool) -> bool:
        """Whether a call on `x` must be one. `has_gradient` says if its results can have any."""

    @abstractmethod
    def operators(self) -> "Operators":
        """Registers them on first use."""
