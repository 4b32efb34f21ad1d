"""Linear maps and their transposes, of which the derivatives are made.

Wherever one adds up values that share an index it uses our own scatter, so its bits repeat.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .._elements import scan, take, take_along_axis
from .._scatters import scatter
from .base import Operators

Shape = Sequence[Any]


@dataclass(frozen=True)
class Linear:
    # From a tangent of the input to one of the result, and from a gradient the other way.
    forward: Callable[[Any], Any]
    backward: Callable[[Any], Any]

    def then(self, other: "Linear") -> "Linear":
        return Linear(
            lambda t: other.forward(self.forward(t)), lambda g: self.backward(other.backward(g))
        )

    def plus(self, other: "Linear") -> "Linear":
        return Linear(
            lambda t: self.forward(t) + other.forward(t),
            lambda g: self.backward(g) + other.backward(g),
        )

    def transposed(self) -> "Linear":
        return Linear(self.backward, self.forward)


IDENTITY = Linear(lambda t: t, lambda g: g)


def with_extent(shape: Shape, axis: int, *extents: Any) -> tuple[Any, ...]:
    return (*shape[:axis], *extents, *shape[axis + 1 :])


def along(x: Any, axis: int, rank: int) -> Any:
    """A vector, in the shape that broadcasts it along `axis`."""
    return x.reshape(with_extent((1,) * rank, axis, x.shape[0]))


def scaling(on: Operators, weights: Any) -> Linear:
    return Linear(lambda t: t * weights, lambda g: g * on.adjoint(weights))


def masking(on: Operators, keeps: Any) -> Linear:
    def masked(x: Any) -> Any:
        return on.xp.where(keeps, x, 0)

    return Linear(masked, masked)


def sharing(on: Operators, shares: Any) -> Linear:
    """As `scaling`, but a share of 0 gives 0 even of an infinity."""
    keeping = masking(on, shares != 0)
    return keeping.then(scaling(on, shares)).then(keeping)


def reshaping(old: Shape, new: Shape) -> Linear:
    return Linear(lambda t: t.reshape(tuple(new)), lambda g: g.reshape(tuple(old)))


def moving(on: Operators, old: int | tuple[int, ...], new: int | tuple[int, ...]) -> Linear:
    return Linear(lambda t: on.xp.moveaxis(t, old, new), lambda g: on.xp.moveaxis(g, new, old))


def repeating(on: Operators, shape: Shape, axis: int) -> Linear:
    """To `shape`, from the one that omits the axis."""
    return Linear(
        lambda t: on.xp.broadcast_to(t.reshape(with_extent(shape, axis, 1)), tuple(shape)),
        lambda g: g.sum(axis),
    )


def picking(on: Operators, shape: Shape, indices: Any, axis: int) -> Linear:
    """`take_along_axis` from `shape`, with indices that do not repeat."""
    return Linear(
        lambda t: on.gather(t, indices, axis), lambda g: on.place(shape, indices, g, axis)
    )


def taking(on: Operators, shape: Shape, indices: Any, axis: int) -> Linear:
    """`take` from `shape`."""

    def added_back(g: Any) -> Any:
        zeros = on.full((shape[axis], *with_extent(shape, axis)), 0, g)
        leading = tuple(range(indices.ndim))
        values = on.xp.moveaxis(g, tuple(axis + i for i in leading), leading)
        sums = scatter(zeros, indices, values, "sum", inplace=False, check=False)
        return on.xp.moveaxis(sums, 0, axis)

    return Linear(lambda t: take(t, indices, axis, check=False), added_back)


def taking_or_zero(on: Operators, shape: Shape, indices: Any, axis: int) -> Linear:
    """The same, where an index that is the axis's extent gives zeros."""
    padding = Linear(
        lambda t: on.xp.concatenate([t, on.full(with_extent(shape, axis, 1), 0, t)], axis),
        lambda g: g[(*[slice(None)] * axis, slice(shape[axis]))],
    )
    return padding.then(taking(on, with_extent(shape, axis, shape[axis] + 1), indices, axis))


def taking_along(on: Operators, shape: Shape, indices: Any, axis: int) -> Linear:
    """`take_along_axis` from `shape`, with any indices."""
    flat = (math.prod(shape),)
    places = on.positions(flat[0], indices).reshape(tuple(shape))
    sources = take_along_axis(places, indices, axis, check=False)
    return reshaping(shape, flat).then(taking(on, flat, sources, 0))


def running_sum(on: Operators, axis: int, exclusive: bool, segments: Any) -> Linear:
    def sums(x: Any, offsets: Any) -> Any:
        return scan(x, "sum", axis, exclusive=exclusive, segments=offsets, check=False)

    def from_the_end(g: Any) -> Any:
        offsets = segments
        if segments is not None:
            offsets = g.shape[axis] - on.xp.flip(as_positions(on, segments), (0,))
        return on.xp.flip(sums(on.xp.flip(g, (axis,)), offsets), (axis,))

    return Linear(lambda t: sums(t, segments), from_the_end)


def as_positions(on: Operators, integers: Any) -> Any:
    """In the signed type that the framework counts in."""
    return on.cast(integers, on.positions(0, integers).dtype)
