"""Calls from Python, which allocate their results, beside C++ and beside PyTorch or NumPy."""

import importlib
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from .. import calls
from ..cases import OURS, Case, Side
from ..devices import AbsentError, Device, Shape
from ..suite import Row, Suite, fit
from ..tables import Column, Table, ratio, time

# The C++ call for each.
FUNCTIONS = {"sort": "sort_copy", "sort_with_indices": "sort_with_indices", "top_k": "top_k"}
CPP = f"{OURS} from C++"


def package(device: Device) -> Any:
    folder = device.build.folder / "python"
    if not list(folder.glob("stridewise/_native*.so")):
        raise AbsentError("the build has no Python package")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return importlib.import_module("stridewise")


def from_python(device: Device, call: str, shape: Shape, axis: int) -> Case:
    function = getattr(package(device), call)
    x = device.keys("normal", shape, "float32")
    found = calls.CALLS[FUNCTIONS[call]](device, x, axis)
    k = [min(50, shape[axis])] if call == "top_k" else []
    peers = {n: s for n, s in found.items() if n.startswith(("NumPy", "PyTorch"))}
    own = {OURS: Side(partial(function, x, *k, axis)), CPP: found[OURS]}
    return Case(own | peers, clock="wall")


def rows(size: int) -> Iterator[Row]:
    for shape, axis in ((1000,), 0), ((size,), 0), (fit(size, -1, 1024), 1):
        yield from (dict(call=call, shape=shape, axis=axis) for call in FUNCTIONS)


def suite(name: str, device: str, size: int, peer: str) -> Suite:
    columns = [
        Column("Python, µs", time("µs")),
        Column("C++, µs", time("µs", CPP)),
        Column(f"{peer} / Python", ratio()),
    ]
    table = Table(name, {"suite": name}, {"call": "`{call}`", "floats": "{layout}"}, columns)
    return Suite(name, device, [size], rows, [table], from_python)


SUITES = [suite("python-gpu", "cuda", 2**26, "PyTorch"), suite("python-cpu", "cpu", 2**22, "NumPy")]
