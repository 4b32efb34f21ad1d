"""Sorts along an axis, top-k and sorts of segments on the GPU, beside CUB, PyTorch and CuPy."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .. import sides
from ..cases import Case
from ..devices import Device, Shape
from ..native import Array
from ..suite import Row, Suite, fit
from ..tables import Column, Table, count_text, fact, fastest, ratio, time

CALLS = ("sort_copy", "sort_with_indices", "top_k")
# Extents for `fit`, and an axis.
LAYOUTS = [
    *(((-1, length), 1) for length in (32, 256, 1024, 4096, 32768, 131072)),
    *(((length, -1), 0) for length in (32, 1024, 8192)),
    ((-1, 64), 0),
    ((-1, 512, 512), 1),
]
MAIN = {"dtype": "float32", "shape": {fit(2**26, *extents) for extents, _ in LAYOUTS}}


def rows(size: int) -> Iterator[Row]:
    inputs = [(fit(size, *extents), axis, "float32") for extents, axis in LAYOUTS]
    inputs += [(fit(size, -1, n), 1, "float32") for n in (33, 1000, 4097, 10000, 50257)]
    inputs += [(fit(size, -1, n), 1, "bfloat16") for n in (33, 1024, 4096, 50257, 131072)]
    inputs += [((1, 131072), 1, dtype) for dtype in ("float32", "bfloat16")]
    # The logits of language models.
    inputs += [((batch, n), 1, "bfloat16") for n in (50257, 151936) for batch in (32, 256)]
    for shape, axis, dtype in inputs:
        yield from (dict(call=call, shape=shape, axis=axis, dtype=dtype) for call in CALLS)


LANES = Table(
    "lanes-gpu-axes",
    {"suite": "lanes-gpu"},
    {"shape": "{layout}", "type": "{dtype}"},
    [
        Column("`sort_copy`, ms", time("ms"), call="sort_copy"),
        Column("peer", fastest(), call="sort_copy"),
        Column("peer / ours", ratio(), call="sort_copy"),
        Column("with indices, ms", time("ms"), call="sort_with_indices"),
        Column("PyTorch / ours", ratio(), call="sort_with_indices"),
        Column("`top_k`, ms", time("ms"), call="top_k"),
        Column("PyTorch / ours", ratio(), call="top_k"),
    ],
    {"**mean of the first eleven**": MAIN},
)


def power_law(exponent: float, longest: int, random: np.random.Generator, _: int) -> Array:
    """The chance of a length falls as its power `-exponent`."""
    top = (longest + 1) ** (1 - exponent)
    return (random.uniform(top, 1, 2**20) ** (1 / (1 - exponent))).astype(np.int64)


# Each draws some lengths, given random numbers and the number of keys.
LENGTHS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    **{
        f"power law {exponent}, up to {count_text(2**bits)}": partial(power_law, exponent, 2**bits)
        for exponent, bits in ((1.1, 20), (1.5, 20), (2, 20), (2.5, 20), (1.5, 12))
    },
    "0 to 3": lambda random, _: random.integers(4, size=2**20),
    "four equal": lambda _, size: np.full(4, size // 4 + 1),
}


def segments(device: Device, shape: Shape, lengths: str) -> Case:
    size, random, ends = shape[0], np.random.default_rng(0), [np.zeros(1, np.int64)]
    while ends[-1][-1] < size:
        ends.append(ends[-1][-1] + LENGTHS[lengths](random, size).cumsum())
    ends[-1] = np.append(ends[-1][ends[-1] < size], size)
    offsets = np.concatenate(ends, dtype=np.int32)
    inputs = [device.keys("normal", shape, "float32"), device.upload(offsets)]
    to = [(shape, "float32")]
    found = sides.library(device, "sort_segments", inputs, to)
    found |= sides.cub(device, "segmented_sort", inputs, to, waits=True)
    return Case(found, facts={"segments": len(offsets) - 1})


SEGMENTS = Table(
    "lanes-gpu-segments",
    {"suite": "lanes-segments"},
    {"floats": "{size}", "lengths": "{lengths}"},
    [
        Column("segments", fact("segments", ",")),
        Column("ours, ms", time("ms")),
        Column("CUB / ours", ratio()),
    ],
)

SUITES = [
    Suite("lanes-gpu", "cuda", [2**26], rows, [LANES]),
    Suite(
        "lanes-segments",
        "cuda",
        [2**26],
        lambda size: (dict(shape=(size,), lengths=name) for name in LENGTHS),
        [SEGMENTS],
        segments,
    ),
]
