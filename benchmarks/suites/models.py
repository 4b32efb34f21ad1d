"""Inside PyTorch and JAX: `accelerate_torch`, a compiled loss with its gradient, and `jax.jit`."""

import importlib
import math
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .. import sides
from ..cases import OURS, Case, Side, returned, unchecked
from ..devices import Device, Shape
from ..groups import ids, whole_numbers
from ..native import Array
from ..suite import Row, Suite, fit
from ..tables import Column, Table, ratio, ratios, time
from .python import package

DIRECT = f"{OURS} directly"
SIZES = [100, 2**10, 2**13, 2**16, 2**18, 2**20, 2**23, 2**26]
WITHOUT_AXIS = "unique", "unique_consecutive", "searchsorted"


def calls_of(sw: Any, torch: Any, call: str, x: Array) -> tuple[Callable[[], Any], ...]:
    """PyTorch's call, and ours for the same work."""
    length, table = x.shape[-1], x.sort()[0] if call == "searchsorted" else None
    median = {"method": "lower"}
    return {
        "sort": (partial(torch.sort, x, stable=True), partial(sw.sort_with_indices, x)),
        "argsort": (partial(torch.argsort, x, stable=True), partial(sw.argsort, x)),
        "topk": (lambda: torch.topk(x, 50)[0], partial(sw.top_k, x, 50)),
        "kthvalue": (lambda: x.kthvalue(length // 3)[0], partial(sw.kth_value, x, length // 3)),
        "median": (
            (x.median, partial(sw.quantile, x, 0.5, **median))
            if x.ndim == 1
            else (lambda: x.median(-1)[0], partial(sw.kth_value, x, length // 2))
        ),
        "nanmedian": (
            x.nanmedian if x.ndim == 1 else lambda: x.nanmedian(-1)[0],
            partial(sw.nanquantile, x, 0.5, -1, **median),
        ),
        "quantile": (partial(torch.quantile, x, 0.25, -1), partial(sw.quantile, x, 0.25, -1)),
        "unique": (partial(torch.unique, x), partial(sw.unique, x)),
        "unique_consecutive": (partial(torch.unique_consecutive, x), partial(sw.run_lengths, x)),
        "searchsorted": (partial(torch.searchsorted, table, x), partial(sw.searchsorted, table, x)),
        "cumsum": (partial(torch.cumsum, x, -1), partial(sw.scan, x, "sum")),
    }[call]


def accelerated(device: Device, call: str, shape: Shape) -> Case:
    sw, torch = package(device), device.framework
    if call.startswith("unique"):
        x = ids(device, shape, "uniform", shape[0] // 4 if call == "unique" else 2)[0]
    else:
        x = (
            whole_numbers(device, shape)
            if call == "cumsum"
            else device.keys("normal", shape, "float32")
        )
    if call == "nanmedian":
        x += 8  # PyTorch rounds the middle of a long lane to float32, so a tolerance must serve.
    theirs, direct = calls_of(sw, torch, call, x)
    in_force: list[Any] = []

    def switch(is_on: bool, work: Callable[[], Any]) -> None:
        """That takes long enough to cool the host's caches, so an untimed call follows."""
        while in_force:
            in_force.pop().undo()
        if is_on:
            in_force.append(sw.accelerate_torch())
        for _ in range(3 if x.numel() < 2**20 else 1):
            work()

    device.row.callback(switch, False, lambda: None)
    found = {
        OURS: Side(theirs, reset=partial(switch, True, theirs)),
        sides.framework_name(device): Side(theirs, reset=partial(switch, False, theirs)),
        DIRECT: Side(direct, unchecked, partial(switch, False, direct)),
    }
    return Case(found, tolerance=1e-4 if call in ("quantile", "nanmedian") else 0, clock="wall")


def accelerated_rows(size: int) -> Iterator[Row]:
    with_axis = "sort", "argsort", "topk", "kthvalue", "median", "nanmedian", "quantile", "cumsum"
    for call in *with_axis, *WITHOUT_AXIS:
        if call != "quantile" or size <= 2**24:  # PyTorch refuses a longer lane.
            yield dict(call=call, shape=(size,))
        if call in with_axis and size > 1024:
            yield dict(call=call, shape=fit(size, -1, 1024))


def wasserstein(device: Device, shape: Shape) -> Case:
    """The projections of both samples are given, and both get a gradient.

    As in training, the host queues one step while the GPU works on the last.
    """
    steps = 10
    sw, torch = package(device), device.framework
    both = device.keys("normal", [2, *shape], "float32")
    given = [(x * scale).requires_grad_() for x, scale in zip(both, (1, 2), strict=True)]

    def side(sort: Callable[[Array], Array]) -> Side:
        loss = torch.compile(lambda a, b: (sort(a) - sort(b)).square().mean(), fullgraph=True)
        return Side(lambda: [torch.autograd.grad(loss(*given), given) for _ in range(steps)][-1])

    found = {OURS: side(sw.sort), sides.framework_name(device): side(lambda x: x.sort()[0])}
    return Case(found, tolerance=1e-3, calls=steps, clock="wall")


def under_jit(device: Device, call: str, shape: Shape) -> Case:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    sw, jax = package(device), importlib.import_module("jax")
    keys = device.keys("normal", shape, "float32")
    device.finish()
    x = jax.numpy.from_dlpack(keys)
    ours, theirs = {
        "argsort": (sw.argsort, jax.numpy.argsort),
        "top_k": (lambda x: sw.top_k(x, 50), lambda x: tuple(jax.lax.top_k(x, 50))),
        "median": (lambda x: sw.median(x, -1), lambda x: jax.numpy.median(x, -1)),
    }[call]

    def side(function: Callable[[Any], Any]) -> Side:
        compiled = jax.jit(function)
        return Side(
            lambda: jax.block_until_ready(compiled(x)),
            lambda value: [device.framework.from_dlpack(each) for each in returned(value)],
        )

    found = {OURS: side(ours), f"JAX {jax.__version__}": side(theirs)}
    return Case(found, tolerance=1e-6 if call == "median" else 0, clock="wall")


def jit_rows(size: int) -> Iterator[Row]:
    for call in "argsort", "top_k", "median":
        yield from (dict(call=call, shape=fit(size, -1, length)) for length in (1024, 131072))


def _table(name: str, lines: dict[str, str], columns: list[Column], **more: Any) -> list[Table]:
    return [Table(name, {"suite": name}, lines, columns, **more)]


_ACCELERATED = {"suite": "models-gpu-accelerated"}
_CALL = {"call": "`{call}`"}
_TIMES = [Column("ours, ms", time("ms")), Column("peer / ours", ratio())]

SUITES = [
    Suite(
        "models-gpu-accelerated",
        "cuda",
        SIZES,
        accelerated_rows,
        [
            Table(
                "models-gpu-accelerated",
                _ACCELERATED,
                _CALL,
                [Column("{size}", ratios(min))],
                across="{size}",
            ),
            Table(
                "models-gpu-direct",
                {**_ACCELERATED, "shape": lambda shape: math.prod(shape) >= 2**20},
                _CALL,
                [Column("{size}", ratios(max, OURS, over=DIRECT))],
                across="{size}",
            ),
        ],
        accelerated,
    ),
    Suite(
        "models-gpu-loss",
        "cuda",
        [2**24],
        lambda size: [dict(shape=fit(size, -1, 65536))],
        _table("models-gpu-loss", {"floats": "{extents}"}, _TIMES),
        wasserstein,
    ),
    Suite(
        "models-gpu-jax",
        "cuda",
        [2**26],
        jit_rows,
        _table("models-gpu-jax", {**_CALL, "rows × length": "{extents}"}, _TIMES),
        under_jit,
    ),
]
