"""For each of the library's calls, our sides and its peers' on any device."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import selections, sides
from .cases import Case, Side, Sides, in_turn
from .devices import Cpu, Cuda, Device, Shape
from .keys import BITS, WEIGHTS, is_file
from .native import Array, type_of


def is_flat(x: Array) -> bool:
    return len(x.shape) == 1


def positions(device: Device, x: Array) -> Array:
    return device.keys("positions", x.shape, "uint32")


def sort(device: Device, x: Array, axis: int, bits: int = 0) -> Sides:
    def in_place(call: Callable[..., Any]) -> Side:
        return sides.in_place(device, [x], call)

    found = sides.ours(device, lambda: in_place(lambda y: device.bind("sort", y, axis, bits)))
    if isinstance(device, Cpu):
        # For narrow keys NumPy's stable sort, which counts, can be by far the faster.
        for kind in ("quicksort", "stable") if x.itemsize <= 2 else ("quicksort",):
            name = f"{sides.framework_name(device)}, {kind}"
            found[name] = in_place(lambda y, kind=kind: partial(y.sort, axis, kind))
    return (
        found
        | sides.cub_radix_sort(device, x, None, bits)
        | sides.vqsort(device, x, axis)
        | sides.boost(device, "sort", in_place)
        | sides.plain_copy(device, x)
    )


def argsort(device: Device, x: Array, axis: int, bits: int = 0) -> Sides:
    if not isinstance(device, Cuda):
        ours = sides.library(device, "argsort", [x], [(x.shape, "int64")], axis, bits)
        return ours | sides.framework(device, numpy=lambda _: x.argsort(axis, "stable"))

    def values_alone(side: Side) -> Side:
        return replace(side, outputs=lambda value: side.outputs(value)[1:])

    values = positions(device, x)
    pairs = sides.cub_radix_sort(device, x, values, bits)
    return (
        sides.library(device, "argsort", [x], [(x.shape, "uint32")], axis, bits)
        | {name: values_alone(side) for name, side in pairs.items()}
        | sides.plain_copy(device, x, values)
    )


def sort_by_key(device: Device, x: Array, axis: int, bits: int = 0) -> Sides:
    values = positions(device, x)
    in_place = partial(sides.in_place, device, [x, values])
    return (
        sides.ours(device, lambda: in_place(lambda *y: device.bind("sort_by_key", *y, axis, bits)))
        | sides.cub_radix_sort(device, x, values, bits)
        | sides.boost(device, "sort_by_key", in_place)
        | sides.plain_copy(device, x, values)
    )


def sort_copy(device: Device, x: Array, axis: int) -> Sides:
    to = [(x.shape, type_of(x))]
    found = sides.library(device, "sort_copy", [x], to, axis)
    found |= sides.framework(device, lambda np: np.sort(x, axis), lambda _: x.sort(axis))
    if isinstance(device, Cuda) and not is_flat(x):
        found |= sides.cupy(device, x, lambda cupy, y: cupy.sort(y, axis))
        if axis == x.ndim - 1:
            offsets = device.upload(np.arange(0, x.numel() + 1, x.shape[axis], dtype=np.int32))
            found |= sides.cub(device, "segmented_sort", [x, offsets], to, waits=True)
            found |= sides.cub(device, "segmented_radix_sort", [x, offsets], to)
    return found


def sort_with_indices(device: Device, x: Array, axis: int) -> Sides:
    def with_numpy(np: Any) -> tuple[Array, Array]:
        order = x.argsort(axis, "stable")
        return np.take_along_axis(x, order, axis), order

    to = [(x.shape, type_of(x)), (x.shape, "int64")]
    ours = sides.library(device, "sort_with_indices", [x], to, axis)
    return ours | sides.framework(device, with_numpy, lambda _: x.sort(dim=axis, stable=True))


def with_out(device: Device, to: sides.Results, call: Callable[[Any, Array], Any]) -> Sides:
    """NumPy or PyTorch, where one function suits both. It gets the module and an output."""
    if device.framework is None:
        return {}
    side = sides.writing(device, to, lambda out: partial(call, device.framework, out))
    return {sides.framework_name(device): side}


def copy(device: Device, x: Array, axis: int, axes: Shape) -> Sides:
    source = device.permuted(x, axes)
    to = [(source.shape, type_of(x))]
    return (
        sides.library(device, "copy", [source], to)
        | with_out(device, to, lambda _, out: out.__setitem__(..., source))
        | sides.plain_copy(device, x)
    )


def fill(device: Device, x: Array, axis: int) -> Sides:
    to = [(x.shape, type_of(x))]
    return (
        sides.library(device, "fill", [], to, 7)
        | with_out(device, to, lambda xp, out: out.fill(7) if xp is np else out.fill_(7))
        | sides.plain_copy(device, x)
    )


def take_along_axis(device: Device, x: Array, axis: int) -> Sides:
    at = device.keys("uniform", x.shape, "int64") % x.shape[axis]
    return (
        sides.library(device, "take_along_axis", [x, at], [(x.shape, type_of(x))], axis)
        | sides.framework(
            device, lambda np: np.take_along_axis(x, at, axis), lambda _: x.gather(axis, at)
        )
        | sides.plain_copy(device, x)
    )


def arithmetic(name: str, theirs: str, device: Device, x: Array, axis: int, to: str = "") -> Sides:
    """A reduction or a scan, which NumPy and PyTorch call `theirs`, with results of type `to`."""

    def peer(module: Any, out: Array) -> None:
        widened = {"dtype": out.dtype} if name != "maximum" else {}
        getattr(module, theirs)(x, axis, out=out, **widened)

    shape = x.shape if name == "scan" else [*x.shape[:axis], *x.shape[axis + 1 :]]
    results = [(shape, to or type_of(x))]
    found = sides.library(device, name, [x], results, axis) | with_out(device, results, peer)
    if is_flat(x) and not to and type_of(x) in ("float32", "int32", "int64"):
        found |= sides.cub(device, name, [x], results)
    if is_flat(x) and type_of(x) == "uint32":
        found |= sides.boost(device, name, lambda f: sides.writing(device, results, partial(f, x)))
    return found | sides.plain_copy(device, x)


CALLS: dict[str, Callable[..., Sides]] = {
    **{f.__name__: f for f in (sort, argsort, sort_by_key, sort_copy, sort_with_indices)},
    **{f.__name__: f for f in (copy, fill, take_along_axis)},
    "top_k": selections.top_k,
    "top_1": selections.top_1,
    "argmax": selections.argmax,
    "kth_value": selections.kth_value,
    "median": selections.median,
    "nanmedian": partial(selections.median, skip_nans=True),
    "quantile": selections.quantile,
    "sum": partial(arithmetic, "sum", "sum"),
    "product": partial(arithmetic, "product", "prod"),
    "max": partial(arithmetic, "maximum", "amax"),
    "scan": partial(arithmetic, "scan", "cumsum"),
}

# Each side adds or multiplies floats in its own order.
TOLERANCES = {"sum": 1e-3, "scan": 1e-3, "product": 2e-2}
# And each rounds in its own way between two keys.
TOLERANCES |= dict.fromkeys(("median", "nanmedian", "quantile"), 1e-6)


def case(
    device: Device,
    call: str,
    shape: Shape,
    axis: int = 0,
    dtype: str = "float32",
    keys: str = "normal",
    clock: str = "",
    **options: Any,
) -> Case:
    """The case of most rows: one of CALLS on new keys."""
    if keys in BITS:
        options["bits"] = BITS[keys]
    tolerance = TOLERANCES.get(call, 0) if "float" in dtype else 0
    # A CPU would learn the branches for few keys, so then a run makes many calls, on other keys.
    count = min(2**16 // math.prod(shape), 256) if isinstance(device, Cpu) else 1
    if count <= 1 or is_file(keys) or keys == WEIGHTS:
        x = device.keys(keys, shape, dtype)
        return Case(CALLS[call](device, x, axis, **options), tolerance, clock=clock)
    inputs = device.keys(keys, [count, *shape], dtype)
    each = [CALLS[call](device, x, axis, **options) for x in inputs]
    joined = {name: in_turn([found[name] for found in each]) for name in each[0]}
    return Case(joined, tolerance, count, clock)
