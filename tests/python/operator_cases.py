"""Calls of every function that returns arrays, for the tests of PyTorch's and JAX's operators."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import stridewise as sw

_random = np.random.default_rng(0)


def reals(*shape):
    return _random.standard_normal(shape)


def integers(end, *shape):
    return _random.integers(end, size=shape)


@dataclass
class Case:
    """`call` takes the arrays. The floats among them may have derivatives."""

    call: Callable
    arrays: tuple
    has_gradient: bool = True


def case(call, *arrays, **more):
    return Case(call, arrays, **more)


def positions(call, *arrays):
    return Case(call, arrays, has_gradient=False)


TABLE = reals(3, 7)
BOX = reals(2, 3, 4)
LANE = reals(9)
ROWS = reals(9, 2)
OFFSETS = np.array([1, 3, 3, 4, 8])
IDS = np.array([2, 0, 2, 5, -1, 2, 3])
MASK = np.array([1, 0, 1, 1, 0, 0, 1], bool)
KEYS = np.array([4, 1, 4, 9, 1, 4, 7, 9, 2])
WITH_ZEROS = np.array([[2.0, 0, 3, 5, 0, 7, 0, 2, 3], [0, 2, 3, 0.5, 5, 7, 2, 1.5, 3]]).T.copy()
WITH_NANS = np.where(np.eye(3, 7, dtype=bool), np.nan, TABLE)
OPS = "sum", "product", "min", "max"
METHODS = "linear", "lower", "higher", "nearest", "midpoint"

CASES = {
    "sort": case(lambda x: sw.sort(x), TABLE),
    "sort flat": case(lambda x: sw.sort(x, None, descending=True), TABLE),
    "sort segments": case(lambda x, s: sw.sort(x, segments=s), LANE, OFFSETS),
    "sort bits": positions(lambda x: sw.sort(x, bits=(1, 3)), KEYS.astype(np.uint8)),
    "sort_with_indices": case(lambda x: sw.sort_with_indices(x, 1, dtype="int32"), BOX),
    "argsort": positions(lambda x: sw.argsort(x, nans="first"), WITH_NANS),
    "argsort_by": positions(
        lambda a, b: sw.argsort_by([a, b], descending=[True, False]), KEYS, LANE
    ),
    "top_k": case(lambda x: sw.top_k(x, 2, largest=False), TABLE),
    "kth_value": case(lambda x: sw.kth_value(x, 1, 1), BOX),
    "argmax": positions(lambda x: sw.argmax(x, keepdims=True), TABLE),
    "argmin": positions(lambda x: sw.argmin(x, 0), TABLE),
    **{
        f"quantile {m}": case(lambda x, m=m: sw.quantile(x, [0.3, 0.3, 0.95], 1, method=m), TABLE)
        for m in METHODS
    },
    "percentile": case(lambda x: sw.percentile(x, 40, (2, 0), keepdims=True), BOX),
    "nanquantile": case(lambda x: sw.nanquantile(x, [[0.1], [0.7]], 1), WITH_NANS),
    "nanpercentile": case(lambda x: sw.nanpercentile(x, 15), WITH_NANS),
    "median": case(lambda x: sw.median(x, -1), BOX),
    "median of integers": positions(lambda x: sw.median(x), KEYS),
    "nanmedian": case(lambda x: sw.nanmedian(x, 1, keepdims=True), WITH_NANS),
    "copy": case(lambda x: sw.copy(x.T), TABLE),
    "take_along_axis": case(
        lambda x, i: sw.take_along_axis(x, i), TABLE[:1], integers(7, 3, 9) - 3
    ),
    "take": case(lambda x, i: sw.take(x, i, 1), BOX, integers(3, 2, 3) - 1),
    "take by a list": case(lambda x: sw.take(x, [5, 5, 20]), TABLE),
    "reduce axes": case(lambda x: sw.reduce(x, "max", (0, 2), keepdims=True), BOX),
    "reduce narrow integers": positions(lambda x: sw.reduce(x, "sum"), (9 * KEYS).astype(np.int8)),
    "reduce zeros": case(lambda x: sw.reduce(x[:5], "product", 0), WITH_ZEROS),
    "scan zeros": case(lambda x: sw.scan(x, "product", 0), WITH_ZEROS),
    "scan flags": positions(lambda x: sw.scan(x, "sum"), MASK),
    "searchsorted": positions(lambda a, v: sw.searchsorted(a, v, "right"), np.sort(LANE), TABLE),
    "searchsorted lanes": positions(sw.searchsorted, np.sort(TABLE), reals(3, 4)),
    "searchsorted a number": positions(lambda a: sw.searchsorted(a, 0.25), np.sort(LANE)),
    "compress": case(lambda c, x: sw.compress(c, x, 1, size=5), MASK, TABLE),
    "compress flat": case(lambda x: sw.compress(x > 0, x, size=4), TABLE),
    "flatnonzero": positions(lambda x: sw.flatnonzero(x, size=6), MASK),
    "unique": case(lambda x: sw.unique(x, True, True, True, size=23), TABLE),
    "unique rows": case(lambda x: sw.unique(x, return_inverse=True, axis=0, size=5), ROWS),
    "run_lengths": case(lambda x: sw.run_lengths(x, size=11), LANE),
    "bincount": positions(lambda x: sw.bincount(x, length=11), KEYS),
    "bincount weights": case(lambda x, w: sw.bincount(x, w, length=10), KEYS, LANE),
    "reduce_by_key float keys": case(
        lambda k, v: sw.reduce_by_key(k, v, "sum", size=9), LANE, ROWS
    ),
    "scatter": case(lambda x, i, v: sw.scatter(x, i, v, inplace=False), ROWS, IDS, reals(7, 2)),
    "scatter a number": case(lambda x, i: sw.scatter(x, i, 2.5, inplace=False), ROWS, IDS),
    "put_along_axis": case(
        lambda x, i, v: sw.put_along_axis(x, i, v, 1, inplace=False),
        TABLE,
        integers(3, 3, 4),
        reals(4),
    ),
}
for _op in OPS:
    CASES |= {
        f"reduce {_op}": case(lambda x, op=_op: sw.reduce(x, op, 1), TABLE),
        f"reduce {_op} segments": case(
            lambda x, s, op=_op: sw.reduce(x, op, segments=s), ROWS, np.unique(OFFSETS)
        ),
        f"scan {_op}": case(lambda x, op=_op: sw.scan(x, op), TABLE),
        f"scan {_op} exclusive segments": case(
            lambda x, s, op=_op: sw.scan(x, op, exclusive=True, segments=s)[5:8], ROWS, OFFSETS
        ),
        f"reduce_by_key {_op}": case(
            lambda k, v, op=_op: sw.reduce_by_key(k, v, op, size=4), KEYS, ROWS
        ),
        f"scatter {_op}": case(
            lambda x, i, v, op=_op: sw.scatter(x, i, v, op, inplace=False), ROWS, IDS, reals(7, 1)
        ),
    }

# The sizes of these results depend on the data.
UNSIZED = {
    "compress": case(lambda c, x: sw.compress(c, x, 1), MASK, TABLE),
    "flatnonzero": positions(sw.flatnonzero, MASK),
    "unique": case(lambda x: sw.unique(x, return_inverse=True, return_counts=True), TABLE),
    "run_lengths": case(sw.run_lengths, LANE),
    "reduce_by_key": case(lambda k, v: sw.reduce_by_key(k, v, "max"), KEYS, ROWS),
    "bincount": case(sw.bincount, KEYS, LANE),
}


def listed(results):
    return list(results) if isinstance(results, tuple) else [results]


def batch_of(x, size=3):
    """Arrays like `x` that are as valid as it is, stacked along axis 0."""
    if x.dtype.kind == "f":
        return np.stack([x * (1 + i) + i for i in range(size)])
    is_offsets = x.ndim == 1 and (np.diff(x.astype(int)) >= 0).all()
    return np.stack([x + i % 2 if is_offsets else np.roll(x, i, -1) for i in range(size)])


def batched_choices(count):
    """For `vmap`: all arrays have a batch, and each alone has."""
    alone = [tuple(0 if i == j else None for j in range(count)) for i in range(count)]
    return [(0,) * count, *(alone if count > 1 else [])]


def looped(call, arrays, axes):
    """What `vmap` stands for, on NumPy arrays."""
    size = next(len(x) for x, axis in zip(arrays, axes, strict=True) if axis == 0)
    each = [
        listed(call(*(x if axis is None else x[i] for x, axis in zip(arrays, axes, strict=True))))
        for i in range(size)
    ]
    return [np.stack(alike) for alike in zip(*each, strict=True)]
