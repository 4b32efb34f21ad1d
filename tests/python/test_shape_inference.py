"""The rules for results agree with the calls, and carry a compiler's symbols through."""

import numpy as np
import pytest

import stridewise as sw
from stridewise import _native


def spec(x):
    return tuple(map(spec, x)) if isinstance(x, tuple) else (tuple(x.shape), str(x.dtype))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "float64"])
def test_the_rules_give_what_the_calls_do(dtype):
    x, indices = np.zeros((2, 1, 5), dtype), np.zeros((1, 3, 4), "int32")
    assert _native.result_of_sort(spec(x), -1) == spec(sw.sort_with_indices(x))
    assert _native.result_of_top_k(spec(x), 1, 0) == spec(sw.top_k(x, 1, 0))
    taken = np.take_along_axis(x, indices, -1)
    assert _native.result_of_take_along_axis(spec(x), spec(indices), -1) == spec(taken)
    for op in ("sum", "max"):
        assert _native.result_of_scan(spec(x), op, -1) == spec(sw.scan(x, op))
        for axis in (None, 0, -1, (0, 2)):
            assert _native.result_of_reduce(spec(x), op, axis, True, None) == spec(
                sw.reduce(x, op, axis, keepdims=True)
            )


@pytest.mark.parametrize(("shape", "axis"), [((), 0), ((), None), ((2, 3), None)])
def test_the_rules_flatten_where_the_calls_do(shape, axis):
    x, indices = np.zeros(shape, "float32"), np.zeros(4, "int32")
    assert _native.result_of_argsort(spec(x), axis) == spec(sw.argsort(x, axis))
    assert _native.result_of_scan(spec(x), "sum", axis) == spec(sw.scan(x, "sum", axis))
    assert _native.result_of_reduce(spec(x), "sum", axis, False, None) == spec(
        sw.reduce(x, "sum", axis)
    )
    assert _native.result_of_argmax(spec(x), axis, True) == spec(sw.argmax(x, axis, keepdims=True))
    assert _native.result_of_sort(spec(x), None) == spec(sw.sort_with_indices(x, None))
    taken = sw.take_along_axis(x, indices, None)
    assert _native.result_of_take_along_axis(spec(x), spec(indices), None) == spec(taken)


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_the_rules_for_what_follows_a_sort(axis):
    x, ids = np.zeros((2, 1, 5), "int8"), np.zeros(2, "int32")
    for rule, results in [
        (_native.result_of_take(spec(x), spec(x), axis), sw.take(x, x, axis)),
        (_native.result_of_searchsorted(spec(ids), spec(x)), sw.searchsorted(ids, x)),
        (
            _native.result_of_reduce(spec(x), "sum", axis, False, spec(ids)),
            sw.reduce(x, "sum", axis, segments=ids),
        ),
        (_native.result_of_compress(spec(x), axis, 7), sw.compress(ids, x, axis, size=7)[0]),
        (_native.result_of_flatnonzero(7), sw.flatnonzero(x, size=7)[0]),
        (
            _native.result_of_unique(spec(x), axis, 7),
            sw.unique(x, True, True, True, axis, size=7)[:-1],
        ),
        (_native.result_of_run_lengths(spec(x), 7), sw.run_lengths(x, size=7)[:-1]),
        (
            _native.result_of_reduce_by_key(spec(ids), spec(x), "sum", 7),
            sw.reduce_by_key(ids, x, "sum", size=7)[:-1],
        ),
        (_native.result_of_bincount(None, 7), sw.bincount(ids, length=7)),
        (_native.result_of_bincount(spec(ids), 7), sw.bincount(ids, ids, length=7)),
    ]:
        assert rule == spec(results)


def test_symbols_pass_through():
    x = (("b", 1, "n"), "float32")
    assert _native.result_of_top_k(x, 50, -1) == (
        (("b", 1, 50), "float32"),
        (("b", 1, 50), "int64"),
    )
    assert _native.result_of_top_k(x, "k", 1)[0][0] == ("b", "k", "n")
    assert _native.result_of_reduce(x, "sum", 0, False, None)[0] == (1, "n")
    assert _native.result_of_take_along_axis(x, ((1, "h", 7), "int8"), 2)[0] == ("b", "h", 7)
    assert _native.result_of_take_along_axis(x, ((4, 1, "m"), "int8"), 2)[0] == (4, 1, "m")


def test_known_extents_are_still_checked():
    with pytest.raises(ValueError, match="k is 4 but must be from 0 to 3"):
        _native.result_of_top_k((("b", 3), "int8"), 4, 1)
    with pytest.raises(ValueError, match="k is 4 but must be from 0 to 3"):
        _native.result_of_top_k(((np.int64(3),), "int8"), np.int64(4), 0)
    with pytest.raises(ValueError, match=r"shape \(3, \?\) .* extents must be equal or 1"):
        _native.result_of_take_along_axis(((2, "n"), "int8"), ((3, "m"), "int8"), 1)
    with pytest.raises(ValueError, match="must not be negative"):
        _native.result_of_sort(((-1,), "int8"), 0)


def test_the_symbols_of_jax():
    b, n = pytest.importorskip("jax.export").symbolic_shape("b, n")
    assert _native.result_of_top_k(((b, n), "float32"), 5, 1)[0][0] == (b, 5)
    assert _native.result_of_argsort(((b, 3, n), "float32"), None)[0] == (3 * b * n,)
    x, offsets = ((b, 3), "int8"), ((n + 1,), "int32")
    assert _native.result_of_reduce(x, "sum", None, False, offsets) == ((n, 3), "int64")
    assert _native.result_of_run_lengths(x, n) == (((n,), "int8"), ((n + 1,), "int64"))
    assert [shape for shape, _ in _native.result_of_unique(x, 0, n)] == [(n, 3), (n,), (b,), (n,)]


def test_the_symbols_of_pytorch_gain_no_guard():
    symbols = pytest.importorskip("torch.fx.experimental.symbolic_shapes").ShapeEnv()
    b, n = symbols.create_unbacked_symint(), symbols.create_unbacked_symint()
    rows, k = _native.result_of_top_k(((b, n), "float32"), 5, 1)[0][0]
    assert rows is b
    assert k == 5
    assert not symbols.guards
