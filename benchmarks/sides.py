"""Makes the sides of the library and of each peer. A peer that a device lacks gives none."""

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .cases import COPY, OURS, READ, Side, Sides, returned, unchecked
from .devices import Cpu, Cuda, Device, OpenCl, Shape
from .native import Array, Work, type_of
from .results import EXACT

# The shape and the type of each output.
Results = Sequence[tuple[Shape, str]]


def writing(device: Device, results: Results, call: Callable[..., Work]) -> Side:
    """`call` is given new arrays for the results."""
    outputs = [device.empty(shape, dtype) for shape, dtype in results]
    return Side(call(*outputs), lambda _: outputs)


def in_place(device: Device, inputs: Sequence[Array], call: Callable[..., Work]) -> Side:
    """`call` is given copies of the inputs, which are renewed before each run."""
    copies = [device.empty_like(x) for x in inputs]
    refills = [device.bind("copy", *pair) for pair in zip(inputs, copies, strict=True)]
    return Side(call(*copies), lambda _: copies, lambda: [refill() for refill in refills])


def on_threads(cpu: Cpu, side: Side, count: int) -> Side:
    limit, unlimit = (cpu.bind("set_max_threads", n) for n in (count, cpu.threads))
    cpu.row.callback(unlimit)
    return replace(side, reset=lambda: (unlimit(), side.reset(), limit()))


def ours(device: Device, make: Callable[[], Side]) -> Sides:
    """On the CPU there are three: with every thread, with one and with two."""
    if not isinstance(device, Cpu):
        return {OURS: make()}
    counts = {OURS: device.threads, f"{OURS} on 1": 1, f"{OURS} on 2": 2}
    return {name: on_threads(device, make(), count) for name, count in counts.items()}


def library(device: Device, name: str, inputs: Sequence[Array], to: Results, *more: int) -> Sides:
    """Our sides for a function of native/calls.cpp that takes inputs, outputs and then numbers."""
    return ours(
        device, lambda: writing(device, to, lambda *y: device.bind(name, *inputs, *y, *more))
    )


