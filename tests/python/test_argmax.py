"""argmax and argmin beside NumPy's."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw
from stridewise import _native

NAN, INF = float("nan"), float("inf")
both = pytest.mark.parametrize("name", ["argmax", "argmin"])


def agrees(name, x, **options):
    assert_array_equal(
        getattr(sw, name)(x, **options), getattr(np, name)(x, **options), strict=True
    )


@both
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "u8", "f2", "f4", "f8", "c8", "m8[s]"])
def test_any_axis_of_any_layout(name, dtype):
    whole = np.random.default_rng(0).integers(0, 4, (3, 700, 5)).astype(dtype)
    layouts = [
        whole,
        whole.T,
        whole[::-1, ::3],
        whole[:, :1],
        np.broadcast_to(whole[0], (2, 700, 5)),
    ]
    for x, axis, keepdims in itertools.product(layouts, (None, 0, 1, -1), (False, True)):
        agrees(name, x, axis=axis, keepdims=keepdims)
        shape, _ = _native.result_of_argmax((x.shape, "int8"), axis, keepdims)
        assert shape == np.argmax(x, axis, keepdims=keepdims).shape


@both
@pytest.mark.parametrize(
    "specials",
    [
        np.float32([NAN, -NAN, INF, -INF, 0.0, -0.0]),
        np.array(["NaT", "1900-01-01", "2100-01-01"], "M8[D]"),
        np.complex64([complex(NAN, 1), complex(0, NAN), complex(NAN, NAN), complex(INF, -INF), 1j]),
        np.complex128([complex(NAN, 1), complex(NAN, 2), complex(-1, NAN), complex(0, INF), 1]),
    ],
)
def test_the_first_nan_wins(name, specials):
    agrees(name, np.array(list(itertools.product(specials, repeat=3))), axis=1)


@both
def test_rank_0_and_no_lanes(name):
    for axis, keepdims in itertools.product((None, 0, -1), (False, True)):
        agrees(name, np.array(5.0), axis=axis, keepdims=keepdims)
    agrees(name, np.zeros((0, 3)), axis=1)


@both
def test_refusals(name):
    function = getattr(sw, name)
    for axis in (None, 0):
        with pytest.raises(ValueError, match="a lane needs at least one key"):
            function(np.zeros((0, 3)), axis)
    with pytest.raises(np.exceptions.AxisError, match=f"{name}: axis 1"):
        function(np.zeros(3), 1)
    with pytest.raises(ValueError, match=r"out has shape \(1, 3\) but must have \(3,\)"):
        function(np.zeros((2, 3)), 0, out=np.zeros((1, 3), int))


def test_each_framework(kind):
    x = kind.make(np.float32([[1, 9, 9], [7, NAN, NAN]]))
    assert kind.back(sw.argmax(x, 1, **kind.options)).tolist() == [1, 1]
    least = sw.argmin(x, keepdims=True, dtype="int32", **kind.options)
    assert type(least) is type(x)
    assert_array_equal(kind.back(least), np.int32([[4]]), strict=True)
