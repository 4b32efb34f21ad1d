"""Arrays that offer only `__cuda_array_interface__`."""

import ctypes
import gc
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from kinds import need
from numpy.testing import assert_array_equal

import stridewise as sw
from stridewise._frameworks.cuda_arrays import CudaArrays

RECORDS = np.array([(1, 0.5), (2, 1.5), (3, 2.5)], "i4,f4")
# It writes n - i to x[i], after about a quarter of a second.
LATE_KERNEL = """
extern "C" __global__ void late(int* x, int n) {
  for (long long start = clock64(); clock64() - start < 500000000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = n - i;
}"""


def bare(array, **changes):
    """Offers nothing but the interface. That of a NumPy array describes the host's memory."""
    own = getattr(array, "__cuda_array_interface__", None) or array.__array_interface__
    return SimpleNamespace(owner=array, __cuda_array_interface__={**own, **changes})


def typed(array):
    return SimpleNamespace(**vars(bare(array)), dtype=array.dtype)


@dataclass
class Producer:
    make: Callable
    back: Callable
    # The package's own class, if it has one.
    result_type: type | None = None


@pytest.fixture
def host(monkeypatch):
    """The host's memory stands in for a GPU's, so that all but the driver's part runs anywhere."""
    monkeypatch.setattr(CudaArrays, "gpu", lambda *_: None)
    monkeypatch.setattr(CudaArrays, "wait_for_producer", lambda *_: None)

    def back(x):
        interface = x.__cuda_array_interface__
        if 0 in interface["shape"]:
            return np.empty(interface["shape"], interface["typestr"])
        return np.array(SimpleNamespace(__array_interface__=interface))

    return Producer(lambda x: bare(np.array(x)), back)


@pytest.fixture
def cupy():
    need("cuda:0")
    return pytest.importorskip("cupy")


@pytest.fixture
def wrapper(cupy):
    return Producer(lambda x: bare(cupy.array(x)), lambda x: cupy.asarray(x).get())


@pytest.fixture
def numba():
    need("cuda:0")
    cuda = pytest.importorskip("numba.cuda")
    return Producer(
        lambda x: cuda.to_device(np.array(x)),
        lambda x: x.copy_to_host(),
        cuda.devicearray.DeviceNDArray,
    )


@pytest.fixture(scope="module")
def pycuda_context():
    """As `pycuda.autoinit` makes, but current only in the tests that ask for it."""
    need("cuda:0")
    driver = pytest.importorskip("pycuda.driver")
    driver.init()
    context = driver.Device(0).make_context()
    context.pop()
    yield context
    gc.collect()
    context.detach()


@pytest.fixture
def pycuda(pycuda_context):
    gpuarray = pytest.importorskip("pycuda.gpuarray")
    pycuda_context.push()
    yield Producer(lambda x: gpuarray.to_gpu(np.array(x)), lambda x: x.get(), gpuarray.GPUArray)
    pycuda_context.pop()


@pytest.fixture(params=["host", "wrapper", "numba", "pycuda"])
def producer(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"version": 4}, ValueError, "x has interface version 4, which must be from 0 to 3"),
        ({"mask": bare(np.ones(2, bool))}, TypeError, "x has a mask"),
        ({"typestr": ">i4"}, TypeError, "must have the native byte order"),
        ({"typestr": "|O"}, TypeError, "x holds Python objects"),
        ({"typestr": "<q7"}, TypeError, "'<q7', which NumPy does not know"),
        ({"typestr": None}, TypeError, "None, which NumPy does not know"),
        ({"typestr": "|V4"}, TypeError, "must also have that type as a NumPy dtype"),
        ({"typestr": "<M8[s]"}, TypeError, "must also have that type as a NumPy dtype"),
        ({"shape": 2}, TypeError, "x has extents 2, which must be a tuple"),
        ({"shape": (-2,)}, ValueError, "x has extent -2"),
        ({"shape": (2.0,)}, TypeError, "x has extent 2.0, which must be an integer"),
        ({"strides": (4, 4)}, ValueError, r"x has shape \(2,\) but strides \(4, 4\)"),
        ({"strides": (2**63,)}, ValueError, "x has stride 9223372036854775808"),
        ({"data": 64}, TypeError, "must be an address and a read-only flag"),
        ({"data": (0, False)}, ValueError, "x has elements, but its address is null"),
        ({"stream": "default"}, TypeError, "x has stream 'default'"),
    ],
)
def test_a_bad_interface_is_refused_before_the_driver_is_asked(changes, error, message):
    with pytest.raises(error, match=message):
        sw.sort(bare(np.zeros(2, "i4"), **changes))


