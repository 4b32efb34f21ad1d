"""For each call that follows a sort, its inputs, and our sides and its peers' on any device.

The inputs are made where they are used, by expressions that suit both NumPy and PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from . import sides
from .cases import Case, Side, Sides
from .devices import Cpu, Cuda, Device, Shape
from .native import Array

# These end the names of PyTorch's ways to sum by key.
ATOMICS, DETERMINISTIC, BINCOUNT = ", atomics", ", deterministic", ", bincount"

# An output for the size of the others.
COUNT = ([1], "int32")

# Each makes the lengths of segments from random integers and the length of the whole.
LENGTHS: dict[str, Callable[[Array, int], Array]] = {
    "mean 4": lambda random, _: random % 9,
    "mean 64": lambda random, _: random % 129,
    "mean 65,536": lambda random, _: random % 131073,
    "power law": lambda random, whole: (whole // 64 + 1) // (random % (whole // 64 + 1) + 1),
    "mostly empty": lambda random, _: (random % 16 == 0) * (random % 129),
    "one segment": lambda random, whole: 0 * random + whole,
}


def whole_numbers(device: Device, shape: Shape) -> Array:
    """Floats so small that their sums are exact in any order, and need no tolerance."""
    return (4 * device.keys("normal", shape, "float32")).round()


def coin_tosses(device: Device, shape: Shape, chance: float) -> Array:
    return device.keys("[0, 1)", shape, "float32") < chance


def ids(device: Device, shape: Shape, keys: str, bins: int) -> tuple[Array, int]:
    return device.keys(keys, shape, "int64") % bins, bins


def weighted_ids(device: Device, shape: Shape, keys: str, bins: int) -> tuple[Array, int, Array]:
    return *ids(device, shape, keys, bins), whole_numbers(device, shape)


def table_and_values(device: Device, shape: Shape, length: int, order: str) -> tuple[Array, Array]:
    # Two calls of the generator would both start with the same keys.
    both = device.keys("normal", [shape[0] + length], "float32")
    values, table = both[: shape[0]], both[shape[0] :]
    for x in (table, values) if order == "ordered" else (table,):
        device.run("sort", x, 0, 0)
    return table, values


def mask_and_floats(device: Device, shape: Shape, percent: int) -> tuple[Array, Array]:
    return coin_tosses(device, shape, percent / 100), device.keys("normal", shape, "float32")


def runs(device: Device, shape: Shape, mean: int) -> tuple[Array]:
    keys = device.empty(shape, "int32")
    keys[...] = coin_tosses(device, shape, 1 / mean).cumsum(0)
    return (keys,)


def floats_and_offsets(device: Device, shape: Shape, lengths: str) -> tuple[Array, Array]:
    """The last segment is cut to end with the floats, and is never empty."""
    whole = shape[0]
    drawn = LENGTHS[lengths](device.keys("uniform", [whole // 2 + 2], "int64"), whole)
    drawn[0] = 0
    starts = drawn.cumsum(0)
    offsets = starts[: int((starts[:-1] < whole).sum()) + 1]
    offsets[-1] = whole
    return whole_numbers(device, shape), offsets


def rows_and_permutation(device: Device, shape: Shape) -> tuple[Array, Array]:
    """No row is taken twice, so none is found in a cache."""
    order = device.keys("uniform", shape[:1], "int64").argsort()
    return device.keys("normal", shape, "float32"), order


def waiting(found: Sides) -> Sides:
    return {name: replace(side, waits=True) for name, side in found.items()}


def checked_as(found: Sides, change: Callable[..., Sequence[Array]]) -> Sides:
    """`change` is given a side's outputs, and makes those to compare. It is not timed."""

    def changed(side: Side) -> Side:
        return replace(side, outputs=lambda value: change(*side.outputs(value)))

    return {name: changed(side) for name, side in found.items()}


def up_to_count(device: Device, found: Sides, change: Callable[..., Sequence[Array]]) -> Sides:
    """For sides whose last output is a count. `change` gets it as a number, before the others."""

    def with_count(*outputs: Array) -> Sequence[Array]:
        *arrays, count = map(device.comparable, outputs)
        return change(int(count[0]), *arrays)

    return checked_as(found, with_count)


def first(count: int, *arrays: Array) -> list[Array]:
    return [x[:count] for x in arrays]


