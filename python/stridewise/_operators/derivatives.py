"""The derivative of an operator's result by one of its arrays.

Each function gets the operator's arguments and results. Of the floats among them it gets only
outlines, unless the table says that it reads the arguments' values.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce as fold
from typing import Any

from .._compaction import flatnonzero, unique
from .._elements import reduce, scan, take, take_along_axis
from .._scatters import scatter
from .._searches import searchsorted
from .._sorts import argsort
from .._typing import Op
from . import linear
from .base import Arguments, Operators
from .linear import Linear, Shape, along, as_positions, with_extent

Results = Sequence[Any]
# Gives each member of a group the "sum", "product", "min" or "max" of all its members.
Pool = Callable[[Any, Op], Any]

_IDENTITIES = {"sum": 0, "product": 1, "min": math.inf, "max": -math.inf}


# Elements that are moved


def of_picked(on: Operators, a: Arguments, results: Results) -> Linear:
    return linear.picking(on, a.x.shape, results[1], a.axis)


def of_kth_value(on: Operators, a: Arguments, results: Results) -> Linear:
    kept = with_extent(a.x.shape, a.axis, 1)
    picks = linear.picking(on, a.x.shape, results[1].reshape(kept), a.axis)
    return picks.then(linear.reshaping(kept, results[1].shape))


def of_take(on: Operators, a: Arguments, results: Results) -> Linear:
    return linear.taking(on, a.x.shape, a.indices, a.axis)


def of_take_along_axis(on: Operators, a: Arguments, results: Results) -> Linear:
    return linear.taking_along(on, a.x.shape, a.indices, a.axis)


def _of_counted(on: Operators, shape: Shape, axis: int, sources: Any, count: Any) -> Linear:
    exists = on.positions(sources.shape[0], sources) < count
    return linear.taking_or_zero(on, shape, on.xp.where(exists, sources, shape[axis]), axis)


def of_compress(on: Operators, a: Arguments, results: Results) -> Linear:
    sources, count = flatnonzero(a.condition, size=results[0].shape[a.axis])
    return _of_counted(on, a.x.shape, a.axis, sources, count)


def of_unique(on: Operators, a: Arguments, results: Results) -> Linear:
    _, firsts, count = unique(a.x, True, axis=a.axis, size=results[0].shape[a.axis])
    return _of_counted(on, a.x.shape, a.axis, firsts, count)


def of_distinct_keys(on: Operators, a: Arguments, results: Results) -> Linear:
    return of_unique(on, Arguments(x=a.keys, axis=0), results)


def of_run_lengths(on: Operators, a: Arguments, results: Results) -> Linear:
    return linear.taking_or_zero(on, a.x.shape, results[1][:-1], 0)


# Quantiles


def _places(on: Operators, a: Arguments, last: Any) -> tuple[Any, Any, Any]:
    """The places of the sort on either side of each quantile, and the weight of the upper."""
    xp = on.xp
    with on.in_double_precision():
        ends = on.cast(last, xp.float64)
        place = xp.stack([ends * fraction for fraction in a.q], -1)
        lower, upper = xp.floor(place), xp.ceil(place)
        weight = {
            "linear": place - lower,
            "lower": 0 * place,
            "higher": upper - lower,
            "nearest": xp.round(place) - lower,
            "midpoint": (upper - lower) / 2,
        }[a.method]
        real = xp.promote_types(a.x.dtype, xp.float32)
        return on.cast(lower, last.dtype), on.cast(upper, last.dtype), on.cast(weight, real)


def of_quantile(on: Operators, a: Arguments, results: Results) -> Linear:
    """A result that is NaN depends on the last NaN of its lane, as in PyTorch."""
    if isinstance(a.x.shape[a.axis], int) and (a.x.shape[a.axis] == 0 or not a.q):
        return Linear(lambda t: on.full(results[0].shape, 0, t), lambda g: on.full(a.x.shape, 0, g))
    xp = on.xp
    x = xp.moveaxis(a.x, a.axis, -1)
    order, nans = argsort(x), xp.isnan(x).sum(-1)
    last = x.shape[-1] - 1
    lower, upper, weight = _places(on, a, xp.clip(last - nans * a.skip_nans, 0, None))

    def at(places: Any, share: Any) -> Linear:
        if not a.skip_nans:
            places = xp.where(nans[..., None] > 0, last, places)
        sources = take_along_axis(order, places, check=False)
        taking = linear.picking if len(a.q) == 1 else linear.taking_along
        return taking(on, x.shape, sources, x.ndim - 1).then(linear.sharing(on, share))

    between = at(lower, 1 - weight).plus(at(upper, weight))
    return linear.moving(on, a.axis, -1).then(between).then(linear.moving(on, -1, 0))


def of_median(on: Operators, a: Arguments, results: Results) -> Linear:
    listed = (1, *results[0].shape)
    outline = results[0]._replace(shape=listed)
    one = of_quantile(on, a.but(q=[0.5], method="midpoint"), [outline])
    return one.then(linear.reshaping(listed, listed[1:]))


# Groups of elements that are combined


def _widened(on: Operators, x: Any) -> Any:
    return on.cast(x, on.xp.promote_types(x.dtype, on.xp.float32))


def _weighting(on: Operators, weights: Any, op: Op) -> Linear:
    """A product's weight that is 0 still has a derivative."""
    return (linear.scaling if op == "product" else linear.sharing)(on, weights)


