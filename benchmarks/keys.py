"""The distributions of keys, each with the types that it suits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

INTEGERS = ("uint32", "uint64")
FLOATS = ("float32", "float64")

# These come from the files that --weights and --logits name, and all others from native/keys.cu.
WEIGHTS = "model weights"
LOGITS = "model logits"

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
# Each is given to a selection as floats of both widths.
AGAINST_SELECTION = (
    *("all equal", "2 distinct", "1,000 distinct", "half zero", "some NaN", "mostly NaN"),
    *ORDERED,
    *HOSTILE,
)

# The low bits that a radix sort is told to sort by, where that is not all of them.
BITS = {"tile and depth": 45}


def is_file(keys: Any) -> bool:
    return str(keys).endswith(".npy")


def are_integers(keys: str) -> bool:
    """Whether the generator makes them for integer types alone."""
    return (USUAL | ORDERED | FEW_RUNS | HOSTILE).get(keys) == INTEGERS


def load_floats(option: str, path: Path | None) -> Any:
    """The file's numbers, or none if there is no file."""
    if path is None:
        return np.empty((0, 0), np.float32)
    numbers = np.load(path, mmap_mode="r")
    if not isinstance(numbers, np.ndarray) or numbers.dtype != np.float32:
        raise ValueError(f"{option} needs a .npy file of float32, which {path} is not")
    return numbers


@dataclass(frozen=True)
class Model:
    """A real model's numbers: its weights as one lane, and rows of its logits."""

    weights: Any
    logits: Any


def load_model(weights: Path | None = None, logits: Path | None = None) -> Model:
    model = Model(load_floats("--weights", weights).reshape(-1), load_floats("--logits", logits))
    if logits and (model.logits.ndim != 2 or model.logits.size == 0):
        raise ValueError(f"--logits needs rows of logits, but {logits} has {model.logits.shape}")
    return model
