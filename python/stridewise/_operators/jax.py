"""Registers the operators as primitives of JAX, which XLA runs through its FFI."""

import functools
from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching

from .._conversion import converted
from .._frameworks import the
from .._frameworks.jax import Jax, check_type
from .._typing import Format
from . import jax_sharding
from .base import Arguments, Operators, Outline
from .jax_call import Call
from .table import OPERATORS, gradient_of, tangents_of


class JaxOperators(Operators):
    xp = jnp

    def __init__(self, framework: Jax) -> None:
        self.framework = framework

    def apply(self, name: str, given: Arguments) -> Sequence[Any]:
        call, arrays = Call.of(self, OPERATORS[name], given)
        return jax_sharding.bind(_PRIMITIVES[name], call, arrays)

    def array(self, name: str, x: Any, like: Any) -> Any:
        if isinstance(x, jax.Array):
            check_type(name, x)
            return x
        given = converted(name, x, "read")
        narrowed = given.astype(jax.dtypes.canonicalize_dtype(given.dtype))
        if given.dtype.kind in "iu" and not np.array_equal(given, narrowed):
            raise TypeError(f"{name} needs 64 bits, which JAX lacks unless jax_enable_x64 is set")
        return jnp.asarray(narrowed)

    def format(self, x: Any) -> Format:
        return str(x.dtype.name)

    def cast(self, x: Any, dtype: Any) -> Any:
        return x if x.dtype == dtype else x.astype(dtype)

    def copy(self, x: Any) -> Any:
        return jnp.copy(x)

    def full(self, shape: Sequence[Any], value: Any, like: Any) -> Any:
        return jnp.full(shape, value, like.dtype)

    def positions(self, count: Any, like: Any) -> Any:
        if count > jnp.iinfo(jax.dtypes.canonicalize_dtype(int)).max:
            raise ValueError(f"{count} elements cannot be numbered unless jax_enable_x64 is set")
        return jnp.arange(count)

    def gather(self, x: Any, indices: Any, axis: int) -> Any:
        return jnp.take_along_axis(x, indices, axis, mode="promise_in_bounds")

    def place(self, shape: Sequence[Any], indices: Any, values: Any, axis: int) -> Any:
        return jnp.put_along_axis(self.full(shape, 0, values), indices, values, axis, inplace=False)

    def adjoint(self, weights: Any) -> Any:
        return weights

    def gathered(self, x: Any, axes: Sequence[int]) -> Any:
        is_cut = any(part for axis, part in enumerate(jax.typeof(x).sharding.spec) if axis in axes)
        return jax_sharding.gathered(x, tuple(axes)) if is_cut else x

    def in_double_precision(self) -> Any:
        return jax.enable_x64(True)

    def unknown_size(self, call: str, option: str) -> Any:
        raise ValueError(
            f"{call}: the size of the result depends on the data, but the array is traced or "
            f"sharded; pass {option}=, the number of entries that it is to have"
        )

    def each(self, name: str, given: Arguments, batched: Sequence[str], size: Any) -> Sequence[Any]:
        arrays = {key: getattr(given, key) for key in batched}
        arrays = jax.tree.map(lambda x: self.gathered(x, [0]), arrays)
        return list(jax.lax.map(lambda own: self.apply(name, given.but(**own)), arrays))


@functools.lru_cache(256)
def _compiled(call: Call) -> Any:
    return jax.jit(partial(_PRIMITIVES[call.name].bind, call=call))


def _evaluate(*arrays: Any, call: Call) -> Any:
    with jax.disable_jit(False):
        return _compiled(call)(*arrays)


def _tangents(arrays: Sequence[Any], tangents: Sequence[Any], call: Call) -> tuple[Any, Any]:
    a, operator = call.arguments(arrays), call.operator
    if call.name == "sort":
        a, operator = a.but(dtype=None), OPERATORS["sort_with_indices"]
    found = ON.apply(operator.name, a)
    given = {
        name: tangent
        for name, tangent in zip(call.array_names, tangents, strict=True)
        if name in operator.derivatives and not isinstance(tangent, ad.Zero)
    }
    results = tangents_of(ON, operator, *operator.kept_for_derivative(ON, a, found), given)
    results = [
        ad.Zero(jax.typeof(x).to_tangent_aval()) if tangent is None else tangent
        for x, tangent in zip(found, results, strict=True)
    ]
    return (found[:1], results[:1]) if call.name == "sort" else (found, results)


def _transpose(gradients: Sequence[Any], *arrays: Any, call: Call) -> list[Any]:
    is_open = [ad.is_undefined_primal(x) for x in arrays]
    a = call.arguments(
        [Outline(x.aval.shape, x.aval.dtype) if ad.is_undefined_primal(x) else x for x in arrays]
    )
    if not call.operator.is_linear(a):
        raise NotImplementedError(f"this {call.name} is not linear, so it has no transpose")
    found = [Outline(*spec) for spec in call.operator.results(ON, a)]
    given = [None if isinstance(g, ad.Zero) else g for g in gradients]
    return [
        gradient_of(ON, call.operator, a, found, name, given) if wanted else None
        for name, wanted in zip(call.array_names, is_open, strict=True)
    ]


def _batch(arrays: Sequence[Any], axes: Sequence[int | None], call: Call) -> tuple[Any, Any]:
    given = list(zip(call.array_names, arrays, axes, strict=True))
    size = next(x.shape[axis] for _, x, axis in given if axis is not None)
    batched = list({name: None for name, _, axis in given if axis is not None})

    def in_front(x: Any, axis: int | None) -> Any:
        return jnp.broadcast_to(x, (size, *x.shape)) if axis is None else jnp.moveaxis(x, axis, 0)

    a = call.arguments([in_front(x, axis) if name in batched else x for name, x, axis in given])
    return call.operator.batch(ON, a, batched, size)


def _primitive(name: str) -> Any:
    primitive = Primitive(f"stridewise_{name}")
    primitive.multiple_results = True
    primitive.def_impl(_evaluate)
    jax_sharding.register(primitive)
    ad.primitive_jvps[primitive] = _tangents
    ad.primitive_transposes[primitive] = _transpose
    batching.primitive_batchers[primitive] = _batch
    return primitive


ON = JaxOperators(the(Jax))
_PRIMITIVES = {name: _primitive(name) for name in OPERATORS}
