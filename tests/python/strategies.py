"""Random arrays in random layouts."""

import numpy as np
from hypothesis import strategies as st

NUMBERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
TIMES = ["M8[ns]", "m8[s]"]
REALS = [dtype for dtype in NUMBERS + TIMES if dtype[0] != "c"]
INTEGERS = [dtype for dtype in NUMBERS if dtype[0] in "?iu"]


def content(random, dtype, shape):
    """Mixes any bits with ties and special values."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < 0.5
    size = int(np.prod(shape))
    if dtype.kind == "c":
        return content(random, f"f{dtype.itemsize // 2}", (size, 2)).view(dtype).reshape(shape)
    values = np.frombuffer(bytearray(random.bytes(size * dtype.itemsize)), dtype)
    if dtype.kind == "f":
        special = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan]
    elif dtype.kind in "mM":
        special = [0, 1, -1, np.iinfo(np.int64).min, np.iinfo(np.int64).max]
    else:
        special = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max]
    chosen = random.random(size) < random.choice([0, 0.3, 1])
    values[chosen] = random.choice(np.array(special, dtype), chosen.sum())
    return values.reshape(shape)


@st.composite
def shapes(draw):
    extents = draw(st.lists(st.sampled_from([1, 2, 3, 5, 7, 0]), max_size=3))
    length = draw(st.integers(0, 70) | st.sampled_from([257, 5000]))
    return tuple(draw(st.permutations([*extents, length])))


@st.composite
def laid_out(draw, values):
    """The same values with gaps, reversed and permuted axes, and any alignment and byte order."""
    dtype = values.dtype.newbyteorder(draw(st.sampled_from("==S")))
    axes = draw(st.permutations(range(values.ndim)))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -3])) for _ in axes]
    record = np.dtype([("gap", "u1", (draw(st.sampled_from([0, 0, 1, 16])),)), ("value", dtype)])
    memory = np.zeros([values.shape[axis] * abs(steps[axis]) for axis in axes], record)
    view = memory["value"].transpose(np.argsort(axes))[tuple(slice(None, None, s) for s in steps)]
    view[...] = values
    return view


randoms = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def arrays_and_axes(draw, dtypes=NUMBERS + TIMES):
    shape = draw(shapes())
    random = draw(randoms)
    values = content(random, draw(st.sampled_from(dtypes)), shape)
    return draw(laid_out(values)), draw(st.integers(-len(shape), len(shape) - 1))
