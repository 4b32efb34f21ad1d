"""PyTorch's tensors as arguments and results: layouts, autograd and storage."""

import sys

import pytest

import stridewise as sw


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
    for options in {"out": torch.empty_like(x)}, {"device": torch_device.replace("cuda", "cuda:0")}:
        with pytest.raises(TypeError, match=r"x requires grad.*returns new arrays"):
            sw.sort(x, **options)
    with pytest.raises(TypeError, match=r"values requires grad.*inplace=False"):
        sw.scatter(torch.zeros_like(x), [0, 1, 2], x)
    with torch.no_grad():
        assert sw.sort(x, out=x).tolist() == [1, 2, 3]


@pytest.mark.filterwarnings("ignore")
def test_a_tangent_or_a_trace_is_never_dropped(torch):
    from torch.autograd import forward_ad
    from torch.fx.experimental.proxy_tensor import make_fx

    def doubled(x):
        return 2 * sw.sort(x)

    x = torch.tensor([2.0, 1.0])
    with forward_ad.dual_level(), pytest.raises(TypeError, match="requires grad"):
        sw.sort(forward_ad.make_dual(x, x), out=x.clone())
    with pytest.raises(TypeError, match="traced"):
        make_fx(lambda x: sw.sort(x, out=x))(x)
    assert make_fx(doubled)(x)(-x).tolist() == [-4, -2]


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
    with pytest.raises(ValueError, match="out is on meta"):
        sw.sort(torch.empty(2), out=torch.empty(2, device="meta"))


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
        torch._efficientzerotensor(5, dtype=dense.dtype, device=dense.device)[offset:],
        freed,
    ):
        assert_refused_as_every_argument(torch, x, "without plain memory")
    fake = FakeTensorMode().from_tensor(dense[offset:])
    with pytest.raises(TypeError, match="without plain memory"):
        sw.sort(fake, out=fake)
    for transform in (torch.func.functionalize, torch.vmap):
        with pytest.raises(TypeError, match="without plain memory"):
            transform(lambda x: sw.sort_by_key(x[offset:], x[offset:]))(dense.repeat(4, 1))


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
        sw.sort(real, device=str(real.device))
    for transform in (torch.func.functionalize, torch.func.grad):
        with pytest.raises(TypeError, match="without memory"):
            transform(lambda x: sw.sort(real, device=str(real.device)))(real[0])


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