def _weights(on: Operators, members: Any, op: Op, pool: Pool) -> Any:
    """The derivative of each group's "product", "min" or "max" by each of its members."""
    xp, x = on.xp, _widened(on, members)
    if op != "product":  # Ties share it evenly.
        wins = on.cast((x == pool(x, op)) | xp.isnan(x), x.dtype)
        return wins / xp.clip(pool(wins, "sum"), 1, None)
    # The product of the other members. The zeros stay in it, so that its own derivative is right.
    is_zero = x == 0
    factors, zeros = xp.where(is_zero, 1, x), xp.where(is_zero, x, 0)
    tally = on.cast(is_zero, xp.float32)
    other_zeros = pool(tally, "sum") - tally
    of_zeros = xp.where(other_zeros == 1, pool(zeros, "sum") - zeros, 0)
    return pool(factors, op) / factors * xp.where(other_zeros == 0, 1, of_zeros)


def _pool_by(on: Operators, ids: Any, groups: Any, axis: int) -> Pool:
    def pool(x: Any, op: Op) -> Any:
        moved = on.xp.moveaxis(x, axis, 0)
        start = on.full((groups, *moved.shape[1:]), _IDENTITIES[op], x)
        totals = scatter(start, ids, moved, op, inplace=False, check=False)
        return on.xp.moveaxis(take(totals, ids, 0, check=False), 0, axis)

    return pool


def _of_groups(on: Operators, x: Any, op: Op, ids: Any, shape: Shape, axis: int) -> Linear:
    """The results have `shape`. Members whose id is its extent are in no group."""
    adding = linear.taking_or_zero(on, shape, ids, axis).transposed()
    if op == "sum":
        return adding
    weights = _weights(on, x, op, _pool_by(on, ids, shape[axis] + 1, axis))
    belongs = along(ids < shape[axis], axis, len(shape))
    return _weighting(on, on.xp.where(belongs, weights, 0), op).then(adding)


def of_reduce(on: Operators, a: Arguments, results: Results) -> Linear:
    if a.segments is not None:
        groups = results[0].shape[a.axis]
        ids = searchsorted(a.segments, on.positions(a.x.shape[a.axis], a.segments), "right") - 1
        ids = on.xp.where(ids < 0, groups, ids)
        return _of_groups(on, a.x, a.op, ids, results[0].shape, a.axis)
    repeating = linear.repeating(on, a.x.shape, a.axis)
    if a.op == "sum":
        return repeating.transposed()
    weights = _weights(on, a.x, a.op, lambda x, op: repeating.forward(reduce(x, op, a.axis)))
    return _weighting(on, weights, a.op).then(repeating.transposed())


