"""`reduce` and `scan` with segments, and `reduce` with several axes."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import without_opencl
from numpy.testing import assert_array_equal
from oracles import UFUNCS, assert_same_values
from strategies import INTEGERS, arrays_and_axes, laid_out

import stridewise as sw

ops = st.sampled_from(list(UFUNCS))


def start_of(op, dtype):
    if op in ("sum", "product"):
        return int(op == "product")
    least, greatest = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return greatest if op == "min" else least


@settings(max_examples=150)
@given(arrays_and_axes(INTEGERS), ops, st.data())
def test_segments(case, op, data):
    x, axis = case
    offsets = sorted(data.draw(st.lists(st.integers(0, x.shape[axis]), min_size=2)))
    segments = data.draw(laid_out(np.array(offsets, data.draw(st.sampled_from(["i8", "u2"])))))
    parts = [x.take(range(*ends), axis) for ends in pairwise([0, *offsets, x.shape[axis]])]
    function, start = UFUNCS[op], start_of(op, x.dtype)

    results = [function.reduce(part, axis, keepdims=True, initial=start) for part in parts[1:-1]]
    assert_same_values(sw.reduce(x, op, axis, segments=segments), np.concatenate(results, axis))
    running = np.concatenate([function.accumulate(part, axis) for part in parts], axis)
    assert_same_values(sw.scan(x, op, axis, segments=segments), running)


@settings(max_examples=150)
@given(arrays_and_axes(INTEGERS), st.sampled_from(["sum", "product"]), st.booleans(), st.data())
def test_several_axes(case, op, keepdims, data):
    x, _ = case
    axes = tuple(data.draw(st.lists(st.integers(-x.ndim, -1), unique=True)))
    for axis in (axes, None, 0):
        expected = np.asarray(UFUNCS[op].reduce(x, axis, keepdims=keepdims))
        assert_same_values(sw.reduce(x, op, axis, keepdims=keepdims), expected)


@without_opencl
def test_every_kind_of_array(kind):
    x, offsets = kind.make(np.float32([[2**24, 5], [1, 3], [1, 4]])), kind.make([0, 0, 2, 3])

    def check(function, *arguments, gives, **options):
        got = kind.back(function(x, *arguments, **options, **kind.options))
        assert_array_equal(got, gives, strict=True)

    check(sw.reduce, "min", segments=offsets, gives=np.float32([[np.inf] * 2, [1, 3], [1, 4]]))
    check(
        sw.scan,
        "sum",
        segments=offsets,
        exclusive=True,
        gives=np.float32([[0, 0], [2**24, 5], [0, 0]]),
    )
    check(sw.scan, "max", -1, segments=[1], gives=kind.back(x))
    check(sw.reduce, "sum", (1, 0), keepdims=True, dtype="f8", gives=np.float64([[2**24 + 14]]))
    check(sw.reduce, "sum", segments=[0, 2], dtype="f8", gives=np.float64([[2**24 + 1, 8]]))


@pytest.mark.parametrize("function", [sw.reduce, sw.scan])
def test_a_bad_offset_is_raised_and_does_not_cost_the_input(kind, function):
    x, bad = kind.make([1, 2, 3]), kind.make([0, 2, 3, 9])
    with pytest.raises(IndexError, match=r"segments\[3\] is 9"):
        function(x, "sum", segments=bad, out=x if kind.writable else None, **kind.options)
    assert_array_equal(kind.back(x), [1, 2, 3])
    with pytest.raises(IndexError, match=r"segments\[3\] is 9"):
        sw.wait(function(x, "sum", segments=bad, check=False, **kind.options))
