"""Producers that offer nothing but DLPack."""

import ctypes

import numpy as np
import pytest
from kinds import KINDS
from numpy.testing import assert_array_equal

import stridewise as sw


class Tensor(ctypes.Structure):
    """DLPack's DLManagedTensor, with no version."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


class Old:
    """Exports int32 with null strides, and takes none of the newer arguments."""

    def __init__(self, values, shape, byte_offset=0, device=1, lanes=1):
        self.memory = np.array(values, np.int32)
        extents = (ctypes.c_int64 * len(shape))(*shape)
        address = self.memory.ctypes.data
        self.tensor = Tensor(
            address, (device, 0), len(shape), 0, 32, lanes, extents, None, byte_offset
        )

    def __dlpack_device__(self):
        return tuple(self.tensor.device)

    def __dlpack__(self, stream=None):
        signature = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
        )
        new_capsule = signature(("PyCapsule_New", ctypes.pythonapi))
        return new_capsule(ctypes.addressof(self.tensor), b"dltensor", None)


def test_the_byte_offset_counts():
    x = Old([9, 8, 3, 1], (2,), byte_offset=8)
    assert_array_equal(sw.sort(x), np.int32([1, 3]), strict=True)
    sw.sort(x, out=x)
    assert_array_equal(x.memory, [9, 8, 1, 3])


def test_null_strides_mean_row_major():
    assert_array_equal(sw.sort(Old([3, 2, 1, 6, 5, 4], (2, 3))), [[1, 2, 3], [4, 5, 6]])


def test_other_devices_and_types_are_refused():
    with pytest.raises(ValueError, match="DLPack's type 7"):
        sw.sort(Old([1], (1,), device=7))
    with pytest.raises(TypeError, match="2 lanes"):
        sw.sort(Old([1, 2], (1,), lanes=2))


def test_the_read_only_flag_is_obeyed():
    pytest.importorskip("numpy", "2.1")
    x = KINDS["dlpack-cpu"]().make([2, 1])
    x.array.flags.writeable = False
    assert_array_equal(sw.sort(x).array, [1, 2])
    with pytest.raises(ValueError, match="out is read-only"):
        sw.sort(x, out=x)


def test_a_gpu_producer_is_given_the_stream_to_make_wait(torch):
    x = KINDS["dlpack-cuda"]().make([0, 0, 0])
    late = torch.tensor([3, 1, 2], device="cuda")
    sw.sort(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        x.array.copy_(late)
        assert sw.sort(x).array.tolist() == [1, 2, 3]
    assert None not in x.streams
