"""Quantiles, percentiles and medians beside NumPy's."""

import itertools
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from strategies import NUMBERS, arrays_and_axes, laid_out

import stridewise as sw
from stridewise import _native

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NAN, INF = float("nan"), float("inf")
REALS = [dtype for dtype in NUMBERS if dtype[0] != "c"]
METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]
PICKS = ["lower", "higher", "nearest"]
FRACTIONS = st.floats(0, 1) | st.sampled_from([0.0, 0.25, 0.5, 1.0])


@st.composite
def lanes(draw, dtypes=REALS):
    """An array with elements, and none, one or several of its axes."""
    x, axis = draw(arrays_and_axes(dtypes).filter(lambda case: case[0].size))
    some = st.lists(st.integers(0, x.ndim - 1), unique=True).map(tuple)
    return x, draw(st.sampled_from([axis, None]) | some)


def tamed(x):
    """Without the infinities and overflows, where NumPy's arithmetic gives NaN and ours not."""
    if x.dtype.kind == "f":
        x[np.abs(x.astype("f8")) > 1e300] = 0
    return x


@settings(max_examples=200)
@given(lanes([*REALS, "m8[s]"]), st.sampled_from(PICKS), st.lists(FRACTIONS, max_size=20))
def test_methods_that_pick_a_key(case, method, q):
    x, axis = case
    got = sw.quantile(x, q, axis, method=method)
    assert got.dtype == x.dtype
    assert_array_equal(got, np.quantile(x, q, axis, method=method) if q else got[:0])


@settings(max_examples=200)
@given(lanes(), st.lists(FRACTIONS, min_size=1, max_size=20), st.booleans())
def test_interpolation_has_the_bits_of_numpys_in_double(case, q, keepdims):
    x, axis = case
    expected = np.quantile(tamed(x).astype("f8"), q, axis, keepdims=keepdims)
    assert_array_equal(sw.quantile(x, q, axis, keepdims=keepdims), expected, strict=True)


@settings(max_examples=200)
@given(lanes(), st.booleans(), st.sampled_from(["median", "nanmedian"]))
def test_medians_are_rounded_once(case, keepdims, name):
    x, axis = case
    expected = getattr(np, name)(tamed(x).astype("f8"), axis, keepdims=keepdims)
    expected = expected.astype(np.median(np.ones(1, x.dtype)).dtype)
    assert_array_equal(getattr(sw, name)(x, axis, keepdims=keepdims), expected, strict=True)


@settings(max_examples=100)
@given(lanes(["f4", "f8"]), st.sampled_from(METHODS[:4]), FRACTIONS, st.data())
def test_nans_are_skipped_into_any_output(case, method, q, data):
    x, axis = case
    x = tamed(x)[(slice(40),) * x.ndim]  # NumPy takes one lane at a time.
    expected = np.nanpercentile(x.astype("f8"), [100 * q, 50], axis, method=method)
    out = data.draw(laid_out(np.zeros(expected.shape)))
    assert sw.nanpercentile(x, [100 * q, 50], axis, method=method, out=out) is out
    assert_array_equal(out, expected)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.4.6", reason="its types have changed")
@pytest.mark.parametrize("name", ["quantile", "nanquantile", "percentile", "nanpercentile"])
@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8", "f2", "f4", ">f4", "f8", "m8[s]"])
def test_results_have_numpys_types_and_shapes(name, dtype):
    x = np.arange(0, 96, 8).reshape(3, 4).astype(dtype)
    numbers = [0.5, 1, np.float16(0.5), np.float32(0.5), np.float64(0.5), np.int8(1)]
    arrays = [[0.5], (0, 1), np.float32([0.5, 1]), [[0.5], [0.25]]]
    for q, axis, method in itertools.product(numbers + arrays, (None, 1), METHODS):
        got, expected = (getattr(module, name)(x, q, axis, method=method) for module in (sw, np))
        assert (type(got), got.shape) == (type(expected), expected.shape)
        assert got.dtype.name == expected.dtype.name


def test_times_keep_their_unit():
    days = np.array(["2001-01-09", "NaT", "2001-01-01", "2001-01-05", "2001-01-21"], "M8[D]")
    assert_array_equal(sw.nanquantile(days, [0.25, 1.0]), np.nanquantile(days, [0.25, 1.0]))
    assert sw.nanmedian(days) == np.datetime64("2001-01-07")
    assert np.isnat(sw.median(days))
    with pytest.raises(TypeError, match=r"out has type datetime64\[s\]"):
        sw.median(days, out=np.zeros((), "M8[s]"))


def test_nothing_overflows_and_an_infinity_wins():
    assert sw.quantile(np.int8([-128, 127]), 0.5) == -0.5
    assert sw.median([1.5e308, 1.5e308]) == 1.5e308
    assert sw.quantile([-1.5e308, 1.5e308], 0.5) == 0
    assert sw.quantile([1, 2, INF], [0.5, 0.75, 1]).tolist() == [2, INF, INF]
    assert np.isnan(sw.median([-INF, INF]))


def test_q_may_have_any_shape_and_out_any_strides():
    x, q = np.arange(15.0).reshape(3, 5), np.array([[0.1, 0.2, 0.3], [0.9, 0.8, 0.7]])
    out = np.zeros((3, 3, 2), "f4").T
    assert sw.quantile(x, q, 1, out=out) is out
    assert_array_equal(out, np.quantile(x, q, 1).astype("f4"))
    assert sw.quantile(x, q.T, keepdims=True).shape == (3, 2, 1, 1)
    assert sw.quantile(x, np.zeros((2, 0)), 0).shape == (2, 0, 5)


def test_out_may_overlap_the_input():
    x = np.random.default_rng(0).random((5, 9))
    expected = np.median(x, 0)
    assert_array_equal(sw.median(x, 0, out=x[2]), expected)


