"""Times calls from Python beside the same calls from C++, and beside NumPy or PyTorch."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from layout_frameworks import Array, NumPy, PyTorch
from library import Library

import stridewise as sw

SMALL = 1000
SMALL_REPEATS = 2001


def import_time() -> float:
    program = (
        "import numpy, time; start = time.perf_counter(); import stridewise;"
        "print(time.perf_counter() - start)"
    )
    runs = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5)]
    return 1000 * statistics.median(runs)


def wall_time(work: Callable[[], object], finish: Callable[[], object], batch: int) -> float:
    """The median microseconds a call, when `finish` follows each batch of them."""
    times = []
    for _ in range(SMALL_REPEATS // batch + 1):
        start = time.perf_counter()
        for _ in range(batch):
            work()
        finish()
        times.append(1e6 * (time.perf_counter() - start) / batch)
    return statistics.median(times)


class Bench:
    def __init__(self, library: Path, device: str, repeats: int) -> None:
        self.peer = NumPy() if device == "cpu" else PyTorch()
        self.library, self.device, self.repeats = library, device, repeats
        self.placed: AbstractContextManager[object] = nullcontext()
        if isinstance(self.peer, PyTorch):
            # A default device sends every use of every tensor through Python code.
            self.peer.torch.set_default_device(None)
            self.placed = self.peer.torch.device(device)

    def floats(self, shape: tuple[int, ...], dtype: str = "float32") -> Array:
        with self.placed:
            return self.peer.numbers(shape, dtype)

    def from_cpp(self, call: str, x: Array, axis: int, repeats: int) -> float:
        """Milliseconds, with outputs and scratch already there. Compares the results."""
        values, indices = (
            sw.top_k(x, 50, axis) if call == "top_k" else sw.sort_with_indices(x, axis)
        )
        others = [sw.copy(y) for y in (indices, values)]
        for y in others:
            y[...] = 0
        timer = Library(self.library, self.peer, self.device, repeats)
        taken = timer.time(call, (x, *others), axis)
        if not (others[1] == values).all() or (
            call != "sort_copy" and (others[0] != indices).any()
        ):
            raise SystemExit(f"{call} gives another result from C++")
        return taken

    def calls(self, x: Array, axis: int) -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
        """Ours and the peer's, by the name of the C++ call."""
        peers: list[Callable[[], Any]]
        if isinstance(self.peer, PyTorch):
            peers = [lambda: x.sort(axis), lambda: x.sort(dim=axis, stable=True)]
            peers.append(lambda: x.topk(50, axis))
        else:
            peers = [lambda: np.sort(x, axis), lambda: np.argsort(x, axis, kind="stable")]
            peers.append(lambda: np.argpartition(x, -50, axis))
        return {
            "sort_copy": (lambda: sw.sort(x, axis), peers[0]),
            "sort_with_indices": (lambda: sw.sort_with_indices(x, axis), peers[1]),
            "top_k": (lambda: sw.top_k(x, 50, axis), peers[2]),
        }

    def small_on_the_cpu(self) -> None:
        print("| 1,000 floats | Python, µs | C++, µs | difference | NumPy, µs |")
        print("|---|--:|--:|--:|--:|")
        x = self.floats((SMALL,))
        for call, (ours, theirs) in self.calls(x, 0).items():
            # In short turns, since the machine's speed drifts by more than the difference.
            turns = [
                (1000 * self.peer.median_time(ours, 201), 1000 * self.from_cpp(call, x, 0, 201))
                for _ in range(31)
            ]
            python, cpp = map(statistics.median, zip(*turns, strict=True))
            difference = statistics.median(a - b for a, b in turns)
            peer = 1000 * self.peer.median_time(theirs, SMALL_REPEATS)
            print(f"| `{call}` | {python:.1f} | {cpp:.1f} | {difference:.1f} | {peer:.1f} |")

    def small_on_a_gpu(self, finish: Callable[[], object]) -> None:
        print("| 1,000 floats | calls before a wait | ours, µs | PyTorch, µs | ours / PyTorch |")
        print("|---|--:|--:|--:|--:|")
        for call, pair in self.calls(self.floats((SMALL,)), 0).items():
            for batch in (1, 100):
                ours, theirs = (wall_time(work, finish, batch) for work in pair)
                print(f"| `{call}` | {batch} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |")

    def large(self, size: int) -> None:
        print("\n| call | shape, axis | keys | Python, ms | Python / C++ | peer / ours |")
        print("|---|---|---|--:|--:|--:|")
        side = round(size**0.5)
        for shape, axis, dtype in (
            ((size,), 0, "float32"),
            ((size,), 0, "float64"),
            ((size // 1024, 1024), 1, "float32"),
            ((side, side), 0, "float32"),
        ):
            x = self.floats(shape, dtype)
            for call, pair in self.calls(x, axis).items():
                ours, theirs = (self.peer.median_time(work, self.repeats) for work in pair)
                cpp = self.from_cpp(call, x, axis, self.repeats)
                cells = f"{ours:.3f} | {ours / cpp:.2f} | {theirs / ours:.2f}"
                print(f"| `{call}` | {shape}, {axis} | {dtype} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of layouts_benchmark.so")
    parser.add_argument("--device", choices=("cuda:0", "cpu"), default="cuda:0")
    parser.add_argument("--repeats", type=int, default=9, help="timed runs of each large call")
    parser.add_argument("--small", action="store_true", help="leave out the large calls")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")

    bench = Bench(arguments.library, arguments.device, arguments.repeats)
    print(f"{bench.peer.name}. After NumPy, the import takes {import_time():.0f} ms.\n")
    if isinstance(bench.peer, PyTorch):
        bench.small_on_a_gpu(bench.peer.torch.cuda.synchronize)
    else:
        bench.small_on_the_cpu()
    if not arguments.small:
        bench.large(2**24 if arguments.device == "cpu" else 2**26)


if __name__ == "__main__":
    main()
