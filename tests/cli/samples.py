"""Inputs, and what NumPy makes of them."""

import io

import numpy as np


def random_keys(dtype, shape, spread=3000):
    random = np.random.default_rng(1)
    keys = random.integers(-spread, spread, shape).astype(dtype)
    if keys.dtype.kind == "c":
        keys.imag = random.choice([-1, 0, 2, np.nan], shape)
    if keys.dtype.kind in "fcM":
        keys[random.random(shape) < 0.1] = "NaT" if keys.dtype.kind == "M" else np.nan
    return keys


def descending_order(keys, axis=-1):
    """Stable, with NaNs last."""
    return np.argsort(-keys.astype("f8"), axis, kind="stable")


def order_in_segments(keys, offsets):
    order = np.arange(len(keys))
    for begin, end in zip(offsets[:-1], offsets[1:], strict=True):
        order[begin:end] = begin + np.argsort(keys[begin:end], kind="stable")
    return order


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text, data=b"", version=1):
    length = len(text).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + text.encode() + data


def npy_file(descr="'|u1'", shape=(0,), data=b"", **options):
    text = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"
    return with_header(text, data, **options)


def write_hollow(path, size):
    """A file of so many zero bytes, which take no room on the disk."""
    with path.open("wb") as file:
        file.truncate(file.write(npy_file(shape=(size,))) + size)
