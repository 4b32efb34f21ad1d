"""The distributions of keys, each with the types that it suits."""

from pathlib import Path
from typing import Any

import numpy as np

INTEGERS = ("uint32", "uint64")
FLOATS = ("float32", "float64")

# These come from the file that --weights names, and all others from native/keys.cu.
WEIGHTS = "model weights"

# Only these count towards a mean.
USUAL = {
    "uniform": INTEGERS,
    "normal": FLOATS,
    "log-normal": FLOATS,
    "[0, 1)": FLOATS,
    "Zipf": INTEGERS,
    "2 distinct": INTEGERS,
    "1,000 distinct": INTEGERS,
    "a million distinct": INTEGERS,
    "AND of four": INTEGERS,
    "small numbers": INTEGERS,
    "timestamps": INTEGERS,
    "nearly sorted": INTEGERS,
    "half one key": INTEGERS,
    "Morton codes": INTEGERS,
    "tile and depth": ("uint64",),
    "half zero": FLOATS,
    "prices": FLOATS,
    "particle cells": INTEGERS,
    "graph edges": INTEGERS,
    WEIGHTS: FLOATS,
}
ORDERED = dict.fromkeys(("sorted", "reversed"), INTEGERS)
# A merge sort has little to do on these.
FEW_RUNS = dict.fromkeys(("2 sorted runs", "8 sorted runs", "ten appended"), INTEGERS)
# Built to mislead a sample or to overfill buckets.
HOSTILE = dict.fromkeys(
    ("comb", "outliers", "every scale", "tight clusters", "long runs", "fractal", "sawtooth"),
    INTEGERS,
)

# The low bits that a radix sort is told to sort by, where that is not all of them.
BITS = {"tile and depth": 45}


def is_file(keys: Any) -> bool:
    return str(keys).endswith(".npy")


def load_weights(path: Path | None) -> Any:
    """The file's numbers as one lane, which is empty if there is no file."""
    if path is None:
        return np.empty(0, np.float32)
    weights = np.load(path, mmap_mode="r")
    if not isinstance(weights, np.ndarray) or weights.dtype != np.float32:
        raise ValueError(f"--weights needs a .npy file of float32, which {path} is not")
    return weights.reshape(-1)
