"""For each call that selects, our sides and its peers' on any device."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import sides
from .cases import Sides, unchecked
from .devices import Cuda, Device
from .native import Array, type_of

NINE_DECILES = [tenths / 10 for tenths in range(1, 10)]
# `torch.quantile` refuses a longer lane.
LONGEST_IN_PYTORCH = 2**24


def without_axis(x: Array, axis: int) -> list[int]:
    return [*x.shape[:axis], *x.shape[axis + 1 :]]


def top_k(device: Device, x: Array, axis: int, k: int = 50, index: str = "int64") -> Sides:
    k = min(k, x.shape[axis])
    shape = [*x.shape[:axis], k, *x.shape[axis + 1 :]]

    def sorting_in_numpy(np: Any) -> tuple[Array, Array]:
        order = (-x).argsort(axis, "stable").take(range(k), axis)
        return np.take_along_axis(x, order, axis), order

    def sorting_in_torch(_: object) -> tuple[Array, Array]:
        nans_least = x.masked_fill(x.isnan(), -math.inf)
        order = nans_least.argsort(dim=axis, descending=True, stable=True).narrow(axis, 0, k)
        return x.gather(axis, order), order

    # The peers break ties as they like, so a stable sort gives the positions.
    return (
        sides.library(device, "top_k", [x], [(shape, type_of(x)), (shape, index)], axis)
        | sides.framework(device, numpy=lambda _: x.argpartition(-k, axis), outputs=unchecked)
        | sides.framework(device, torch=lambda _: x.topk(k, axis), outputs=lambda y: y[:1])
        | sides.reference(device, sorting_in_numpy, sorting_in_torch)
    )


def top_1(device: Device, x: Array, axis: int) -> Sides:
    """Beside NumPy's `argmax`, which is its quickest way."""
    shape = [*x.shape[:axis], 1, *x.shape[axis + 1 :]]
    ours = sides.library(device, "top_k", [x], [(shape, type_of(x)), (shape, "int64")], axis)
    return ours | sides.framework(
        device,
        numpy=lambda _: x.argmax(axis, keepdims=True),
        outputs=lambda at: [np.take_along_axis(x, at, axis), at],
    )


def argmax(device: Device, x: Array, axis: int) -> Sides:
    ours = sides.library(device, "argmax", [x], [(without_axis(x, axis), "int64")], axis)
    return ours | sides.framework(device, lambda _: x.argmax(axis), lambda _: x.argmax(axis))


def kth_value(device: Device, x: Array, axis: int) -> Sides:
    """The key a third of the way along each lane's sort."""
    k, shape = x.shape[axis] // 3, without_axis(x, axis)

    def sorting_in_torch(_: object) -> tuple[Array, ...]:
        return tuple(y.select(axis, k) for y in x.sort(dim=axis, stable=True))

    to = [(shape, type_of(x)), (shape, "int64")]
    return (
        sides.library(device, "kth_value", [x], to, axis, k)
        | sides.framework(device, torch=lambda _: x.kthvalue(k + 1, axis), outputs=lambda y: y[:1])
        | sides.reference(device, torch=sorting_in_torch)
    )


def quantiles_by_sorting(
    torch: Any, x: Array, axis: int, fractions: Sequence[float], skip_nans: bool = False
) -> Array:
    """In doubles, since `torch.quantile` rounds each place to the type of the keys."""
    ordered = x.sort(axis).values
    numbers = (~x.isnan()).sum(axis, keepdim=True)

    def at(fraction: float) -> Array:
        place = fraction * (numbers - 1).clamp(min=0).double()
        low, high = (ordered.gather(axis, i.long()).double() for i in (place.floor(), place.ceil()))
        found = low.lerp(high, place.frac())
        return found if skip_nans else found.masked_fill(numbers < x.shape[axis], math.nan)

    return torch.stack([at(fraction).squeeze(axis) for fraction in fractions]).to(x.dtype)


def torch_quantile(
    device: Device, x: Array, axis: int, fractions: Sequence[float], name: str = "quantile"
) -> Sides:
    if not isinstance(device, Cuda) or x.shape[axis] > LONGEST_IN_PYTORCH:
        return {}
    wanted = device.upload(np.array(fractions, type_of(x)))
    found = sides.framework(
        device, None, lambda torch: getattr(torch, name)(x, wanted, axis), unchecked, variant=name
    )
    return {peer: replace(side, waits=True) for peer, side in found.items()}


def median(device: Device, x: Array, axis: int, skip_nans: bool = False) -> Sides:
    nan = "nan" if skip_nans else ""
    along = [axis] if len(x.shape) > 1 else []  # With an axis, PyTorch gives a lane to one block.

    def call(module: Any) -> Any:
        return getattr(module, f"{nan}median")(x, *along)

    def sorting_in_torch(torch: Any) -> Array:
        return quantiles_by_sorting(torch, x, axis, [0.5], skip_nans)[0]

    to = [(without_axis(x, axis), type_of(x))]
    # Of two middle keys `torch.median` gives the lower, so it is not checked.
    lower = sides.framework(device, torch=call, outputs=unchecked, variant=f"{nan}median")
    found = (
        sides.library(device, "median", [x], to, axis, skip_nans)
        | sides.framework(device, numpy=call)
        | {peer: replace(side, waits=True) for peer, side in lower.items()}
        | torch_quantile(device, x, axis, [0.5], f"{nan}quantile")
        | sides.reference(device, torch=sorting_in_torch)
    )
    if not skip_nans:  # `cupy.nanmedian` gives a whole lane to one thread.
        found |= sides.cupy(device, x, lambda cupy, y: cupy.median(y, *along))
    return found


def quantile(device: Device, x: Array, axis: int) -> Sides:
    """Nine at once."""
    to = [([len(NINE_DECILES), *without_axis(x, axis)], type_of(x))]
    by_sorting = partial(quantiles_by_sorting, x=x, axis=axis, fractions=NINE_DECILES)
    return (
        sides.library(device, "quantile", [x, np.array(NINE_DECILES)], to, axis)
        | sides.framework(device, numpy=lambda np: np.quantile(x, NINE_DECILES, axis))
        | torch_quantile(device, x, axis, NINE_DECILES)
        | sides.cupy(device, x, lambda cupy, y: cupy.quantile(y, NINE_DECILES, axis))
        | sides.reference(device, torch=by_sorting)
    )
