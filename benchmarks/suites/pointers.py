"""Kernels written with the library's pointers, views and launches, beside twins with raw ones."""

from collections.abc import Iterator
from functools import partial

from ..cases import OURS, Case, Side
from ..devices import Device, Shape
from ..sides import writing
from ..suite import Row, Suite
from ..tables import Column, Table, ratio, time

# As native/pointers.cu names them.
KERNELS = (
    "`strided_ptr`",
    "`pitched_ptr`",
    "`pitched_ptr`, made by each thread",
    "`load_ptr`, streaming",
    "`store_ptr`, write-through",
    "`strided_ptr` over `load_ptr`",
    "`byte_ptr::load`, unaligned",
    "`byte_ptr::as`",
    "`view`, rank 2",
    "`view`, a loop over each column",
    "`for_each_index`, rank 1",
    "`for_each_index`, rank 2",
    "`for_each_index`, rank 3",
)


def twins(device: Device, kernel: str, shape: Shape, clock: str) -> Case:
    launches = 200 if clock == "host" else 20
    source = device.keys("normal", [2 * shape[0]], "float32")

    def side(raw: bool) -> Side:
        out = device.empty(shape, "float32").zero_()  # One kernel writes only a part.
        work = device.bind("pointer_kernel", kernel, raw, launches, source, out)
        return Side(work, lambda _: [out])

    return Case({OURS: side(False), "raw": side(True)}, calls=launches, clock=clock)


def twin_rows(size: int) -> Iterator[Row]:
    yield from (dict(kernel=kernel, shape=(size,), clock="graph") for kernel in KERNELS)
    for kernel in "`view`, rank 2", "`for_each_index`, rank 2":
        yield dict(kernel=kernel, shape=(2**17,), clock="host")


def hints(device: Device, kibibytes: int, shape: Shape) -> Case:
    table = device.keys("normal", [256 * kibibytes], "float32")
    places = device.keys("uniform", shape, "uint32")

    def side(hinted: bool) -> Side:
        call = partial(device.bind, "table_look_up", hinted, table, places)
        return writing(device, [(shape, "float32")], call)

    return Case({OURS: side(True), "plain": side(False)})


def hint_rows(size: int) -> Iterator[Row]:
    return (dict(kibibytes=n, shape=(size,)) for n in (64, 256, 8192, 32768, 65536))


KERNEL_TABLE = Table(
    "pointer-gpu-kernels",
    {"suite": "pointer-gpu", "clock": "graph"},
    {"kernel": "{kernel}"},
    [Column("{size} floats, µs", time("µs")), Column("raw / ours", ratio())],
    across="{size}",
)
LAUNCH_TABLE = Table(
    "pointer-gpu-launches",
    {"suite": "pointer-gpu", "clock": "host"},
    {"kernel": "{kernel}"},
    [Column("host, µs", time("µs")), Column("`<<<>>>`, µs", time("µs", "raw"))],
)
HINT_TABLE = Table(
    "pointer-gpu-hints",
    {"suite": "pointer-hints"},
    {"table, KiB": "{kibibytes}", "look-ups": "{size}"},
    [Column("hinted, µs", time("µs")), Column("plain / hinted", ratio())],
)

SUITES = [
    Suite("pointer-gpu", "cuda", [2**21, 2**26], twin_rows, [KERNEL_TABLE, LAUNCH_TABLE], twins),
    Suite("pointer-hints", "cuda", [2**26], hint_rows, [HINT_TABLE], hints),
]
