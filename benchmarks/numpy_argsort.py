"""Times `stridewise argsort` on the CPU beside NumPy's stable argsort, and compares the results.

Ours is timed twice: the library's call, with 32-bit indices, as `stridewise bench` reports it; and
the whole command, which also starts, reads the keys, and writes 64-bit indices to the disk.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np


def time_of_the_call(stridewise: Path, size: int) -> float:
    report = subprocess.check_output(
        [stridewise, "bench", "--device", "cpu", "--size", str(size)], text=True
    )
    (milliseconds,) = re.findall(r"argsort +uint32 uniform +([\d.]+) ms", report)
    return float(milliseconds) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stridewise", type=Path, help="the path of the command")
    parser.add_argument("--log2", type=int, default=24, help="the size (default: 24)")
    arguments = parser.parse_args()

    ours: list[float] = []
    theirs: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "keys.npy"), Path(folder, "indices.npy")
        command = [arguments.stridewise, "argsort", source, "-o", target, "--device", "cpu"]
        for seed in range(7):
            keys = np.random.default_rng(seed).integers(2**32, size=2**arguments.log2, dtype="u4")
            np.save(source, keys)
            start = time.perf_counter()
            subprocess.run(command, check=True)
            middle = time.perf_counter()
            expected = np.argsort(keys, kind="stable")
            theirs.append(time.perf_counter() - middle)
            ours.append(middle - start)
            if not np.array_equal(np.load(target), expected):
                raise SystemExit("the indices differ from NumPy's")

    peer = statistics.median(theirs)
    call = time_of_the_call(arguments.stridewise, 2**arguments.log2)
    print(f"| argsort | s | NumPy {np.__version__} / this |\n|---|--:|--:|")
    for name, seconds in ("NumPy", peer), ("call", call), ("command", statistics.median(ours)):
        print(f"| {name} | {seconds:.2f} | {peer / seconds:.1f} |")


if __name__ == "__main__":
    main()
