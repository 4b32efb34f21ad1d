"""The median of each pixel over a stack of images, which removes what only a few of them show."""

import argparse
from typing import Any

import numpy as np
from numpy.typing import NDArray

import stridewise as sw


def median(stack: NDArray[Any], device: str) -> NDArray[np.float64]:
    """Sorts along the first axis with no transpose. NaNs count as greatest."""
    ordered = sw.sort(stack, axis=0, device=device)
    lower, upper = ordered[(len(stack) - 1) // 2], ordered[len(stack) // 2]
    middle: NDArray[np.float64] = (lower.astype(np.float64) + upper) / 2
    return middle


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
    arguments = parser.parse_args()

    stack = np.load(arguments.stack, mmap_mode="r") if arguments.stack else exposures()
    result = median(stack, arguments.device)
    if not arguments.stack:
        assert np.array_equal(result, np.median(stack, axis=0))
    if arguments.output:
        np.save(arguments.output, result)
    print(f"the median of {len(stack)} images peaks at {result.max()}, and they at {stack.max()}")


if __name__ == "__main__":
    main()
