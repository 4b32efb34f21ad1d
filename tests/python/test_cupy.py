import numpy as np
import pytest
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
