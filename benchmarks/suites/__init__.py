"""Every suite, in the order in which they run, and the README's table, which draws on several."""

from ..keys import USUAL
from ..tables import Column, Table, ratio, ratios
from . import (
    files,
    groups,
    host,
    lanes,
    layouts,
    models,
    opencl,
    pointers,
    python,
    ranks,
    selection,
    sorts,
)
from .sorts import WIDTHS, is_large, is_medium

_MODULES = (
    sorts,
    lanes,
    selection,
    groups,
    layouts,
    host,
    pointers,
    opencl,
    python,
    models,
    ranks,
    files,
)
SUITES = [suite for module in _MODULES for suite in module.SUITES]

_ON_GPU = {"suite": "sort-gpu", "keys": set(USUAL)}
_LANES = {"suite": "lanes-gpu", **lanes.MAIN}

HEADLINE = Table(
    "headline",
    {},
    {"work, and the peer": ""},
    [
        Column("times as fast", ratio()),
        Column("at least", ratios(min)),
        Column("at most", ratios(max)),
    ],
    {
        **{
            f"`{call}` of {span} {bits}-bit keys; CUB": {
                **_ON_GPU,
                "call": call,
                "dtype": WIDTHS[bits],
                "shape": shapes,
            }
            for bits in WIDTHS
            for call in ("argsort", "sort")
            for span, shapes in (("2¹⁶ to 2²³", is_medium), ("2²⁶ to 2²⁸", is_large))
        },
        "sort along an axis; the best of CUB, PyTorch and CuPy": {**_LANES, "call": "sort_copy"},
        "top 50 along an axis; PyTorch": {**_LANES, "call": "top_k"},
        "top-k of twelve shapes; the best of CUB, FlashInfer and PyTorch": {
            "suite": "select-gpu-top-k"
        },
        "median along an axis; the best of PyTorch and CuPy": {"suite": "select-gpu-median"},
        "sorts through OpenCL on the GPU; Boost.Compute": {
            "suite": "opencl-gpu",
            "call": {"sort", "sort_by_key"},
        },
        "`sort` of 2²⁴ keys on every CPU thread; NumPy or vqsort, which use one": {
            "suite": "sort-cpu",
            "call": "sort",
            "keys": set(USUAL),
            "dtype": WIDTHS[32] | WIDTHS[64],
            "shape": (2**24,),
        },
    },
    charted=("times as fast", "at least", "at most"),
)

TABLES = [*(table for suite in SUITES for table in suite.tables), HEADLINE]
