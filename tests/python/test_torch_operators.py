"""The functions as PyTorch's operators: autograd, transforms, the compiler and export."""

import numpy as np
import pytest
from operator_cases import CASES, UNSIZED, batch_of, batched_choices, listed, looped

import stridewise as sw

ALL = CASES | {f"{name}, unsized": case for name, case in UNSIZED.items()}
DIFFERENTIABLE = {name: case for name, case in ALL.items() if case.has_gradient}


def for_each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


def tensors(torch, case, device, grad=False):
    return [
        torch.tensor(x, device=device, requires_grad=grad and x.dtype.kind == "f")
        for x in case.arrays
    ]


def assert_same(torch, found, expected, **options):
    torch.testing.assert_close(listed(found), listed(expected), equal_nan=True, **options)


def loss_of(results):
    floats = [x.reshape(-1) for x in listed(results) if x.is_floating_point()]
    return sum((x.sin() * (1 + x.new_ones(x.shape).cumsum(0))).sum() for x in floats)


def with_gradients(torch, call, arrays):
    results = call(*arrays)
    inputs = [x for x in arrays if x.requires_grad]
    is_recorded = any(x.requires_grad for x in listed(results))
    return (
        *listed(results),
        *(torch.autograd.grad(loss_of(results), inputs) if is_recorded else ()),
    )


def test_every_function_that_returns_arrays_has_a_case():
    from stridewise._routing import DIRECT

    assert {name.split()[0] for name in CASES} == set(DIRECT)


@for_each(ALL)
def test_opcheck_passes_and_the_results_are_the_direct_ones(torch, torch_device, case):
    from torch.utils._python_dispatch import TorchDispatchMode

    seen = []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            if function.namespace == "stridewise":
                seen.append((function, arguments))
            return function(*arguments, **(options or {}))

    arrays = tensors(torch, case, torch_device)
    with Watching():
        found = case.call(*arrays)
    assert_same(torch, found, case.call(*arrays))
    assert seen or case is CASES["copy"]

    def recorded(x):
        is_real = torch.is_tensor(x) and x.is_floating_point()
        # It compares results with ==.
        return x.nan_to_num().requires_grad_() if is_real else x

    for function, arguments in seen:
        if function == torch.ops.stridewise.reduce_by_key.default:
            # It adds the other results to the first, in place.
            arguments = arguments[0].double(), *arguments[1:]
        torch.library.opcheck(function, tuple(map(recorded, arguments)))


@for_each(DIFFERENTIABLE)
def test_first_and_second_derivatives_in_both_modes(torch, torch_device, case):
    arrays = tensors(torch, case, torch_device, grad=True)
    assert_same(torch, case.call(*arrays), case.call(*tensors(torch, case, torch_device)))
    options = {"fast_mode": not any(x.isnan().any() for x in arrays)}
    assert torch.autograd.gradcheck(case.call, arrays, check_forward_ad=True, **options)
    assert torch.autograd.gradgradcheck(case.call, arrays, check_fwd_over_rev=True, **options)


@pytest.mark.parametrize("op", ["sum", "product"])
def test_complex_numbers_have_derivatives(torch, op):
    x = torch.randn(5, 2, dtype=torch.complex128, requires_grad=True)
    for call in (
        lambda x: sw.reduce(x, op, 0),
        lambda x: sw.scan(x, op, segments=[0, 2, 5]),
        lambda x: sw.scatter(x[:2], [1, 1, 0], x[2:], op, inplace=False),
    ):
        assert torch.autograd.gradcheck(call, x, check_forward_ad=True)


def test_gradients_are_pytorchs_where_keys_tie_or_are_nan(torch, torch_device):
    nan = float("nan")
    x = torch.tensor([[2, 1, 2, 2, 1, 0], [1, nan, 3, nan, 3, 0]], device=torch_device)
    x.requires_grad_()
    for ours, theirs, rows in [
        (sw.sort, lambda x: x.sort(stable=True)[0], x),
        (lambda x: sw.reduce(x, "max", 1), lambda x: x.amax(1), x[:1]),
        (lambda x: sw.scan(x, "max"), lambda x: x.cummax(1)[0], x),
        (lambda x: sw.scan(x, "product"), lambda x: x.cumprod(1), x[:1]),
        (lambda x: sw.nanquantile(x, 0.25, 1), lambda x: x.nanquantile(0.25, 1), x[1:]),
    ]:
        weights = torch.rand_like(theirs(rows))
        gradients = [torch.autograd.grad(f(rows), rows, weights) for f in (ours, theirs)]
        assert_same(torch, *gradients)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_gradients_repeat_where_indices_do(torch, torch_device, dtype):
    x = torch.randn(10, 3, device=torch_device).to(getattr(torch, dtype)).requires_grad_()
    indices = torch.randint(10, (100_000, 3), device=torch_device)
    for call in lambda: sw.take_along_axis(x, indices, 0), lambda: sw.take(x, indices[:, 0], 0):
        weights = torch.randn_like(call())
        first, *others = (torch.autograd.grad(call(), x, weights)[0] for _ in range(4))
        assert first.dtype == x.dtype
        assert all(torch.equal(first, other) for other in others)