def either_framework(device: Device, call: Callable[[Any], Any], variant: str = "") -> Sides:
    return sides.framework(device, call, call, variant=variant)


def unique_counts(device: Device, x: Array, _: int) -> Sides:
    ours = sides.library(device, "unique_counts", [x], [*[(x.shape, "int64")] * 2, COUNT])
    peer = either_framework(device, lambda xp: xp.unique(x, return_counts=True))
    return up_to_count(device, ours, first) | waiting(peer)


def unique_inverse(device: Device, x: Array, _: int) -> Sides:
    ours = sides.library(device, "unique_inverse", [x], [*[(x.shape, "int64")] * 2, COUNT])
    peer = either_framework(device, lambda xp: xp.unique(x, return_inverse=True))
    return up_to_count(device, ours, lambda n, keys, inverse: [keys[:n], inverse]) | waiting(peer)


def zeros(device: Device, length: int) -> Array:
    x = device.empty([length], "float32")
    device.run("fill", x, 0)
    return x


def index_add(device: Device, x: Array, bins: int, values: Array) -> Sides:
    """PyTorch's sums by key, into bins that are already cleared."""
    if not isinstance(device, Cuda):
        return {}
    torch = device.framework
    torch.utils.deterministic.fill_uninitialized_memory = False

    def add(is_deterministic: bool, sums: Array) -> None:
        # The public function also imports PyTorch's compiler, which takes seconds.
        torch._C._set_deterministic_algorithms(is_deterministic)
        try:
            sums.index_add_(0, x, values)
        finally:
            torch._C._set_deterministic_algorithms(False)

    cleared = partial(sides.in_place, device, [zeros(device, bins)])
    name = sides.framework_name(device)
    return {
        name + ATOMICS: cleared(lambda sums: partial(add, False, sums)),
        **waiting({name + DETERMINISTIC: cleared(lambda sums: partial(add, True, sums))}),
    }


def reduce_by_key(device: Device, x: Array, bins: int, values: Array) -> Sides:
    def with_numpy(np: Any) -> tuple[Array, Array]:
        distinct, inverse = np.unique(x, return_inverse=True)
        return distinct, np.bincount(inverse, values)

    def bins_in_use(sums: Array) -> list[Array]:
        distinct = x.unique()
        return [distinct, sums[distinct]]

    to = [(x.shape, "int64"), (x.shape, "float32"), COUNT]
    return (
        up_to_count(device, sides.library(device, "sum_by_key", [x, values], to), first)
        | sides.framework(device, numpy=with_numpy)
        | checked_as(index_add(device, x, bins, values), bins_in_use)
    )


def scatter(device: Device, x: Array, bins: int, values: Array) -> Sides:
    cleared = partial(sides.in_place, device, [zeros(device, bins)])
    found = sides.ours(device, lambda: cleared(partial(device.bind, "scatter_sum", x, values)))
    if isinstance(device, Cpu):
        found[sides.framework_name(device)] = cleared(lambda y: partial(np.add.at, y, x, values))
    return found | index_add(device, x, bins, values)


def weighted_bincount(device: Device, x: Array, bins: int, weights: Array) -> Sides:
    """The sums have the type that the framework gives them."""
    to = [([bins], "float64" if isinstance(device, Cpu) else "float32")]
    return (
        sides.library(device, "weighted_bincount", [x, weights], to)
        | waiting(either_framework(device, lambda xp: xp.bincount(x, weights, bins), "bincount"))
        | index_add(device, x, bins, weights)
    )


def bincount(device: Device, x: Array, bins: int) -> Sides:
    ours = sides.library(device, "bincount", [x], [([bins], "int64")])
    return ours | waiting(either_framework(device, lambda xp: xp.bincount(x, minlength=bins)))


def searchsorted(device: Device, table: Array, values: Array) -> Sides:
    ours = sides.library(device, "searchsorted", [table, values], [(values.shape, "int64")])
    return ours | either_framework(device, lambda xp: xp.searchsorted(table, values))


def compress(device: Device, mask: Array, x: Array) -> Sides:
    to = [(x.shape, "float32"), COUNT]
    counted = sides.library(device, "compress_by_mask", [mask, x], to)
    counted |= sides.cub(device, "select_flagged", [mask, x], to)
    return (
        up_to_count(device, counted, first)
        | waiting(either_framework(device, lambda _: x[mask]))
        | sides.framework(device, numpy=lambda np: np.compress(mask, x), variant="compress")
    )


