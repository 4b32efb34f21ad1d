"""What NumPy would give, and how results are compared with that."""

import numpy as np

UFUNCS = {"sum": np.add, "product": np.multiply, "min": np.minimum, "max": np.maximum}


def native(x):
    return x.astype(x.dtype.newbyteorder("="))


def stable_order(x, axis, descending=False, nans="last"):
    x = native(x)
    if (descending, nans) == (False, "last"):
        return np.argsort(x, axis, kind="stable")
    missing = np.isnan(x)
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    ranks = np.where(missing, 0, -ranks if descending else ranks)
    return np.lexsort((ranks, missing if nans == "last" else ~missing), axis)


def assert_same_bytes(got, expected):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


def assert_same_values(got, expected):
    """In either byte order."""
    assert_same_bytes(native(got), native(expected))
