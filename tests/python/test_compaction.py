"""The functions whose results have a size that depends on the data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import without_opencl
from numpy.testing import assert_array_equal
from oracles import UFUNCS, assert_same_bytes, assert_same_values, native
from strategies import INTEGERS, REALS, arrays_and_axes, content, laid_out, randoms

import stridewise as sw

fewer = settings(max_examples=120)
sizes = st.sampled_from([0, 1, 5, 300])


def padded(exact, size, axis=0, mode="constant"):
    kept = exact.take(range(min(size, exact.shape[axis])), axis)
    widths = [(0, 0)] * exact.ndim
    widths[axis] = (0, size - kept.shape[axis])
    return np.pad(kept, widths, mode).astype(exact.dtype)


@fewer
@given(arrays_and_axes(), arrays_and_axes(REALS), st.booleans(), sizes)
def test_compress(case, other, flattens, size):
    x, axis = case[0], None if flattens else case[1]
    condition = other[0].ravel()[: x.size if flattens else x.shape[axis]]
    expected = np.compress(condition != np.zeros((), condition.dtype), x, axis)
    assert_same_bytes(sw.compress(condition, x, axis), expected)
    result, count = sw.compress(condition, x, axis, size=size)
    assert_same_bytes(result, padded(expected, size, axis or 0))
    assert_same_bytes(count, np.array(expected.shape[axis or 0]))


@fewer
@given(arrays_and_axes(), sizes)
def test_flatnonzero_and_masks(case, size):
    x, _ = case
    expected = np.flatnonzero(native(x))
    assert_same_bytes(sw.flatnonzero(x), expected)
    assert_same_bytes(sw.compress(x, x), x.ravel()[expected])
    result, count = sw.flatnonzero(x, size=size)
    assert_same_bytes(result, padded(expected, size))
    assert count == len(expected)


@fewer
@given(arrays_and_axes(), st.tuples(*[st.booleans()] * 3), sizes)
def test_unique(case, wanted, size):
    x, _ = case
    _, index, inverse, counts = np.unique(native(x), True, True, True)
    distinct, inverse = x.ravel()[index], inverse.reshape(x.shape)

    def chosen(first, *more):
        return [first, *(each for each, is_wanted in zip(more, wanted, strict=True) if is_wanted)]

    results = sw.unique(x, *wanted)
    expected = chosen(distinct, index, inverse, counts)
    for got, each in zip(results if any(wanted) else [results], expected, strict=True):
        assert_same_bytes(got, each)
    expected = chosen(padded(distinct, size), padded(index, size), inverse, padded(counts, size))
    expected.append(np.array(len(index)))
    for got, each in zip(sw.unique(x, *wanted, size=size), expected, strict=True):
        assert_same_bytes(got, each)


@fewer
@given(arrays_and_axes(INTEGERS), sizes)
def test_unique_slices(case, size):
    x, axis = case
    x = x[(slice(70),) * x.ndim]
    expected = np.unique(native(x), True, True, True, axis)
    for got, each in zip(sw.unique(x, True, True, True, axis), expected, strict=True):
        assert got.flags.c_contiguous
        assert_same_values(got, each if each is expected[0] else each.ravel())
    distinct, count = sw.unique(x, axis=axis, size=size)
    assert_same_values(distinct, padded(expected[0], size, axis))
    assert count == len(expected[1])


@fewer
@given(arrays_and_axes(), sizes)
def test_run_lengths(case, size):
    x, _ = case
    ranks = np.unique(native(x).ravel(), return_inverse=True)[1]
    starts = np.flatnonzero(np.diff(ranks, prepend=-1))
    values, offsets = x.ravel()[starts], np.append(starts, x.size)
    for got, each in zip(sw.run_lengths(x), (values, offsets), strict=True):
        assert_same_bytes(got, each)
    expected = padded(values, size), padded(offsets, size + 1, 0, "edge"), np.array(len(starts))
    for got, each in zip(sw.run_lengths(x, size=size), expected, strict=True):
        assert_same_bytes(got, each)


@fewer
@given(
    arrays_and_axes(INTEGERS),
    st.sampled_from(REALS),
    st.sampled_from(list(UFUNCS)),
    randoms,
    sizes,
    st.data(),
)
def test_reduce_by_key(case, dtype, op, random, size, data):
    values, _ = case
    keys = content(random, dtype, len(values))
    _, index, counts = np.unique(keys, return_index=True, return_counts=True)
    grouped = values[np.argsort(keys, kind="stable")]
    expected = UFUNCS[op].reduceat(grouped, np.cumsum(counts) - counts, 0)
    keys = data.draw(laid_out(keys))
    distinct, results = sw.reduce_by_key(keys, values, op)
    assert_same_bytes(distinct, keys[index])
    assert_same_values(results, expected)
    distinct, results, count = sw.reduce_by_key(keys, values, op, size=size)
    assert_same_bytes(distinct, padded(keys[index], size))
    assert_same_values(results, padded(expected, size))
    assert count == len(index)


def test_keys_and_values_keep_their_own_units_of_time():
    days, seconds = np.array([5, 2, 5], "M8[D]"), np.array([9, 8, 7], ">m8[s]")
    distinct, least = sw.reduce_by_key(days, seconds, "min")
    assert_same_bytes(distinct, np.array([2, 5], "M8[D]"))
    assert_same_bytes(least, np.array([8, 7], "m8[s]"))
    out = (distinct, least.astype("m8[ms]"), np.array(0))
    with pytest.raises(TypeError, match=r"out has type timedelta64\[ms\] but values has"):
        sw.reduce_by_key(days, seconds, "min", size=2, out=out)


@pytest.mark.parametrize("values", [3, 600, 1000])
def test_a_small_result_does_not_keep_its_room(values):
    x = np.arange(1000) % values
    for result in (
        *sw.unique(x, True),
        *sw.run_lengths(np.sort(x)),
        *sw.reduce_by_key(x, x, "max"),
    ):
        assert (result if result.base is None else result.base).nbytes <= 2 * result.nbytes


@pytest.mark.parametrize("size", [None, 2, 6])
@pytest.mark.parametrize("ids", [[], [4, 4, 4, 4, 0], [7, 7, 0, 3, 7], [1, 2, 3]])
def test_every_kind_of_array(kind, ids, size):
    ids = np.int32(ids)
    rows = np.float32([ids, -ids]).T
    for function, arrays, more in [
        (sw.compress, [ids, rows], [0]),
        (sw.flatnonzero, [rows], []),
        (sw.unique, [ids], [True, True, True]),
        (sw.unique, [rows.T], [False, True, False, 1]),
        (sw.run_lengths, [ids], []),
        (sw.reduce_by_key, [ids, rows], ["sum"]),
    ]:
        given = [kind.make(each) for each in arrays]
        results = function(*given, *more, size=size, **kind.options)
        expected = function(*arrays, *more, size=size)
        if not isinstance(expected, tuple):
            results, expected = [results], [expected]
        for got, each in zip(results, expected, strict=True):
            assert type(got) is type(given[0])
            assert got.__dlpack_device__() == given[0].__dlpack_device__()
            assert_array_equal(kind.back(got), each, strict=True)


@without_opencl
def test_out_may_be_an_input_and_is_kept_by_a_refused_call(kind):
    if not kind.writable:
        pytest.skip("its arrays are never written")
    x, counts, count = kind.make([7, 3, 7]), kind.make(np.int32([9, 9, 9])), kind.make(9)
    with pytest.raises(TypeError, match="counts has type float64"):
        sw.unique(
            x, return_counts=True, size=3, out=(x, kind.make(np.ones(3)), count), **kind.options
        )
    with pytest.raises(ValueError, match="out overlaps another"):
        sw.unique(x, return_counts=True, size=3, out=(x, x, count), **kind.options)
    assert (kind.back(x).tolist(), kind.back(count)) == ([7, 3, 7], 9)
    results = sw.unique(x, return_counts=True, size=3, out=(x, counts, count), **kind.options)
    assert list(map(id, results)) == [id(x), id(counts), id(count)]
    assert [kind.back(each).tolist() for each in results] == [[3, 7, 0], [1, 2, 0], 2]