def run_lengths(device: Device, x: Array) -> Sides:
    """What is compared is each run's key and its end."""

    def with_numpy(np: Any) -> tuple[Array, Array]:
        lasts = np.append(np.flatnonzero(x[1:] != x[:-1]), len(x) - 1)
        return x[lasts], lasts + 1

    def with_ends(keys: Array, lengths: Array) -> list[Array]:
        return [keys, lengths.cumsum(0)]

    each = (x.shape, "int32")
    ours = sides.library(device, "run_lengths", [x], [each, ([x.shape[0] + 1], "int32"), COUNT])
    cub = sides.cub(device, "run_length_encode", [x], [each, each, COUNT])
    torch = sides.framework(device, torch=lambda _: x.unique_consecutive(return_counts=True))
    return (
        up_to_count(device, ours, lambda n, keys, offsets: first(n, keys, offsets[1:]))
        | checked_as(up_to_count(device, cub, first) | waiting(torch), with_ends)
        | sides.framework(device, numpy=with_numpy)
    )


def segmented_reduce(device: Device, x: Array, offsets: Array) -> Sides:
    def with_numpy(np: Any) -> Array:
        sums = np.add.reduceat(x, offsets[:-1])
        sums[offsets[:-1] == offsets[1:]] = 0  # There it gives the next element.
        return sums

    def with_torch(torch: Any) -> Array:
        return torch.segment_reduce(x, "sum", offsets=offsets, unsafe=True)

    to = [([offsets.shape[0] - 1, *x.shape[1:]], "float32")]
    return (
        sides.library(device, "sum_segments", [x, offsets], to)
        | sides.framework(device, with_numpy, with_torch)
        | sides.plain_copy(device, x, offsets)
    )


def segmented_scan(device: Device, x: Array, offsets: Array) -> Sides:
    """The frameworks have none, so they scan the whole and take away what precedes a segment."""

    def with_numpy(np: Any) -> Array:
        sums, starts = x.cumsum(0), offsets[:-1]
        sums -= (sums[starts] - x[starts]).repeat(np.diff(offsets), 0)
        return sums

    def with_torch(_: object) -> Array:
        # Down a column, PyTorch's scan has one thread.
        sums, starts = x.t().cumsum(-1).t(), offsets[:-1]
        return sums - (sums[starts] - x[starts]).repeat_interleave(offsets.diff(), 0)

    peer = sides.framework(device, with_numpy, with_torch)
    return (
        sides.library(device, "scan_segments", [x, offsets], [(x.shape, "float32")])
        | {name: replace(side, is_timed=isinstance(device, Cpu)) for name, side in peer.items()}
        | sides.plain_copy(device, x, offsets)
    )


def take(device: Device, x: Array, order: Array) -> Sides:
    return (
        sides.library(device, "take_rows", [x, order], [(x.shape, "float32")])
        | sides.framework(device, lambda _: x.take(order, 0), lambda _: x.index_select(0, order))
        | sides.plain_copy(device, x)
    )


@dataclass(frozen=True)
class Call:
    # It is given a device and a row's labels.
    inputs: Callable[..., Sequence[Any]]
    # It is given a device and the inputs.
    sides: Callable[..., Sides]


CALLS = {
    "unique with counts": Call(ids, unique_counts),
    "unique with the inverse": Call(ids, unique_inverse),
    "reduce_by_key": Call(weighted_ids, reduce_by_key),
    "scatter with a sum": Call(weighted_ids, scatter),
    "bincount with weights": Call(weighted_ids, weighted_bincount),
    "bincount": Call(ids, bincount),
    "searchsorted": Call(table_and_values, searchsorted),
    "compress": Call(mask_and_floats, compress),
    "run_lengths": Call(runs, run_lengths),
    "segmented reduce": Call(floats_and_offsets, segmented_reduce),
    "segmented scan": Call(floats_and_offsets, segmented_scan),
    "take": Call(rows_and_permutation, take),
}


def case(device: Device, call: str, data: str, **labels: Any) -> Case:
    """`data` only describes the row in its table."""
    return Case(CALLS[call].sides(device, *CALLS[call].inputs(device, **labels)))
