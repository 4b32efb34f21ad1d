"""Top-k, argmax, medians and quantiles, beside their peers, a read, a copy and our own sort."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from .. import calls, sides
from ..cases import COPY, OURS, READ, Case, Sides, unchecked
from ..devices import Device, Shape
from ..keys import AGAINST_SELECTION, LOGITS
from ..native import Array, type_of
from ..results import EXACT
from ..suite import Row, Suite, fit
from ..tables import Column, Table, fastest, ratio, ratios, time
from .layouts import NUMPY
from .opencl import OVER_CUDA, beside_cuda

FULL_SIZE = 2**26
# Rows, their length and k. native/cub_top_k.cu is compiled for each length and k.
TOP_K_SHAPES = [
    (1, 128256, 50),
    (32, 128256, 50),
    (512, 131072, 50),
    (128, 256, 8),
    (65536, 64, 6),
    (65536, 256, 8),
    (65536, 1024, 32),
    (64, 131072, 2048),
    (4096, 16384, 2048),
    (256, 2**20, 100),
    (1, 2**26, 1024),
    (1, 2**26, 2**22),
]

# Extents for `fit`, and an axis.
Layouts = Sequence[tuple[Shape, int]]
LONG_LANES: Layouts = [((-1,), 0), ((-1, 131072), 1)]
LONG_AND_SHORT_LANES: Layouts = [((-1,), 0), ((-1, 1024), 1), ((-1, 131072), 1)]
MEDIAN_LAYOUTS: Layouts = [*LONG_AND_SHORT_LANES, ((32, -1), 0), ((1024, -1), 0)]
ARGMAX_LAYOUTS: Layouts = [
    ((-1,), 0),
    *(((-1, length), 1) for length in (16, 64, 1024, 131072)),
    *(((length, -1), 0) for length in (32, 8192)),
]

OUR_SORT = f"{OURS} by sorting"
ON_FLOAT32 = f"{OURS} on normal float32"

# Makes more sides for a row, from its device, its keys, its axis and its options.
Beside = Callable[..., Sides]


def beside(*others: Beside, times_peers: bool = True) -> Callable[..., Case]:
    """The case of one of CALLS, with more sides."""

    def case(
        device: Device,
        call: str,
        shape: Shape,
        axis: int,
        dtype: str = "float32",
        keys: str = "normal",
        **options: Any,
    ) -> Case:
        x = device.keys(keys, shape, dtype)
        found = calls.CALLS[call](device, x, axis, **options)
        if not times_peers:
            found = {name: s for name, s in found.items() if name == OURS or not s.is_timed}
        for make in others:
            found |= make(device, x, axis, **options)
        return Case(found, calls.TOLERANCES.get(call, 0))

    return case


def renamed(name: str, ours: Sides) -> Sides:
    """Another of our calls, as a measure. Its result is not that of the row."""
    return {name: replace(ours[OURS], outputs=unchecked)}


def a_read(device: Device, x: Array, axis: int, **_: Any) -> Sides:
    return sides.plain_read(device, x)


def a_copy(device: Device, x: Array, axis: int, **_: Any) -> Sides:
    return sides.plain_copy(device, x)


def top_k_peers(device: Device, x: Array, axis: int, k: int, **_: Any) -> Sides:
    return sides.cub_top_k(device, x, k) | sides.flashinfer_top_k(device, x, k)


def on_float32(device: Device, x: Array, axis: int, **options: Any) -> Sides:
    normal = device.keys("normal", x.shape, "float32")
    return renamed(ON_FLOAT32, calls.CALLS["top_k"](device, normal, axis, **options))


def our_sort(device: Device, x: Array, axis: int, index: str = "", **_: Any) -> Sides:
    """What a user would call in place of the selection. It has indices if the selection has."""
    to = [(x.shape, type_of(x))]
    if index:
        found = sides.library(device, "sort_descending", [x], [*to, (x.shape, index)], axis)
    else:
        found = sides.library(device, "sort_copy", [x], to, axis)
    return renamed(OUR_SORT, found)


def along(layouts: Layouts, size: int, call: str, **labels: Any) -> Iterator[Row]:
    for extents, axis in layouts:
        yield dict(call=call, shape=fit(size, *extents), axis=axis, **labels)


def top_k_row(shape: Shape, k: int, **labels: Any) -> Row:
    k = max(min(k, shape[-1]), 1)
    return dict(call="top_k", shape=shape, axis=len(shape) - 1, k=k, index="int32", **labels)


def top_k_rows(size: int, **labels: Any) -> Iterator[Row]:
    for count, length, k in TOP_K_SHAPES:
        yield top_k_row((max(count * size // FULL_SIZE, 1), min(length, size)), k, **labels)


def logit_rows(vocabulary: int) -> Iterator[Row]:
    for dtype in "float32", "bfloat16":
        yield from (top_k_row((n, vocabulary), 50, keys=LOGITS, dtype=dtype) for n in (1, 32, 512))


def short_rows(size: int) -> Iterator[Row]:
    return (top_k_row(fit(size, -1, length), k) for length in (64, 128, 256) for k in (1, 4, 8))


def long_rows(size: int) -> Iterator[Row]:
    return (row for call in ("median", "quantile") for row in along(LONG_LANES, size, call))


def other_rows(size: int) -> Iterator[Row]:
    yield from along(MEDIAN_LAYOUTS, size, "nanmedian", keys="some NaN")
    yield from along(MEDIAN_LAYOUTS, size, "kth_value")


def hostile_rows(size: int) -> Iterator[Row]:
    for keys in AGAINST_SELECTION:
        for dtype in "float32", "float64":
            for call in ["median", "nanmedian"] if "NaN" in keys else ["median"]:
                yield from along(
                    LONG_AND_SHORT_LANES, size, call, keys=keys, dtype=dtype, work="median"
                )
            for shape in (fit(size, *extents) for extents, _ in LONG_AND_SHORT_LANES):
                ks = {"top 50": 50, "top 1/64": shape[-1] // 64, "top half": shape[-1] // 2}
                for work, k in ks.items():
                    yield top_k_row(shape, k, keys=keys, dtype=dtype, work=work)


def hostile(device: Device, work: str, **row: Any) -> Case:
    """`work` only names the row's column."""
    return beside(our_sort, times_peers=False)(device, **row)


