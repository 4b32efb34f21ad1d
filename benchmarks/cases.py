"""What a row times: the sides that do the same work, ours first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .native import Array, Work

OURS = "ours"
COPY = "copy"
READ = "read"


def returned(value: Any) -> Sequence[Array]:
    return value if isinstance(value, tuple) else [value]


def unchecked(_: Any) -> Sequence[Array]:
    return []


@dataclass(frozen=True)
class Side:
    work: Work
    # The arrays to compare with ours, given what `work` returned. A peer may have fewer than we do.
    outputs: Callable[[Any], Sequence[Array]] = returned
    # It runs before each run of `work`, and is not timed.
    reset: Work = lambda: None
    # Whether the host waits for the GPU during `work`, which no graph can capture.
    waits: bool = False
    # If not, it runs once, to give the result that ours must have.
    is_timed: bool = True


# By name. One that is not COPY or READ, nor starts with OURS, is a peer's: "CUB 3.0.1, signed".
Sides = dict[str, Side]


@dataclass(frozen=True)
class Case:
    sides: Sides
    # The difference that is allowed between results, as a fraction of their greatest magnitude.
    tolerance: float = 0
    # How many calls one run of a side makes.
    calls: int = 1
    # A key of timing.CLOCKS, if not the device's usual one.
    clock: str = ""
    # Figures other than times. They are read after the runs.
    facts: dict[str, float] = field(default_factory=dict)


def is_peer(side: str) -> bool:
    return side not in (COPY, READ) and not side.startswith(OURS)


def in_turn(sides: Sequence[Side]) -> Side:
    """One side that makes the calls of all."""
    works = [side.work for side in sides]
    return Side(
        lambda: [work() for work in works],
        lambda values: [x for s, v in zip(sides, values, strict=True) for x in s.outputs(v)],
        lambda: [side.reset() for side in sides],
        sides[0].waits,
        sides[0].is_timed,
    )