def test_arrays_that_no_derivative_reads_may_change_before_backward(torch):
    leaf = torch.tensor([3.0, 1.0, 2.0], requires_grad=True)
    for call in sw.sort, lambda x: sw.scan(x, "sum"), lambda x: sw.take(x, [0, 0]):
        x = leaf * 1
        expected = torch.autograd.grad(call(leaf).sum(), leaf)
        y = call(x)
        x.zero_(), y.add_(1)
        assert_same(torch, torch.autograd.grad(y.sum(), leaf), expected)
    y = sw.reduce(x := leaf * 1, "product")
    x.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


@for_each(CASES)
def test_vmap_is_a_loop(torch, torch_device, case):
    for axes in batched_choices(len(case.arrays)):
        given = [x if a is None else batch_of(x) for x, a in zip(case.arrays, axes, strict=True)]
        # The batch is not in front, in memory.
        arrays = [
            x if a is None else x.movedim(0, -1)
            for x, a in zip(
                (torch.tensor(x, device=torch_device) for x in given), axes, strict=True
            )
        ]
        found = torch.vmap(case.call, tuple(a if a is None else -1 for a in axes))(*arrays)
        for x, y in zip(listed(found), looped(case.call, given, axes), strict=True):
            np.testing.assert_allclose(x.cpu(), y)


@for_each({name: case for name, case in CASES.items() if case.has_gradient})
def test_the_transforms_of_torch_func_nest(torch, case):
    arrays = tensors(torch, case, "cpu")
    at = next(i for i, x in enumerate(arrays) if x.is_floating_point())

    def loss(x):
        return loss_of(case.call(*arrays[:at], x, *arrays[at + 1 :]))

    func, x = torch.func, arrays[at]
    expected = torch.autograd.functional.hessian(loss, x)
    assert_same(torch, func.jacfwd(func.grad(loss))(x), expected)
    assert_same(torch, func.jacfwd(func.jacfwd(loss))(x), expected)


@for_each(CASES)
def test_meta_tensors_give_shapes_and_types(torch, case):
    found, expected = (listed(case.call(*tensors(torch, case, at))) for at in ("meta", "cpu"))
    assert all(x.is_meta for x in found)
    assert [(x.shape, x.dtype) for x in found] == [(x.shape, x.dtype) for x in expected]


@for_each(ALL)
def test_compiled_whole_with_dynamic_shapes(torch, case):
    torch.compiler.reset()
    compiled = torch.compile(case.call, fullgraph=True, dynamic=True, backend="aot_eager")
    arrays = tensors(torch, case, "cpu", grad=True)
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        found = with_gradients(torch, compiled, arrays)
    assert_same(torch, found, with_gradients(torch, case.call, arrays))


def routing_loss(x, k):
    weights, experts = sw.top_k(x, k)
    loads = sw.bincount(experts.flatten(), weights.flatten(), length=x.shape[1])
    return (sw.scan(sw.sort(x, 0), "sum") * loads).sin().sum() + sw.median(x)


def test_one_compiled_graph_serves_all_sizes(torch, torch_device):
    torch.compiler.reset()
    compiled = torch.compile(routing_loss, fullgraph=True, dynamic=True)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for rows, columns, k in (5, 7, 2), (40, 9, 3), (11, 100, 4):
            x = torch.randn(columns, rows, dtype=torch.float64, device=torch_device).T
            arrays = [x.requires_grad_()]
            found = with_gradients(torch, lambda x, k=k: compiled(x, k), arrays)
            assert_same(
                torch, found, with_gradients(torch, lambda x, k=k: routing_loss(x, k), arrays)
            )


def test_compiled_code_runs_as_cuda_graphs(torch):
    from kinds import KINDS
    from torch._dynamo.utils import counters

    KINDS["torch-cuda"]()
    torch.compiler.reset()
    counters.clear()
    compiled = torch.compile(lambda x: routing_loss(x, 2), fullgraph=True, mode="reduce-overhead")
    for _ in range(4):
        arrays = [torch.randn(3000, 64, dtype=torch.float64, device="cuda", requires_grad=True)]
        found = with_gradients(torch, compiled, arrays)
        assert_same(torch, found, with_gradients(torch, lambda x: routing_loss(x, 2), arrays))
    assert counters["inductor"]["cudagraph_skips"] == 0
    assert torch._inductor.cudagraph_trees.get_manager(0, False).roots


def test_a_bad_index_in_compiled_code(torch, torch_device, python):
    python(f"""
        import os, torch, stridewise as sw
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        take = torch.compile(lambda x, i: sw.take(x, i), fullgraph=True, backend="aot_eager")
        x = torch.ones(3, device="{torch_device}")
        try:
            take(x, torch.tensor([3], device=x.device)).tolist()
        except IndexError as problem:
            os._exit(x.is_cuda or "3" not in str(problem))
        except RuntimeError as problem:
            os._exit(x.is_cpu or "assert" not in str(problem))
        os._exit(2)
    """)


