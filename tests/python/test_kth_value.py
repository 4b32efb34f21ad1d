import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw
from stridewise import _native


def test_each_framework(kind):
    source = np.random.default_rng(0).integers(0, 50, (3, 20_000)).astype("f4")
    x = kind.make(source)
    for k, axis in ((0, 0), (12_345, 1)):
        order = np.argsort(source, axis, kind="stable").take(k, axis)
        values, indices = sw.kth_value(x, k, axis, dtype="int32", **kind.options)
        assert type(values) is type(indices) is type(x)
        assert_array_equal(kind.back(values), np.sort(source, axis).take(k, axis), strict=True)
        assert_array_equal(kind.back(indices), order.astype("i4"), strict=True)


def test_out():
    out = np.zeros(()), np.zeros((), "u4")
    values, indices = sw.kth_value([5.0, 3.0, 4.0], 1, out=out)
    assert values is out[0]
    assert indices is out[1]
    assert out == (4, 2)
    with pytest.raises(ValueError, match=r"out has shape \(1,\) but must have \(\)"):
        sw.kth_value([5.0, 3.0, 4.0], 1, out=(out[0], np.zeros(1, int)))


@pytest.mark.parametrize(
    ("shape", "k", "error", "text"),
    [
        ((2, 3), 3, ValueError, "k is 3 but must be from 0 to 2"),
        ((2, 3), -1, ValueError, "k is -1 but must be from 0 to 2"),
        ((2, 0), 0, ValueError, "the lanes are empty"),
        ((2, 3), 1.0, TypeError, "k is 1.0 but must be an integer"),
        ((), 0, np.exceptions.AxisError, "kth_value: axis -1"),
    ],
)
def test_refusals(shape, k, error, text):
    with pytest.raises(error, match=text):
        sw.kth_value(np.zeros(shape), k)


def test_the_rule_for_results():
    x = (("b", 4, "n"), "int16")
    assert _native.result_of_kth_value(x, "k", 1) == ((("b", "n"), "int16"), (("b", "n"), "int64"))
    assert _native.result_of_kth_value(x, 9, -1)[0][0] == ("b", 4)
    with pytest.raises(ValueError, match="k is 4 but must be from 0 to 3"):
        _native.result_of_kth_value(x, 4, 1)