def test_an_interface_must_be_whole():
    with pytest.raises(TypeError, match="x.__cuda_array_interface__ must be a dict"):
        sw.sort(SimpleNamespace(__cuda_array_interface__=[]))
    with pytest.raises(TypeError, match="x.__cuda_array_interface__ has no 'typestr'"):
        sw.sort(SimpleNamespace(__cuda_array_interface__={"shape": (2,)}))


def test_a_missing_driver_is_named():
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        with pytest.raises(RuntimeError, match="needs NVIDIA's driver"):
            sw.sort(bare(np.zeros(2)))
    else:
        pytest.skip("there is a driver")


def test_results_are_arrays_that_the_producer_can_use(producer):
    source = np.random.default_rng(0).standard_normal((3, 100_000), np.float32)
    x = producer.make(source)
    values, positions = sw.sort_with_indices(x)
    assert producer.result_type in (None, type(values))
    again = sw.take_along_axis(x, positions)
    assert_array_equal(producer.back(x), source)
    del x
    gc.collect()
    assert_array_equal(producer.back(values), np.sort(source), strict=True)
    assert_array_equal(producer.back(positions), np.argsort(source, kind="stable"), strict=True)
    assert_array_equal(producer.back(again), np.sort(source))


def test_writing_in_place(producer):
    keys, values = producer.make([3, 1, 2]), producer.make([[1, 2], [3, 4], [5, 6]])
    sw.sort_by_key(keys, values)
    assert producer.back(values).tolist() == [[3, 4], [5, 6], [1, 2]]
    assert sw.sort(keys, descending=True, out=keys) is keys
    sw.scatter(keys, [0], 7)
    assert producer.back(keys).tolist() == [7, 2, 1]


@pytest.mark.parametrize("source", [[7, 3, 7, 5], [4, 4, 4, 4, 4], [2, 1]])
def test_results_whose_size_depends_on_the_data(producer, source):
    results = sw.unique(producer.make(source), return_counts=True)
    for got, expected in zip(results, np.unique(source, return_counts=True), strict=True):
        assert_array_equal(producer.back(got), expected, strict=True)


def test_empty_arrays_and_rank_0(producer):
    assert producer.back(sw.sort(producer.make(np.zeros((3, 0))))).shape == (3, 0)
    assert producer.back(sw.flatnonzero(producer.make([0, 0]))).shape == (0,)
    total = sw.reduce(producer.make(np.int8([100, 100])), "sum")
    assert_array_equal(producer.back(total), np.array(200), strict=True)
    assert_array_equal(producer.back(sw.copy(total)), np.array(200), strict=True)


def test_a_bad_index_is_raised_by_the_call(producer):
    with pytest.raises(IndexError, match="indices holds 9"):
        sw.take(producer.make([1, 2, 3]), producer.make([9]))


def test_strides_in_bytes_of_any_sign(host):
    table = np.arange(24.0).reshape(4, 6)
    for part in (table[::-1, 1::2], table.T, np.broadcast_to(table[0], (2, 6))):
        assert_array_equal(host.back(sw.sort(bare(part), 0)), np.sort(part, 0))


def test_an_array_that_is_too_large_is_refused(host):
    with pytest.raises(ValueError, match="exceeds 63 bits"):
        sw.sort(bare(np.zeros(2), shape=(2**40, 2**40, 2**40)))


def test_a_read_only_array_is_only_read(host):
    source = np.array([2, 1])
    source.flags.writeable = False
    assert host.back(sw.sort(bare(source))).tolist() == [1, 2]
    with pytest.raises(ValueError, match="out is read-only"):
        sw.sort(bare(source), out=bare(source))


def test_records_and_times_keep_their_type(host):
    assert_array_equal(host.back(sw.take(typed(RECORDS), [2, 0])), RECORDS[[2, 0]], strict=True)
    days = np.array([5, "NaT", 2], "M8[D]")
    assert_array_equal(host.back(sw.sort(typed(days))), np.sort(days), strict=True)
    with pytest.raises(TypeError, match="which Stridewise can only move"):
        sw.sort(typed(RECORDS))
    with pytest.raises(TypeError, match="values has gaps"):
        sw.sort_by_key(host.make([2, 1, 0]), typed(RECORDS.copy()[["f0"]]))


def test_a_result_is_no_sequence(host):
    with pytest.raises(TypeError, match="wrap it with cupy.asarray"):
        list(sw.sort(host.make([2, 1])))


def test_one_object_of_a_class_may_have_the_interface_and_another_not(host):
    with pytest.raises(TypeError, match="x holds Python objects"):
        sw.copy(SimpleNamespace())
    assert host.back(sw.copy(host.make([2, 1]))).tolist() == [2, 1]


def test_strides_on_a_gpu(cupy, wrapper):
    source = np.random.default_rng(0).random((50, 60))
    part = bare(cupy.array(source)[40:3:-2, ::-1])
    assert_array_equal(wrapper.back(sw.sort(part, 0)), np.sort(source[40:3:-2, ::-1], 0))


