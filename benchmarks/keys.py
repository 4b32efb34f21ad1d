"""The distributions of native/keys.cu, each with the types that it suits."""

from typing import Any

INTEGERS = ("uint32", "uint64")
FLOATS = ("float32", "float64")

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
}
ORDERED = dict.fromkeys(("sorted", "reversed"), INTEGERS)
# Built to mislead a sample or to overfill buckets.
HOSTILE = dict.fromkeys(
    ("comb", "outliers", "every scale", "tight clusters", "long runs", "fractal"), INTEGERS
)

# The low bits that a radix sort is told to sort by, where that is not all of them.
BITS = {"tile and depth": 45}


def is_file(keys: Any) -> bool:
    return str(keys).endswith(".npy")