def opencl_rows(size: int) -> Iterator[Row]:
    yield from top_k_rows(size)
    yield from along(MEDIAN_LAYOUTS, size, "median")


def cpu_rows(size: int) -> Iterator[Row]:
    yield from along(MEDIAN_LAYOUTS, size, "median")
    for call in "argmax", "top_1":
        yield from along(ARGMAX_LAYOUTS, size, call)


def suite(
    name: str,
    rows: Callable[[int], Iterable[Row]],
    case: Callable[..., Case],
    lines: dict[str, str],
    columns: Sequence[Column],
    device: str = "cuda",
    sizes: Sequence[int] = (FULL_SIZE,),
    **more: Any,
) -> Suite:
    """One that has a single table, of the same name."""
    table = Table(name, {"suite": name}, lines, columns, **more)
    return Suite(name, device, sizes, rows, [table], case)


ROWS_AND_K = {"rows × length": "{extents}", "k": "{k}"}
FLOATS = {"floats": "{layout}"}
CALL_AND_FLOATS = {"call": "`{call}`", **FLOATS}
MEAN: dict[str, dict[str, Any]] = {"**mean**": {}}

OUR_TIME = Column("ours, µs", time("µs"))
IN_READS = Column("ours / read", ratio(OURS, over=READ))
PYTORCH = Column("PyTorch / ours", ratio("PyTorch"))
BEST_PEER = [Column("peer", fastest()), Column("peer / ours", ratio())]
OVER_FLOAT32 = [
    OUR_TIME,
    Column("normal float32, µs", time("µs", ON_FLOAT32)),
    Column("ours / normal float32", ratio(OURS, over=ON_FLOAT32)),
    PYTORCH,
]
WORST_OVER_SORT = [
    Column(f"{work}, {bits}", ratios(max, OURS, over=OUR_SORT), work=work, dtype=f"float{bits}")
    for bits in (32, 64)
    for work in ("median", "top 50", "top 1/64", "top half")
]
ON_HOSTILE_KEYS = {"suite": "select-gpu-hostile"}

