"""The shapes and types of each operator's results, by the library's rules and the framework's."""

from typing import Any

from .. import _native
from .._typing import Format, Results, Spec
from .base import Arguments, Operators


def _typed(on: Operators, usual: Spec, kind: Results, own: Format, asked: str | None) -> Spec:
    return usual[0], asked or on.framework.result_type(kind, own, None, str(usual[1]))


def _positions(
    on: Operators, usual: Spec, asked: str | None = None, kind: Results = "indices"
) -> Spec:
    return _typed(on, usual, kind, usual[1], asked)


def _combined(on: Operators, a: Arguments, usual: Spec, kind: Results, numbers: Any) -> Spec:
    if a.op in ("min", "max"):
        return usual[0], a.dtype or on.format(numbers)
    return _typed(on, usual, kind, on.format(numbers), a.dtype)


def _size(on: Operators, call: str, a: Arguments) -> Any:
    return on.unknown_size(call, "size") if a.size is None else a.size


def _count(on: Operators, a: Arguments) -> list[Spec]:
    return [] if a.size is None else [_positions(on, ((), "int64"))]


def sort_with_indices(on: Operators, a: Arguments) -> list[Spec]:
    values, indices = _native.result_of_sort(on.spec(a.x), a.axis)
    return [values, _positions(on, indices, a.dtype)]


def sort(on: Operators, a: Arguments) -> list[Spec]:
    return sort_with_indices(on, a.but(dtype=None))[:1]


def argsort(on: Operators, a: Arguments) -> list[Spec]:
    return sort_with_indices(on, a)[1:]


def argsort_by(on: Operators, a: Arguments) -> list[Spec]:
    return argsort(on, a.but(x=a.keys[0]))


def top_k(on: Operators, a: Arguments) -> list[Spec]:
    values, indices = _native.result_of_top_k(on.spec(a.x), a.k, a.axis)
    return [values, _positions(on, indices, a.dtype, "top_k")]


def kth_value(on: Operators, a: Arguments) -> list[Spec]:
    values, indices = _native.result_of_kth_value(on.spec(a.x), a.k, a.axis)
    return [values, _positions(on, indices, a.dtype)]


def argmax(on: Operators, a: Arguments) -> list[Spec]:
    return [_positions(on, _native.result_of_argmax(on.spec(a.x), a.axis, False), a.dtype)]


def quantile(on: Operators, a: Arguments) -> list[Spec]:
    usual = _native.result_of_quantile(on.spec(a.x), [len(a.q)], a.axis, a.method, False)
    is_known = all(isinstance(extent, int) for extent in a.x.shape)
    if is_known and a.x.shape[a.axis] == 0 and all(usual[0]) and not a.skip_nans:
        raise IndexError("the lanes of x are empty and have no quantiles; nanquantile gives NaN")
    return [_typed(on, usual, "quantile", on.format(a.x), None)]


def median(on: Operators, a: Arguments) -> list[Spec]:
    usual = _native.result_of_median(on.spec(a.x), a.axis, False)
    return [_typed(on, usual, "quantile", on.format(a.x), None)]


def take_along_axis(on: Operators, a: Arguments) -> list[Spec]:
    return [_native.result_of_take_along_axis(on.spec(a.x), on.spec(a.indices), a.axis)]


def take(on: Operators, a: Arguments) -> list[Spec]:
    return [_native.result_of_take(on.spec(a.x), on.spec(a.indices), a.axis)]


def reduce(on: Operators, a: Arguments) -> list[Spec]:
    segments = None if a.segments is None else on.spec(a.segments)
    if segments and len(segments[0]) != 1:
        raise ValueError(f"segments has shape {segments[0]} but must have rank 1")
    usual = _native.result_of_reduce(on.spec(a.x), a.op, a.axis, False, segments)
    return [_combined(on, a, usual, "reduce", a.x)]


def scan(on: Operators, a: Arguments) -> list[Spec]:
    return [_combined(on, a, _native.result_of_scan(on.spec(a.x), a.op, a.axis), "scan", a.x)]


def searchsorted(on: Operators, a: Arguments) -> list[Spec]:
    usual = _native.result_of_searchsorted(on.spec(a.a), on.spec(a.v))
    return [_positions(on, usual, a.dtype, "searchsorted")]


def compress(on: Operators, a: Arguments) -> list[Spec]:
    kept = _native.result_of_compress(on.spec(a.x), a.axis, _size(on, "compress", a))
    return [kept, *_count(on, a)]


def flatnonzero(on: Operators, a: Arguments) -> list[Spec]:
    usual = _native.result_of_flatnonzero(_size(on, "flatnonzero", a))
    return [_positions(on, usual), *_count(on, a)]


def unique(on: Operators, a: Arguments) -> list[Spec]:
    distinct, *more = _native.result_of_unique(on.spec(a.x), a.axis, _size(on, "unique", a))
    wanted = a.return_index, a.return_inverse, a.return_counts
    further = [_positions(on, usual) for usual, asked in zip(more, wanted, strict=True) if asked]
    return [distinct, *further, *_count(on, a)]


def run_lengths(on: Operators, a: Arguments) -> list[Spec]:
    values, offsets = _native.result_of_run_lengths(on.spec(a.x), _size(on, "run_lengths", a))
    return [values, _positions(on, offsets), *_count(on, a)]


def reduce_by_key(on: Operators, a: Arguments) -> list[Spec]:
    size = _size(on, "reduce_by_key", a)
    keys, usual = _native.result_of_reduce_by_key(on.spec(a.keys), on.spec(a.values), a.op, size)
    return [keys, _combined(on, a, usual, "reduce", a.values), *_count(on, a)]


def bincount(on: Operators, a: Arguments) -> list[Spec]:
    length = on.unknown_size("bincount", "length") if a.length is None else a.length
    if isinstance(length, int) and length < a.minlength:
        raise ValueError(f"minlength is {a.minlength}, but the result's length is {length}")
    if a.weights is None:
        return [_positions(on, _native.result_of_bincount(None, length), a.dtype)]
    usual = _native.result_of_bincount(on.spec(a.weights), length)
    return [_typed(on, usual, "bincount", on.format(a.weights), a.dtype)]


def scatter(on: Operators, a: Arguments) -> list[Spec]:
    return [on.spec(a.x)]
