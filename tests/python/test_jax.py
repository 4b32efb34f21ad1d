import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw

jax = pytest.importorskip("jax")


def test_bfloat16_and_narrow_indices():
    x = jax.numpy.array([2, np.nan, -1], jax.numpy.bfloat16)
    values, indices = sw.sort_with_indices(x, dtype=jax.numpy.int32)
    assert (values.dtype, indices.dtype, values.device) == (x.dtype, np.int32, x.device)
    assert_array_equal(values.astype("float32"), [-1, 2, np.nan])
    assert indices.tolist() == [2, 0, 1]


def test_an_array_that_is_still_being_computed_is_waited_for():
    x = jax.numpy.ones((1500, 1500))
    assert sw.reduce(x @ x, "min") == 1500


def test_keys_and_deleted_arrays_are_refused():
    with pytest.raises(TypeError, match="must hold numbers"):
        sw.sort(jax.random.split(jax.random.key(0)))
    x = jax.numpy.ones(2)
    x.delete()
    with pytest.raises(ValueError, match="deleted"):
        sw.sort(x)


@pytest.mark.parametrize("transform", [jax.jit, jax.vmap])
def test_tracing_is_refused(transform):
    with pytest.raises(TypeError, match="does not work under jit"):
        transform(sw.sort)(jax.numpy.ones((2, 2)))


def test_results_stay_on_their_device_and_sharded_arrays_are_refused(python):
    program = """
        import jax, pytest, stridewise as sw
        devices = jax.devices()
        x = jax.device_put(jax.numpy.array([2, 1]), devices[1])
        assert sw.sort(x).device == devices[1]
        halves = jax.NamedSharding(jax.sharding.Mesh(devices, "i"), jax.P("i"))
        with pytest.raises(ValueError, match="x is not on one device"):
            sw.sort(jax.device_put(x, halves))
    """
    python(program, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="2")
