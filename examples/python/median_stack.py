"""The median of each pixel over a stack of images, which removes what only a few of them show."""

import argparse
import time

import numpy as np
from numpy.typing import NDArray

import stridewise as sw


def exposures() -> NDArray[np.uint16]:
    """A gradient with noise, and cosmic rays that saturate one pixel in a hundred."""
    random = np.random.default_rng(0)
    stack = random.poisson(np.linspace(100, 4000, 640), (31, 480, 640)).astype(np.uint16)
    stack[random.random(stack.shape) < 0.01] = 65535
    return stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stack", nargs="?", help="a .npy file; without one, generated images")
    parser.add_argument("-o", "--output", help="a .npy file for the result")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--check", action="store_true", help="compare a file's with NumPy's")
    arguments = parser.parse_args()

    stack = np.load(arguments.stack, mmap_mode="r") if arguments.stack else exposures()
    start = time.perf_counter()
    # A NaN marks a pixel that an image lacks, and is left out.
    median = sw.nanmedian(stack, axis=0, device=arguments.device)
    seconds = time.perf_counter() - start
    print(f"the median of {len(stack)} images took {1e3 * seconds:.1f} ms")

    if arguments.check or not arguments.stack:
        start = time.perf_counter()
        expected = np.nanmedian(stack, axis=0)
        seconds = time.perf_counter() - start
        np.testing.assert_array_equal(median, expected)
        print(f"it equals NumPy's, which took {1e3 * seconds:.1f} ms")
    if arguments.output:
        np.save(arguments.output, median)


if __name__ == "__main__":
    main()
