"""Times `stridewise argsort` on the CPU beside NumPy's stable argsort, and compares the results.

Ours is the whole command: starting it, reading the keys, sorting, and writing the indices.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np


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

    own, peer = statistics.median(ours), statistics.median(theirs)
    print(f"Stridewise {own:.3f} s, NumPy {np.__version__} {peer:.3f} s: {peer / own:.1f} times")


if __name__ == "__main__":
    main()
