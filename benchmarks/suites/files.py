"""The command's sort of a file, whole and in pieces, beside NumPy's load, sort and save."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..cases import OURS, Case, Side
from ..devices import AbsentError, Device, Shape
from ..native import Work
from ..sides import framework_name
from ..suite import Row, Suite
from ..tables import Column, Table, ratio, time


def sort_file(device: Device, shape: Shape, memory: str) -> Case:
    program = device.build.folder / "bin" / "stridewise"
    if not program.exists():
        raise AbsentError("the build has no command")
    folder = Path(device.row.enter_context(tempfile.TemporaryDirectory()))
    source, target = folder / "keys.npy", folder / "sorted.npy"
    np.save(source, device.keys("uniform", shape, "int64"))
    command = [program, "sort", source, "-o", target, "--device", "cpu", "--memory", memory]

    def with_numpy() -> None:
        keys = np.load(source)
        keys.sort()
        with target.open("wb") as file:
            np.save(file, keys)
            file.flush()
            os.fsync(file.fileno())  # As the command does.

    def side(work: Work) -> Side:
        return Side(work, lambda _: [np.load(target)], lambda: target.unlink(missing_ok=True))

    ours = side(lambda: subprocess.run(list(map(str, command)), check=True))
    return Case({OURS: ours, framework_name(device): side(with_numpy)})


def rows(size: int) -> Iterator[Row]:
    return (dict(shape=(size,), memory=memory) for memory in ("1G", "64M", "10M"))


TABLE = Table(
    "files-cpu",
    {"suite": "files-cpu"},
    {"int64 keys": "{size}", "`--memory`": "`{memory}`"},
    [Column("seconds", time("s")), Column("NumPy / ours", ratio())],
)

SUITES = [Suite("files-cpu", "cpu", [2**24], rows, [TABLE], sort_file)]
