"""The devices that rows run on: their queues, their arrays and the keys in those."""

import ctypes
import importlib
import itertools
import math
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np

from .keys import LOGITS, WEIGHTS, are_integers, is_file, load_model
from .native import Array, Buffer, Build, Context, Work, type_of

Shape = Sequence[int]

# A new array is filled with one of these, so that two outputs that nobody wrote differ.
_POISON = itertools.cycle(range(1, 112))


class AbsentError(Exception):
    """This machine or this build lacks what a suite needs."""


class Device:
    """What all devices do. As it stands it is the CPU, whose arrays are NumPy's."""

    clock = "wall"
    framework: Any = np
    model = load_model()

    def __init__(self, build: Build, id: str, name: str, stream: int | None = None) -> None:
        self.build, self.id, self.name = build, id, name
        self.library = build.module("library")
        self.context = Context(None, stream)
        self.row = ExitStack()  # It is closed after each row.
        self.run("open_queue", id)
        self.finish = self.bind("finish")

    def bind(self, function: str, *arguments: Any, module: str = "library") -> Work:
        return self.build.module(module).bind(function, self.context, *arguments)

    def run(self, function: str, *arguments: Any) -> None:
        self.bind(function, *arguments)()

    def empty(self, shape: Shape, dtype: str) -> Array:
        room = np.full(math.prod(shape) * np.dtype(dtype).itemsize, next(_POISON), np.uint8)
        return room.view(dtype).reshape(shape)

    def empty_like(self, x: Array) -> Array:
        return self.empty(x.shape, type_of(x))

    def permuted(self, x: Array, axes: Shape) -> Array:
        return x.transpose(axes)

    def upload(self, host: Array) -> Array:
        own = self.empty_like(host)
        self.run("copy", host, own)
        return own

    def download(self, x: Array) -> Array:
        host = np.empty(x.shape, type_of(x))
        self.run("copy", x, host)
        return host

    def comparable(self, x: Array) -> Array:
        """`x` as an array that has `==`."""
        return x

    def keys(self, name: str, shape: Shape, dtype: str) -> Array:
        """Those of a distribution or of a file."""
        if is_file(name):
            return self.upload(np.load(name).reshape(shape))
        if name == WEIGHTS:
            return self.upload(self.model.weights[: math.prod(shape)].astype(dtype).reshape(shape))
        if "float16" in dtype:
            narrow = self.empty(shape, dtype)
            narrow[...] = self.keys(name, shape, "float32")
            return narrow
        if name == LOGITS:
            return self.upload(np.resize(self.model.logits, shape).astype(dtype))
        keys = self.empty(shape, dtype)
        self.run("generate", keys, name)
        if "float" in dtype and are_integers(name):
            # With their top two bits clear, floats are finite and in the order of their bits.
            bits = keys.view(getattr(self.framework, dtype.replace("float", "int")))
            bits >>= 2
            bits &= 2 ** (8 * keys.itemsize - 2) - 1
        return keys


class Cpu(Device):
    def __init__(self, build: Build, id: str, name: str) -> None:
        self.threads: int = build.module("library").functions.max_threads()
        super().__init__(build, id, f"{name}, {self.threads} threads")


class Cuda(Device):
    """Its arrays are PyTorch's, and its queue is on PyTorch's current stream."""

    clock = "graph"

    def __init__(self, build: Build, id: str, name: str) -> None:
        self.framework = torch = importlib.import_module("torch")
        torch.cuda.set_stream(stream := torch.cuda.Stream())
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        driver = subprocess.check_output(query, text=True).split()[0]
        toolkit = build.module("library").version("cuda_version", 1000, 10)
        super().__init__(build, id, f"{name}, CUDA {toolkit}, driver {driver}", stream.cuda_stream)
        self.gpu = torch.cuda.get_device_properties(id)
        self._flood = self.empty([5 * self.gpu.L2_cache_size // 4], "int32")

    def flush_cache(self) -> None:
        """It reads, so that no dirty line is left for the timed work to write back."""
        self._flood.amax()

    def release_memory(self) -> None:
        """PyTorch keeps that of past graphs, and cannot free it while it captures the next."""
        if self.framework.cuda.memory_reserved() > self.gpu.total_memory // 2:
            self.framework.cuda.empty_cache()

    def empty(self, shape: Shape, dtype: str) -> Array:
        torch = self.framework
        room = torch.empty(tuple(shape), dtype=getattr(torch, dtype), device=self.id)
        room.view(-1).view(torch.uint8).fill_(next(_POISON))
        return room

    def permuted(self, x: Array, axes: Shape) -> Array:
        return x.permute(axes)

    def comparable(self, x: Array) -> Array:
        """PyTorch computes little with unsigned integers, so they are taken as signed."""
        return x.view(getattr(self.framework, type_of(x).removeprefix("u")))


class OpenCl(Device):
    """Its arrays are buffers that last until the end of the row."""

    framework = None

    def empty(self, shape: Shape, dtype: str) -> Array:
        model = np.empty(shape, dtype)
        owner, handle = ctypes.c_void_p(), ctypes.c_void_p()
        size = ctypes.c_int64(model.nbytes)
        self.run("allocate_buffer", size, ctypes.byref(owner), ctypes.byref(handle))
        self.row.callback(self.library.functions.free_buffer, owner)
        self.run("fill", Buffer(handle.value or 0, "uint8", [model.nbytes], [1]), next(_POISON))
        return Buffer(handle.value or 0, dtype, model.shape, model.strides)

    def comparable(self, x: Array) -> Array:
        return self.download(x) if isinstance(x, Buffer) else x

    def keys(self, name: str, shape: Shape, dtype: str) -> Array:
        if name in (WEIGHTS, LOGITS):
            return super().keys(name, shape, dtype)
        return self.upload(open_device(self.build, "cpu").keys(name, shape, dtype))


@cache
def open_device(build: Build, role: str) -> Device:
    """The first device in a role: "cpu", "cuda", "opencl gpu" or "opencl cpu"."""
    library = build.module("library")
    lines = library.text("list_devices").splitlines()
    names = {id: name for id, _, name in (line.partition(" ") for line in lines)}
    ids = list(names)
    before, after = ids[: ids.index("cpu")], ids[ids.index("cpu") + 1 :]
    kind, candidates = {
        "cpu": (Cpu, ["cpu"]),
        "cuda": (Cuda, [id for id in before if id.startswith("cuda")]),
        "opencl gpu": (OpenCl, [id for id in before if id.startswith("opencl")]),
        "opencl cpu": (OpenCl, after),
    }[role]
    if not candidates:
        raise AbsentError(f"there is no {role} device")
    device: Device = kind(build, candidates[0], names[candidates[0]])
    return device
