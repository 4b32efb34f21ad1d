"""`accelerate_torch`, against PyTorch alone."""

import collections
import contextlib
import warnings

import pytest

import stridewise as sw
from stridewise import _routing

NAMES = [
    *("sort", "argsort", "topk", "kthvalue", "median", "nanmedian", "quantile"),
    *("unique", "unique_consecutive", "searchsorted", "cumsum"),
]
# Which of the keys that tie these give is not promised.
FREE_TIES = "topk", "kthvalue", "median", "nanmedian"


@pytest.fixture
def calls(torch, monkeypatch):
    """Counts the calls of our functions."""
    if not hasattr(torch.library, "get_kernel"):
        pytest.skip("it needs PyTorch 2.9")
    counts = collections.Counter()

    def counting(name, function):
        def counted(*arguments, **options):
            found = function(*arguments, **options)
            counts[name] += 1
            return found

        return counted

    for name, function in list(_routing.DIRECT.items()):
        monkeypatch.setitem(_routing.DIRECT, name, counting(name, function))
    return counts


@pytest.fixture
def always(calls, monkeypatch):
    """Our kernels then take calls of any size."""
    from stridewise._acceleration import tuning

    monkeypatch.setattr(tuning, "test_for", lambda *_: lambda _: True)
    return calls


def listed(results):
    return list(results) if isinstance(results, tuple) else [results]


def assert_same(torch, name, found, expected, x, dim):
    assert type(found) is type(expected)
    found, expected = listed(found), listed(expected)
    for own, other in zip(found, expected, strict=True):
        if name != "quantile" and all(extent > 1 for extent in own.shape):
            assert own.stride() == other.stride()
    if name in FREE_TIES and len(found) == 2 and x.ndim:
        values, indices = found
        picked = x.gather(dim, indices if indices.ndim == x.ndim else indices.unsqueeze(dim))
        torch.testing.assert_close(picked.reshape(values.shape), values, equal_nan=True)
        found, expected = ([y.sort(dim)[0] if name == "topk" else y] for y in (values, expected[0]))
    # On a GPU, PyTorch's own running sum rounds to 16 bits at each step.
    loose = {"rtol": 0.05, "atol": 0.5} if name == "cumsum" and x.dtype.itemsize == 2 else {}
    torch.testing.assert_close(found, expected, equal_nan=True, **loose)


def dim_of(name, sample):
    places = sample.args[1:] if name in ("topk", "kthvalue") else sample.args
    return sample.kwargs.get("dim", places[0] if places else -1)


@pytest.fixture(scope="module")
def op_infos(torch):
    pytest.importorskip("expecttest")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from torch.testing._internal.common_methods_invocations import op_db
    return {info.name: info for info in op_db if info.name in NAMES}


@pytest.mark.filterwarnings("ignore:torch.searchsorted")
@pytest.mark.parametrize("name", NAMES)
def test_pytorchs_own_samples(torch, torch_device, op_infos, always, name):
    info = op_infos[name]

    def call(sample):
        if name not in ("sort", "argsort"):
            return info.op(sample.input, *sample.args, **sample.kwargs)
        # An unstable sort may order ties as it likes.
        options = dict(zip(("dim", "descending"), sample.args, strict=False))
        return info.op(sample.input, **options | sample.kwargs | {"stable": True})

    for dtype in sorted(info.supported_dtypes(torch_device), key=str):
        torch.manual_seed(0)
        samples = list(info.sample_inputs(torch_device, dtype))
        expected = list(map(call, samples))
        with sw.accelerate_torch():
            found = list(map(call, samples))
        for sample, own, other in zip(samples, found, expected, strict=True):
            assert_same(torch, name, own, other, sample.input, dim_of(name, sample))
    assert always


@pytest.mark.parametrize("name", NAMES)
def test_pytorchs_own_errors(torch, torch_device, op_infos, always, name):
    x = torch.ones(2, 3, device=torch_device)
    function = getattr(torch, name)
    bad = [lambda: function(x, *([1] if name in ("topk", "kthvalue", "quantile") else []), dim=2)]
    if op_infos[name].error_inputs_func:
        samples = [each.sample_input for each in op_infos[name].error_inputs(torch_device)]
        bad += [lambda s=s: function(s.input, *s.args, **s.kwargs) for s in samples]
    if name in ("topk", "kthvalue", "quantile"):
        bad += [lambda: function(x, 4), lambda: function(x, -1)]
    for call in bad:
        errors = []
        for context in contextlib.nullcontext, sw.accelerate_torch:
            with context(), pytest.raises((IndexError, RuntimeError, TypeError)) as error:
                call()
            errors.append((error.type, str(error.value).splitlines()[0]))
        assert errors[0] == errors[1]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in NAMES[-4:-1]])
