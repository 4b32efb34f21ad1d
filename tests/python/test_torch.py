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


def test_strides_offsets_and_bfloat16(torch, torch_device):
    x = torch.randn(9, 40, 30, device=torch_device).bfloat16()[2:, ::3, 1:].permute(2, 0, 1)
    for axis in range(3):
        expected = torch.sort(x, dim=axis, stable=True)
        values, indices = sw.sort_with_indices(x, axis)
        assert torch.equal(values, expected.values)
        assert torch.equal(indices, expected.indices)
    assert sw.argsort(x[0, 0, 0].expand(3), dtype=torch.int32).tolist() == [0, 1, 2]
    assert sw.reduce(x, "sum").dtype == torch.float32


def test_quantiles_are_pytorchs(torch, torch_device):
    x = torch.randn(7, 100, device=torch_device)
    x[2, 3] = torch.nan
    q = torch.tensor([0.25, 0.5], device=torch_device)
    for name in ("quantile", "nanquantile"):
        got, expected = getattr(sw, name)(x, q, 1), getattr(torch, name)(x, q, 1)
        torch.testing.assert_close(got, expected, equal_nan=True)
    narrow = x.bfloat16()
    expected = torch.quantile(narrow.float(), q, 0, interpolation="lower").bfloat16()
    got = sw.quantile(narrow, q.bfloat16(), 0, method="lower")
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)
    with pytest.raises(TypeError, match="q requires grad"):
        sw.quantile(x, q.requires_grad_())


def test_results_are_ordinary_tensors(torch, torch_device):
    x = torch.randn(3, 1, 8, device=torch_device)
    # The extension reads a plain tensor by itself, and leaves a subclass to Python.
    for given in (x, torch.nn.Parameter(x, requires_grad=False)):
        for k in (0, 2):
            for got, expected in zip(sw.top_k(given, k), x.topk(k), strict=True):
                assert (type(got), got.device) == (torch.Tensor, x.device)
                assert got.stride() == torch.empty(got.shape).stride()
                assert torch.equal(got, expected)
                assert got.resize_(99).untyped_storage().nbytes() >= 99 * got.itemsize
        with torch.inference_mode():
            assert sw.sort(given).is_inference()


def test_a_plain_tensor_passes_through_little_python(torch, torch_device):
    x, called = torch.randn(1000, device=torch_device), []
    sw.top_k(x, 50)
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code.co_name))
    try:
        sw.top_k(x, 50)
    finally:
        sys.setprofile(None)
    assert "top_k" in called
    assert not {"view", "empty"} & set(called)


def test_lazy_views_give_the_right_values(torch, torch_device):
    x = torch.tensor([1 + 1j, 1 + 3j, 1 + 2j], device=torch_device)
    conjugate, negative = x.conj(), x.conj().imag
    assert conjugate.is_conj()
    assert negative.is_neg()
    assert sw.sort(conjugate).tolist() == [1 - 3j, 1 - 2j, 1 - 1j]
    assert sw.sort(negative).tolist() == [-3, -2, -1]
    sw.sort(negative, out=negative)
    assert x.tolist() == [1 + 3j, 1 + 2j, 1 + 1j]
    sw.copy(x, out=conjugate)
    assert x.tolist() == [1 - 3j, 1 - 2j, 1 - 1j]


def test_a_gradient_is_never_dropped(torch, torch_device):
    x = torch.tensor([3.0, 1.0, 2.0], device=torch_device, requires_grad=True)
    for call in (sw.sort, sw.copy, lambda x: sw.top_k(x, 1), lambda x: sw.reduce(x, "sum")):
        with pytest.raises(TypeError, match=r"x requires grad.*torch.gather.*argsort"):
            call(x)
    torch.gather(x, -1, sw.argsort(x))[0].backward()
    assert x.grad.tolist() == [0, 1, 0]
    with torch.no_grad():
        assert sw.sort(x).tolist() == [1, 2, 3]


@pytest.mark.filterwarnings("ignore")
def test_a_tangent_or_a_trace_is_never_dropped(torch):
    from torch.autograd import forward_ad
    from torch.fx.experimental.proxy_tensor import make_fx

    def doubled(x):
        return 2 * sw.sort(x)

    x = torch.tensor([2.0, 1.0])
    with forward_ad.dual_level(), pytest.raises(TypeError, match="requires grad"):
        sw.sort(forward_ad.make_dual(x, x))
    with pytest.raises(TypeError, match="traced"):
        make_fx(doubled)(x)
    assert torch.compile(doubled, backend="eager")(x).tolist() == [2, 4]


