"""Each function, on each framework's arrays and each device."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw

NAN, INF = float("nan"), float("inf")


@pytest.fixture
def check(kind):
    def run(function, source, *arguments, gives, dtype=None, **options):
        x = kind.make(source)
        results = function(x, *arguments, **options, **kind.options)
        if not isinstance(gives, tuple):
            results, gives = [results], [gives]
        for got, expected in zip(results, gives, strict=True):
            assert type(got) is type(x)
            assert got.__dlpack_device__() == x.__dlpack_device__()
            assert kind.back(got).shape == np.shape(expected)
            assert_array_equal(kind.back(got), expected)
            assert dtype is None or kind.back(got).dtype == dtype
        assert_array_equal(kind.back(x), source)

    return run


def test_sorts(check):
    check(sw.argsort, np.float32([2, -NAN, -INF, NAN, 1]), gives=[2, 4, 0, 1, 3], dtype="int64")
    check(sw.argsort, np.float32([0, -0.0, -1, 0, -0.0]), gives=[2, 0, 1, 3, 4])
    check(sw.sort, np.float32([1, NAN, 3]), descending=True, gives=[3, 1, NAN], dtype="float32")
    check(sw.sort, np.float32([1, NAN, 3]), descending=True, nans="first", gives=[NAN, 3, 1])
    check(sw.sort, np.uint8([0x21, 0x12, 0x30]), bits=(0, 4), gives=[0x30, 0x21, 0x12])
    check(sw.sort, [[3, 1], [2, 4]], 0, gives=[[2, 1], [3, 4]])
    check(sw.sort, [[3, 1], [2, 4]], None, gives=[1, 2, 3, 4])
    check(sw.sort, np.zeros((3, 0)), gives=np.zeros((3, 0)))
    check(sw.top_k, [6, 9, 6, 9, 6], 3, gives=([9, 9, 6], [1, 3, 0]))
    check(sw.top_k, np.ones((2, 3)), 0, gives=(np.ones((2, 0)), np.ones((2, 0))))


def test_a_sort_that_needs_scratch(check):
    x = np.random.default_rng(0).standard_normal(300_000, np.float32)
    check(sw.sort_with_indices, x, gives=(np.sort(x), np.argsort(x, kind="stable")))


def test_more_arguments_are_arrays_or_lists(kind, check):
    for given in (kind.make, list):
        check(sw.sort, [8, 5, 2], segments=given([0, 2, 2, 3]), gives=[5, 8, 2])
        check(
            sw.take_along_axis, [[1, 2], [3, 4]], given([[1, -2, 1]]), gives=[[2, 1, 2], [4, 3, 4]]
        )
        second = given([0.5, 0.1, 0.9])
        order = sw.argsort_by([kind.make([2, 1, 2]), second], descending=True, **kind.options)
        assert_array_equal(kind.back(order), [2, 0, 1])


def test_copy_and_arithmetic(kind, check):
    check(sw.copy, [[1, 2], [3, 4]], gives=[[1, 2], [3, 4]])
    check(sw.copy, 7, gives=7)
    check(sw.reduce, np.int32([2**31 - 1] * 4), "sum", gives=2**33 - 4, dtype="int64")
    check(sw.reduce, [True, True, False], "sum", gives=2, dtype="int64")
    check(sw.reduce, np.int8([[1, 9], [5, 2]]), "max", 0, gives=[5, 9], dtype="int8")
    if kind.name != "jax":  # It has rules of its own.
        check(sw.reduce, np.float16([6e4, 6e4]), "sum", gives=12e4, dtype="float32")
        wide = "int64" if kind.name == "torch" else "uint64"
        check(sw.scan, np.uint8([200, 200]), "sum", gives=[200, 400], dtype=wide)
    check(sw.scan, np.int32([2, 3, 4]), "product", exclusive=True, gives=[1, 2, 6])
    narrow = sw.scan(kind.make(np.uint8([200, 200])), "sum", dtype=np.uint8, **kind.options)
    assert_array_equal(kind.back(narrow), np.uint8([200, 144]), strict=True)


@pytest.mark.parametrize(
    ("own", "asked"),
    [("?", "i4"), ("?", "u4"), ("i1", "i4"), ("i2", "i4"), ("u1", "i4"), ("u2", "u4")],
)
def test_narrow_integers_are_summed_in_32_bits_on_request(kind, own, asked):
    source = np.random.default_rng(0).integers(-(2**15), 2**15, (3, 50)).astype(own) | True
    x = kind.make(source)
    for op, function in (("sum", np.add), ("product", np.multiply)):
        for ours, theirs in ((sw.reduce, function.reduce), (sw.scan, function.accumulate)):
            got = kind.back(ours(x, op, 1, dtype=asked, **kind.options))
            assert_array_equal(got, theirs(source, 1, asked), strict=True)


@pytest.mark.parametrize("axis", [0, -1, None])
def test_rank_0_is_taken_where_numpy_takes_it(kind, check, axis):
    x = np.array(5)
    check(sw.argsort, x, axis, gives=np.argsort(x, axis))
    check(sw.reduce, x, "sum", axis, gives=np.sum(x, axis))
    check(sw.reduce, x, "max", axis, gives=np.max(x, axis))
    check(sw.scan, x, "sum", axis, gives=np.cumsum(x, axis))
    if axis is None:
        check(sw.sort, x, None, gives=np.sort(x, None))
        check(sw.sort_with_indices, x, None, gives=([5], [0]))
        check(sw.take_along_axis, x, [0, 0], None, gives=[5, 5])
    else:
        check(lambda x, **more: sw.argsort_by([x, x], axis, **more), x, gives=np.lexsort([x, x]))


def test_rank_0_is_refused_where_numpy_refuses_it(kind):
    x = kind.make(5)
    for call in (
        lambda: sw.sort(x),
        lambda: sw.sort_with_indices(x),
        lambda: sw.top_k(x, 1),
        lambda: sw.take_along_axis(x, kind.make(0)),
        lambda: sw.argsort(x, 1),
        lambda: sw.argsort_by([x], 1),
        lambda: sw.reduce(x, "sum", 1),
        lambda: sw.scan(x, "sum", -2),
    ):
        with pytest.raises(np.exceptions.AxisError):
            call()


def test_a_flag_of_the_framework_is_not_an_axis(kind):
    with pytest.raises(TypeError, match="must be an integer"):
        sw.top_k(kind.make([[1, 2]]), 1, kind.make(False))


def test_in_place(kind):
    keys, values = kind.make([3, 1, 2]), kind.make([[1, 2], [3, 4], [5, 6]])
    if not kind.writable:
        with pytest.raises(ValueError, match="keys is a JAX array, which is read-only"):
            sw.sort_by_key(keys, values)
        with pytest.raises(ValueError, match="out is a JAX array"):
            sw.sort(keys, out=keys)
        assert_array_equal(kind.back(keys), [3, 1, 2])
        return
    assert sw.sort_by_key(keys, values, **kind.options) is None
    assert_array_equal(kind.back(keys), [1, 2, 3])
    assert_array_equal(kind.back(values), [[3, 4], [5, 6], [1, 2]])
    assert sw.sort(keys, descending=True, out=keys, **kind.options) is keys
    assert_array_equal(kind.back(keys), [3, 2, 1])


@pytest.mark.parametrize("check", [True, False])
def test_what_only_the_device_finds_is_raised_once(kind, check):
    x, bad = kind.make([1, 2, 3]), kind.make([0, 9])

    def then_wait(function, *arguments, **options):
        function(*arguments, check=check, **options, **kind.options)
        if not check:
            sw.wait(x)

    with pytest.raises(IndexError, match="take_along_axis: indices holds 9, which is out of range"):
        then_wait(sw.take_along_axis, x, bad)
    sorts = [(sw.sort, x), (sw.argsort, x), (sw.sort_with_indices, x), (sw.argsort_by, [x, x])]
    if kind.writable:
        sorts.append((sw.sort_by_key, x, kind.make([4, 5, 6])))
    for function, *arguments in sorts:
        with pytest.raises(IndexError, match=rf"{function.__name__}\w*: segments\[1\] is 9"):
            then_wait(function, *arguments, segments=bad)
    sw.wait(x)
    then_wait(sw.sort, x)


def test_a_bad_index_does_not_cost_the_input(kind):
    if not kind.writable:
        pytest.skip("its arrays are never written")
    x = kind.make([1, 2, 3])
    with pytest.raises(IndexError):
        sw.take_along_axis(x, kind.make([2, 7, 0]), out=x, **kind.options)
    assert_array_equal(kind.back(x), [1, 2, 3])
    sw.take_along_axis(x, kind.make([2, 1, 0]), out=x, **kind.options)
    assert_array_equal(kind.back(x), [3, 2, 1])
