"""Calls for a CUDA graph to capture."""

import stridewise as sw


def without_waiting(ids, values, check=True):
    """All results of the calls that follow a sort. The ids are below 1,000."""
    keys, moved, positions = sw.copy(ids), sw.copy(values), sw.argsort(values)
    sw.sort_by_key(keys, (moved, positions))
    runs, offsets, count = sw.run_lengths(keys, size=1000)
    table = sw.bincount(ids, values, length=1000, check=check)
    return [
        *(keys, moved, positions, runs, offsets, count, table),
        *sw.unique(ids, True, True, True, size=100),
        *sw.compress(values, ids, size=len(ids)),
        *sw.flatnonzero(ids, size=10),
        *sw.reduce_by_key(ids, values, "sum", size=100),
        sw.reduce(moved, "max", segments=offsets, check=check),
        sw.scan(moved, "sum", segments=offsets, check=check),
        sw.searchsorted(keys, values),
        sw.searchsorted(keys, 7, "right")[...],
        sw.bincount(ids, length=1000, check=check),
        sw.take(table, ids, check=check),
        sw.scatter(table, ids, values, inplace=False, check=check),
        sw.scatter(table, ids, 1, "sum", inplace=False, check=check),
        sw.put_along_axis(table, ids, -1.5, 0, inplace=False, check=check),
    ]
