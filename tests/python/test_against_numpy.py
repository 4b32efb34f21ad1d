"""Seeded random arrays, with NumPy's stable sort as the oracle."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracles import assert_same_bytes, stable_order
from strategies import INTEGERS, REALS, arrays_and_axes, content, laid_out

import stridewise as sw


@given(arrays_and_axes(), st.sampled_from(["int64", "int32", "uint32"]))
def test_sorts(case, dtype):
    x, axis = case
    before = x.tobytes()
    order = stable_order(x, axis)
    expected = np.take_along_axis(x, order, axis)

    assert_same_bytes(sw.argsort(x, axis, dtype=dtype), order.astype(dtype))
    values, indices = sw.sort_with_indices(x, axis)
    assert_same_bytes(values, expected)
    assert_same_bytes(indices, order)
    alone = sw.sort(x, axis)
    assert alone.dtype == x.dtype
    assert_array_equal(alone, expected)
    assert x.tobytes() == before


@given(arrays_and_axes(REALS), st.booleans(), st.sampled_from(["first", "last"]), st.data())
def test_direction_nans_and_selection(case, descending, nans, data):
    x, axis = case
    order = stable_order(x, axis, descending, nans)
    assert_same_bytes(sw.argsort(x, axis, descending=descending, nans=nans), order)

    k = data.draw(st.integers(0, x.shape[axis]))
    first = order.take(np.arange(k), axis)
    values, indices = sw.top_k(x, k, axis, largest=descending, nans=nans)
    assert_same_bytes(indices, first)
    assert_same_bytes(values, np.take_along_axis(x, first, axis))

    if k > 0:
        value, index = sw.kth_value(x, k - 1, axis, descending=descending, nans=nans)
        assert_same_bytes(index, indices.take([-1], axis).squeeze(axis))
        assert_same_bytes(value, values.take([-1], axis).squeeze(axis))


@given(arrays_and_axes(), st.data())
def test_outputs_of_any_layout(case, data):
    x, axis = case
    order = stable_order(x, axis)
    expected = np.take_along_axis(x, order, axis)
    out = data.draw(laid_out(np.zeros(x.shape, x.dtype)))
    assert sw.take_along_axis(x, data.draw(laid_out(order)), axis, out=out) is out
    assert_array_equal(out, expected)
    assert_same_bytes(sw.copy(x), np.ascontiguousarray(x))

    numbers = np.arange(x.size).reshape(x.shape)
    values = data.draw(laid_out(numbers))
    sw.sort_by_key(x, values, axis)
    assert_same_bytes(x, expected)
    assert_array_equal(values, np.take_along_axis(numbers, order, axis))


@given(arrays_and_axes())
def test_no_axis_flattens(case):
    x, _ = case
    order = stable_order(x.ravel(), 0)
    assert_same_bytes(sw.argsort(x, None), order)
    assert_same_bytes(sw.take_along_axis(x, order, None), x.ravel()[order])


@given(arrays_and_axes(REALS), st.sampled_from(REALS))
def test_several_keys(case, dtype):
    first, axis = case
    second = content(np.random.default_rng(first.size), dtype, first.shape)
    order = stable_order(second, axis, descending=True)
    ties = stable_order(np.take_along_axis(first, order, axis), axis)
    got = sw.argsort_by([first, second], axis, descending=[False, True])
    assert_same_bytes(got, np.take_along_axis(order, ties, axis))


@given(arrays_and_axes(INTEGERS))
def test_arithmetic_has_the_values_and_types_of_numpy(case):
    x, axis = case
    for op, function in (("sum", np.add), ("product", np.multiply), ("max", np.maximum)):
        results = [(sw.scan(x, op, axis), function.accumulate(x, axis))]
        if x.size:
            results.append((sw.reduce(x, op, axis), function.reduce(x, axis)))
            results.append((sw.reduce(x, op), function.reduce(x, None)))
        for got, expected in results:
            assert (got.dtype.name, got.shape) == (expected.dtype.name, expected.shape)
            assert_array_equal(got, expected)


@settings(max_examples=25)
@given(case=arrays_and_axes(["?", "i1", "f2", "f4", "i8", "c8"]))
def test_every_kind_of_array_sorts_alike(kind, case):
    x, axis = case
    x = x.astype(x.dtype.newbyteorder("="), order="C")
    order = stable_order(x, axis)
    values, indices = sw.sort_with_indices(kind.make(x), axis, **kind.options)
    assert_same_bytes(kind.back(indices), order)
    assert_same_bytes(kind.back(values), np.take_along_axis(x, order, axis))
