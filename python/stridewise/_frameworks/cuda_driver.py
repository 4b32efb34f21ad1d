"""Asks CUDA's driver what `__cuda_array_interface__` leaves unsaid: whose memory an address is."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CDLL, addressof, byref, c_char_p, c_int, c_uint64, c_void_p
from typing import NamedTuple

# Of CUpointer_attribute.
_CONTEXT, _MEMORY_TYPE, _DEVICE_ORDINAL = 1, 2, 9


class Place(NamedTuple):
    gpu: int
    # None for memory that every context shares, such as a pool's.
    context: int | None


@functools.cache
def _driver() -> CDLL:
    try:
        driver = CDLL("libcuda.so.1")
    except OSError as problem:
        raise RuntimeError("a CUDA array needs NVIDIA's driver, which is missing") from problem
    _check(driver, "cuInit", driver.cuInit(0))
    return driver


def _check(driver: CDLL, function: str, status: int) -> None:
    if status != 0:
        text = c_char_p()
        driver.cuGetErrorString(status, byref(text))
        raise RuntimeError(f"CUDA failed in {function}: {(text.value or b'unknown').decode()}")


def _call(function: str, *arguments: object) -> None:
    driver = _driver()
    _check(driver, function, getattr(driver, function)(*arguments))


def place_of(address: int) -> Place | None:
    """None unless that is device, managed or pinned memory."""
    context, memory_type, gpu = c_void_p(), c_int(), c_int()
    asked = (c_int * 3)(_CONTEXT, _MEMORY_TYPE, _DEVICE_ORDINAL)
    answers = (c_void_p * 3)(*map(addressof, (context, memory_type, gpu)))
    _call("cuPointerGetAttributes", 3, asked, answers, c_uint64(address))
    return Place(gpu.value, context.value) if memory_type.value else None


def current_place() -> Place | None:
    """None if this thread has no current context."""
    context, gpu = c_void_p(), c_int()
    _call("cuCtxGetCurrent", byref(context))
    if context.value is None:
        return None
    _call("cuCtxGetDevice", byref(gpu))
    return Place(gpu.value, context.value)


@functools.cache
def primary_context(gpu: int) -> int | None:
    """It is never released, as in the library itself."""
    device, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(device), gpu)
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context.value


@contextmanager
def in_primary_context(gpu: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", c_void_p(primary_context(gpu)))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


def is_capturing(stream: int) -> bool:
    status = c_int()
    _call("cuStreamIsCapturing", c_void_p(stream), byref(status))
    return status.value != 0


def wait_for_stream(stream: int) -> None:
    _call("cuStreamSynchronize", c_void_p(stream))


def wait_for_context() -> None:
    """Waits for every stream of the current context."""
    _call("cuCtxSynchronize")
