import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracles import assert_same_bytes, native, stable_order
from strategies import NUMBERS, REALS, arrays_and_axes, content, laid_out, randoms

import stridewise as sw

sides = st.sampled_from(["left", "right"])


@settings(max_examples=200)
@given(
    arrays_and_axes(NUMBERS),
    st.sampled_from(NUMBERS),
    st.integers(0, 300),
    sides,
    randoms,
    st.data(),
)
def test_values_of_any_type_and_shape(case, dtype, length, side, random, data):
    values, _ = case
    table = np.sort(content(random, dtype, length))
    with np.errstate(invalid="ignore"):
        common = np.promote_types(table.dtype, values.dtype)
        expected = np.searchsorted(table.astype(common), values.astype(common), side)
    assert_same_bytes(sw.searchsorted(data.draw(laid_out(table)), values, side), expected)


@settings(max_examples=100)
@given(arrays_and_axes(REALS), st.booleans(), st.sampled_from(["first", "last"]), sides)
def test_lanes_in_any_order(case, descending, nans, side):
    both = native(case[0])[(slice(40),) * case[0].ndim]
    half = both.shape[-1] // 2
    table, values = both[..., :half], both[..., half:]
    table = np.take_along_axis(table, stable_order(table, -1, descending, nans), -1)
    # In a stable sort of both, a value's position is the number of the table's keys before it.
    joined = np.concatenate([table, values] if side == "right" else [values, table], -1)
    order = stable_order(joined, -1, descending, nans)
    is_key = order < half if side == "right" else order >= values.shape[-1]
    before = np.take_along_axis(is_key.cumsum(-1), order.argsort(-1), -1)
    expected = before[..., half:] if side == "right" else before[..., : values.shape[-1]]
    got = sw.searchsorted(table, values, side, descending=descending, nans=nans)
    assert_same_bytes(got, expected)


@pytest.mark.parametrize("value", [0.1, 1, True, 2**63, -(2**40), 1j, np.float32(0.1)])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_number_gives_a_scalar(dtype, value):
    table = np.array([0, 0.1, 1, 200]).astype(dtype)
    got, expected = sw.searchsorted(table, value, "right"), np.searchsorted(table, value, "right")
    assert (type(got), got) == (type(expected), expected)


@pytest.mark.parametrize(("own", "other"), [("D", "h"), ("h", "D"), ("s", "s")])
def test_times_are_compared_in_the_finer_unit(own, other):
    table, values = np.array([0, 1, 30], f"M8[{own}]"), np.array([1, 25, "NaT"], f"M8[{other}]")
    assert_same_bytes(sw.searchsorted(table, values), np.searchsorted(table, values))
    assert sw.searchsorted(list(table), values[1]) == np.searchsorted(table, values[1])


def test_every_kind_of_array(kind):
    table = kind.make(np.float32([1, 2, 2, np.nan]))
    for values, expected in ((kind.make([[2], [0]]), [[3], [0]]), ([np.nan], [4]), (2.5, 3)):
        got = kind.back(sw.searchsorted(table, values, "right", **kind.options))
        assert_array_equal(
            got, np.array(expected, "i4" if kind.name == "jax" else "i8"), strict=True
        )
    if kind.writable:
        out = kind.make(np.int32([9]))
        assert sw.searchsorted(table, [2], out=out, **kind.options) is out
        assert kind.back(out) == [1]