@pytest.mark.filterwarnings("ignore:.*")
def test_a_call_that_writes_its_arguments_breaks_the_graph(torch):
    def in_place(x):
        sw.sort(x, out=x)
        return x + 1

    assert torch.compile(in_place, backend="eager")(torch.tensor([2.0, 1.0])).tolist() == [2, 3]


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_is_saved_and_runs_elsewhere(torch, python, tmp_path, strict):
    class Model(torch.nn.Module):
        def forward(self, x):
            return sw.top_k(x, 2)[0] + sw.quantile(x, [0.5], 1).T, sw.unique(x)

    rows = torch.export.Dim("rows")
    program = torch.export.export(
        Model(), (torch.randn(4, 5),), dynamic_shapes=({0: rows},), strict=strict
    )
    x = torch.randn(9, 5)
    assert_same(torch, program.module()(x), Model()(x))
    if strict:
        return
    torch.export.save(program, tmp_path / "model.pt2")
    python(f"""
        import warnings, torch, stridewise as sw
        warnings.simplefilter("ignore")
        sw.load_torch_operators()
        model = torch.export.load({str(tmp_path / "model.pt2")!r}).module()
        best, distinct = model(torch.ones(3, 5))
        assert (best.tolist(), distinct.tolist()) == ([[2, 2]] * 3, [1])
    """)


def test_numbers_and_lists_may_change_between_compiled_calls(torch):
    def call(x, q, picks):
        written = sw.scatter(x, [0], q, inplace=False)
        sums = sw.reduce(written, "sum", segments=[0, 2, len(x)])
        return sums + sw.percentile(x, [q, 1 - q]) + sw.take(x, picks)

    def with_numpy(x, q, picks):
        return sw.quantile(x, np.linspace(0, q, 2)) + sw.top_k(x, np.int64(2))[0]

    torch.compiler.reset()
    for function, whole in (call, True), (with_numpy, False):
        compiled = torch.compile(function, fullgraph=whole, backend="aot_eager")
        for length, q in (5, 0.1), (6, 0.2), (7, 0.3):
            arrays = [torch.randn(length, requires_grad=True)]
            found, expected = (
                with_gradients(torch, lambda x, f=f, q=q: f(x, q, [2, len(x) - 1]), arrays)
                for f in (compiled, function)
            )
            assert_same(torch, found, expected)


def test_a_16_bit_gradient_is_rounded_once(torch, torch_device):
    x = torch.ones(3, dtype=torch.bfloat16, device=torch_device, requires_grad=True)
    assert torch.autograd.grad(sw.take(x, [1] * 1000).sum(), x)[0].tolist() == [0, 1000, 0]


def test_an_infinite_gradient_reaches_only_the_elements_that_count(torch):
    x = torch.tensor([-1.0, 0, 2], requires_grad=True)
    for y in sw.median(x), sw.quantile(x, 0.7, method="lower"), sw.reduce(x * x, "min") + x[1]:
        assert torch.autograd.grad(y.sqrt(), x)[0][::2].tolist() == [0, 0]


def test_operands_and_batches_of_unusual_kinds(torch):
    x = torch.tensor([3.0, 1, 2], requires_grad=True)
    assert sw.take(x, np.arange(3)[::-1]).tolist() == [2, 1, 3]
    q = torch.tensor([0.5])
    assert torch.vmap(lambda row: sw.quantile(row, q))(x[None]).tolist() == [[2]]
    assert torch.vmap(lambda key: sw.argsort_by([key]))(x).tolist() == [0, 0, 0]
    distinct, counts = torch.vmap(lambda row: sw.unique(row, size=2))(torch.zeros(0, 3))
    assert (distinct.shape, counts.shape) == ((0, 2), (0,))
    with pytest.raises(TypeError, match="stack them"):
        sw.median([x[0], x[1]])


def test_bad_arguments_get_the_errors_of_a_direct_call(torch):
    x = torch.ones(2, 3, requires_grad=True)
    for call, error in [
        (lambda x: sw.sort(x, 2), np.exceptions.AxisError),
        (lambda x: sw.sort(x, True), TypeError),
        (lambda x: sw.sort(x, nans="middle"), ValueError),
        (lambda x: sw.sort(x, descending="yes"), TypeError),
        (lambda x: sw.top_k(x, 4), ValueError),
        (lambda x: sw.top_k(x, 1.5), TypeError),
        (lambda x: sw.quantile(x, 1.5), ValueError),
        (lambda x: sw.reduce(x, "mean"), ValueError),
        (lambda x: sw.reduce(x, "sum", (0, 0)), ValueError),
        (lambda x: sw.take(x, [6]), IndexError),
        (lambda x: sw.scatter(x, [0], x[0].double(), inplace=False), TypeError),
        (lambda x: sw.scan(x, "sum", segments=[0, 3]), IndexError),
    ]:
        for given in x, x.detach():
            with pytest.raises(error):
                call(given)
    with pytest.raises(ValueError, match="unique needs size= under vmap"):
        torch.vmap(sw.unique)(x)
    with pytest.raises(ValueError, match="unique needs size="):
        sw.unique(x.to("meta"))
