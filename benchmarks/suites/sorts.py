"""Sorts of one array on the GPU beside CUB and Thrust, and on the CPU beside NumPy and vqsort."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import sides
from ..cases import OURS, Case, Side
from ..devices import Device, Shape
from ..keys import FEW_RUNS, HOSTILE, ORDERED, USUAL, is_file
from ..results import Result
from ..suite import Row, Suite, fit
from ..tables import Column, Table, Texts, fastest, ratio, ratios, time

CALLS = ("argsort", "sort", "sort_by_key")
WIDTHS = {32: {"uint32", "float32"}, 64: {"uint64", "float64"}}
LOSS = 0.95


def is_medium(shape: Shape) -> bool:
    return 2**16 <= shape[0] <= 2**23


def is_large(shape: Shape) -> bool:
    return 2**26 <= shape[0] <= 2**28


def gpu_rows(size: int) -> Iterator[Row]:
    kinds = {**USUAL, **ORDERED, **HOSTILE, "uniform": ("uint8", "uint16", "uint32", "uint64")}
    for call in CALLS:
        for keys, dtypes in kinds.items():
            yield from (dict(call=call, keys=keys, dtype=dtype, shape=(size,)) for dtype in dtypes)


def file_rows(path: Path, calls: Sequence[str] = CALLS) -> Iterator[Row]:
    keys = np.load(path, mmap_mode="r")
    for call in calls:
        yield dict(call=call, keys=str(path), dtype=str(keys.dtype), shape=(keys.size,))


def losses(results: Sequence[Result]) -> str:
    return f"{sum((result.ratio() or 1) < LOSS for result in results)} of {len(results)}"


def worst(results: Sequence[Result]) -> str:
    result = min(results, key=lambda result: result.ratio() or 1)
    return "{size}, {keys}".format_map(Texts(result.labels))


def on_gpu(**where: object) -> dict[str, object]:
    return {"suite": "sort-gpu", "dtype": WIDTHS[32] | WIDTHS[64], **where}


WORK = {
    f"{call.replace('sort_by_key', 'pairs')} {bits}": {"call": call, "dtype": dtypes}
    for bits, dtypes in WIDTHS.items()
    for call in CALLS
}
RATIOS = [Column(name, ratio(), **where) for name, where in WORK.items()]
RATIOS.append(Column("least", ratios(min)))
CALL = {"call": "`{call}`", "type": "{dtype}"}

BY_SIZE = Table(
    "sort-gpu-sizes",
    on_gpu(keys=set(USUAL)),
    {"keys": "{size}"},
    RATIOS,
    {"**2¹⁶ to 2²³**": {"shape": is_medium}, "**2²⁶ to 2²⁸**": {"shape": is_large}},
)
GPU_TABLES = [
    BY_SIZE,
    Table(
        "sort-gpu-uniform",
        {"suite": "sort-gpu", "keys": "uniform", "shape": {(2**12,), (2**20,), (2**28,)}},
        CALL,
        [Column("{size} keys, µs", time("µs")), Column("CUB / ours", ratio())],
        across="{size}",
    ),
    Table("sort-gpu-keys", on_gpu(keys=set(USUAL), shape=is_large), {"keys": "{keys}"}, RATIOS),
    Table("sort-gpu-apart", on_gpu(keys={*ORDERED, *HOSTILE}), {"keys": "{keys}"}, RATIOS),
    Table(
        "sort-gpu-real",
        {"suite": "sort-gpu", "keys": is_file},
        {"keys": "{keys}", "type": "{dtype}", "count": "{size}"},
        [Column("`{call}`, ms", time("ms")), Column("CUB / ours", ratio())],
        across="{call}",
    ),
    Table(
        "sort-gpu-losses",
        on_gpu(keys=set(USUAL)),
        {"work": ""},
        [
            Column(f"rows below {LOSS}", losses),
            Column("the worst", worst),
            Column("CUB / ours", ratios(min)),
        ],
        WORK,
    ),
]


def strided(device: Device, shape: Shape, stride: int) -> Case:
    keys = device.keys("normal", shape, "float32")
    scratch = device.empty([3 * keys.nbytes + 2**24], "uint8")

    def side(function: str, *before: object, after: Shape = (), module: str = "library") -> Side:
        own = device.empty([stride * len(keys)], "float32")[::stride]
        work = device.bind(function, *before, own, *after, module=module)
        return Side(work, lambda _: [own], device.bind("copy", keys, own))

    thrust = {
        name.replace("CUB", "Thrust"): replace(side("thrust_sort", scratch, module=m), waits=True)
        for name, m in sides.each_cub(device).items()
    }
    return Case({OURS: side("sort", after=(0, 0)), **thrust})


STRIDED = Table(
    "sort-gpu-strided",
    {"suite": "sort-strided"},
    {"floats": "{size}", "stride": "{stride}"},
    [Column("ours, ms", time("ms")), Column("Thrust / ours", ratio())],
)


def cpu_rows(size: int) -> Iterator[Row]:
    def row(call: str, keys: str, dtype: str, shape: Shape, axis: int = 0) -> Row:
        return dict(call=call, keys=keys, dtype=dtype, shape=shape, axis=axis)

    for keys in "uniform", "Zipf", "2 distinct", "1,000 distinct", "Morton codes", "sorted":
        yield row("sort", keys, "uint32", (size,))
    yield from (row("sort", "uniform", dtype, (size,)) for dtype in ("uint8", "uint16", "uint64"))
    yield from (row("sort", "normal", dtype, (size,)) for dtype in ("float32", "float64"))
    for length in 100, 10**4, 10**6:
        yield row("sort", "normal", "float32", (min(length, size),))
    for extents, axis in ((-1, 32), 1), ((-1, 1024), 1), ((4096, -1), 0):
        yield row("sort", "normal", "float32", fit(size, *extents), axis)

    # NumPy's stable argsort would take many seconds at the full size.
    fewer = max(size // 4, 1)
    for keys, dtype in ("uniform", "uint32"), ("uniform", "uint64"), ("2 distinct", "uint32"):
        yield row("argsort", keys, dtype, (fewer,))
    for keys, dtypes in FEW_RUNS.items():
        yield from (row("argsort", keys, dtype, (fewer,)) for dtype in dtypes)
    yield from (row("argsort", "normal", "float32", fit(fewer, -1, n), 1) for n in (4, 1024))
    for call in "sort_copy", "argsort", "top_k":
        yield from (row(call, "normal", "float32", fit(fewer, -1, n), 1) for n in (1, 2))


def cpu_table(name: str, keys: object) -> Table:
    return Table(
        name,
        {"suite": "sort-cpu", "keys": keys},
        {**CALL, "keys": "{keys}", "shape": "{layout}"},
        [
            Column("1 thread, ns a key", time("ns a key", "ours on 1")),
            Column("peer", fastest()),
            Column("peer / ours", ratio(over="ours on 1")),
            Column("on 2 threads", ratio(over="ours on 2")),
            Column("on all", ratio()),
        ],
    )


SUITES = [
    Suite(
        "sort-gpu",
        "cuda",
        [2**power for power in (10, 12, 14, 16, 18, 20, 23, 26, 28)],
        gpu_rows,
        GPU_TABLES,
        file_rows=file_rows,
    ),
    Suite(
        "sort-strided",
        "cuda",
        [2**16, 2**20, 2**23, 2**26],
        lambda size: [dict(shape=(size,), stride=4)],
        [STRIDED],
        strided,
    ),
    Suite(
        "sort-cpu",
        "cpu",
        [2**24],
        cpu_rows,
        [
            cpu_table("sort-cpu-keys", {*USUAL, *ORDERED, *FEW_RUNS}),
            cpu_table("sort-cpu-real", is_file),
        ],
        file_rows=lambda path: file_rows(path, ("sort", "argsort")),
    ),
]
