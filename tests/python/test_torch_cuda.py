"""Calls within PyTorch's CUDA runtime: its streams, allocator, graphs and contexts."""

import gc
import subprocess
import sys

import numpy as np
import pytest
from captured import without_waiting
from kinds import KINDS
from numpy.testing import assert_array_equal

import stridewise as sw


@pytest.fixture
def cuda(torch):
    KINDS["torch-cuda"]()
    with torch.device("cuda"):
        yield torch.cuda


def test_a_call_follows_the_current_stream_and_does_not_wait(torch, cuda):
    for size in (3, 2**20):
        with cuda.stream(cuda.Stream()):
            x, late = torch.zeros(size), torch.arange(size, 0, -1.0)
            sw.argsort(x)
            cuda._sleep(10**9)
            x.copy_(late)
            order = sw.argsort(x)
            assert not cuda.current_stream().query()
            sw.wait(order)
            assert cuda.current_stream().query()
            assert torch.equal(order, torch.arange(size - 1, -1, -1))


def test_scratch_comes_from_pytorch_and_goes_back(torch, cuda):
    gc.collect()  # Or an earlier test's tensors could go meanwhile.
    x = torch.randn(2**22)
    cuda.reset_peak_memory_stats()
    before = cuda.memory_allocated()
    sw.sort(x, out=x)
    assert cuda.max_memory_allocated() >= before + x.nbytes
    assert cuda.memory_allocated() == before


def test_scratch_that_pytorch_refuses_leaves_the_keys_alone(torch, cuda):
    x = torch.randn(2**26)
    before = x.clone()
    cuda.empty_cache()
    cuda.set_per_process_memory_fraction(1e-4)
    try:
        with pytest.raises(MemoryError):
            sw.sort(x, out=x)
    finally:
        cuda.set_per_process_memory_fraction(1.0)
    assert torch.equal(x, before)
    assert torch.equal(sw.sort(x), x.sort().values)


@pytest.mark.parametrize("shape", [(600, 2), (3, 50_000), (2**21,)])
def test_a_graph_is_replayed_on_new_data(torch, cuda, shape):
    x = torch.zeros(shape)
    graph = cuda.CUDAGraph()
    with cuda.graph(graph):
        values, indices = sw.sort_with_indices(x)
        top = sw.top_k(x, 2)[0]
        counts = sw.scan(sw.take_along_axis(x, indices) > 0, "sum")
    for _ in range(2):
        expected = x.normal_().sort(stable=True)
        graph.replay()
        assert torch.equal(values, expected.values)
        assert torch.equal(indices, expected.indices)
        assert torch.equal(top, x.topk(2).values)
        assert torch.equal(counts, (expected.values > 0).cumsum(-1))


