"""Producers that offer nothing but DLPack, and the tensors that we give to consumers."""

import ctypes

import numpy as np
import pytest
from kinds import KINDS, Producer
from numpy.testing import assert_array_equal
from tensors import COPIED, READ_ONLY, Legacy, Versioned, VersionedTensor, capsule_name, pointer_in

import stridewise as sw

each_version = pytest.mark.parametrize("make", [Legacy, Versioned])


@each_version
def test_the_byte_offset_counts(make):
    x = make([9, 8, 3, 1], (2,), byte_offset=8)
    assert_array_equal(sw.sort(x), np.int32([1, 3]), strict=True)
    sw.sort(x, out=x)
    assert_array_equal(x.memory, [9, 8, 1, 3])


@each_version
def test_null_strides_mean_row_major(make):
    assert_array_equal(sw.sort(make([3, 2, 1, 6, 5, 4], (2, 3))), [[1, 2, 3], [4, 5, 6]])


@each_version
def test_strides_count_elements(make):
    assert sw.copy(make(range(6), (2, 3), (1, -2), byte_offset=16)).tolist() == [
        [4, 2, 0],
        [5, 3, 1],
    ]
    assert sw.sort(make([2, 1], (1, 2), (2**63 - 1, 1))).tolist() == [[1, 2]]


@each_version
def test_a_scalar_needs_no_shape_and_an_empty_tensor_no_data(make):
    assert sw.copy(make([7], None, ndim=0)).tolist() == 7
    assert sw.sort(make([], (3, 0), data=None)).shape == (3, 0)


@pytest.mark.parametrize("pinned", [3, 11])
def test_pinned_memory_is_on_the_host(pinned):
    assert sw.sort(Versioned([2, 1], (2,), says=(pinned, 0))).tolist() == [1, 2]


@each_version
def test_the_capsule_is_marked_and_the_deleter_called_once(make):
    x = make([2, 1], (2,))
    sw.sort(x)
    assert [capsule_name(capsule) for capsule in x.capsules] == [b"used_" + x.name]
    assert x.deletions == 1
    with pytest.raises(TypeError, match="x.__dlpack__ did not return an unused"):
        sw.sort(type("Again", (make,), {"__dlpack__": lambda *_, **__: x.capsules[0]})([1], (1,)))
    assert x.deletions == 1


@each_version
def test_the_deleter_may_be_null(make):
    x = make([2, 1], (2,))
    x.managed.deleter = type(x.managed.deleter)()
    assert sw.sort(x).tolist() == [1, 2]


REFUSALS = [
    ({"lanes": 2}, TypeError, "x has the DLPack type with code 0, 32 bits and 2 lanes"),
    ({"bits": 4}, TypeError, "4 bits"),
    ({"code": 3}, TypeError, "code 3"),
    ({"code": 10, "bits": 8}, TypeError, "x has a float8 type"),
    ({"device": (10, 0), "says": (1, 0)}, ValueError, "no ROCm back end"),
    ({"device": (7, 0), "says": (1, 0)}, ValueError, "DLPack's type 7"),
    ({"device": (2, 1), "says": (1, 0)}, ValueError, "on cpu, but gave a tensor on cuda:1"),
    ({"ndim": -1}, ValueError, "x has rank -1"),
    ({"shape": (1,) * 33}, ValueError, "x has rank 33"),
    ({"shape": None, "ndim": 1}, ValueError, "its shape is null"),
    ({"data": None}, ValueError, "its data is null"),
    ({"shape": (-2,)}, ValueError, "negative"),
    ({"byte_offset": 2**64 - 4}, ValueError, "x has byte_offset 18446744073709551612"),
    ({"strides": (2**62 + 1,)}, ValueError, "x has a stride of 4611686018427387905 elements"),
    ({"strides": (-(2**63),)}, ValueError, "which in bytes exceeds 63 bits"),
    ({"shape": (2**32, 2**32)}, ValueError, "bits"),
    ({"shape": (2**32, 2**32), "strides": (0, 0)}, ValueError, "bits"),
    ({"shape": (2**62,), "strides": (0,)}, ValueError, "bits"),
    ({"shape": (9,), "strides": (2**60,)}, ValueError, "bits"),
]


@each_version
@pytest.mark.parametrize(("fields", "error", "text"), REFUSALS, ids=[str(r[0]) for r in REFUSALS])
def test_a_bad_tensor_is_refused_and_deleted(make, fields, error, text):
    x = make([2, 1], **{"shape": (2,)} | fields)
    with pytest.raises(error, match=text):
        sw.sort(x)
    assert x.deletions == 1


def test_another_device_is_refused_before_it_is_asked_for_a_tensor():
    x = Versioned([1], (1,), device=(4, 0))
    with pytest.raises(ValueError, match="DLPack's type 4"):
        sw.sort(x)
    assert not x.capsules


def test_a_producer_on_the_host_is_asked_for_version_1_with_no_copy_and_no_stream():
    x = Versioned([2, 1], (2,))
    sw.sort(x)
    assert x.arguments == {"max_version": (1, 0), "copy": False}


def test_any_minor_version_is_read_but_no_other_major_one():
    assert sw.sort(Versioned([2, 1], (2,), version=(1, 99))).tolist() == [1, 2]
    x = Versioned([2, 1], (2,), version=(2, 0))
    with pytest.raises(ValueError, match=r"x is a tensor of DLPack 2\.0"):
        sw.sort(x)
    assert x.deletions == 1


@pytest.mark.parametrize(("flags", "text"), [(READ_ONLY, "is read-only"), (COPIED, "gave a copy")])
def test_a_copy_or_a_read_only_tensor_is_an_input_only(flags, text):
    x = Versioned([2, 1], (2,), flags=flags)
    assert sw.sort(x).tolist() == [1, 2]
    with pytest.raises(ValueError, match=f"out {text}"):
        sw.sort(x, out=x)
    assert (x.memory.tolist(), x.deletions) == ([2, 1], 3)


def test_numpys_own_read_only_flag_is_obeyed():
    pytest.importorskip("numpy", "2.1")
    x = KINDS["dlpack-cpu"]().make([2, 1])
    x.array.flags.writeable = False
    assert_array_equal(sw.sort(x).array, [1, 2])
    with pytest.raises(ValueError, match="out is read-only"):
        sw.sort(x, out=x)


def test_a_producer_that_cannot_share_is_quoted():
    with pytest.raises(ValueError, match="x cannot be shared through DLPack: .*byte order"):
        sw.sort(Producer(np.zeros(2, np.dtype("i4").newbyteorder()), np.from_dlpack))


def test_a_result_is_exported_in_either_version():
    def exported(x):
        return sw.sort(Producer(x, lambda result: result)).array

    result = exported(np.int32([[3, 1, 2]]))
    assert result.__dlpack_device__() == (1, 0)
    assert capsule_name(result.__dlpack__()) == Legacy.name
    capsule = result.__dlpack__(max_version=(1, 0))
    del result
    managed = VersionedTensor.from_address(pointer_in(capsule, Versioned.name))
    tensor = managed.tensor
    assert (managed.version[0], managed.flags) == (1, 0)
    assert (tensor.data % 256, tensor.byte_offset) == (0, 0)
    assert (tensor.ndim, tensor.shape[:2], tensor.strides[:2]) == (2, [1, 3], [3, 1])
    assert (ctypes.c_int32 * 3).from_address(tensor.data)[:] == [1, 2, 3]

    capsule = exported(np.int32([])).__dlpack__(max_version=(1, 0))
    assert VersionedTensor.from_address(pointer_in(capsule, Versioned.name)).tensor.data is None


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
