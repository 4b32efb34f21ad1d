"""What the shared code knows of an operator, and asks of a framework."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from .._frameworks.base import Tracer
from .._typing import Format, Spec


class Arguments(SimpleNamespace):
    """An operator's arrays and options, by name."""

    def but(self, **changes: Any) -> "Arguments":
        return Arguments(**(vars(self) | changes))


class Outline(NamedTuple):
    """Stands for an array whose elements a derivative does not need."""

    shape: Sequence[Any]
    dtype: Any


class Operators(ABC):
    """One framework's. Extents and counts may be its symbols."""

    framework: Tracer
    # Its module, for the functions that `torch` and `jax.numpy` spell alike.
    xp: Any

    @abstractmethod
    def apply(self, name: str, given: Arguments) -> Sequence[Any]:
        """The results of an operator in `table`."""

    @abstractmethod
    def array(self, name: str, x: Any, like: Any) -> Any:
        """`x`, or a number, list or NumPy array as an array on the device of `like`."""

    @abstractmethod
    def format(self, x: Any) -> Format:
        """The library's name for the type of `x`, or its size if it can only be moved."""

    @abstractmethod
    def cast(self, x: Any, dtype: Any) -> Any: ...

    @abstractmethod
    def copy(self, x: Any) -> Any: ...

    @abstractmethod
    def full(self, shape: Sequence[Any], value: Any, like: Any) -> Any:
        """Of the type of `like`."""

    @abstractmethod
    def positions(self, count: Any, like: Any) -> Any:
        """The integers from 0 to before `count`."""

    @abstractmethod
    def gather(self, x: Any, indices: Any, axis: int) -> Any:
        """The framework's own `take_along_axis`, which its compiler can fuse."""

    @abstractmethod
    def place(self, shape: Sequence[Any], indices: Any, values: Any, axis: int) -> Any:
        """The transpose of `gather`, for indices that do not repeat."""

    @abstractmethod
    def adjoint(self, weights: Any) -> Any:
        """What a gradient is multiplied by, where a tangent is by `weights`."""

    @abstractmethod
    def in_double_precision(self) -> Any:
        """A context in which there is `float64`."""

    @abstractmethod
    def unknown_size(self, call: str, option: str) -> Any:
        """A symbol for a size that depends on the data, since `option` does not fix it."""

    @abstractmethod
    def each(self, name: str, given: Arguments, batched: Sequence[str], size: Any) -> Sequence[Any]:
        """Stacks an operator's results for each slice along axis 0 of the `batched` arrays."""

    def gathered(self, x: Any, axes: Sequence[int]) -> Any:
        """`x`, with no sharding along those axes in its type."""
        return x

    def spec(self, x: Any) -> Spec:
        return tuple(x.shape), self.format(x)

    def is_inexact(self, x: Any) -> bool:
        return any(word in str(x.dtype) for word in ("float", "complex"))
