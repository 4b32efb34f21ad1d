"""Makes a NumPy array of a list, a column or a table, and refuses if a value would change."""

import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import column_of
from ._frameworks.numpy import refuse_masked
from ._typing import Use


def converted(name: str, x: Any, use: Use) -> NDArray[Any]:
    """A NumPy array with the content of anything that no framework takes as it is."""
    # NumPy would fetch it, and the work would then be done on the CPU.
    if hasattr(x, "__cuda_array_interface__"):
        raise TypeError(f"{name} is on a GPU, but here it must be on the host")
    found = _of_sequence(name, x, use) if _has_items(type(x)) else _of_whole(name, x, use)
    if found.size == 0 and name in ("indices", "segments"):
        return found.astype(np.int64)
    return found


def _has_items(kind: type) -> bool:
    """Whether NumPy reads such an object item by item, and finds a type for them all."""
    whole = (str, bytes, bytearray, memoryview, array.array)
    return issubclass(kind, Sequence) and not issubclass(kind, whole)


def _of_whole(name: str, x: Any, use: Use) -> NDArray[Any]:
    column = column_of(x)
    if column.categories:
        raise TypeError(
            f"{name} has categories, whose order would be lost; "
            f"pass its {column.categories}, or convert it to the type of its values"
        )
    if column.foreign_type:
        raise TypeError(f"{name} has type {column.foreign_type}; convert it to plain numbers")
    if column.time_zone and use != "order":
        raise TypeError(
            f"{name} has a time zone, which would be lost; pass its {column.time_zone} for UTC"
        )
    parts = [_of_whole(f"a column of {name}", part, use) for part in column.parts]
    found: NDArray[Any] = np.asanyarray(column.values)
    if parts and found.dtype == object:  # pandas merges few of its own types.
        found = np.stack(parts, axis=-1)
    refuse_masked(name, found)
    # NaT is NumPy's own missing time.
    if column.missing and found.dtype.kind not in "mM":
        raise TypeError(f"{name} has missing values, which NumPy lacks; pass its {column.missing}")
    _refuse_changes(name, parts, found.dtype)
    return found


def _of_sequence(name: str, x: Sequence[Any], use: Use) -> NDArray[Any]:
    found = np.asarray(x)
    if found.dtype.kind in "SU" and not np.array_equal(found.astype(object), np.array(x, object)):
        raise TypeError(
            f"{name} would change as {found.dtype}; "
            "it must hold only str or only bytes, and none that ends in a NUL"
        )
    # Objects are refused later.
    if found.dtype.kind in "OSUT" or _is_plainly_exact(x, found):
        return found
    parts = list(_parts(name, x, use))
    # NumPy makes floats of integers if some are signed and others have or need uint64.
    if found.size and found.dtype.kind == "f" and all(part.dtype.kind in "biu" for part in parts):
        filled = [part for part in parts if part.size]
        least = min(int(part.min()) for part in filled)
        greatest = max(int(part.max()) for part in filled)
        if greatest < 2**63 or least >= 0:
            return np.array(x, np.int64 if greatest < 2**63 else np.uint64)
        raise TypeError(f"{name} holds both {least} and {greatest}, as no integer type can")
    _refuse_changes(name, parts, found.dtype)
    return found


def _is_plainly_exact(x: Sequence[Any], found: NDArray[Any]) -> bool:
    """Spares the commonest lists a look at each item, which takes longer than their sort."""
    if found.ndim != 1 or not found.size:
        return False
    return found.dtype.kind in "iu" or (type(x[0]) is float and abs(found).max() < 2**53)


def _parts(name: str, items: Sequence[Any], use: Use) -> Iterator[NDArray[Any]]:
    """The values of nested sequences, as arrays that each have the type of their own values."""
    kinds = set(map(type, items))
    for kind in kinds:
        same = items if len(kinds) == 1 else [item for item in items if type(item) is kind]
        if _has_items(kind):
            yield from _parts(name, list(chain.from_iterable(same)), use)
        elif issubclass(kind, bool | float | complex | np.inexact):
            yield np.array(same[0])  # These are only ever widened, so one stands for all.
        elif issubclass(kind, int):
            yield np.array([item for item in same if item < 2**63], np.int64)
            yield np.array([item for item in same if item >= 2**63], np.uint64)
        elif issubclass(kind, np.generic):
            for dtype in {item.dtype for item in same}:
                yield np.array([item for item in same if item.dtype == dtype])
        elif kind is np.ndarray:
            yield from same
        else:
            yield from (_of_whole(f"a row of {name}", item, use) for item in same)


def _refuse_changes(name: str, parts: Iterable[NDArray[Any]], common: np.dtype[Any]) -> None:
    for part in parts:
        if not _survives(part, common):
            raise TypeError(
                f"{name} mixes {part.dtype} with other types, and its values would change as "
                f"{common}; convert them all to one type first"
            )


def _survives(part: NDArray[Any], common: np.dtype[Any]) -> bool:
    if part.dtype == common or common.kind == "O" or not part.size:
        return True
    if common.names:
        return all(_survives(part[field], common[field].base) for field in common.names)
    if part.dtype.kind in "mM" or common.kind in "mM":
        return part.dtype.kind == common.kind and np.array_equal(
            part.astype(common).astype(part.dtype), part, equal_nan=True
        )
    if part.dtype.kind in "iu" and common.kind in "fc":
        rounded = part.astype(common).real
        is_in_range = float(rounded.max()) <= np.iinfo(part.dtype).max
        return is_in_range and np.array_equal(rounded.astype(part.dtype), part)
    return True
