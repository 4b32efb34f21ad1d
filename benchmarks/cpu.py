"""Times the CPU's sorts beside NumPy's and Highway's vqsort, and checks every result.

Keys alone are sorted in place. An argsort is stable, and writes 64-bit indices to new memory.
Each repeat starts from a fresh copy of the unsorted keys; a small case makes many calls, each on
other keys. Times are medians, in nanoseconds for each key. A ratio is the faster peer's time over
ours. The peers have one thread.
"""

import argparse
import ctypes
import math
import re
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from cpu_keys import DISTRIBUTIONS, Array, Keys

FEWEST_KEYS = 2**21
VQSORT_TYPES = ("uint32", "uint64", "float32", "float64")


class Batch(ctypes.Structure):
    _fields_ = (
        ("keys", ctypes.c_void_p),
        ("indices", ctypes.c_void_p),
        ("type", ctypes.c_char_p),
        ("calls", ctypes.c_int64),
        ("rows", ctypes.c_int64),
        ("columns", ctypes.c_int64),
        ("axis", ctypes.c_int),
    )


@dataclass
class Case:
    name: str
    make: Callable[[], Array]  # A matrix for each call.
    axis: int = 1


# Takes keys that it may overwrite, and returns its seconds and its result.
Sorter = Callable[[Array], tuple[float, Array]]


def generated(kind: str, bits: int, rows: int, columns: int, axis: int = 1) -> Case:
    calls = max(FEWEST_KEYS // (rows * columns), 1)

    def make() -> Array:
        keys = DISTRIBUTIONS[kind](Keys(calls * rows * columns, bits, seed=bits))
        return keys.reshape(calls, rows, columns)

    shape = f"{columns}" if rows == 1 else f"({rows}, {columns}) axis {axis}"
    return Case(f"{kind} {bits}-bit {shape}", make, axis)


def from_file(path: Path) -> Iterator[Case]:
    keys = np.load(path)
    name = f"{path.stem} {keys.dtype}"
    yield Case(f"{name} {keys.size}", lambda: keys.reshape(1, 1, -1))
    if keys.ndim > 1:
        matrix = keys.reshape(1, len(keys), -1)
        for axis in 0, 1:
            yield Case(f"{name} {matrix.shape[1:]} axis {axis}", lambda: matrix, axis)


def cases(size: int) -> Iterator[Case]:
    for bits in 32, 64:
        for kind in DISTRIBUTIONS:
            if bits == 64 or kind != "tile_and_depth":
                yield generated(kind, bits, 1, size)
    for bits in 8, 16:
        yield generated("uniform", bits, 1, size)
    for bits in 32, 64:
        for length in 100, 1000, 10**4, 10**5, 10**6:
            yield generated("normal", bits, 1, length)
    for length in 4, 32, 256, 1024, 16384:
        yield generated("normal", 32, max(size // length, 1), length)
    for length in 32, math.isqrt(size):
        yield generated("normal", 32, length, max(size // length, 1), axis=0)


def with_numpy(argsort: bool, axis: int, keys: Array) -> tuple[float, Array]:
    matrices = list(keys)
    start = time.perf_counter()
    if argsort:
        orders = [matrix.argsort(axis, kind="stable") for matrix in matrices]
        return time.perf_counter() - start, np.stack(orders)
    # For bytes the stable sort, which counts, is by far the faster.
    for matrix in matrices:
        matrix.sort(axis, kind="stable" if keys.itemsize == 1 else None)
    return time.perf_counter() - start, keys


def with_module(call: Callable[..., float], argsort: bool, axis: int, *more: int) -> Sorter:
    def sort(keys: Array) -> tuple[float, Array]:
        result = np.empty(keys.shape, np.int64) if argsort else keys
        indices = result.ctypes.data if argsort else None
        batch = Batch(keys.ctypes.data, indices, str(keys.dtype).encode(), *keys.shape, axis)
        seconds = call(ctypes.byref(batch), *more)
        if seconds < 0:
            raise SystemExit(1)
        return seconds, result

    return sort


def measure(module: ctypes.CDLL, case: Case, argsort: bool, repeats: int) -> str:
    keys = case.make()
    sorters: dict[str, Sorter] = {"NumPy": partial(with_numpy, argsort, case.axis)}
    if not argsort and case.axis == 1 and str(keys.dtype) in VQSORT_TYPES:
        sorters["vqsort"] = with_module(module.time_vqsort, argsort, case.axis)
    for name, threads in ("one", 1), ("all", module.most_threads()):
        sorters[name] = with_module(module.time_library, argsort, case.axis, threads)
        sorters[name](keys.copy())

    times: dict[str, list[float]] = {name: [] for name in sorters}
    for _ in range(repeats):
        for name, sort in sorters.items():
            seconds, result = sort(keys.copy())
            times[name].append(seconds * 1e9 / keys.size)
            if name == "NumPy":
                expected = result
            elif not np.array_equal(result, expected, equal_nan=True):
                raise SystemExit(f"{case.name}: the result of '{name}' differs from NumPy's")

    median = {name: statistics.median(values) for name, values in times.items()}
    peer = min(median["NumPy"], median.get("vqsort", math.inf))
    cells = [f"{median[n]:.2f}" if n in median else "" for n in ("NumPy", "vqsort", "one", "all")]
    return " | ".join([*cells, f"{peer / median['one']:.2f}", f"{peer / median['all']:.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path, help="cpu_benchmark.so")
    parser.add_argument("files", type=Path, nargs="*", help=".npy files to sort instead")
    parser.add_argument("--log2", type=int, default=24, help="of the large size (default: 24)")
    parser.add_argument("--repeats", type=int, default=7, help="(default: 7)")
    parser.add_argument("--only", default="", help="a regular expression for the rows to time")
    arguments = parser.parse_intermixed_args()
    if arguments.repeats < 1 or arguments.log2 < 0:
        parser.error("--repeats must be at least 1, and --log2 at least 0")
    if np.lib.NumpyVersion(np.__version__) < "2.0.0":
        parser.error(f"NumPy is {np.__version__}, but only version 2 sorts with AVX2")

    module = ctypes.CDLL(str(arguments.module.resolve()))
    module.time_library.restype = module.time_vqsort.restype = ctypes.c_double
    chosen = [case for path in arguments.files for case in from_file(path)]
    rows = [
        (f"{call} {case.name}", case, call == "argsort")
        for call in ("sort", "argsort")
        for case in chosen or cases(2**arguments.log2)
        if re.search(arguments.only, f"{call} {case.name}")
    ]
    if not rows:
        parser.error(f"no row matches --only '{arguments.only}'")

    many = f"{module.most_threads()} threads"
    print(f"| ns a key | NumPy {np.__version__} | vqsort | 1 thread | {many} ", end="")
    print(f"| ratio, 1 thread | ratio, {many} |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, case, argsort in rows:
        print(f"| {name} | {measure(module, case, argsort, arguments.repeats)} |", flush=True)


if __name__ == "__main__":
    main()
