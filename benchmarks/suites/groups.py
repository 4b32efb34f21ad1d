"""The calls that follow a sort: unique, sums by key, search, compaction, segments and take."""

from collections.abc import Iterator, Sequence
from typing import Any

from .. import groups
from ..cases import COPY, OURS, Case
from ..devices import Device
from ..groups import ATOMICS, BINCOUNT, CALLS, DETERMINISTIC, LENGTHS
from ..suite import Row, Suite, fit
from ..tables import Column, Table, Where, count_text, matches, ratio, time
from .layouts import NUMPY
from .opencl import OVER_CUDA, beside_twin, cuda_twin

UNIQUE = ("unique with counts", "unique with the inverse")
SUMS = ("reduce_by_key", "scatter with a sum", "bincount with weights")
SEGMENTED = ("segmented reduce", "segmented scan")


def id_rows(size: int) -> Iterator[Row]:
    many = min(size, 2**24)
    for call in *UNIQUE, *SUMS, "bincount":
        for keys, bins in ("uniform", 1000), ("uniform", many), ("Zipf", many):
            data = f"{count_text(bins)} keys, {keys}"
            yield dict(call=call, data=data, shape=(size,), keys=keys, bins=bins)


def search_rows(size: int) -> Iterator[Row]:
    for order in "random", "ordered":
        for length in 1000, min(size, 2**20), size:
            data = f"{order} values in {count_text(length)}"
            yield dict(call="searchsorted", data=data, shape=(size,), length=length, order=order)


def compaction_rows(size: int) -> Iterator[Row]:
    for percent in 1, 50, 99:
        yield dict(call="compress", data=f"{percent}% kept", shape=(size,), percent=percent)
    for mean in 2, 16, 1000:
        yield dict(call="run_lengths", data=f"mean length {mean:,}", shape=(size,), mean=mean)


def segment_rows(size: int) -> Iterator[Row]:
    for call in SEGMENTED:
        yield from (dict(call=call, data=name, shape=(size,), lengths=name) for name in LENGTHS)
        for name in "mean 64", "power law":
            yield dict(call=call, data=f"{name}, 64 columns", shape=fit(size, -1, 64), lengths=name)


def take_rows(size: int) -> Iterator[Row]:
    for floats in 128, 129, 1024, 16384:
        yield dict(call="take", data=f"rows of {4 * floats:,} bytes", shape=fit(size, -1, floats))


def rows(size: int) -> Iterator[Row]:
    for some in id_rows, search_rows, compaction_rows, segment_rows, take_rows:
        yield from some(size)


def opencl_rows(size: int) -> Iterator[Row]:
    """Only some of those with no sort inside, since their arrays pass through the host."""
    wanted: dict[str, Where] = {
        "bincount": {"keys": {"uniform"}},
        "searchsorted": {"order": {"random"}, "length": {1000, size}},
        "compress": {"percent": {50}},
        "run_lengths": {"mean": {16}},
        "segmented reduce": {"data": {"mean 4", "mean 65,536", "power law", "mean 64, 64 columns"}},
        "segmented scan": {"data": {"mean 4", "mean 65,536"}},
        "take": {"data": {"rows of 512 bytes"}},
    }
    return (r for r in rows(size) if r["call"] in wanted and matches(r, wanted[r["call"]]))


def beside_cuda(device: Device, call: str, data: str, **labels: Any) -> Case:
    """OpenCL has no framework to make inputs with, so it gets copies of CUDA's."""
    cuda = cuda_twin(device)
    inputs = CALLS[call].inputs(cuda, **labels)
    copies = [x if isinstance(x, int) else device.upload(cuda.download(x)) for x in inputs]
    own, other = CALLS[call].sides(device, *copies), CALLS[call].sides(cuda, *inputs)
    return beside_twin(Case(own), cuda, other[OURS])


CALL_AND_DATA = {"call": "{call}", "data": "{data}"}
MEAN: dict[str, Where] = {"**mean**": {}}
CUB = Column("CUB / ours", ratio("CUB"))
PYTORCH = Column("PyTorch / ours", ratio("PyTorch"))
IN_COPIES = Column("ours / copy", ratio(OURS, over=COPY))


def on_gpu(name: str, calls: Sequence[str], *columns: Column, **more: Any) -> Table:
    where = {"suite": "group-gpu", "call": set(calls)}
    lines = CALL_AND_DATA if len(calls) > 1 else {"data": "{data}"}
    ours = Column("ours, ms", time("ms"))
    return Table(f"group-gpu-{name}", where, lines, [ours, *columns], **more)


GPU_TABLES = [
    on_gpu("unique", UNIQUE, PYTORCH, means=MEAN),
    on_gpu(
        "sums",
        SUMS,
        Column("atomics / ours", ratio(ATOMICS)),
        Column("deterministic / ours", ratio(DETERMINISTIC)),
        Column("`torch.bincount` / ours", ratio(BINCOUNT)),
        means={f"**mean of {call}**": {"call": call} for call in SUMS},
    ),
    on_gpu("bincount", ["bincount"], PYTORCH, means=MEAN),
    on_gpu("search", ["searchsorted"], PYTORCH, means=MEAN),
    on_gpu(
        "compact", ["compress", "run_lengths"], CUB, PYTORCH, charted=(CUB.heading, PYTORCH.heading)
    ),
    on_gpu("segments", SEGMENTED, IN_COPIES, PYTORCH),
    on_gpu("take", ["take"], IN_COPIES, PYTORCH),
]
OPENCL_TABLE = Table("group-gpu-opencl", {"suite": "group-gpu-opencl"}, CALL_AND_DATA, OVER_CUDA)
CPU_COLUMNS = [Column("1 thread, ms", time("ms", "ours on 1")), *NUMPY]
CPU_TABLE = Table("group-cpu", {"suite": "group-cpu"}, CALL_AND_DATA, CPU_COLUMNS)

SUITES = [
    Suite("group-gpu", "cuda", [2**26], rows, GPU_TABLES, groups.case),
    Suite("group-gpu-opencl", "opencl gpu", [2**26], opencl_rows, [OPENCL_TABLE], beside_cuda),
    Suite("group-cpu", "cpu", [2**24], rows, [CPU_TABLE], groups.case),
]