@pytest.mark.filterwarnings("ignore")
def test_nor_is_a_trace_by_torchscript(torch):
    if not hasattr(torch.jit, "trace"):
        pytest.skip("this PyTorch has no torch.jit.trace")
    with pytest.raises(TypeError, match="traced"):
        torch.jit.trace(lambda x: 2 * sw.sort(x), torch.tensor([2.0, 1.0]))


def test_autograd_notices_a_sort_in_place(torch):
    saved = torch.tensor([2.0, 1.0])
    loss = (torch.ones(2, requires_grad=True) * saved).sum()
    sw.sort(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        x = torch.tensor([2, 1])
        assert sw.sort(x, out=x).tolist() == [1, 2]


@pytest.mark.filterwarnings("ignore")
def test_tensors_without_plain_memory_are_refused(torch):
    dense = torch.eye(2)
    for name, x in (
        ("sparse_coo", dense.to_sparse()),
        ("sparse_csr", dense.to_sparse_csr()),
        ("nested", torch.nested.nested_tensor(list(dense))),
        ("nested", torch.nested.nested_tensor(list(dense), layout=torch.jagged)),
        ("quantized", torch.quantize_per_tensor(dense, 0.1, 0, torch.qint8)),
        ("MaskedTensor", torch.masked.masked_tensor(dense, dense > 0)),
    ):
        with pytest.raises(TypeError, match=name):
            sw.copy(x)
    with pytest.raises(ValueError, match="x is on meta"):
        sw.sort(torch.empty(2, device="meta"))


def assert_refused_as_every_argument(torch, x, text):
    plain = torch.zeros(x.shape, dtype=x.dtype, device=x.device)
    for call in (
        lambda: sw.sort(x),
        lambda: sw.sort(plain, out=x),
        lambda: sw.sort(plain, segments=x),
        lambda: sw.sort_by_key(plain, x),
        lambda: sw.argsort_by([plain, x]),
        lambda: sw.take_along_axis(plain, x),
    ):
        with pytest.raises(TypeError, match=text):
            call()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("offset", [0, 2])
def test_tensors_without_storage_are_refused(torch, torch_device, offset):
    from torch._subclasses.fake_tensor import FakeTensorMode

    class Wrapper(torch.Tensor):
        @classmethod
        def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
            raise NotImplementedError

    dense = torch.arange(5, device=torch_device)
    freed = dense.clone()[offset:]
    freed.untyped_storage().resize_(0)
    for x in (
        torch.Tensor._make_wrapper_subclass(
            Wrapper, (3,), (1,), offset, dtype=dense.dtype, device=dense.device
        ),
        FakeTensorMode().from_tensor(dense[offset:]),
        torch._efficientzerotensor(5, dtype=dense.dtype, device=dense.device)[offset:],
        freed,
    ):
        assert_refused_as_every_argument(torch, x, "without plain memory")
    for transform in (torch.func.functionalize, torch.vmap):
        with pytest.raises(TypeError, match="without plain memory"):
            transform(lambda x: sw.argsort(x[offset:]))(dense.repeat(4, 1))


def test_storage_that_is_too_small_is_refused(torch, torch_device):
    x = torch.arange(9, device=torch_device)[2::3]
    front = x[:2]
    x.untyped_storage().resize_(71)
    assert_refused_as_every_argument(torch, x, "needs 72 bytes of storage.*resized to 71")
    assert sw.sort(front, descending=True).tolist() == [5, 2]


@pytest.mark.filterwarnings("ignore")
def test_a_result_without_storage_is_refused(torch, torch_device):
    from torch._subclasses.fake_tensor import FakeTensorMode

    real = torch.tensor([2.0, 1.0], device=torch_device)
    with FakeTensorMode(allow_non_fake_inputs=True), pytest.raises(TypeError, match="memory"):
        sw.sort(real)
    for transform in (torch.func.functionalize, torch.func.grad):
        with pytest.raises(TypeError, match="without memory"):
            transform(lambda x: sw.sort(real))(real[0])


def test_an_inference_tensor_is_read_only_outside_inference_mode(torch, torch_device):
    with torch.inference_mode():
        x = torch.tensor([2, 1], device=torch_device)
    keys = torch.tensor([4, 3], device=torch_device)
    assert sw.sort(x).tolist() == [1, 2]
    with pytest.raises(ValueError, match="out is an inference tensor"):
        sw.sort(x, out=x)
    with pytest.raises(ValueError, match="values is an inference tensor"):
        sw.sort_by_key(keys, x)
    assert (keys.tolist(), x.tolist()) == ([4, 3], [2, 1])
    with torch.inference_mode():
        sw.sort_by_key(keys, x)
    assert (keys.tolist(), x.tolist(), keys._version) == ([3, 4], [1, 2], 1)


def test_a_refused_call_leaves_autograd_alone(torch, torch_device):
    saved = torch.tensor([2, 1], dtype=torch.int32, device=torch_device)
    weights = torch.ones(2, device=torch_device, requires_grad=True)
    loss = (weights * saved).sum()
    for call in (
        lambda: sw.sort(saved.float(), out=saved),
        lambda: sw.sort(saved[:1], out=saved),
        lambda: sw.sort(saved, 1, out=saved),
        lambda: sw.sort(saved, out=saved[:1].expand(2)),
        lambda: sw.scan(saved.char(), "sum", out=saved[:1].expand(2)),
        lambda: sw.sort_with_indices(saved, out=(saved, saved)),
        lambda: sw.sort_by_key(saved, [1, 2]),
        lambda: sw.sort_by_key(saved, saved.clone(), nans="middle"),
        lambda: sw.top_k(saved, 1, out=(saved, saved.clone())),
    ):
        with pytest.raises((TypeError, ValueError)):
            call()
    loss.backward()
    assert weights.grad.tolist() == [2, 1]


def test_every_tensor_that_is_written_gets_a_new_version(torch, torch_device):
    x, first, second = (torch.tensor([1, 0], device=torch_device) for _ in range(3))
    sw.sort_with_indices(x, out=(first, second))
    sw.sort_by_key(first, second)
    assert (x._version, first._version, second._version) == (0, 2, 2)

    with pytest.raises(IndexError):
        sw.take_along_axis(x, x + 1, out=first)
    assert first._version == 3


def test_float8_is_moved_and_otherwise_named(torch, torch_device):
    x = torch.tensor([2.0, 1.0], device=torch_device).to(torch.float8_e4m3fn)
    assert sw.take_along_axis(x, [1, 0]).float().tolist() == [1, 2]
    for call in (
        lambda: sw.sort(x),
        lambda: sw.top_k(x, 1),
        lambda: sw.scan(x, "sum"),
        lambda: sw.argsort_by([x.float(), x]),
        lambda: sw.copy(x.float(), out=x),
    ):
        with pytest.raises(TypeError, match="has type torch.float8_e4m3fn"):
            call()


def test_rocm_is_named(torch, monkeypatch):
    class OnGpu(torch.Tensor):
        is_cuda = True

    x = torch.zeros(2).as_subclass(OnGpu)
    monkeypatch.setattr(torch.version, "hip", "6.2")
    with pytest.raises(ValueError, match="x is on an AMD GPU.*ROCm"):
        sw.sort(x)


def test_no_memory_is_a_memory_error_and_pytorchs_own(torch, torch_device):
    with pytest.raises(MemoryError) as raised:
        sw.sort(torch.zeros(1, device=torch_device).expand(2**50))
    assert isinstance(raised.value, torch.OutOfMemoryError)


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


def test_a_small_result_does_not_keep_its_room(torch, torch_device):
    for values in (3, 600, 1000):
        x = torch.arange(1000, device=torch_device) % values
        for result in (*sw.unique(x, return_counts=True), sw.compress(x == 0, x)):
            assert result.is_contiguous()
            assert result.untyped_storage().nbytes() <= 2 * result.nbytes


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_weighted_bins_have_the_types_of_pytorch(torch, torch_device, dtype):
    ids = torch.tensor([2, 0, 2], device=torch_device)
    weights = ids.to(getattr(torch, dtype))
    torch.testing.assert_close(sw.bincount(ids, weights), torch.bincount(ids, weights))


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
