"""Turns a sparse matrix's list of entries into compressed rows, and multiplies a vector by it."""

import argparse
import time
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

import stridewise as sw

Vector = NDArray[Any]


def to_csr(
    values: Vector, rows: Vector, columns: Vector, order: int, device: str
) -> tuple[Vector, Vector, Vector]:
    """The values, columns and row offsets of a square matrix. Entries of one cell are summed."""
    cells, sums = sw.reduce_by_key(rows * order + columns, values, "sum", device=device)
    offsets = sw.searchsorted(cells, np.arange(order + 1) * order, device=device)
    return sums, cells % order, offsets


def times(values: Vector, columns: Vector, offsets: Vector, x: Vector, device: str) -> Any:
    terms = values * sw.take(x, columns, device=device)
    return sw.reduce(terms, "sum", segments=offsets, device=device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10**6)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    entries, device = arguments.entries, arguments.device

    # A band, in which many entries share a cell, as when finite elements are assembled.
    random, order = np.random.default_rng(0), entries // 20 + 1
    rows = random.integers(order, size=entries)
    columns = (rows + random.integers(-10, 11, entries)) % order
    values, x = random.random(entries), random.random(order)

    start = time.perf_counter()
    matrix = to_csr(values, rows, columns, order, device)
    middle = time.perf_counter()
    expected = scipy.sparse.coo_array((values, (rows, columns)), (order, order)).tocsr()
    end = time.perf_counter()

    np.testing.assert_allclose(matrix[0], expected.data)
    np.testing.assert_array_equal(matrix[1], expected.indices)
    np.testing.assert_array_equal(matrix[2], expected.indptr)
    np.testing.assert_allclose(times(*matrix, x, device), expected @ x)
    print(f"{entries} entries became {len(matrix[0])} in {1e3 * (middle - start):.1f} ms")
    print(f"they equal SciPy's, which took {1e3 * (end - middle):.1f} ms")


if __name__ == "__main__":
    main()
