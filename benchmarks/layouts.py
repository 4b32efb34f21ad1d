"""Times copy, fill, take_along_axis, reduce and scan beside a plain copy of the input, and beside
PyTorch and CUB on a GPU or NumPy on the CPU. Every result is compared with PyTorch's or NumPy's.
"""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path

from layout_frameworks import Array, NumPy, PyTorch
from library import Library


@dataclass(frozen=True)
class Work:
    call: str
    shape: tuple[int, ...]
    axis: int = 0
    dtype: str = "float32"
    to_order: tuple[int, ...] = ()  # The source's axes, as a copy's target has them.
    to_dtype: str = ""

    def __str__(self) -> str:
        how = f"to axes {self.to_order}" if self.to_order else ""
        if len(self.shape) > 1 and self.call not in ("copy", "fill"):
            how = f"axis {self.axis}"
        types = f"{self.dtype} to {self.to_dtype}" if self.to_dtype else self.dtype
        return f"{self.call} | {types} | {self.shape} {how}".rstrip()


FLAT = (2**26,)
LANES = [
    *(((2**26 // length, length), 1) for length in (32, 256, 1024, 4096, 32768, 131072)),
    *(((length, 2**26 // length), 0) for length in (32, 1024, 8192, 1048576)),
    ((256, 512, 512), 1),
    ((1335, 50257), 1),
    ((22369621, 3), 0),
    ((22369621, 3), 1),
]
IMAGES = (341, 3, 256, 256)
WORK = [
    Work("copy", (8192, 8192), to_order=(1, 0)),
    Work("copy", (256, 512, 512), to_order=(2, 1, 0)),
    Work("copy", IMAGES, to_order=(0, 2, 3, 1)),
    Work("copy", (341, 256, 256, 3), to_order=(0, 3, 1, 2)),
    Work("copy", (8191, 8193), to_order=(1, 0)),
    Work("copy", (4729, 4729, 3), to_order=(1, 0, 2)),
    Work("copy", (4,) * 13, to_order=tuple(range(12, -1, -1))),
    *(
        Work("copy", (8192, 8192), dtype=t, to_order=(1, 0))
        for t in ("float64", "float16", "uint8")
    ),
    Work("copy", IMAGES, dtype="uint8", to_order=(0, 2, 3, 1)),
    Work("fill", FLAT),
    Work("take", FLAT),
    Work("take", (65536, 1024), 1),
    Work("take", (8192, 8192), 0),
    *(Work(call, FLAT, dtype=t) for call in ("sum", "max") for t in ("float32", "int32", "int64")),
    Work("sum", FLAT, dtype="float16", to_dtype="float32"),
    Work("sum", FLAT, dtype="uint8", to_dtype="int64"),
    Work("max", FLAT, dtype="uint8"),
    *(Work("sum", shape, axis) for shape, axis in LANES),
    Work("max", (8192, 8192), 0),
    *(Work("scan", FLAT, dtype=t) for t in ("float32", "int32", "int64")),
    Work("scan", FLAT, dtype="int32", to_dtype="int64"),
    *(Work("scan", shape, axis) for shape, axis in LANES),
]


class Bench:
    def __init__(self, library: Path, device: str, repeats: int) -> None:
        self.peer = NumPy() if device == "cpu" else PyTorch()
        self.device = device
        self.repeats = repeats
        self.time = Library(library, self.peer, device, repeats).time

    def arrays(self, work: Work) -> tuple[Array, Array, Array]:
        source = self.peer.numbers(work.shape, work.dtype)
        if work.to_order:
            source = self.peer.permuted(source, work.to_order)
        indices = source
        if work.call == "take":
            indices = self.peer.indices(work.shape, work.shape[work.axis])
        shape = list(source.shape)
        if work.call in ("sum", "max"):
            del shape[work.axis]
        return source, indices, self.peer.full(shape, work.to_dtype or work.dtype, 111)

    def verify(self, work: Work, source: Array, indices: Array, ours: Array) -> None:
        """Float sums are compared with sums of doubles, and all else exactly."""
        rounds = work.call in ("sum", "scan") and "float" in work.dtype
        room = self.peer.full(ours.shape, "float64" if rounds else work.to_dtype or work.dtype, 0)
        expected = self.peer.run(work.call, source, indices, room, work.axis)
        if rounds:
            agrees = abs(ours - expected).max() <= 1e-5 * math.sqrt(work.shape[work.axis])
        else:
            agrees = (ours == expected).all()
        if not agrees:
            raise SystemExit(f"the result differs from the peer's: {work}")

    def row(self, work: Work) -> str:
        arrays = source, indices, target = self.arrays(work)
        ours = self.time(work.call, arrays, work.axis)
        self.verify(work, *arrays)
        peer = self.peer.median_time(
            lambda: self.peer.run(work.call, source, indices, target, work.axis), self.repeats
        )

        flat = [self.peer.full([math.prod(work.shape)], work.dtype, 1) for _ in range(2)]
        on_gpu = self.device != "cpu"
        plain = self.time("plain copy" if on_gpu else "copy", (flat[0], flat[0], flat[1]))
        cells = [f"{ours:.3f}", f"{ours / plain:.2f}", f"{peer / ours:.2f}"]
        if on_gpu:
            has_cub = work.call in ("sum", "max", "scan") and work.shape == FLAT
            has_cub &= work.dtype != "uint8" and not work.to_dtype
            cells.append(f"{self.time(f'CUB {work.call}', arrays) / ours:.2f}" if has_cub else "")
        return f"| {work} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of layouts_benchmark.so")
    parser.add_argument("--device", choices=["cuda:0", "cpu"], default="cuda:0")
    parser.add_argument("--only", default="", help="only rows that contain this text")
    parser.add_argument("--repeats", type=int, default=9, help="timed runs of each row")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")

    bench = Bench(arguments.library, arguments.device, arguments.repeats)
    peers = ["NumPy"] if arguments.device == "cpu" else ["PyTorch", "CUB"]
    print(f"{bench.peer.name}, median of {arguments.repeats}\n")
    print("| call | type | shape | ours, ms | ours / copy |", *(f"{p} / ours |" for p in peers))
    print("|---|---|---|" + "--:|" * (2 + len(peers)))
    for work in WORK:
        if arguments.only in str(work):
            print(bench.row(work), flush=True)


if __name__ == "__main__":
    main()