def test_gradients_on_pytorchs_own_samples(torch, torch_device, op_infos, always, name):
    info = op_infos[name]
    for sample in info.sample_inputs(torch_device, torch.float64, requires_grad=True):
        x = sample.input
        if name == "argsort" or x.numel() == 0 or x.unique().numel() < x.numel():
            continue

        def gradient(x=x, sample=sample):
            values = listed(info.op(x, *sample.args, **sample.kwargs))[0]
            return torch.autograd.grad(values.sin().sum(), x)

        expected = gradient()
        with sw.accelerate_torch():
            torch.testing.assert_close(gradient(), expected, equal_nan=True)
    assert always or name == "argsort"


def test_nans_infinities_zeros_and_strides(torch, torch_device, always):
    specials = torch.tensor([float("nan"), float("inf"), -float("inf"), 0.0, -0.0, 1, 2, 3])
    x = specials[torch.randint(8, (40, 9, 3))].to(torch_device).permute(2, 0, 1)
    x[0, 0] = float("nan")
    table = specials[1:].sort()[0].to(torch_device)
    for given in x, x[:, ::2], x[:1].expand(4, -1, -1):
        for name, call in [
            ("sort", lambda x: x.sort(stable=True)),
            ("sort", lambda x: x.sort(stable=True, descending=True)),
            ("argsort", lambda x: x.argsort(stable=True, descending=True)),
            ("topk", lambda x: x.topk(3)),
            ("topk", lambda x: x.topk(8, largest=False)),
            ("kthvalue", lambda x: x.kthvalue(8)),
            ("median", lambda x: x.median()),
            ("median", lambda x: x.median(-1)),
            ("nanmedian", lambda x: x.nanmedian()),
            ("nanmedian", lambda x: x.nanmedian(-1, keepdim=True)),
            ("quantile", lambda x: x.clamp(-5, 5).quantile(0.3, -1)),
            ("unique", lambda x: x.unique()),
            ("unique_consecutive", lambda x: x.unique_consecutive(return_counts=True)),
            ("searchsorted", lambda x: torch.searchsorted(table, x.contiguous(), right=True)),
            ("cumsum", lambda x: x.cumsum(-1)),
        ]:
            with sw.accelerate_torch():
                found = call(given)
            assert_same(torch, name, found, call(given), given, -1)


def test_it_is_undone_and_leaves_small_calls_alone(torch, torch_device, calls):
    x = torch.randn(2**20, device=torch_device)
    first = sw.accelerate_torch()
    with sw.accelerate_torch():
        x.sort()
        x[:10].cumsum(0)
    with torch.inference_mode():
        x.argsort()
    assert calls == {"sort_with_indices": 1, "argsort": 1}
    first.undo()
    first.undo()
    x.sort()
    assert calls.total() == 2


def test_large_calls_are_taken_and_a_bad_dim_is_still_pytorchs_error(torch, torch_device, calls):
    x = torch.rand(2**15, 32, device=torch_device)
    table = x.flatten().sort()[0]
    along = [lambda d: x.topk(3, d), lambda d: x.kthvalue(3, d), x.median, x.nanmedian, x.cumsum]
    with sw.accelerate_torch():
        for call in *along, lambda _: torch.searchsorted(table, x):
            calls.clear()
            call(0)
            assert calls
        for call in along:
            with pytest.raises(IndexError, match="Dimension out of range"):
                call(2)


@pytest.mark.filterwarnings("error::UserWarning")
def test_transforms_and_the_compiler_work_as_before(torch, torch_device, always):
    def whole(x):
        return x.sort()[0].cumsum(-1)[..., 2] * x.gather(-1, x.argsort())[..., 0]

    def model(x):
        return whole(x) + x.quantile(0.5, -1)

    def with_a_break(x):
        return model(x) * len(x.unique())

    x = torch.randn(4, 6, device=torch_device)
    ways = [
        torch.vmap(model),
        torch.func.jacrev(model),
        torch.func.jacfwd(model),
        torch.compile(whole, fullgraph=True, backend="aot_eager"),
        torch.compile(with_a_break, backend="aot_eager"),
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "There is a performance drop")
        expected = [way(x) for way in ways]
        torch.compiler.reset()
        with sw.accelerate_torch():
            for way, results in zip(ways, expected, strict=True):
                always.clear()
                torch.testing.assert_close(way(x), results)
                assert always["scan"] > 0
