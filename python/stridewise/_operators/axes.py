"""Along which axes an operator's work is independent, for `vmap` and for sharded arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .base import Arguments, Operators

# For each axis of an array, a name that it shares with those of the others that it matches, or None
# if all of it is needed at once.
Labels = tuple[str | None, ...]
# The arguments of one call for a whole batch, and the axis of its results that the batch has.
Batch = tuple[Arguments, int]


def _labels(letter: str, rank: int, whole: int | None = None) -> Labels:
    return tuple(None if axis == whole else f"{letter}{axis}" for axis in range(rank))


def _repeated(on: Operators, x: Any, size: Any) -> Any:
    if isinstance(x, list):
        return [_repeated(on, each, size) for each in x]
    return on.xp.broadcast_to(x, (size, *x.shape))


class Axes:
    """By default there are none."""

    def batch(self, on: Operators, a: Arguments, batched: Sequence[str], size: Any) -> Batch | None:
        """The `batched` arrays have an axis of `size` in front. None if no one call does it."""
        return None

    def labels(self, a: Arguments, rank: int) -> tuple[dict[str, Labels], Labels]:
        """Those of the arrays that have any, and of the results of that rank."""
        return {}, (None,) * rank


@dataclass(frozen=True)
class Lanes(Axes):
    """All but `axis`, in the arrays of these names."""

    names: Sequence[str] = ("x",)
    # Whether an extent of 1 serves for all lanes.
    broadcasts: bool = False
    # How many axes of their own the results start with, in place of `axis`.
    leading: int = 0

    def batch(self, on: Operators, a: Arguments, batched: Sequence[str], size: Any) -> Batch | None:
        if not set(batched) <= set(self.names):
            return None
        count = 1 if self.broadcasts else size
        others = {n: _repeated(on, getattr(a, n), count) for n in self.names if n not in batched}
        return a.but(axis=a.axis + 1, **others), self.leading

    def labels(self, a: Arguments, rank: int) -> tuple[dict[str, Labels], Labels]:
        model = getattr(a, self.names[0])
        own = _labels("i", len((model[0] if isinstance(model, list) else model).shape), a.axis)
        others = tuple(label for label in own if label)
        omits_axis = self.leading or rank < len(own)
        return dict.fromkeys(self.names, own), (
            None,
        ) * self.leading + others if omits_axis else own


class SortedLanes(Lanes):
    """A sort takes segments only in a vector."""

    def batch(self, on: Operators, a: Arguments, batched: Sequence[str], size: Any) -> Batch | None:
        return super().batch(on, a, batched, size) if a.segments is None else None


class Take(Axes):
    def batch(self, on: Operators, a: Arguments, batched: Sequence[str], size: Any) -> Batch | None:
        if len(batched) > 1:
            return None
        return (a.but(axis=a.axis + 1), 0) if "x" in batched else (a, a.axis)

    def labels(self, a: Arguments, rank: int) -> tuple[dict[str, Labels], Labels]:
        x, indices = _labels("i", len(a.x.shape), a.axis), _labels("j", len(a.indices.shape))
        return {"x": x, "indices": indices}, (*x[: a.axis], *indices, *x[a.axis + 1 :])


class Scatter(Axes):
    def batch(self, on: Operators, a: Arguments, batched: Sequence[str], size: Any) -> Batch | None:
        if "indices" in batched:
            return None

        def with_second_axis(name: str) -> Any:
            x = getattr(a, name)
            return on.xp.moveaxis(x if name in batched else _repeated(on, x, size), 0, 1)

        return a.but(x=with_second_axis("x"), values=with_second_axis("values")), 1

    def labels(self, a: Arguments, rank: int) -> tuple[dict[str, Labels], Labels]:
        own = _labels("i", rank, 0)
        return {"x": own, "values": own}, own


class Search(Axes):
    def batch(self, on: Operators, a: Arguments, batched: Sequence[str], size: Any) -> Batch | None:
        if "a" not in batched:
            return (a if a.a.ndim == 1 else a.but(a=_repeated(on, a.a, size))), 0
        v = a.v if "v" in batched else _repeated(on, a.v, size)
        return (a.but(v=v), 0) if v.ndim == a.a.ndim else None

    def labels(self, a: Arguments, rank: int) -> tuple[dict[str, Labels], Labels]:
        v = _labels("i", rank)
        return {"a": (*v[: len(a.a.shape) - 1], None), "v": v}, v
