"""`take`, and the functions that write where indices say."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from kinds import without_opencl
from numpy.testing import assert_array_equal
from oracles import UFUNCS, assert_same_bytes, assert_same_values, native
from strategies import INTEGERS, arrays_and_axes, content, laid_out, randoms

import stridewise as sw

fewer = settings(max_examples=120)
index_shapes = st.sampled_from([(), (0,), (1,), (9,), (2, 3), (40,)])


@fewer
@given(arrays_and_axes(), st.booleans(), index_shapes, randoms)
def test_take(case, flattens, shape, random):
    x, axis = case[0], None if flattens else case[1]
    length = x.size if flattens else x.shape[axis]
    assume(length > 0)
    indices = random.integers(-length, length, shape)
    got, expected = sw.take(x, indices, axis), np.take(x, indices, axis)
    assert type(got) is type(expected)
    assert_same_bytes(got, expected)


@fewer
@given(arrays_and_axes(), index_shapes, st.booleans(), randoms, st.data())
def test_the_last_value_wins(case, shape, repeats, random, data):
    x, _ = case
    assume(len(x) > 0)
    indices = random.integers(-len(x), len(x), shape)
    values = content(random, native(x).dtype, (1,) if repeats else (*shape, *x.shape[1:], 1))[
        ..., 0
    ]
    expected, spread = x.copy(), np.broadcast_to(values, shape + x.shape[1:])
    for place in np.ndindex(shape):
        expected[indices[place], ...] = spread[(*place, ...)]
    if values.ndim:
        values = data.draw(laid_out(values))
    assert_same_bytes(sw.scatter(x, indices, values, inplace=False), expected)
    assert sw.scatter(x, indices, values) is None
    assert_same_bytes(x, expected)


@fewer
@given(arrays_and_axes(INTEGERS), st.sampled_from(list(UFUNCS)), index_shapes, randoms)
def test_every_value_is_combined(case, op, shape, random):
    x, _ = case
    assume(len(x) > 0)
    indices = random.integers(-len(x), len(x), shape)
    values = content(random, native(x).dtype, (*shape, *x.shape[1:], 1))[..., 0]
    expected = native(x)
    UFUNCS[op].at(expected, indices, values)
    sw.scatter(x, indices, values, op)
    assert_same_values(x, expected)


@fewer
@given(arrays_and_axes(), st.booleans(), st.integers(0, 9), randoms)
def test_put_along_axis(case, flattens, count, random):
    x, axis = case[0], None if flattens else case[1]
    length = x.size if flattens else x.shape[axis]
    assume(length > 0)
    # Either side may be broadcast.
    shape = [random.choice([1, 3 if extent == 1 else extent]) for extent in x.shape]
    shape[case[1]] = count
    indices = random.integers(-length, length, count if flattens else shape)
    values = content(random, native(x).dtype, indices.shape)
    expected = x.copy()
    np.put_along_axis(expected.reshape(-1) if flattens else expected, indices, values, axis or 0)
    assert_same_bytes(sw.put_along_axis(x, indices, values, axis, inplace=False), expected)
    sw.put_along_axis(x, indices, values, axis)
    assert_same_bytes(x, expected)


@fewer
@given(
    st.sampled_from(INTEGERS),
    st.sampled_from([*INTEGERS, "f2", "f4", "f8"]),
    st.integers(0, 3000),
    st.integers(0, 200),
    randoms,
    st.data(),
)
def test_bincount(own, other, length, minlength, random, data):
    ids = random.integers(0, random.integers(1, 128), length).astype(own)
    weights = random.integers(0, 100, length).astype(other)
    given = data.draw(laid_out(ids)), data.draw(laid_out(weights))
    ids = ids.astype(int)
    assert_same_bytes(sw.bincount(given[0], None, minlength), np.bincount(ids, None, minlength))
    assert_same_bytes(
        sw.bincount(*given, minlength), np.bincount(ids, weights, minlength).astype(float)
    )
    assert_same_bytes(sw.bincount(given[0], length=128), np.bincount(ids, None, 128))


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("f4", [0.1, 2]),
        ("f2", 0.1),
        ("u1", np.int64([255, 0])),
        ("u8", 2**64 - 1),
        (">i2", True),
        ("c8", 1j),
        ("M8[s]", np.datetime64("2020-01-01")),
        (">U3", ["é", "abc"]),
        ("i1,f4", [(1, 0.5), (2, 1.5)]),
    ],
)
def test_values_take_the_type_of_x(dtype, values):
    x, expected = np.zeros(3, dtype), np.zeros(3, dtype)
    sw.scatter(x, [2, 0], values)
    expected[[2, 0]] = values
    assert_same_bytes(x, expected)


@without_opencl
def test_every_kind_of_array(kind):
    x, ids = kind.make(np.float32([[1, 2], [3, 4]])), kind.make([1, 0, 1])

    def check(function, *arguments, gives, **options):
        got = function(*arguments, **options, **kind.options)
        assert type(got) is type(x)
        assert_array_equal(kind.back(got), gives, strict=True)

    rows = kind.make(np.float32([[5], [6], [7]]))
    check(sw.take, x, ids, 1, gives=np.float32([[2, 1, 2], [4, 3, 4]]))
    check(sw.scatter, x, ids, rows, inplace=False, gives=np.float32([[6, 6], [7, 7]]))
    check(sw.scatter, x, ids, 1, "sum", inplace=False, gives=np.float32([[2, 3], [5, 6]]))
    check(
        sw.put_along_axis,
        x,
        ids,
        [7, 8, 9],
        None,
        inplace=False,
        gives=np.float32([[8, 9], [3, 4]]),
    )
    check(sw.bincount, ids, gives=np.int64([1, 2]))
    check(sw.bincount, ids, kind.make([0.5, 1, 2]), length=3, gives=np.float64([1, 2.5, 0]))
    if kind.name != "numpy":
        with pytest.raises(TypeError, match="values has type int64 but x has float32"):
            sw.scatter(x, ids, ids, inplace=False)

    if not kind.writable:
        with pytest.raises(ValueError, match="read-only; pass inplace=False"):
            sw.scatter(x, ids, 0)
        return
    out = kind.make(np.zeros((2, 2), "f4"))
    check(sw.scatter, x, [0], 0, inplace=False, out=out, gives=np.float32([[0, 0], [3, 4]]))
    check(sw.bincount, ids, out=kind.make(np.int32([9, 9, 9])), gives=np.int32([1, 2, 0]))
    sw.scatter(x, ids, rows, "max", **kind.options)
    sw.put_along_axis(x, kind.make([[1], [0]]), -1, 1, **kind.options)
    assert_array_equal(kind.back(x), [[6, -1], [-1, 7]])


@without_opencl
@pytest.mark.parametrize("check", [True, False])
def test_a_bad_index_is_raised_and_nothing_is_lost(kind, check):
    x, bad = kind.make([1, 2, 3]), kind.make([0, 3, 1])
    inplace, out = kind.writable, x if kind.writable and check else None

    def then_wait(function, *arguments, **options):
        function(*arguments, check=check, **options, **kind.options)
        if not check:
            sw.wait(x)

    for function, arguments, options in [
        (sw.take, (x, bad), {"out": out}),
        (sw.scatter, (x, bad, 0), {"inplace": inplace}),
        (sw.scatter, (x, bad, 5, "sum"), {"inplace": inplace}),
        (sw.put_along_axis, (x, bad, 0, 0), {"inplace": inplace}),
        (sw.bincount, (bad,), {"length": 3}),
        (sw.bincount, (bad, x), {"length": 3, "out": out}),
    ]:
        with pytest.raises(IndexError, match=f"{function.__name__}: indices holds 3"):
            then_wait(function, *arguments, **options)
        assert_array_equal(kind.back(x), [1, 2, 3])
    sw.wait(x)
