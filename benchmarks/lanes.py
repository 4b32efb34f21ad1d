"""On a GPU, times sorts along an axis, top-k and sorts of segments beside CUB, PyTorch and CuPy.
Every result is compared with PyTorch's stable sort, or for segments with CUB's.
"""

import argparse
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from layout_frameworks import Array, PyTorch
from library import Library

KEYS = 2**26
K = 50


@dataclass(frozen=True)
class Lanes:
    shape: tuple[int, ...]
    axis: int
    dtype: str = "float32"
    keys: str = "normal"

    def __str__(self) -> str:
        return f"{self.shape}, {self.axis} | {self.dtype}, {self.keys}"


def rows(length: int, dtype: str = "float32", keys: str = "normal") -> Lanes:
    return Lanes((KEYS // length, length), 1, dtype, keys)


MAIN = [
    *(rows(length) for length in (32, 256, 1024, 4096, 32768, 131072)),
    *(Lanes((length, KEYS // length), 0) for length in (32, 1024, 8192, 1048576)),
    Lanes((256, 512, 512), 1),
]
OTHERS = [
    *(rows(length) for length in (33, 1000, 4097, 10000, 50257)),
    *(rows(length, "bfloat16") for length in (33, 1024, 4096, 32768, 50257, 131072)),
    *(Lanes((1, 131072), 1, dtype) for dtype in ("float32", "bfloat16")),
    *(rows(length, keys=keys) for keys in ("constant", "sorted") for length in (32, 4096, 131072)),
]


def power_law(exponent: float, longest: int) -> Callable[[np.random.Generator], Array]:
    """The chance of a length falls as its power `-exponent`."""

    def draw(random: np.random.Generator) -> Array:
        top = (longest + 1) ** (1 - exponent)
        return (random.uniform(top, 1, KEYS // 2) ** (1 / (1 - exponent))).astype(np.int32)

    return draw


SEGMENTS: dict[str, Callable[[np.random.Generator], Array]] = {
    **{
        f"power law {exponent}, up to 2^{bits}": power_law(exponent, 2**bits)
        for exponent, bits in ((1.1, 20), (1.5, 20), (2, 20), (2.5, 20), (1.5, 16), (1.5, 12))
    },
    "0 to 3": lambda random: random.integers(4, size=KEYS, dtype=np.int32),
    "four equal": lambda _: np.full(4, KEYS // 4),
}


class Bench:
    def __init__(self, library: Path, repeats: int) -> None:
        import cupy

        self.cupy = cupy
        self.peer = PyTorch()
        self.torch = self.peer.torch
        self.time = Library(library, self.peer, "cuda:0", repeats).time
        self.repeats = repeats

    def time_peer(self, work: Callable[[], object]) -> float:
        return self.peer.median_time(work, self.repeats)

    def expect(self, work: object, *pairs: tuple[Array, Array]) -> None:
        if not all(self.torch.equal(ours, expected) for ours, expected in pairs):
            raise SystemExit(f"the result differs from the peer's: {work}")

    def keys(self, work: Lanes) -> Array:
        keys = self.peer.numbers(work.shape, work.dtype)
        if work.keys == "constant":
            return keys.narrow(work.axis, 0, 1).expand(work.shape).contiguous()
        return keys.sort(work.axis).values if work.keys == "sorted" else keys

    def fastest_sort(self, work: Lanes, keys: Array, torch_time: float) -> tuple[float, str]:
        times = {"torch": torch_time}
        if work.dtype == "float32":
            array = self.cupy.from_dlpack(keys)
            times["CuPy"] = self.time_peer(lambda: self.cupy.sort(array, work.axis))
        if work.axis == keys.ndim - 1:
            offsets = self.torch.arange(0, keys.numel() + 1, work.shape[-1], dtype=self.torch.int32)
            arrays = (keys, offsets, self.torch.empty_like(keys))
            times["CUB"] = self.time("CUB segmented sort", arrays)
            times["CUB radix"] = self.time("CUB segmented radix sort", arrays)
        return min((time, name) for name, time in times.items())

    def lanes(self, work: Lanes) -> list[float]:
        """Prints a row, and returns its ratios."""
        keys, axis, torch = self.keys(work), work.axis, self.torch
        expected = torch.sort(keys, dim=axis, stable=True)
        values, indices = torch.zeros_like(keys), torch.zeros_like(expected.indices)
        ours = [self.time("sort_copy", (keys, indices, values), axis)]
        self.expect(work, (values, expected.values))
        ours.append(self.time("sort_with_indices", (keys, indices, values.zero_()), axis))
        self.expect(work, (values, expected.values), (indices, expected.indices))
        stable = self.time_peer(lambda: torch.sort(keys, dim=axis, stable=True, out=expected))
        unstable = self.time_peer(lambda: torch.sort(keys, dim=axis, out=expected))
        fastest, name = self.fastest_sort(work, keys, min(stable, unstable))

        k = min(K, work.shape[axis])
        first = [x.narrow(axis, 0, k) for x in keys.sort(dim=axis, descending=True, stable=True)]
        values, indices = (torch.zeros(x.shape, dtype=x.dtype) for x in first)
        ours.append(self.time("top_k", (keys, indices, values), axis))
        self.expect(work, (values, first[0]), (indices, first[1]))
        topk = self.time_peer(lambda: torch.topk(keys, k, axis, out=(values, indices)))

        ratios = [peer / time for peer, time in zip((fastest, stable, topk), ours, strict=True)]
        cells = [f"{time:.3f} | {ratio:.2f}" for time, ratio in zip(ours, ratios, strict=True)]
        print(f"| {work} | {cells[0]} | {name} | {cells[1]} | {cells[2]} |", flush=True)
        return ratios

    def segments(self, name: str) -> None:
        ends = np.cumsum(SEGMENTS[name](np.random.default_rng(0)), dtype=np.int64)
        bounds = np.concatenate([[0], ends[: np.searchsorted(ends, KEYS)], [KEYS]])
        offsets = self.torch.from_numpy(bounds.astype(np.int32)).cuda()
        keys = self.peer.numbers([KEYS], "float32")
        values, expected = self.torch.zeros_like(keys), self.torch.zeros_like(keys)
        ours = self.time("segments", (keys, offsets, values))
        peer = self.time("CUB segmented sort", (keys, offsets, expected))
        self.expect(name, (values, expected))
        print(f"| {name} | {len(bounds) - 1:,} | {ours:.3f} | {peer / ours:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of layouts_benchmark.so")
    parser.add_argument("--only", default="", help="only rows that contain this text")
    parser.add_argument("--repeats", type=int, default=9, help="timed runs of each row")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")

    bench = Bench(arguments.library, arguments.repeats)
    print(f"{bench.peer.name}, CuPy {bench.cupy.__version__}, median of {arguments.repeats}\n")
    print("| shape, axis | keys | `sort_copy`, ms | peer / ours | fastest peer", end=" | ")
    print("`sort_with_indices`, ms | torch / ours | `top_k`, ms | torch / ours |")
    print("|---|---|--:|--:|---|--:|--:|--:|--:|")
    ratios = [bench.lanes(work) for work in MAIN if arguments.only in str(work)]
    if len(ratios) == len(MAIN):
        means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
        print("| geometric mean | | | {:.2f} | | | {:.2f} | | {:.2f} |".format(*means))
    for work in OTHERS:
        if arguments.only in str(work):
            bench.lanes(work)

    print(f"\n| lengths, of 2^{math.log2(KEYS):.0f} keys | segments | ours, ms | CUB / ours |")
    print("|---|--:|--:|--:|")
    for name in SEGMENTS:
        if arguments.only in name:
            bench.segments(name)


if __name__ == "__main__":
    main()
