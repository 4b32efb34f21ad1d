import sys
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw

jax = pytest.importorskip("jax")
jnp = jax.numpy


def test_bfloat16_and_narrow_indices():
    x = jnp.array([2, np.nan, -1], jnp.bfloat16)
    values, indices = sw.sort_with_indices(x, dtype=jnp.int32)
    assert (values.dtype, indices.dtype, values.device) == (x.dtype, np.int32, x.device)
    assert_array_equal(values.astype("float32"), [-1, 2, np.nan])
    assert indices.tolist() == [2, 0, 1]


def test_an_array_that_is_still_being_computed_is_waited_for():
    x = jnp.ones((1500, 1500))
    assert sw.reduce(x @ x, "min") == 1500


def test_keys_and_deleted_arrays_are_refused():
    with pytest.raises(TypeError, match="must hold numbers"):
        sw.sort(jax.random.split(jax.random.key(0)))
    x = jnp.ones(2)
    x.delete()
    with pytest.raises(ValueError, match="deleted"):
        sw.sort(x)


def test_a_result_is_freed_without_the_gil():
    """XLA's threads free results, and one that asked for it as the interpreter ends would abort."""
    view = sw._native.Queue(sw._native.Device("cpu")).empty((2,), "int8")
    held = sys.getrefcount(view)
    taken = jax.dlpack.from_dlpack(sw._native.as_dlpack(view, None))
    assert (taken.shape, sys.getrefcount(view)) == ((2,), held)


def test_results_stay_on_their_device(python):
    program = """
        import jax, stridewise as sw
        devices = jax.devices()
        x = jax.device_put(jax.numpy.array([2, 1]), devices[1])
        assert sw.sort(x).device == devices[1]
    """
    python(program, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="2")


@pytest.fixture(params=[False, True], ids=["32-bit", "64-bit"])
def mode(request):
    with jax.enable_x64(request.param):
        yield


def assert_as_jax(ours, theirs):
    assert_array_equal(np.asarray(ours), np.asarray(theirs), strict=True)


def test_positions_have_the_types_of_jax(mode):
    x = jnp.array([3, 1, 2], "int8")
    assert_as_jax(sw.argsort(x), jnp.argsort(x))
    assert_as_jax(sw.argsort(x, dtype=int), jnp.argsort(x))
    assert_as_jax(sw.sort_with_indices(x)[1], jnp.argsort(x))
    assert_as_jax(sw.argsort_by([x]), jnp.lexsort([x]))
    assert_as_jax(sw.top_k(x, 2)[1], jax.lax.top_k(x, 2)[1])


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "int32", "uint8", "uint32", "float16", "bfloat16", int, float]
)
def test_arithmetic_has_the_values_and_types_of_jax(mode, dtype):
    x = jnp.array([64, 2, 64, 2]).astype(dtype)
    assert_as_jax(sw.reduce(x, "sum"), jnp.sum(x))
    assert_as_jax(sw.reduce(x, "product"), jnp.prod(x))
    assert_as_jax(sw.reduce(x, "max"), jnp.max(x))
    assert_as_jax(sw.scan(x, "sum"), jnp.cumsum(x))
    assert_as_jax(sw.scan(x, "product"), jnp.cumprod(x))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int32", "float16", float])
def test_what_follows_a_sort_has_the_types_of_jax(mode, dtype):
    x, ids = jnp.array([3, 0, 3, 1]).astype(dtype), jnp.array([1, 0, 1, 1])
    for ours, theirs in zip(
        sw.unique(x, True, True, True), jnp.unique(x, True, True, True), strict=True
    ):
        assert_as_jax(ours, theirs)
    assert_as_jax(sw.searchsorted(jnp.sort(x), x), jnp.searchsorted(jnp.sort(x), x))
    assert_as_jax(sw.flatnonzero(x), jnp.flatnonzero(x))
    assert_as_jax(sw.bincount(ids), jnp.bincount(ids))
    # JAX refuses weights of bool, which we count.
    assert_as_jax(sw.bincount(ids, x), jnp.bincount(ids, x.astype(int) if dtype == "bool" else x))
    sums = jnp.stack([jnp.sum(x[ids == key]) for key in (0, 1)])
    assert_as_jax(sw.reduce_by_key(ids, x, "sum")[1], sums)
    assert_as_jax(sw.reduce_by_key(ids, x, "sum", size=2)[1], sums)


def test_a_sum_compares_as_it_prints(mode):
    x = jnp.full(3, 2**30)
    total = sw.reduce(x, "sum")
    assert_as_jax(total, jnp.sum(x))
    assert bool(total > 0) == (int(total) > 0)


def test_a_type_that_the_mode_lacks_is_refused():
    x = jnp.array([2, 1], "int32")
    for call in (
        sw.argsort,
        sw.sort_with_indices,
        partial(sw.top_k, k=1),
        partial(sw.scan, op="max"),
    ):
        with jax.enable_x64(False), pytest.raises(TypeError, match="int64.*set jax_enable_x64"):
            call(x, dtype="int64")


def test_an_array_that_outlives_64_bit_mode_keeps_its_bits():
    with jax.enable_x64(True):
        x = jnp.array([2**40, 1])
    with jax.enable_x64(False):
        assert sw.sort(x).tolist() == [1, 2**40]
        assert sw.reduce(x, "sum").tolist() == 2**40 + 1
        assert sw.argsort(x).dtype == np.int32


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "int4"])
def test_an_unknown_type_is_named(dtype):
    with pytest.raises(TypeError, match=f"x has type {dtype}"):
        sw.sort(jax.device_put(np.zeros(2, jnp.dtype(dtype))))
