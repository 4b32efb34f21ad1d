"""Compares our results with the peers'."""

from collections.abc import Iterable, Sequence

from .cases import is_peer
from .devices import Device
from .native import Array


class WrongResultError(Exception):
    pass


def agree(ours: Array, theirs: Array, tolerance: float) -> bool:
    if tuple(ours.shape) != tuple(theirs.shape):
        return False
    same = ours == theirs
    if same.all() or (same | (ours != ours) & (theirs != theirs)).all():
        return True
    return tolerance > 0 and bool(abs(ours - theirs).max() <= tolerance * abs(theirs).max())


def check(
    device: Device,
    ours: Sequence[Array],
    others: Iterable[tuple[str, Sequence[Array]]],
    tolerance: float,
) -> None:
    """Raises WrongResultError if a side's outputs differ from ours, or if none has all of ours."""
    ours = [device.comparable(x) for x in ours]
    compared = 0
    for name, outputs in others:
        for own, theirs in zip(ours, outputs, strict=False):
            if not agree(own, device.comparable(theirs), tolerance):
                raise WrongResultError(f"the result of {name} differs from ours")
        if is_peer(name):
            compared = max(compared, len(outputs))
    if compared < max(len(ours), 1):
        raise WrongResultError("no peer has a result to compare with each of ours")
