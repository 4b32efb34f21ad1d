"""Lists and other sequences, for whose items NumPy has to find one type."""

from collections import deque

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw

BIG = 2**53 + 1


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([2**63 + 1, 2**63, 1], np.uint64([2**63 + 1, 2**63, 1])),
        (range(2**63 - 1, 2**63 + 1), np.uint64([2**63 - 1, 2**63])),
        (deque([(2**64 - 1,), (True,)]), np.uint64([[2**64 - 1], [1]])),
        ([np.uint64(BIG), -1], np.int64([BIG, -1])),
        ([np.uint64([BIG]), np.int8([-1])], np.int64([[BIG], [-1]])),
        ([2**60, 0.5], np.float64([2**60, 0.5])),
        ([np.datetime64(1, "D"), np.datetime64("NaT", "h")], np.array([24, "NaT"], "M8[h]")),
    ],
    ids=str,
)
def test_every_value_is_kept(x, expected):
    assert_array_equal(sw.copy(x), expected, strict=True)


@pytest.mark.parametrize(
    "x",
    [
        [BIG, 0.5],
        [0.5, -BIG],
        [np.array((BIG,), [("a", "i8")]), np.zeros((), [("a", "f8")])],
        [2**63 - 1, 0.5],
        [2**64 - 1, 1j],
        [[0.5], (np.int64(-BIG),)],
        [np.array([BIG]), np.array([0.5])],
        [np.timedelta64(1, "s"), np.int8(1)],
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_value_that_would_change_is_refused(x):
    with pytest.raises(TypeError, match="x mixes .* convert them all to one type"):
        sw.argsort(x)


def test_a_time_that_a_finer_unit_cannot_hold_is_refused():
    # Newer versions of NumPy notice it themselves.
    with pytest.raises((TypeError, OverflowError)):
        sw.sort([np.datetime64("3000-01-01"), np.datetime64(1, "ns")])


@pytest.mark.filterwarnings("ignore:.*masked element")
def test_a_masked_item_is_refused():
    with pytest.raises(TypeError, match="masked array"):
        sw.sort([1.0, np.ma.masked])


def test_indices_may_mix_integer_types():
    assert sw.take_along_axis([7, 8, 9], [np.uint64(1), -1]).tolist() == [8, 9]


def test_a_scalar_is_an_array_of_rank_0():
    for x in (5, np.float32(5)):
        assert_array_equal(sw.argsort(x), np.argsort(x), strict=True)
