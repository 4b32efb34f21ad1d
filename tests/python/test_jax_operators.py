"""The functions as JAX's primitives: jit, vmap, derivatives and sharded arrays."""

import numpy as np
import pytest
from kinds import KINDS
from operator_cases import CASES, UNSIZED, batch_of, batched_choices, listed, looped

import stridewise as sw

jax = pytest.importorskip("jax")
jnp = jax.numpy


def for_each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


@pytest.fixture(params=["cpu", "cuda"], autouse=True)
def platform(request):
    if request.param == "cuda":
        KINDS["jax-cuda"]()
    with jax.default_device(jax.devices(request.param)[0]):
        yield request.param


@pytest.mark.parametrize("has_64_bits", [False, True])
@for_each(CASES)
def test_jit_gives_the_direct_results(case, has_64_bits):
    with jax.enable_x64(has_64_bits):
        arrays = list(map(jnp.asarray, case.arrays))
        found, expected = (listed(f(*arrays)) for f in (jax.jit(case.call), case.call))
    for x, y in zip(found, expected, strict=True):
        np.testing.assert_allclose(x, y, rtol=1e-6, strict=True)


@for_each(CASES)
def test_vmap_is_a_loop(case):
    for axes in batched_choices(len(case.arrays)):
        given = [x if a is None else batch_of(x) for x, a in zip(case.arrays, axes, strict=True)]
        with jax.enable_x64(True):
            found = jax.jit(jax.vmap(case.call, axes))(*given)
        for x, y in zip(listed(found), looped(case.call, given, axes), strict=True):
            np.testing.assert_allclose(x, y)


@for_each({name: case for name, case in CASES.items() if case.has_gradient})
def test_first_and_second_derivatives_match_differences(case):
    reals = [i for i, x in enumerate(case.arrays) if x.dtype.kind == "f"]
    steps = [np.random.default_rng(i).standard_normal(case.arrays[i].shape) for i in reals]

    def loss(t, xp=jnp):
        """Along one line through the arrays."""
        arrays = list(map(xp.asarray, case.arrays))
        for i, step in zip(reals, steps, strict=True):
            arrays[i] = arrays[i] + t * step
        floats = [x.ravel() for x in listed(case.call(*arrays)) if x.dtype.kind == "f"]
        return sum(xp.sin(x / 100) @ (1 + np.arange(x.size)) for x in floats)

    def both(t):
        return jax.jvp(jax.grad(loss), (t,), (1.0,))

    h = 1e-4
    before, at, after = (loss(t, np) for t in (-h, 0, h))
    with jax.enable_x64(True):
        first, second = jax.jit(both)(0.0)
    np.testing.assert_allclose(first, (after - before) / (2 * h), rtol=1e-4, atol=1e-7)
    np.testing.assert_allclose(second, (after - 2 * at + before) / h**2, rtol=1e-3, atol=1e-5)


def test_grad_needs_no_jit_and_places_are_exact_in_32_bit_mode():
    # In float32, 0.29 * 100 would be 29.
    x = jnp.arange(101.0)

    def lower(x):
        return sw.quantile(x, 0.29, method="lower")

    for grad in jax.grad(lower), jax.jit(jax.grad(lower)):
        assert np.flatnonzero(grad(x)).tolist() == [lower(x)] == [28]


@for_each(UNSIZED)
def test_a_size_that_depends_on_the_data_must_be_given(case):
    with pytest.raises(ValueError, match=r"depends on the data.*pass (size|length)="):
        jax.jit(case.call)(*case.arrays)


def test_xla_calls_the_library_and_not_python():
    text = jax.jit(sw.sort).lower(jnp.ones(5)).as_text()
    assert "@stridewise" in text
    assert "callback" not in text


