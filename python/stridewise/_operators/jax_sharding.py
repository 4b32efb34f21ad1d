"""Runs a primitive on each shard, wherever its arrays are cut along independent axes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
from jax._src.dispatch import prim_requires_devices_during_lowering
from jax.experimental.custom_partitioning import custom_partitioning
from jax.interpreters import mlir
from jax.sharding import NamedSharding, PartitionSpec

from .axes import Labels
from .jax_call import Call


def register(primitive: Any) -> None:
    primitive.def_abstract_eval(_result_types)
    for platform in "cpu", "cuda":
        mlir.register_lowering(primitive, mlir.lower_fun(_lowered), platform)
    # `custom_partitioning` needs them, and JAX cannot see that it is inside.
    prim_requires_devices_during_lowering.add(primitive)


def bind(primitive: Any, call: Call, arrays: Sequence[Any]) -> list[Any]:
    if _explicit_mesh(list(map(jax.typeof, arrays))) is not None:
        arrays = _resharded(call, *arrays)
    return list(primitive.bind(*_varying_alike(arrays), call=call))


def _explicit_mesh(types: Sequence[Any]) -> Any:
    """The mesh, if one of these types says that its array is cut."""
    return next((each.sharding.mesh for each in types if any(each.sharding.spec)), None)


def _explicit_specs(call: Call, types: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    return _specs(call, types, [each.sharding.spec for each in types])


@partial(jax.jit, static_argnums=0)
def _resharded(call: Call, *arrays: Any) -> Any:
    types = list(map(jax.typeof, arrays))
    with jax.sharding.use_abstract_mesh(_explicit_mesh(types)):
        return list(map(jax.sharding.reshard, arrays, _explicit_specs(call, types)[0]))


def _lowered(*arrays: Any, call: Call) -> Any:
    """Where shardings are part of the arrays' types, the compiler does not partition the call."""
    types = list(map(jax.typeof, arrays))
    mesh = _explicit_mesh(types)
    if mesh is None:
        return _partitioned(*arrays, call=call)
    inputs, results = _explicit_specs(call, types)
    on_shards = jax.shard_map(
        partial(_partitioned, call=call), in_specs=tuple(inputs), out_specs=results, check_vma=False
    )
    with jax.sharding.use_abstract_mesh(mesh):
        return on_shards(*arrays)


@partial(jax.jit, static_argnums=1)
def gathered(x: Any, axes: Sequence[int]) -> Any:
    own = jax.typeof(x).sharding
    parts = (None if axis in axes else part for axis, part in enumerate(own.spec))
    return jax.sharding.reshard(x, own.update(spec=PartitionSpec(*parts)))


def _varying_alike(arrays: Sequence[Any]) -> list[Any]:
    """Inside `shard_map`, the operands of a primitive must vary over the same axes of the mesh."""
    own = [jax.typeof(x).manual_axis_type.varying for x in arrays]
    every = frozenset().union(*own)
    return [
        x if axes == every else jax.lax.pcast(x, tuple(every - axes), to="varying")
        for x, axes in zip(arrays, own, strict=True)
    ]


def _result_types(*types: Any, call: Call) -> list[Any]:
    model = types[0]
    results = call.results(types)
    shardings = [model.sharding.update(spec=PartitionSpec())] * len(results)
    if (mesh := _explicit_mesh(types)) is not None:
        shardings = [NamedSharding(mesh, spec) for spec in _explicit_specs(call, types)[1]]
    return [
        model.update(shape=each.shape, dtype=each.dtype, weak_type=False, sharding=sharding)
        for each, sharding in zip(results, shardings, strict=True)
    ]


def _labels(call: Call, arrays: Sequence[Any]) -> tuple[list[Labels], list[Labels]]:
    """Those of each array and each result. An axis of extent 1 may be broadcast, so it has none."""
    results = call.results(arrays)
    named, of_results = call.operator.axes.labels(call.arguments(arrays), results[0].ndim)

    def fitted(x: Any, labels: Labels) -> Labels:
        if len(labels) != len(x.shape):
            return (None,) * len(x.shape)
        return tuple(None if n == 1 else label for label, n in zip(labels, x.shape, strict=True))

    inputs = zip(arrays, call.array_names, strict=True)
    return (
        [fitted(x, named.get(name, ())) for x, name in inputs],
        [fitted(x, of_results) for x in results],
    )


def _specs(call: Call, arrays: Sequence[Any], given: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The partition of each array and each result. The first array that cuts an axis decides."""
    inputs, results = _labels(call, arrays)
    cuts: dict[str | None, Any] = {None: None}
    used: set[str] = set()
    for labels, spec in zip(inputs, given, strict=True):
        for label, part in zip(labels, spec, strict=False):
            names = {part} if isinstance(part, str) else set(part or ())
            if names and label not in cuts and not names & used:
                cuts[label] = part
                used |= names

    def spec_of(labels: Labels) -> Any:
        return PartitionSpec(*map(cuts.get, labels))

    return list(map(spec_of, inputs)), list(map(spec_of, results))


def _partitioned(*arrays: Any, call: Call) -> Any:
    def partition(mesh: Any, types: Sequence[Any], _: Any) -> Any:
        given = [getattr(each.sharding, "spec", ()) for each in types]
        inputs, results = (
            [NamedSharding(mesh, spec) for spec in specs] for specs in _specs(call, types, given)
        )
        return mesh, lambda *own: list(call.run(*own)), results, tuple(inputs)

    wholes: list[str] = []

    def factors(labels: Labels) -> str:
        names = [label or f"w{len(wholes) + axis}" for axis, label in enumerate(labels)]
        wholes.extend(names)
        return " ".join(names)

    rule = " -> ".join(", ".join(map(factors, side)) for side in _labels(call, arrays))
    run = custom_partitioning(lambda *own: list(call.run(*own)))
    needed_whole = tuple(name for name in wholes if name.startswith("w"))
    run.def_partition(partition, sharding_rule=rule, need_replication_factors=needed_whole)
    return run(*arrays)