def plain_copy(device: Device, *inputs: Array) -> Sides:
    """A measure of the GPU's memory, and no peer. It is a kernel, since for some sizes a graph's
    own copy runs at two thirds of the memory's speed."""
    if not isinstance(device, Cuda):
        return {}
    pairs = [[device.empty([-(-x.nbytes // 4)], "int32") for _ in range(2)] for x in inputs]
    invert = device.framework.bitwise_not
    return {COPY: Side(lambda: [invert(source, out=to) for source, to in pairs], unchecked)}


def plain_read(device: Device, x: Array) -> Sides:
    """Another measure of the GPU's memory: the greatest of all keys."""
    return {READ: Side(x.amax, unchecked)} if isinstance(device, Cuda) else {}


def framework_name(device: Device) -> str:
    version = device.framework.__version__.partition("+")[0]
    return f"{'PyTorch' if isinstance(device, Cuda) else 'NumPy'} {version}"


def framework(
    device: Device,
    numpy: Callable[[Any], Any] | None = None,
    torch: Callable[[Any], Any] | None = None,
    outputs: Callable[[Any], Sequence[Array]] = returned,
    variant: str = "",
) -> Sides:
    """NumPy on the CPU, or PyTorch on CUDA. Each function is given its module."""
    call = torch if isinstance(device, Cuda) else numpy
    if call is None or device.framework is None:
        return {}
    name = ", ".join(filter(None, [framework_name(device), variant]))
    return {name: Side(partial(call, device.framework), outputs)}


def reference(
    device: Device,
    numpy: Callable[[Any], Any] | None = None,
    torch: Callable[[Any], Any] | None = None,
) -> Sides:
    """Our exact result by way of the framework's sort, which is not timed."""
    found = framework(device, numpy, torch, variant="by sorting")
    return {name: replace(side, is_timed=False) for name, side in found.items()}


def cupy(device: Device, x: Array, call: Callable[[Any, Array], Array]) -> Sides:
    """`call` is given the module, and `x` as its array."""
    if not isinstance(device, Cuda) or type_of(x) == "bfloat16":
        return {}
    if not importlib.util.find_spec("cupy"):
        return {}
    module = importlib.import_module("cupy")
    device.row.enter_context(module.cuda.ExternalStream(device.context.stream))
    work = partial(call, module, module.from_dlpack(x))
    side = Side(work, lambda y: [device.framework.from_dlpack(y)], waits=True)
    return {f"CuPy {module.__version__}": side}


def each_cub(device: Device) -> dict[str, str]:
    """The modules of the toolkit's CUB and of the newest, by their sides' names."""
    modules = ["toolkit_cub", "newest_cub"] if isinstance(device, Cuda) else []
    return {
        "CUB " + device.build.module(module).version("cub_version", 100000, 100, 1): module
        for module in filter(device.build.has, modules)
    }


def cub(
    device: Device, name: str, inputs: Sequence[Array], to: Results, waits: bool = False
) -> Sides:
    """A function of native/cub_*.cu that takes scratch, inputs and then outputs."""
    if not (modules := each_cub(device)):
        return {}
    scratch = device.empty([4 * sum(x.nbytes for x in inputs) + 2**24], "uint8")

    def side(module: str) -> Side:
        call = partial(device.bind, name, scratch, *inputs, module=module)
        return replace(writing(device, to, call), waits=waits)

    return {f"{peer}, {name}": side(module) for peer, module in modules.items()}


def cub_radix_sort(device: Device, keys: Array, values: Array | None, bits: int) -> Sides:
    """With double buffers. CUB may be quicker on the signed or the unsigned type of a width, so it
    also gets the other one, with the top bit flipped, which keeps the order."""
    if not (modules := each_cub(device)) or keys.ndim != 1:
        return {}
    dtype, width, size = type_of(keys), 8 * keys.itemsize, len(keys)
    scratch = device.empty([size + 2**24], "uint8")
    key_rows = device.empty([2, size], dtype)
    value_rows = device.empty([2, 0 if values is None else size], "uint32")

    def side(module: str, as_type: str) -> Side:
        def flipped(x: Array) -> Array:
            return x if as_type == dtype else device.comparable(x) ^ -(2 ** (width - 1))

        row = np.zeros(1, np.int32)
        rows = key_rows.view(getattr(device.framework, as_type))
        pairs = [(flipped(keys).view(rows.dtype), rows[0])]
        pairs += [] if values is None else [(values, value_rows[0])]
        refills = [device.bind("copy", *pair) for pair in pairs]
        return Side(
            device.bind("radix_sort", scratch, rows, value_rows, bits or width, row, module=module),
            lambda _: [flipped(key_rows[int(row[0])]), value_rows[int(row[0])]][: len(pairs)],
            lambda: [refill() for refill in refills],
        )

    types = [f"uint{width}", f"int{width}"] if "int" in dtype else [dtype]
    return {f"{peer}, {t}": side(module, t) for peer, module in modules.items() for t in types}


def peer_top_k(device: Device, module: str, name: str, scratch: Array, rows: Array, k: int) -> Side:
    """A function of native/*_top_k.cu. What it leaves unordered is put in order for the check."""
    values, indices = (device.empty([len(rows), k], dtype) for dtype in ("float32", "int32"))

    def outputs(_: object) -> list[Array]:
        if not name.startswith("exact"):
            return [values.sort(descending=True).values]
        positions, by_position = indices.sort()
        by_value = values.gather(1, by_position).argsort(dim=1, descending=True, stable=True)
        return [values, positions.gather(1, by_value)]

    return Side(device.bind(name, scratch, rows, values, indices, module=module), outputs)


def cub_top_k(device: Device, rows: Array, k: int) -> Sides:
    if not (isinstance(device, Cuda) and device.build.has("cub_top_k")):
        return {}
    module = device.build.module("cub_top_k")
    functions = {", one row": "top_k"} if len(rows) == 1 else {}
    # The batched forms need clusters of blocks, which came with Hopper.
    if device.gpu.major >= 9 and module.functions.has_batched_top_k(rows.shape[1], k):
        functions |= {", batched": "batched_top_k", EXACT: "exact_batched_top_k"}
    scratch = device.empty([2 * rows.nbytes + 2**24], "uint8")
    peer = "CUB " + module.version("cub_version", 100000, 100, 1)
    return {
        peer + form: peer_top_k(device, "cub_top_k", name, scratch, rows, k)
        for form, name in functions.items()
    }


def flashinfer_top_k(device: Device, rows: Array, k: int) -> Sides:
    if not (isinstance(device, Cuda) and device.build.has("flashinfer")):
        return {}
    # Its blocks hold a row in shared memory and wait for each other, so it hangs on a longer one.
    shared = device.gpu.shared_memory_per_multiprocessor
    if rows[0].nbytes > device.gpu.multi_processor_count * shared // 2:
        return {}
    functions = {"": "top_k"}
    if k <= 2048 and shared >= 2**17:  # Its exact form has these limits.
        functions[EXACT] = "exact_top_k"
    scratch = device.empty([2**20], "uint8").zero_()
    peer = "FlashInfer " + device.build.module("flashinfer").text("flashinfer_version")
    return {
        peer + form: peer_top_k(device, "flashinfer", name, scratch, rows, k)
        for form, name in functions.items()
    }


def vqsort(device: Device, keys: Array, axis: int) -> Sides:
    suits = type_of(keys) in ("uint32", "uint64", "float32", "float64")
    if not (isinstance(device, Cpu) and device.build.has("vqsort") and suits):
        return {}
    if axis != keys.ndim - 1 or not np.isfinite(keys).all():
        return {}
    name = "vqsort " + device.build.module("vqsort").version("highway_version", 10000, 100, 1)
    return {name: in_place(device, [keys], partial(device.bind, "sort", module="vqsort"))}


def boost(device: Device, name: str, make: Callable[[Callable[..., Work]], Side]) -> Sides:
    """`make` is given what binds arrays to that function of native/boost_compute.cpp."""
    if not isinstance(device, OpenCl):
        return {}
    version = device.build.module("boost_compute").version("boost_version", 100000, 100)
    return {f"Boost.Compute {version}": make(partial(device.bind, name, module="boost_compute"))}