@pytest.mark.parametrize("changes", [{}, {"stream": None}, {"version": 2, "stream": None}])
def test_a_call_waits_for_the_producer(cupy, wrapper, changes):
    late = cupy.RawKernel(LATE_KERNEL, "late")
    x, out = cupy.zeros(1000, "i4"), cupy.zeros(1000, "i4")
    # The first call loads kernels, and so waits anyway. So would the allocation of a result.
    sw.sort(bare(x), out=bare(out))
    with cupy.cuda.Stream(non_blocking=True):
        late((1,), (32,), (x, np.int32(1000)))
        sw.sort(bare(x, **changes), out=bare(out, **changes))
    assert_array_equal(out.get(), np.arange(1, 1001))


def test_a_graph_capture_is_refused_and_survives(cupy):
    x = cupy.zeros(4)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        sw.sort(bare(x))
        stream.begin_capture()
        with pytest.raises(ValueError, match="the stream of x is being captured"):
            sw.sort(bare(x))
        stream.end_capture()


@pytest.mark.parametrize("allocate", ["malloc_managed", "malloc_async"])
def test_managed_memory_and_that_of_a_pool(cupy, wrapper, allocate):
    with cupy.cuda.using_allocator(getattr(cupy.cuda, allocate)):
        x = wrapper.make([3, 1, 2])
    assert wrapper.back(sw.sort(x)).tolist() == [1, 2, 3]


def test_host_memory_must_be_pinned(cupy, wrapper):
    pinned = np.frombuffer(cupy.cuda.alloc_pinned_memory(24), "i8", 3)
    pinned[:] = 3, 1, 2
    assert wrapper.back(sw.sort(bare(pinned))).tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="which is not device, managed or pinned memory"):
        sw.sort(bare(pinned.copy()))


def test_pytorch_takes_a_result(wrapper, torch):
    assert torch.as_tensor(sw.sort(wrapper.make([2, 1])), device="cuda").tolist() == [1, 2]


def test_numbas_views_streams_and_records(numba):
    cuda = sys.modules["numba.cuda"]
    table = np.random.default_rng(0).random((4, 6))
    x = cuda.to_device(table, stream=cuda.stream())
    assert_array_equal(numba.back(sw.sort(x[1:, ::2], 0)), np.sort(table[1:, ::2], 0))
    repeated = np.broadcast_to(table[0], (3, 6))
    assert_array_equal(numba.back(sw.sort(cuda.to_device(repeated))), np.sort(repeated))
    taken = sw.take(cuda.to_device(RECORDS), [2, 0])
    assert_array_equal(numba.back(taken), RECORDS[[2, 0]], strict=True)


def test_a_call_waits_for_all_of_pycudas_streams(pycuda):
    from pycuda.compiler import SourceModule
    from pycuda.driver import Stream

    late = SourceModule(LATE_KERNEL, no_extern_c=True).get_function("late")
    x, out = pycuda.make(np.zeros(1000, "i4")), pycuda.make(np.zeros(1000, "i4"))
    sw.sort(x, out=out)
    non_blocking = Stream(1)
    late(x, np.int32(1000), block=(32, 1, 1), grid=(1, 1), stream=non_blocking)
    sw.sort(x, out=out)
    assert_array_equal(out.get(), np.arange(1, 1001))


def test_pycudas_lack_of_memory_is_a_memory_error(pycuda):
    one = pycuda.make([1])
    repeated = type(one)((2**40,), one.dtype, gpudata=one.gpudata, strides=(0,))
    with pytest.raises(MemoryError, match="PyCUDA has no room"):
        sw.copy(repeated)


def test_memory_of_another_context_is_refused(pycuda):
    x = pycuda.make([2, 1])
    with pytest.raises(ValueError, match="x belongs to another context than the primary one"):
        sw.sort(bare(x))
    with ThreadPoolExecutor(1) as other_thread:
        problem = other_thread.submit(sw.sort, x).exception()
    assert isinstance(problem, ValueError)
    assert "x belongs to a CUDA context that is not current" in str(problem)


@pytest.mark.parametrize("start", ["autoinit", "autoprimaryctx"])
def test_a_pycuda_program_runs_and_ends_quietly(pycuda_context, python, start):
    python(f"""
        import numpy as np, pycuda.{start}, stridewise as sw
        from pycuda import gpuarray
        source = np.random.default_rng(0).random((500_000, 2))
        x = gpuarray.to_gpu(source)
        column = sw.sort(x[:, 1])
        assert np.array_equal(column.get(), np.sort(source[:, 1]))
        assert np.array_equal(x.get(), source)
    """)