def of_values_by_key(on: Operators, a: Arguments, results: Results) -> Linear:
    groups = results[1].shape[0]
    _, ranks, _ = unique(a.keys, return_inverse=True, size=0)
    ids = on.xp.where(ranks < groups, ranks, groups)
    return _of_groups(on, a.values, a.op, ids, results[1].shape, 0)


def of_bincount(on: Operators, a: Arguments, results: Results) -> Linear:
    return linear.taking(on, results[0].shape, as_positions(on, a.x), 0).transposed()


# Scatters


def _last_writers(on: Operators, a: Arguments) -> Any:
    """For each place, the position of the value that it is left with, or the number of values."""
    writers = on.positions(a.indices.shape[0], a.indices)
    nobody = on.full(a.x.shape[:1], a.indices.shape[0], writers)
    return scatter(nobody, a.indices, writers, inplace=False, check=False)


def _scatter_weights(on: Operators, a: Arguments) -> Any:
    """Those of `x`, and after them those of the values."""
    length = a.x.shape[0]
    ids = on.xp.concatenate([on.positions(length, a.indices), as_positions(on, a.indices)])
    return _weights(on, on.xp.concatenate([a.x, a.values]), a.op, _pool_by(on, ids, length, 0))


def of_scattered_into(on: Operators, a: Arguments, results: Results) -> Linear:
    if a.op is None:
        stays = _last_writers(on, a) == a.indices.shape[0]
        return linear.masking(on, along(stays, 0, len(a.x.shape)))
    if a.op == "sum":
        return linear.IDENTITY
    return _weighting(on, _scatter_weights(on, a)[: a.x.shape[0]], a.op)


def of_scattered_values(on: Operators, a: Arguments, results: Results) -> Linear:
    adding = linear.taking(on, a.x.shape, a.indices, 0).transposed()
    if a.op is None:
        winners = take(_last_writers(on, a), a.indices, check=False)
        wins = winners == on.positions(a.indices.shape[0], winners)
        return linear.masking(on, along(wins, 0, len(a.x.shape))).then(adding)
    if a.op == "sum":
        return adding
    return _weighting(on, _scatter_weights(on, a)[a.x.shape[0] :], a.op).then(adding)


# Scans


def of_scan(on: Operators, a: Arguments, results: Results) -> Linear:
    sums = linear.running_sum(on, a.axis, a.exclusive, a.segments)
    if a.op == "sum":
        return sums

    def running(x: Any, op: Op, exclusive: bool = a.exclusive) -> Any:
        return scan(x, op, a.axis, exclusive=exclusive, segments=a.segments, check=False)

    if a.op == "product":
        return _of_running_product(on, _widened(on, a.x), running, sums)
    # Of elements that tie, the latest counts, as in PyTorch.
    leads = (a.x == running(a.x, a.op, False)) | on.xp.isnan(a.x)
    positions = along(on.positions(a.x.shape[a.axis], a.x), a.axis, a.x.ndim)
    sources = running(on.xp.where(leads, positions, -1), "max")
    picks = linear.taking_along(on, a.x.shape, on.xp.clip(sources, 0, None), a.axis)
    return picks.then(linear.masking(on, sources >= 0))


def _of_running_product(on: Operators, x: Any, running: Pool, sums: Linear) -> Linear:
    """A result is the product of its factors that are not zero, times that of its zeros.

    Up to two zeros stay in the formula, so that its own derivative is right.
    """
    xp = on.xp
    is_zero = x == 0
    factors, zeros = xp.where(is_zero, 1, x), xp.where(is_zero, x, 0)
    marks = on.cast(is_zero, xp.float32)
    count, zero_sum = running(marks, "sum"), running(zeros, "sum")
    one, two = count == 1, count == 2
    product = running(factors, "product")
    terms = [
        ((1 - marks) / factors, xp.where(count == 0, 1, xp.where(one, zero_sum, 0))),
        (marks, xp.where(one, 1, xp.where(two, zero_sum, 0))),
        (zeros, -on.cast(two, xp.float32)),
    ]
    maps = [
        linear.scaling(on, before).then(sums).then(linear.scaling(on, product * after))
        for before, after in terms
    ]
    return fold(Linear.plus, maps)
