"""Copy, fill, gather, reduce and scan, beside PyTorch and CUB on the GPU and NumPy on the CPU."""

from collections.abc import Iterator
from typing import Any

from ..cases import COPY, OURS
from ..suite import Row, Suite, fit
from ..tables import Column, Table, ratio, time
from .lanes import LAYOUTS

# Extents for `fit`, the order of the axes in the target, and types.
TRANSPOSES = [
    ((-1, 8192), (1, 0), ("float32", "float64", "float16", "uint8")),
    ((-1, 8193), (1, 0), ("float32",)),
    ((-1, 512, 512), (2, 1, 0), ("float32",)),
    ((-1, 4729, 3), (1, 0, 2), ("float32",)),
    ((-1, 3, 256, 256), (0, 2, 3, 1), ("float32", "uint8")),
    ((-1, 256, 256, 3), (0, 3, 1, 2), ("float32",)),
]


def rows(size: int) -> Iterator[Row]:
    def row(call: str, dtype: str = "float32", extents: Any = (-1,), **more: Any) -> Row:
        keys = "near one" if call == "product" else "normal" if "float" in dtype else "Zipf"
        return dict(call=call, dtype=dtype, keys=keys, shape=fit(size, *extents), **more)

    for extents, axes, dtypes in TRANSPOSES:
        yield from (row("copy", dtype, extents, axes=axes) for dtype in dtypes)
    yield row("fill")
    for extents, axis in ((-1,), 0), ((-1, 1024), 1), ((8192, -1), 0):
        yield row("take_along_axis", "float32", extents, axis=axis)
    for call in "sum", "max", "scan":
        yield from (row(call, dtype) for dtype in ("float32", "int32", "int64"))
    yield row("product")
    yield row("sum", "float16", to="float32")
    yield row("sum", "uint8", to="int64")
    yield row("max", "uint8")
    yield row("scan", "int32", to="int64")


def axis_rows(size: int) -> Iterator[Row]:
    for extents, axis in *LAYOUTS, ((-1, 50257), 1), ((-1, 3), 0), ((-1, 3), 1):
        yield from (dict(call=c, shape=fit(size, *extents), axis=axis) for c in ("sum", "scan"))


def suites(
    name: str, device: str, size: int, calls: list[Column], axes: list[Column]
) -> list[Suite]:
    lines = {"call": "{call}", "type": "{dtype}", "shape": "{layout}"}
    along = f"{name}-axes"
    by_call = Table(f"{name}-calls", {"suite": name}, lines, calls)
    by_axis = Table(along, {"suite": along}, {"floats": "{layout}"}, axes, across="{call}")
    return [
        Suite(name, device, [size], rows, [by_call]),
        Suite(along, device, [size], axis_rows, [by_axis]),
    ]


OVER_COPY = ratio(OURS, over=COPY)
PYTORCH = Column("PyTorch / ours", ratio("PyTorch"))
NUMPY = [
    Column("NumPy / ours", ratio(over="ours on 1")),
    Column("on 2 threads", ratio(over="ours on 2")),
    Column("on all", ratio()),
]

SUITES = [
    *suites(
        "layouts-gpu",
        "cuda",
        2**26,
        [
            Column("ours, ms", time("ms")),
            Column("ours / copy", OVER_COPY),
            PYTORCH,
            Column("CUB / ours", ratio("CUB")),
        ],
        [Column("{call} / copy", OVER_COPY), PYTORCH],
    ),
    *suites(
        "layouts-cpu",
        "cpu",
        2**24,
        [Column("1 thread, ms", time("ms", "ours on 1")), *NUMPY],
        [Column("{call} on 1 thread, ms", time("ms", "ours on 1")), *NUMPY],
    ),
]
