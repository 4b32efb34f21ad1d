"""The OpenCL back end beside Boost.Compute, and beside our CUDA back end on the same GPU."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .. import calls
from ..cases import OURS, Case, Side
from ..devices import AbsentError, Device, open_device
from ..suite import Row, Suite, fit
from ..tables import Column, Table, ratio, time


def boost_rows(size: int) -> Iterator[Row]:
    for call, dtype, keys in (
        ("sort", "uint32", "uniform"),
        ("sort", "uint64", "uniform"),
        ("sort", "uint64", "small numbers"),
        ("sort", "float32", "normal"),
        ("sort_by_key", "uint32", "uniform"),
        ("sum", "uint32", "uniform"),
        ("scan", "uint32", "uniform"),
    ):
        yield dict(call=call, dtype=dtype, keys=keys, shape=(size,))


def beside_boost(name: str, device: str, size: int) -> Suite:
    lines = {"call": "{call}", "type": "{dtype}", "keys": "{size}, {keys}"}
    columns = [Column("ours, ms", time("ms")), Column("Boost / ours", ratio())]
    table = Table(f"{name}-boost", {"suite": name}, lines, columns)
    return Suite(name, device, [size], boost_rows, [table])


def cuda_rows(size: int) -> Iterator[Row]:
    for call, lengths in ("sort_copy", (32, 33, 1024, 4096, 32768)), ("sort_with_indices", (1024,)):
        yield from (dict(call=call, shape=fit(size, -1, length), axis=1) for length in lengths)
    yield dict(call="copy", shape=fit(size, -1, 8192), axes=(1, 0))
    yield dict(call="copy", shape=fit(size, -1, 3, 256, 256), axes=(0, 2, 3, 1))
    for call in "sum", "scan":
        for extents, axis in ((-1,), 0), ((-1, 3), 1), ((-1, 1024), 1), ((8192, -1), 0):
            yield dict(call=call, shape=fit(size, *extents), axis=axis)


def cuda_twin(device: Device) -> Device:
    """The same GPU as a CUDA device, until the end of the row."""
    cuda = open_device(device.build, "cuda")
    if not cuda.name.startswith(device.name):
        raise AbsentError(f"{device.id} is not the GPU of {cuda.id}")
    device.row.enter_context(cuda.row)
    return cuda


def beside_twin(own: Case, cuda: Device, other: Side) -> Case:
    """Our side of an OpenCL case, with `other` as its only peer."""
    waited = Side(
        lambda: (other.work(), cuda.finish()),
        lambda _: [cuda.download(x) for x in other.outputs(None)],
    )
    # A run that is not timed comes first, and pays for the GPU's switch between the two drivers.
    both = {OURS: own.sides[OURS], "CUDA": waited}
    return replace(own, sides={name: replace(s, reset=s.work) for name, s in both.items()})


def beside_cuda(device: Device, **row: Any) -> Case:
    cuda = cuda_twin(device)
    return beside_twin(calls.case(device, **row), cuda, calls.case(cuda, **row).sides[OURS])


OVER_CUDA = [Column("OpenCL, ms", time("ms")), Column("OpenCL / CUDA", ratio(OURS, over="CUDA"))]
CUDA_TABLE = Table(
    "opencl-gpu-cuda", {"suite": "opencl-cuda"}, {"call": "{call}", "floats": "{layout}"}, OVER_CUDA
)

SUITES = [
    beside_boost("opencl-gpu", "opencl gpu", 2**26),
    Suite("opencl-cuda", "opencl gpu", [2**26], cuda_rows, [CUDA_TABLE], beside_cuda),
    beside_boost("opencl-cpu", "opencl cpu", 2**22),
]
