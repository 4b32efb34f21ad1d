"""The sort across MPI ranks, beside one process's sorts of one shard and of the whole."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import sides
from ..cases import OURS, Case, Side
from ..devices import AbsentError, Cpu, Device, Shape, open_device
from ..native import Array
from ..suite import Row, Suite
from ..tables import Column, Table, fact, time

ALONE = f"{OURS} on one shard"
WHOLE = "one process"


class Ranks:
    """Processes of native/ranks.cpp, which end with the row."""

    def __init__(self, device: Device, count: int, *arguments: str) -> None:
        program = device.build.folder / "bin" / "benchmark_ranks"
        if not program.exists():
            raise AbsentError("the build has no MPI")
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(count)]
        self._process = device.row.enter_context(
            subprocess.Popen(
                [*launcher, str(program), device.id, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                bufsize=0,
            )
        )

    def ask(self, command: bytes) -> list[int]:
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(command)
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError("the ranks have ended")
        return [int(number) for number in answer.split()]


def across(device: Device, call: str, dtype: str, keys: str, shape: Shape, ranks: int) -> Case:
    """`shape` is that of a shard."""
    names = ["keys", "values"] if call == "sort_by_key" else ["keys"]
    whole = open_device(device.build, "cpu").keys(keys, [ranks * shape[0]], dtype)
    folder = Path(device.row.enter_context(tempfile.TemporaryDirectory()))
    whole.tofile(folder / "input")
    (folder / "keys").touch()
    (folder / "values").touch()
    group = Ranks(device, ranks, dtype, call, str(folder))
    facts: dict[str, float] = {}

    def outputs(_: object) -> list[Array]:
        shard = len(names) * whole.nbytes / ranks
        facts["host"], facts["device"] = (peak / shard for peak in group.ask(b"w"))
        return [device.upload(np.fromfile(folder / name, dtype)) for name in names]

    def local(x: Array, threads: int) -> Side:
        inputs = [device.upload(x)] * len(names)
        side = sides.in_place(device, inputs, lambda *y: device.bind(call, *y, 0, 0))
        return sides.on_threads(device, side, threads) if isinstance(device, Cpu) else side

    found = {
        OURS: Side(lambda: group.ask(b"s"), outputs, lambda: group.ask(b"l")),
        ALONE: replace(local(whole[: shape[0]], 1), outputs=lambda _: []),
        WHOLE: local(whole, ranks),
    }
    return Case(found, clock="wall", facts=facts)


def rows(size: int) -> Iterator[Row]:
    for call, dtype, keys in (
        ("sort", "uint32", "uniform"),
        ("sort", "uint64", "uniform"),
        ("sort", "float32", "normal"),
        ("sort_by_key", "uint32", "uniform"),
    ):
        yield dict(call=call, dtype=dtype, keys=keys, shape=(size,), ranks=4)


def table(name: str, *memory: Column) -> Table:
    lines = {"call": "`{call}`", "type": "{dtype}", "keys": "{ranks} × {size}"}
    columns = [
        Column("across ranks, ms", time("ms")),
        Column("one shard, ms", time("ms", ALONE)),
        Column("one process, ms", time("ms", WHOLE)),
        Column("host memory, in shards", fact("host")),
    ]
    return Table(name, {"suite": name}, lines, [*columns, *memory])


SUITES = [
    Suite("mpi-cpu", "cpu", [2**23], rows, [table("mpi-cpu")], across),
    Suite(
        "mpi-gpu",
        "cuda",
        [2**24],
        lambda size: list(rows(size))[:1],
        [table("mpi-gpu", Column("device memory", fact("device")))],
        across,
    ),
]
