"""Each kind of array that the package takes, made from NumPy's and turned back."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest

import stridewise as sw


@dataclass
class Kind:
    name: str
    make: Callable
    back: Callable
    # More arguments for every call.
    options: dict = field(default_factory=dict)
    writable: bool = True

    def all_types(self):
        """The mode in which the framework has all of NumPy's types."""
        return pytest.importorskip("jax").enable_x64(True) if self.name == "jax" else nullcontext()


class Producer:
    """Offers nothing but DLPack, and the way to make more of its kind."""

    def __init__(self, array, from_dlpack):
        self.array = array
        self.convert = from_dlpack
        self.streams = []

    def __dlpack__(self, **arguments):
        self.streams.append(arguments.get("stream"))
        return self.array.__dlpack__(**arguments)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __array_namespace__(self):
        return self

    def from_dlpack(self, other):
        return Producer(self.convert(other), self.convert)


def need(device):
    if device not in sw.devices():
        assert device not in os.environ.get("STRIDEWISE_TEST_DEVICES", "").split(",")
        pytest.skip(f"there is no {device}")


def numpy_on(device):
    need(device)
    return Kind("numpy", np.array, np.asarray, {"device": device})


def torch_on(device):
    need(device)
    torch = pytest.importorskip("torch")
    return Kind(
        "torch", lambda x: torch.tensor(np.array(x), device=device), lambda x: x.cpu().numpy()
    )


def cupy_kind():
    need("cuda:0")
    cupy = pytest.importorskip("cupy")
    return Kind("cupy", cupy.array, cupy.asnumpy)


def jax_on(device):
    need(device)
    jax = pytest.importorskip("jax")
    try:
        place = jax.devices(device.partition(":")[0])[0]
    except RuntimeError:
        pytest.skip(f"JAX has no {device}")

    def make(x):
        with jax.enable_x64(True):
            return jax.device_put(np.array(x), place)

    return Kind("jax", make, np.asarray, writable=False)


def producer_on(device):
    inner = Kind("numpy", np.array, np.asarray) if device == "cpu" else torch_on(device)
    convert = (np if device == "cpu" else pytest.importorskip("torch")).from_dlpack
    return Kind("dlpack", lambda x: Producer(inner.make(x), convert), lambda x: inner.back(x.array))


KINDS = {
    "numpy": lambda: Kind("numpy", np.array, np.asarray),
    "numpy-to-cuda": partial(numpy_on, "cuda:0"),
    "numpy-to-opencl": partial(numpy_on, "opencl:0"),
    "torch-cpu": partial(torch_on, "cpu"),
    "torch-cuda": partial(torch_on, "cuda:0"),
    "cupy": cupy_kind,
    "jax-cpu": partial(jax_on, "cpu"),
    "jax-cuda": partial(jax_on, "cuda:0"),
    "dlpack-cpu": partial(producer_on, "cpu"),
    "dlpack-cuda": partial(producer_on, "cuda:0"),
}

# For a test of many kernels, each of which OpenCL would take seconds to build.
without_opencl = pytest.mark.parametrize(
    "kind", [name for name in KINDS if "opencl" not in name], indirect=True
)