def test_what_cannot_be_traced_is_refused():
    x = jnp.ones(3)
    for call, error, words in [
        (lambda x: sw.scatter(x, [0], 1), TypeError, "inplace=False"),
        (lambda x: sw.top_k(x, x.astype(int)[0]), TypeError, "k is .* known before the call"),
        (lambda x: sw.quantile(x, x[0]), TypeError, "q .* known before the call"),
        (lambda x: sw.argsort(x, dtype="int64"), TypeError, "32-bit mode"),
        (lambda x: sw.take(x, [2**32]), TypeError, "needs 64 bits"),
        (lambda x: sw.sort(x.astype(jnp.float8_e5m2)), TypeError, "does not know"),
        (lambda x: sw.top_k(x, 4), ValueError, "k is 4"),
    ]:
        with pytest.raises(error, match=words):
            jax.jit(call)(x)


def test_a_bad_index_is_never_silent(platform, python):
    python(f"""
        import os, jax, stridewise as sw
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        x = jax.device_put(jax.numpy.ones(3), jax.devices("{platform}")[0])
        try:
            jax.jit(sw.take)(x, 3).tolist()
        except jax.errors.JaxRuntimeError as problem:
            os._exit(("take" if "{platform}" == "cpu" else "assert") not in str(problem).lower())
        os._exit(2)
    """)


@pytest.mark.parametrize("mode", ["Auto", "Explicit"])
def test_an_array_is_gathered_only_along_the_axis_of_the_work(platform, python, mode):
    if platform != "cpu":
        pytest.skip("it needs several devices")
    python(
        f"""
        import jax, numpy as np, stridewise as sw
        mesh = jax.make_mesh((2, 2), ("a", "b"), (jax.sharding.AxisType.{mode},) * 2)
        host = np.random.default_rng(0).standard_normal((4, 6, 8), np.float32)

        def check(call, spec, is_gathered=False):
            expected = jax.tree.leaves(call(jax.numpy.asarray(host)))
            x = jax.device_put(host, jax.NamedSharding(mesh, jax.P(*spec)))
            with jax.set_mesh(mesh):
                compiled = jax.jit(call).lower(x).compile()
                results = compiled(x), call(x)
            text = compiled.as_text()
            assert ("all-gather" in text or "all-to-all" in text) == is_gathered
            for found in results:
                for own, other in zip(jax.tree.leaves(found), expected, strict=True):
                    np.testing.assert_allclose(own, other, rtol=1e-5)

        for call in [
            lambda x: sw.sort_with_indices(x, 1),
            lambda x: sw.top_k(x, 2, 1),
            lambda x: sw.quantile(x, [0.1, 0.5], 1),
            lambda x: sw.take_along_axis(x, sw.argsort(x, 1), 1),
            lambda x: sw.take(x, [[1], [3]], 1),
            lambda x: sw.reduce(x, "max", 1, segments=[0, 2, 6]),
            lambda x: sw.compress([True, False, True], x, 1, size=2),
            lambda x: sw.searchsorted(np.float32([0, 1]), x),
            jax.vmap(lambda x: sw.median(x, 0)),
            jax.grad(lambda x: (sw.sort(x, 1)[:, 0] ** 2).sum()),
            jax.grad(lambda x: (sw.median(x, 1) ** 2).sum()),
            jax.grad(lambda x: (sw.scan(x, "sum", 1) ** 2).sum()),
        ]:
            check(call, ("a", None, "b"))
        check(lambda x: sw.median(x, (0, 1)), ("a", "b"), is_gathered=True)
        check(lambda x: sw.sort(x, None), (None, "b"), is_gathered=True)
        check(jax.vmap(lambda x: sw.unique(x, size=2)), ("a",), is_gathered=True)
        check(lambda x: sw.sort(x, 1), ("a", "b"), is_gathered=True)
        check(lambda x: sw.unique(x, axis=0, size=3), ("a",), is_gathered=True)

        cut = jax.P("a")
        by_hand = jax.shard_map(
            lambda x: sw.take(sw.sort(x), np.arange(2), -1), mesh=mesh, in_specs=cut, out_specs=cut
        )
        x = jax.device_put(host, jax.NamedSharding(mesh, cut))
        np.testing.assert_array_equal(jax.jit(by_hand)(x), np.sort(host)[..., :2])
        """,
        JAX_PLATFORMS="cpu",
        JAX_NUM_CPU_DEVICES="4",
    )