@pytest.mark.parametrize("shape", [(600, 5), (3, 50_000), (2**21,)])
def test_a_graph_of_selections_is_replayed_on_new_data(torch, cuda, shape):
    x, graph = torch.zeros(shape), cuda.CUDAGraph()
    many = [i / 40 for i in range(41)]
    with cuda.graph(graph):
        value, index = sw.kth_value(x, shape[-1] // 3)
        middle, whole = sw.median(x, -1), sw.nanmedian(x)
        few, all_of_them = sw.quantile(x, [0.9, 0.1], -1), sw.quantile(x, many, -1)
    for _ in range(2):
        expected = x.normal_().sort(stable=True)
        graph.replay()
        assert torch.equal(value, expected.values[..., shape[-1] // 3])
        assert torch.equal(index, expected.indices[..., shape[-1] // 3])
        host = x.double().cpu().numpy()
        assert_array_equal(middle.cpu(), np.median(host, -1).astype("f4"))
        assert_array_equal(whole.cpu(), np.median(host).astype("f4"))
        assert_array_equal(few.cpu(), np.quantile(host, [0.9, 0.1], -1).astype("f4"))
        assert_array_equal(all_of_them.cpu(), np.quantile(host, many, -1).astype("f4"))


@pytest.mark.parametrize("length", [50, 2**20])
def test_a_graph_of_what_follows_a_sort_is_replayed_on_new_data(torch, cuda, length):
    ids, values = torch.zeros(length, dtype=torch.int64), torch.zeros(length, dtype=torch.float64)
    graph = cuda.CUDAGraph()
    with cuda.graph(graph):
        with pytest.raises(ValueError, match="size is None, but a graph cannot wait"):
            sw.unique(ids)
        with pytest.raises(ValueError, match="length is None, but a graph cannot wait"):
            sw.bincount(ids)
        results = without_waiting(ids, values)
    for greatest in (700, 30):
        on_host = ids.random_(greatest).cpu().numpy(), values.random_(9).cpu().numpy()
        graph.replay()
        for got, expected in zip(results, without_waiting(*on_host), strict=True):
            assert_array_equal(got.cpu().numpy(), expected, strict=True)


def test_with_a_size_and_no_checks_nothing_waits(torch, cuda):
    ids, values = torch.randint(700, (2**16,)), torch.ones(2**16, dtype=torch.float64)
    without_waiting(ids, values)
    cuda._sleep(10**9)
    without_waiting(ids, values, check=False)
    assert not cuda.current_stream().query()
    sw.wait(ids)


def test_a_q_on_the_gpu_is_refused_in_a_graph(torch, cuda):
    x, q, graph = torch.arange(5.0), torch.tensor([0.5]), cuda.CUDAGraph()
    with cuda.graph(graph):
        with pytest.raises(ValueError, match="q is on the GPU"):
            sw.quantile(x, q)
        middle = sw.quantile(x, 0.5)
    graph.replay()
    assert middle.item() == 2


def test_an_unchecked_call_does_not_wait_and_the_first_fault_is_raised(torch, cuda):
    x, seven, nine = torch.zeros(3), torch.tensor([7]), torch.tensor([9])
    sw.sort(x)
    cuda._sleep(500_000_000)
    sw.take_along_axis(x, seven, check=False)
    sw.sort(x, segments=nine, check=False)
    assert not cuda.current_stream().query()
    with pytest.raises(IndexError, match="take_along_axis: indices holds 7"):
        sw.wait(x)
    sw.wait(x)


def test_an_unchecked_bad_index_in_a_graph_is_raised_by_wait(torch, cuda):
    x, good, bad = torch.zeros(3), torch.tensor([1]), torch.tensor([7])
    graph = cuda.CUDAGraph()
    with cuda.graph(graph):
        sw.take_along_axis(x, bad, check=False)
        sw.take_along_axis(x, good)
    graph.replay()
    with pytest.raises(IndexError, match="indices holds 7"):
        sw.wait(x)


@pytest.mark.parametrize(
    "call",
    [
        "take_along_axis(x, numbers)",
        "argsort(x, segments=numbers)",
        "scatter(x, numbers, 1, inplace=False)",
        "bincount(numbers, length=3)",
    ],
)
def test_a_bad_index_or_offset_in_a_graph_fails_an_assertion(cuda, call):
    program = f"""if True:
        import torch, stridewise as sw
        x, numbers = torch.zeros(3, device="cuda"), torch.tensor([0, 2], device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = sw.{call}
        graph.replay()
        print(result.cpu().shape, flush=True)
        numbers[1] = 7
        graph.replay()
        result.cpu()
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.startswith("torch.Size")
    assert done.returncode != 0
    assert "device-side assert triggered" in done.stderr
    assert call.partition("(")[0] + ": block" in done.stderr


@pytest.mark.parametrize(
    "allocator", ["backend:native", "expandable_segments:True", "backend:cudaMallocAsync"]
)
def test_a_graph_keeps_its_scratch_to_itself_under_each_allocator(cuda, python, allocator):
    program = """
        import torch, stridewise as sw
        x, graph = torch.randn(2**11, 2**10, device="cuda"), torch.cuda.CUDAGraph()
        result = torch.empty(2**21, device="cuda")
        with torch.cuda.graph(graph):
            result.copy_(sw.sort((x + 1).T, axis=None))
        ones = [torch.ones(2**size, device="cuda") for size in (21, 21, 21, 22, 22, 23)]
        for _ in range(2):
            x.normal_()
            graph.replay()
            assert torch.equal(result, (x + 1).flatten().sort().values)
        assert all(bool((each == 1).all()) for each in ones)
    """
    python(program, PYTORCH_CUDA_ALLOC_CONF=allocator)


def test_calls_follow_a_green_context(torch, cuda, python):
    pytest.importorskip("torch.cuda.green_contexts")
    python("""
        import torch, stridewise as sw
        from torch.cuda.green_contexts import GreenContext
        def check():
            x = torch.zeros(2**22, device="cuda")
            torch.cuda._sleep(100_000_000)
            x.normal_()
            ordered, highest = sw.sort(x), sw.scan(x, "max")
            assert torch.equal(ordered, x.sort().values)
            assert torch.equal(highest, x.cummax(0).values)
        check()
        green = GreenContext.create(16, 0)
        green.set_context()
        check()
        green.pop_context()
        check()
        with torch.cuda.stream(green.Stream()):
            check()
    """)


def test_the_first_call_of_a_process_can_be_captured(cuda, python):
    python("""
        import torch, stridewise as sw
        x, graph = torch.randn(2**20, device="cuda"), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = sw.sort(x)
        graph.replay()
        assert torch.equal(result, x.sort().values)
    """)


def test_arrays_stay_on_their_device(torch, cuda):
    x = torch.tensor([2, 1])
    assert sw.sort(x, device=x.device).tolist() == [1, 2]
    with pytest.raises(ValueError, match="device is cpu, but x is on cuda:0"):
        sw.sort(x, device="cpu")
    with pytest.raises(ValueError, match="out is on cpu, but the first array is on cuda:0"):
        sw.sort(x, out=x.cpu())
    with pytest.raises(TypeError, match="indices is a CuPy array, but the first is a PyTorch"):
        sw.take_along_axis(x, KINDS["cupy"]().make([0]))
