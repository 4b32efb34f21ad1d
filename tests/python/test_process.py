"""Threads, forks, imports and memory."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kinds import need
from numpy.testing import assert_array_equal

import stridewise as sw


def test_the_gil_is_released_during_work():
    x = np.random.default_rng(0).random(2**22)
    sw.sort(x[:9])
    events = []

    def work():
        sw.sort(x[:9], out=x[:9])
        events.append("started")
        sw.sort(x, out=x)
        events.append("done")

    # With no forced switches, this thread runs only while the other has let go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        seen = []
        while worker.is_alive():
            seen.append(tuple(events))
            worker.join(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert ("started",) in seen


def test_threads_sort_at_once(kind):
    def work(seed):
        for size in (100, 100_000):
            x = np.random.default_rng(seed).standard_normal(size, np.float32)
            assert_array_equal(kind.back(sw.sort(kind.make(x), **kind.options)), np.sort(x))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(16)))


def test_a_child_forked_after_a_sort_on_several_threads_sorts(python):
    program = """
        import multiprocessing, numpy as np, stridewise as sw
        def sorts(seed):
            x = np.random.default_rng(seed).random(2**20)
            return np.array_equal(sw.sort(x), np.sort(x))
        assert sorts(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map_async(sorts, range(4)).get(60) == [True] * 4
        assert sorts(1)
    """
    python(program, OMP_NUM_THREADS="4", PYTHONWARNINGS="ignore::DeprecationWarning")


def test_a_child_forked_after_pytorch_ran_on_several_threads_sorts(torch, python):
    program = """
        import torch, multiprocessing, numpy as np, stridewise as sw
        def sorts(seed):
            x = np.random.default_rng(seed).random(2**20)
            return np.array_equal(sw.sort(x), np.sort(x))
        torch.ones(2**22).exp().sum()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(sorts, [0]).get(60)
    """
    python(program, OMP_NUM_THREADS="4", PYTHONWARNINGS="ignore::DeprecationWarning")


@pytest.mark.parametrize("device", ["cuda:0", "opencl:0"])
def test_a_child_forked_after_a_driver_started_is_told_so_and_ends(python, device):
    need(device)
    program = f"""
        import os, signal, sys, stridewise as sw
        sw.sort([2, 1], device="{device}")
        if os.fork() == 0:
            signal.alarm(60)
            assert list(sw.sort([2, 1])) == [1, 2]
            try:
                sw.sort([2, 1], device="{device}")
            except ValueError as problem:
                sys.exit(0 if "forked" in str(problem) else str(problem))
            sys.exit("there was no error")
        assert os.wait()[1] == 0
        assert list(sw.sort([2, 1], device="{device}")) == [1, 2]
    """
    python(program, PYTHONWARNINGS="ignore::DeprecationWarning")


def test_it_needs_no_openmp_that_could_clash_with_a_frameworks(python):
    python("""
        import numpy as np
        import stridewise as sw
        sw.sort(np.random.default_rng(0).random(2**20))
        maps = open("/proc/self/maps").read()
        assert not any(name in maps for name in ("libgomp", "libomp", "libiomp"))
    """)


def test_omp_num_threads_sets_the_threads_at_first(python):
    program = """
        import stridewise as sw
        assert sw.max_threads() == 5
        sw.set_max_threads(3)
        assert sw.max_threads() == 3
    """
    python(program, OMP_NUM_THREADS="5,2")


def test_a_stack_of_64_kib_is_enough(python):
    python("""
        import threading, numpy as np, stridewise as sw
        x = np.random.default_rng(0).random((1024, 1024))
        def work():
            for each in x, x.T, x.ravel(), x.astype(">f8"), x + 1j:
                sw.sort(each), sw.argsort(each), sw.top_k(each, 1), sw.argsort_by([each, each])
                sw.copy(each), sw.scan(each, "product"), sw.reduce(each, "sum", 0)
            done.append(True)
        done = []
        threading.stack_size(2**16)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        assert done
    """)


@pytest.mark.parametrize("x", ["np.arange(9999)", "[2, 1]"])
def test_daemon_threads_may_be_in_a_call_at_exit(python, x):
    python(f"""
        import threading, time, numpy as np, stridewise as sw
        def work():
            while True:
                sw.sort({x})
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
    """)


def test_importing_and_sorting_load_no_framework_and_no_driver(python):
    python("""
        import sys, numpy as np, stridewise as sw
        sw.sort(np.arange(3), device="cpu")
        assert not {"torch", "cupy", "jax", "ml_dtypes"} & set(sys.modules)
        loaded = open("/proc/self/maps").read()
        assert "libcuda.so" not in loaded and "libOpenCL" not in loaded
    """)


def test_arrays_are_freed_without_the_garbage_collector():
    x = np.arange(9, dtype=">i4")
    results = [x, sw.sort(x), *sw.top_k(x, 2), sw.sort(x, out=x)]
    references = [weakref.ref(array) for array in results]
    del x, results
    assert [reference() for reference in references] == [None] * 5


RESIDENT = """
        import contextlib, resource, threading, numpy as np, stridewise as sw
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
"""


@pytest.mark.parametrize("fails", [False, True])
def test_a_large_call_gives_its_scratch_back(python, fails):
    python(f"""{RESIDENT}
        keys = np.random.default_rng(0).random(2**23)
        values, before = keys + 1, resident()
        with contextlib.suppress(IndexError):
            sw.sort_by_key(keys[::-1], values, segments=[0, len(keys) + {fails}])
        assert resident() - before < keys.nbytes / 2
    """)


def test_idle_threads_keep_a_bounded_amount(python):
    python(f"""{RESIDENT}
        keys = np.random.default_rng(0).random(2**22)
        indices, in_turn, idle = keys.astype(int), threading.Lock(), threading.Barrier(17)
        def work():
            with in_turn:
                sw.argsort(keys, out=indices)
            idle.wait(), idle.wait()
        before = resident()
        for _ in range(16):
            threading.Thread(target=work, daemon=True).start()
        idle.wait()
        assert resident() - before < 2**28 + 2**24
    """)


def test_devices_describe_themselves_and_can_be_named():
    for device in sw.devices():
        assert device.name
        assert len(device.limits["max_group_extent"]) == device.limits["max_dimensions"]
        assert_array_equal(sw.sort([2, 1], device=device), [1, 2])


@pytest.mark.parametrize("dtype", ["<i8", ">i8"])
def test_a_refused_call_keeps_no_reference(dtype):
    x, out, option = np.arange(3).astype(dtype), np.zeros(3, dtype), object()
    before = [sys.getrefcount(each) for each in (x, out, option)]
    for options in {"axis": option}, {"nans": option}, {"bits": (0, 4)}, {"segments": [0, 9]}:
        with pytest.raises((TypeError, ValueError, IndexError)):
            sw.sort(x, out=out, **options)
    gc.collect()
    assert [sys.getrefcount(each) for each in (x, out, option)] == before
