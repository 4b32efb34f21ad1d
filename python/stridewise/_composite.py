"""Strings and records as keys, which become rows of unsigned integers that have the same order."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._conversion import converted
from ._frameworks import NUMPY
from ._frameworks.numpy import format_of
from ._typing import Nans


def is_composite(x: object) -> bool:
    """Whether `x` is a NumPy array, a scalar or a list, of strings or records."""
    if isinstance(x, np.ndarray):
        return issubclass(x.dtype.type, np.flexible)
    if isinstance(x, (list, tuple)):
        return len(x) > 0 and is_composite(x[0])
    return isinstance(x, (str, bytes, np.flexible))


def _array(name: str, x: object) -> NDArray[Any]:
    found = np.asarray(converted(name, x, "read"))
    format_of(name, found.dtype)
    return found


def _bytes_of(x: NDArray[Any]) -> NDArray[np.uint8]:
    return x[..., np.newaxis].view(np.uint8)


def _codes(name: str, x: NDArray[Any], nans_greatest: bool) -> NDArray[np.uint8]:
    """Adds an axis of bytes that compare as the elements do, and are equal if they tie."""
    if x.dtype.kind == "V" and x.dtype.fields is not None:
        fields = (x.dtype.fields[field][:2] for field in x.dtype.names or ())
        # NumPy compares a field that is an array by its bytes.
        parts = [x.getfield(f"V{own.itemsize}" if own.shape else own, at) for own, at in fields]
        codes = [_codes(name, part, nans_greatest) for part in parts if part.itemsize]
        return np.concatenate([np.empty((*x.shape, 0), np.uint8), *codes], axis=-1)
    if x.dtype.kind == "U":
        return _bytes_of(x.astype(x.dtype.newbyteorder(">")))
    if issubclass(x.dtype.type, np.flexible):
        return _bytes_of(x)
    if isinstance(format_of(name, x.dtype), int):
        raise TypeError(f"{name} has a field of type {x.dtype}, whose order is not known")
    if x.dtype.kind == "c":
        # Which parts are NaNs decides first.
        nans = np.asarray(2 * np.isnan(x.real) + np.isnan(x.imag), np.uint8)
        parts = [nans if nans_greatest else np.asarray(~nans), x.real, x.imag]
        return np.concatenate([_codes(name, part, nans_greatest) for part in parts], axis=-1)
    numbers = _unsigned_codes(x[..., np.newaxis], nans_greatest)
    return numbers.astype(numbers.dtype.newbyteorder(">"), order="C").view(np.uint8)


def _unsigned_codes(x: NDArray[Any], nans_greatest: bool) -> NDArray[Any]:
    bits = x.view(np.dtype(f"u{x.itemsize}").newbyteorder(x.dtype.byteorder))
    if x.dtype.kind in "bu":
        return bits if x.dtype.kind == "u" else np.minimum(bits, 1)
    sign = bits.dtype.type(1 << 8 * x.itemsize - 1)
    codes: NDArray[Any] = bits ^ sign
    if x.dtype.kind == "i":
        return codes
    if x.dtype.kind in "mM":  # NaT is the least integer.
        codes -= bits.dtype.type(nans_greatest)
        return codes
    codes = np.where(bits > sign, ~bits, bits | sign)
    with np.errstate(invalid="ignore"):
        codes[np.isnan(x)] = np.iinfo(codes.dtype).max if nans_greatest else 0
    return codes


def _words(name: str, x: NDArray[Any], nans_greatest: bool) -> NDArray[np.uint64]:
    """Packs the codes. Each word takes a sort, so the bytes that all keys share are left out."""
    codes = _codes(name, x, nans_greatest)
    table = codes.reshape(x.size, codes.shape[-1])
    varying = np.flatnonzero((table != table[:1]).any(axis=0))
    width = max(-(-len(varying) // 8), 1)
    packed = np.zeros((x.size, 8 * width), np.uint8)
    packed[:, : len(varying)] = table.take(varying, axis=1)
    return packed.view(">u8").astype(np.uint64).reshape(*x.shape, width)


def _columns(name: str, x: NDArray[Any], descending: bool, nans: Nans) -> list[NDArray[np.uint64]]:
    """Keys for `argsort_by` that give the order of `x`."""
    words = _words(name, x, (nans == "last") != descending)
    return [words[..., i] for i in range(words.shape[-1])]


def _for_each_key(name: str, option: Any, count: int) -> Sequence[Any]:
    if not isinstance(option, (list, tuple)):
        return [option] * count
    if len(option) != count:
        raise ValueError(f"{name} has {len(option)} entries, but there are {count} keys")
    return option


def expanded(keys: Sequence[Any], descending: Any, nans: Any) -> tuple[list[Any], ...]:
    """The arguments of `argsort_by`, with the words of each composite key in its place."""
    orders = _for_each_key("descending", descending, len(keys))
    ends = _for_each_key("nans", nans, len(keys))
    listed = []
    for i, (key, *options) in enumerate(zip(keys, orders, ends, strict=True)):
        name = f"keys[{i}]"
        parts = _columns(name, _array(name, key), *options) if is_composite(key) else [key]
        listed += [(part, *options) for part in parts]
    return tuple(map(list, zip(*listed, strict=True)))


def argsort(
    name: str, x: object, axis: int | None, descending: bool, nans: Nans, bits: object, *rest: Any
) -> Any:
    """The `rest` are the last arguments of `argsort_by`, from `segments` on."""
    keys = _array(name, x)
    if bits is not None:
        raise TypeError(f"{name} has type {keys.dtype}, but bits needs unsigned keys")
    if axis is None or keys.ndim == 0:
        keys, axis = keys.reshape(-1), 0 if axis is None else axis
    return _native.argsort_by(_columns(name, keys, descending, nans), axis, descending, nans, *rest)


def copied(results: Sequence[NDArray[Any]], out: Any) -> tuple[Any, ...]:
    """The results, or `out` with copies of them. If that is refused, none of it is written."""
    if out is None:
        return tuple(results)
    if not isinstance(out, (list, tuple)) or len(out) != len(results):
        raise TypeError(f"out must be a tuple with an array for each of {len(results)} results")
    for i, (result, given) in enumerate(zip(results, out, strict=True)):
        _check_output(given, result, out[:i])
    return tuple(
        _native.copy(a.astype(b.dtype), b, None) for a, b in zip(results, out, strict=True)
    )


def _check_output(out: Any, result: NDArray[Any], others: Sequence[Any]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(
            f"out holds a {type(out)}, but for strings and records it must hold NumPy arrays"
        )
    NUMPY.view("out", out, "write")
    holds_positions = result.dtype.kind in "iu" and out.dtype.kind in "iu" and out.itemsize >= 4
    if out.dtype != result.dtype and not holds_positions:
        raise TypeError(f"out has type {out.dtype} but must have {result.dtype}")
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape} but must have {result.shape}")
    if any(np.shares_memory(out, other) for other in others):
        raise ValueError("out overlaps another array that is written")


def unique(
    x: object, more: tuple[bool, bool, bool], axis: int | None, size: Any, out: Any, device: Any
) -> Any:
    """`more` says whether the index, the inverse and the counts are wanted."""
    given = _array("x", x)
    if out is not None and size is None:
        raise ValueError("out needs size, since the results' shapes depend on it")
    keys = given.reshape(-1) if axis is None else given
    _native.result_of_unique((keys.shape, "uint8"), axis, 0)
    along = 0 if axis is None else axis % keys.ndim
    words = _words("x", keys, True)
    _, index, *rest = _native.unique(words, True, *more[1:], along, size, None, device)
    if more[1] and axis is None:
        rest[0] = rest[0].reshape(given.shape)

    distinct = np.zeros((*keys.shape[:along], len(index), *keys.shape[along + 1 :]), keys.dtype)
    used = slice(None if size is None else int(rest[-1]))
    _native.take(keys, index[used], along, True, distinct[(slice(None),) * along + (used,)], None)
    results = copied([distinct, *[index] * bool(more[0]), *rest], out)
    return results if len(results) > 1 else results[0]


def _common_type(table: np.dtype[Any], values: np.dtype[Any]) -> np.dtype[Any]:
    if table.kind == "V" and table == values:
        return table
    # NumPy would write numbers as strings.
    if issubclass(values.type, np.flexible):
        with contextlib.suppress(TypeError):
            return np.promote_types(table, values)
    raise TypeError(f"v has type {values}, which cannot be compared with {table}")


def comparable_rows(a: object, v: object, nans_greatest: bool) -> list[NDArray[Any]]:
    """The table and the values of a search, in one type and with a last axis for a key's parts."""
    table, values = _array("a", a), _array("v", v)
    if not values.size:
        values = np.empty(values.shape, table.dtype)
    common = _common_type(table.dtype, values.dtype)
    both = {"a": table.astype(common, copy=False), "v": values.astype(common, copy=False)}
    # A search reads few of a table's strings, so they are not copied.
    if common.kind == "U":
        return [x[..., np.newaxis].view(np.uint32) for x in both.values()]
    return [_codes(name, x, nans_greatest) for name, x in both.items()]