def test_the_greatest_rank_is_kept():
    x = np.arange(2.0).reshape((2,) + (1,) * 31)
    assert_array_equal(sw.quantile(x, 0.5, 0, keepdims=True), np.full((1,) * 32, 0.5), strict=True)


def test_rank_0():
    assert sw.median(np.array(5)) == 5
    assert sw.median([1, 2], out=np.zeros(1)).tolist() == [1.5]
    assert sw.quantile(np.float32(5), [0.1, 0.9], keepdims=True).tolist() == [5, 5]
    with pytest.raises(np.exceptions.AxisError):
        sw.median(np.array(5), 0)


@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_empty_lanes(kind, dtype):
    x = kind.make(np.zeros((3, 0), dtype))
    for function in (sw.median, sw.nanmedian):
        assert_array_equal(kind.back(function(x, 1, **kind.options)), [NAN] * 3)
    lowest = sw.nanquantile(x, [0, 1], 1, method="lower", **kind.options)
    assert_array_equal(kind.back(lowest), [[NAN] * 3] * 2)
    with pytest.raises(IndexError, match=r"shape \(3, 0\), so its lanes are empty"):
        sw.quantile(x, 0.5, 1, **kind.options)
    assert kind.back(sw.quantile(x, [0.5], 0, **kind.options)).shape == (1, 0)


def test_numpys_warnings():
    with pytest.warns(RuntimeWarning, match="Mean of empty slice") as caught:
        sw.median([])
    with pytest.warns(RuntimeWarning, match="All-NaN slice encountered") as also:
        assert_array_equal(sw.nanmedian([[NAN, NAN], [1, NAN]], 1), [NAN, 1])
    assert [warning.filename for warning in (*caught, *also)] == [__file__] * 2
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert np.isnan(sw.median([1, NAN]))
        assert sw.nanquantile([1, NAN], 0.5) == 1


def test_each_framework(kind):
    source = np.random.default_rng(0).integers(0, 999, (4, 3000, 3)).astype("f8")
    source[1, ::5] = NAN
    x = kind.make(source)
    for name, *q in (["median"], ["nanmedian"], ["quantile", [0.1, 0.5]], ["nanpercentile", 30]):
        for axis in (1, (0, 2), (2, 1)):
            got = getattr(sw, name)(x, *q, axis, keepdims=True, **kind.options)
            assert type(got) is type(x)
            expected = getattr(np, name)(source, *q, axis, keepdims=True)
            assert_array_equal(kind.back(got), expected, strict=True)
    assert kind.back(sw.nanmedian(x, **kind.options)) == np.nanmedian(source)
    for q in (np.array([0.25, 1]), np.array(0.75)):
        expected = np.quantile(source, q, 1)
        assert_array_equal(kind.back(sw.quantile(x, kind.make(q), 1, **kind.options)), expected)


@pytest.mark.parametrize(
    ("dtype", "q", "method", "usual", "others"),
    [
        ("f4", 0.5, "linear", "f4", {}),
        ("f2", [0.5], "linear", "f8", {"torch": "f2", "jax": "f2"}),
        ("i4", 0.5, "midpoint", "f8", {"jax": "f4"}),
        ("i8", 0.5, "linear", "f8", {}),
        ("u1", [0.5], "lower", "u1", {"jax": "f4"}),
    ],
)
def test_each_framework_has_its_own_types(kind, dtype, q, method, usual, others):
    got = sw.quantile(kind.make(np.array([4, 2, 9], dtype)), q, method=method, **kind.options)
    expected = np.full(np.shape(q), 4, others.get(kind.name, usual))
    assert_array_equal(kind.back(got), expected, strict=True)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda x: sw.quantile(x, 1.5), ValueError, r"range \[0, 1\], but q is 1.5"),
        (lambda x: sw.nanquantile(x, [0.5, NAN]), ValueError, "but q holds nan"),
        (lambda x: sw.percentile(x, [-1]), ValueError, r"range \[0, 100\], but q holds -1"),
        (lambda x: sw.nanpercentile(x, 10**400), ValueError, "Percentiles must be in"),
        (lambda x: sw.quantile(x, "0.5"), TypeError, "q has type <U3"),
        (lambda x: sw.quantile(x, None), TypeError, "q holds Python objects"),
        (lambda x: sw.quantile(x, 0.5j), TypeError, "q has type complex128"),
        (lambda x: sw.quantile(x, 0.5, method="hazen"), ValueError, "'hazen' but must be 'linear'"),
        (lambda x: sw.median(x, (1, -1)), ValueError, "axis 1 is given twice"),
        (lambda x: sw.median(x, (0, 2)), np.exceptions.AxisError, "median: axis 2"),
        (lambda x: sw.median(x, 1.0), TypeError, "axis is 1.0 but must be an integer"),
        (lambda x: sw.median(x + 1j), TypeError, "complex128, which has no quantiles"),
        (lambda x: sw.median(x, 0, out=np.zeros((1, 3))), ValueError, r"must have \(3,\)"),
        (lambda x: sw.median(x, 0, out=np.zeros(3, int)), TypeError, "must be float64"),
    ],
)
def test_refusals(call, error, text):
    with pytest.raises(error, match=text):
        call(np.zeros((2, 3)))


def test_the_rules_for_results():
    x = (("b", 4, "n"), "int16")
    assert _native.result_of_median(x, (0, 1), False) == (("n",), "float64")
    assert _native.result_of_median(x, None, True) == ((1, 1, 1), "float64")
    assert _native.result_of_quantile(x, ("m", 2), -1, "lower", False) == (
        ("m", 2, "b", 4),
        "int16",
    )
