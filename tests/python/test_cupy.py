import numpy as np
import pytest
from captured import without_waiting
from kinds import KINDS
from numpy.testing import assert_array_equal

import stridewise as sw


@pytest.fixture
def cupy():
    KINDS["cupy"]()
    return pytest.importorskip("cupy")


def test_negative_strides_and_offsets(cupy):
    host = np.random.default_rng(0).standard_normal((50, 60))
    x = cupy.array(host)
    sw.sort(x[40:3:-2, ::-1], 0, out=x[40:3:-2, ::-1])
    host[40:3:-2, ::-1].sort(0)
    assert_array_equal(x.get(), host)
    assert sw.argsort(cupy.array([9, 4, 7, 1])[::-1]).tolist() == [0, 2, 1, 3]


def test_a_call_follows_the_current_stream_and_does_not_wait(cupy):
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() {'
        "  for (long long start = clock64(); clock64() - start < 1000000000;) {} }",
        "spin",
    )
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, late = cupy.zeros(2**20), cupy.arange(2**20, 0, -1.0)
        sw.sort(x)
        spin((1,), (1,), ())
        x[...] = late
        result = sw.sort(x)
        assert not stream.done
        sw.wait(result)
        assert stream.done
        assert_array_equal(result.get(), np.arange(1, 2**20 + 1))


def test_scratch_comes_from_cupy_and_goes_back(cupy):
    x = cupy.array(np.random.default_rng(0).random(2**22))
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        pool.set_limit(2**20)
        with pytest.raises(MemoryError):
            sw.sort(x, out=x)
        pool.set_limit(2**30)
        sw.sort(x, out=x)
    sw.wait(x)
    assert pool.total_bytes() >= x.nbytes
    assert pool.used_bytes() == 0


def test_a_graph_keeps_its_scratch_to_itself(cupy):
    host = np.random.default_rng(0).random((2**11, 2**10), np.float32)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, small = cupy.array(host), cupy.ones(2**21, "i1")
        stream.begin_capture()
        # The first has to flatten its input, and the second to sum into a wider type.
        result, counts = sw.sort(x.T, axis=None), sw.scan(small, "sum", dtype="int32")
        graph = stream.end_capture()
        ones = [cupy.ones(2**size, "f4") for size in (10, 15, 21, 21, 21, 22, 22, 23)]
        for _ in range(2):
            graph.launch(stream)
        assert_array_equal(result.get(), np.sort(host, None))
        assert_array_equal(counts.get(), np.arange(1, 2**21 + 1))
        assert all(bool((each == 1).all()) for each in ones)


def test_a_graph_of_selections_is_replayed_on_new_data(cupy):
    random = np.random.default_rng(0)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros((5, 100_000))
        stream.begin_capture()
        value, _ = sw.kth_value(x, 777)
        middle, deciles = sw.median(x.T), sw.nanpercentile(x, list(range(10, 100, 10)), 1)
        graph = stream.end_capture()
        for _ in range(2):
            host = random.standard_normal(x.shape)
            x.set(host)
            graph.launch(stream)
            assert_array_equal(value.get(), np.sort(host)[:, 777])
            assert_array_equal(middle.get(), np.median(host))
            assert_array_equal(deciles.get(), np.percentile(host, range(10, 100, 10), 1))


def test_a_graph_of_what_follows_a_sort_is_replayed_on_new_data(cupy):
    random = np.random.default_rng(0)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        ids, values = cupy.zeros(100_000, "i8"), cupy.zeros(100_000)
        stream.begin_capture()
        results = without_waiting(ids, values)
        graph = stream.end_capture()
        for greatest in (700, 30):
            on_host = random.integers(0, greatest, ids.size), random.integers(0, 9, ids.size) * 1.0
            ids.set(on_host[0])
            values.set(on_host[1])
            graph.launch(stream)
            for got, expected in zip(results, without_waiting(*on_host), strict=True):
                assert_array_equal(got.get(), expected, strict=True)


def test_rocm_is_named(cupy, monkeypatch):
    x = cupy.zeros(2)
    monkeypatch.setattr(cupy.cuda.runtime, "is_hip", True)
    with pytest.raises(ValueError, match="x is on an AMD GPU.*ROCm"):
        sw.sort(x)


def test_gaps_between_fields_are_not_overwritten(cupy):
    memory = cupy.ones(6, "i4")
    selection = cupy.ndarray(2, np.zeros(0, "i4,i4,i4")[["f0", "f2"]].dtype, memory.data)
    with pytest.raises(TypeError, match="values has gaps"):
        sw.sort_by_key(cupy.array([1, 0]), selection)
