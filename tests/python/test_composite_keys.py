"""Strings and records as keys, and several arrays as values."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import need
from numpy.testing import assert_array_equal
from oracles import assert_same_bytes, stable_order
from strategies import NUMBERS, REALS, TIMES, content, laid_out, randoms

import stridewise as sw

fewer = settings(max_examples=100)
STRINGS = ["S1", "S3", "S8", "S19", "U1", "U5", ">U2"]
# In a field of float16, but of no other type, NumPy puts NaNs first.
numbers = [dtype for dtype in NUMBERS if dtype != "f2"]
fields = st.sampled_from([*numbers, *TIMES, *STRINGS, ">i4", ">f8", "V3", "(2,)i2"])


def record_of(types):
    return np.dtype([("", each) for each in types], align=len(types) % 2 == 1)


records = st.recursive(
    fields, lambda inner: st.lists(inner, min_size=1).map(record_of), max_leaves=4
)
types = st.sampled_from(STRINGS) | st.lists(records, min_size=1, max_size=3).map(record_of)


def keys_of(random, dtype, shape):
    """Each field has few values, so that later ones decide."""
    dtype = np.dtype(dtype)
    keys = np.zeros(shape, dtype)
    if dtype.names:
        for name in dtype.names:
            keys[name] = keys_of(random, dtype[name].base, keys[name].shape)
    elif dtype.kind in "SUV":
        letters = [0, 1, 97, 255] + [256, 0x10FFFF] * (dtype.kind == "U")
        units = keys[..., None].view(f"{dtype.byteorder}u4" if dtype.kind == "U" else "u1")
        units[...] = random.choice(letters, (9, units.shape[-1]))[random.integers(9, size=shape)]
    else:
        keys[...] = random.choice(content(random, dtype.newbyteorder("="), 5), shape)
    return keys


def assert_same_keys(got, expected):
    """The gaps between fields mean nothing."""
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    for name in got.dtype.names or ():
        assert_same_keys(got[name], expected[name])
    assert got.dtype.names or got.tobytes() == expected.tobytes()


@fewer
@given(types, st.sampled_from([(0,), (1,), (60,), (7, 9)]), st.sampled_from([0, -1, None]), randoms)
def test_sorts(dtype, shape, axis, random):
    x = keys_of(random, dtype, shape)[::-1]
    order = np.argsort(x, axis, kind="stable")
    expected = np.take_along_axis(x, order, axis)
    assert_same_bytes(sw.argsort(x, axis), order)
    assert_same_keys(sw.sort(x, axis), expected)
    out = np.zeros_like(expected), np.zeros(order.shape, "i4")
    sw.sort_with_indices(x, axis, out=out)
    assert_same_keys(out[0], expected)
    assert_array_equal(out[1], order)
    if axis is not None:
        positions = np.indices(shape)[axis]
        sw.sort_by_key(x, positions, axis)
        assert_same_keys(x, expected)
        assert_same_bytes(positions, order)


@fewer
@given(types, st.sampled_from(["left", "right"]), randoms)
def test_search_and_unique(dtype, side, random):
    x = keys_of(random, dtype, (4, 15))
    table = np.sort(x[:2], None)
    assert_same_bytes(sw.searchsorted(table, x, side), np.searchsorted(table, x, side))

    # NumPy's `unique` tells NaNs in records apart, but its search does not.
    ranks = np.searchsorted(np.sort(x, None), x)
    for axis in (None, 1):
        _, index, inverse, counts = np.unique(ranks, True, True, True, axis)
        results = sw.unique(x, True, True, True, axis)
        assert_same_keys(results[0], x.take(index, axis))
        for got, expected in zip(results[1:], (index, inverse, counts), strict=True):
            assert_same_bytes(got.ravel(), expected.ravel())


@fewer
@given(st.sampled_from([*REALS, "c8"]), st.booleans(), st.sampled_from(["first", "last"]), randoms)
def test_a_field_has_the_order_of_its_numbers(dtype, descending, nans, random):
    numbers, options = content(random, dtype, 50), {"descending": descending, "nans": nans}
    x = numbers.view([("only", dtype)])
    order = sw.argsort(numbers, **options)
    assert_same_bytes(sw.argsort(x, **options), order)
    expected = sw.searchsorted(numbers[order], numbers, **options)
    assert_same_bytes(sw.searchsorted(x[order], x, **options), expected)


@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
def test_strings_with_the_options_of_numbers(device):
    need(device)
    words = ["pear", "fig", "pear", "apple", "figs"]
    assert sw.sort(words, segments=[0, 2, 5], device=device).tolist() == [
        "fig",
        "pear",
        "apple",
        "figs",
        "pear",
    ]
    order = sw.argsort_by([words, range(5)], descending=[False, True], device=device)
    assert order.tolist() == [3, 1, 4, 2, 0]
    results = sw.unique(words, return_counts=True, size=5, device=device)
    assert [each.tolist() for each in results] == [
        ["apple", "fig", "figs", "pear", ""],
        [1, 1, 1, 2, 0],
        4,
    ]
    assert sw.searchsorted(results[0][:4], "fig tree, in leaf", device=device) == 2
    assert sw.searchsorted([b"a", b"c"], ["b"], device=device) == [1]
    assert sw.compress([0, 1], words, device=device).tolist() == ["fig"]


@fewer
@given(st.sampled_from(REALS), st.sampled_from([0, -1]), st.booleans(), randoms, st.data())
def test_a_tuple_of_values(dtype, axis, descending, random, data):
    arrays = [content(random, dtype, (5, 30)), content(random, "c16", (5, 30, 2))]
    arrays.append(content(random, "u1", (5, 30)))
    order = stable_order(arrays[0], axis, descending)
    keys, *values = given = [data.draw(laid_out(each)) for each in arrays]
    expected = [
        np.take_along_axis(each, order.reshape(5, 30, *[1][: each.ndim - 2]), axis % 2)
        for each in given
    ]
    sw.sort_by_key(keys, tuple(values), axis, descending=descending)
    for got, each in zip(given, expected, strict=True):
        assert_same_bytes(got, each)


def test_a_tuple_of_values_is_moved_whole_or_not_at_all(kind):
    if not kind.writable:
        pytest.skip("its arrays are never written")
    arrays = keys, rows, flags = [kind.make(x) for x in ([2, 1], [[1, 2], [3, 4]], [True, False])]
    with pytest.raises(ValueError, match=r"values\[1\] has shape \(1,\)"):
        sw.sort_by_key(keys, (rows, kind.make([0])), **kind.options)
    with pytest.raises(IndexError, match=r"segments\[1\] is 3"):
        sw.sort_by_key(keys, (rows, flags), segments=[0, 3], **kind.options)
    assert [kind.back(x).tolist() for x in arrays] == [[2, 1], [[1, 2], [3, 4]], [True, False]]
    sw.sort_by_key(keys, (rows, flags), **kind.options)
    assert [kind.back(x).tolist() for x in arrays] == [[1, 2], [[3, 4], [1, 2]], [False, True]]


def test_keys_may_be_a_field_of_one_of_the_values():
    people, notes = np.array([("eve", 1), ("bo", 2)], "U3,i4"), np.array([b"x", b"y"])
    sw.sort_by_key(people["f0"], (people, notes))
    assert (people.tolist(), notes.tolist()) == ([("bo", 2), ("eve", 1)], [b"y", b"x"])
    with pytest.raises(ValueError, match=r"values\[1\] overlaps another"):
        sw.sort_by_key(people["f1"], (notes, notes[::-1]))
    with pytest.raises(ValueError, match=r"values\[0\] overlaps another"):
        sw.sort_by_key(people["f1"], (people[::-1], notes))
    sw.sort_by_key(people["f1"], (people, notes))
    assert (people.tolist(), notes.tolist()) == ([("eve", 1), ("bo", 2)], [b"x", b"y"])