SUITES = [
    suite(
        "select-gpu-top-k",
        top_k_rows,
        beside(top_k_peers, a_read),
        ROWS_AND_K,
        [
            OUR_TIME,
            Column("exact peer", fastest(EXACT)),
            Column("exact peer / ours", ratio(EXACT)),
            Column("any peer", fastest()),
            Column("any peer / ours", ratio()),
            PYTORCH,
            IN_READS,
        ],
        means=MEAN,
        charted=("exact peer / ours", "any peer / ours", PYTORCH.heading),
    ),
    suite(
        "select-gpu-bfloat16",
        lambda size: top_k_rows(size, dtype="bfloat16"),
        beside(on_float32),
        ROWS_AND_K,
        OVER_FLOAT32,
        means=MEAN,
    ),
    replace(
        suite(
            "select-gpu-logits",
            lambda _: (),
            beside(on_float32),
            {"type": "{dtype}", **ROWS_AND_K},
            OVER_FLOAT32,
        ),
        logit_rows=logit_rows,
    ),
    suite(
        "select-gpu-short",
        short_rows,
        beside(a_read, times_peers=False),
        {"rows × length": "{extents}"},
        [Column("top {k}, µs", time("µs")), IN_READS],
        sizes=(FULL_SIZE // 4, FULL_SIZE),
        across="{k}",
    ),
    suite(
        "select-gpu-argmax",
        lambda size: along(ARGMAX_LAYOUTS, size, "argmax"),
        beside(a_read),
        FLOATS,
        [OUR_TIME, IN_READS, PYTORCH],
    ),
    suite(
        "select-gpu-median",
        lambda size: along(MEDIAN_LAYOUTS, size, "median"),
        beside(our_sort),
        FLOATS,
        [OUR_TIME, *BEST_PEER, Column("our sort / ours", ratio(OUR_SORT))],
        means=MEAN,
    ),
    suite(
        "select-gpu-quantiles",
        long_rows,
        beside(a_copy),
        CALL_AND_FLOATS,
        [OUR_TIME, Column("ours / copy", ratio(OURS, over=COPY)), *BEST_PEER],
    ),
    suite(
        "select-gpu-nanmedian-kth",
        other_rows,
        beside(a_copy),
        CALL_AND_FLOATS,
        [OUR_TIME, Column("ours / copy", ratio(OURS, over=COPY)), PYTORCH],
    ),
    Suite(
        "select-gpu-hostile",
        "cuda",
        [FULL_SIZE],
        hostile_rows,
        [
            Table("select-gpu-hostile-keys", ON_HOSTILE_KEYS, {"keys": "{keys}"}, WORST_OVER_SORT),
            Table("select-gpu-hostile-shapes", ON_HOSTILE_KEYS, FLOATS, WORST_OVER_SORT),
        ],
        hostile,
    ),
    suite(
        "select-gpu-opencl",
        opencl_rows,
        beside_cuda,
        {**CALL_AND_FLOATS, "k": "{k}"},
        OVER_CUDA,
        device="opencl gpu",
    ),
    suite(
        "select-cpu",
        cpu_rows,
        calls.case,
        CALL_AND_FLOATS,
        [Column("1 thread, ms", time("ms", "ours on 1")), *NUMPY],
        device="cpu",
        sizes=[2**24],
    ),
]
