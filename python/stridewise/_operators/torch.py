"""Registers the operators as `torch.ops.stridewise`, from Python, so that no libtorch is linked."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from .. import _native
from .._conversion import converted
from .._frameworks import the
from .._frameworks.torch import PyTorch, is_fake
from .._routing import DIRECT
from .._typing import Format
from .base import Arguments, Operators
from .options import constant
from .table import OPERATORS, Operator, gradient_of, tangents_of

_CHECKS = {"call": True, "wait": False, "assertion": _native.Reporting.by_assertion}


class TorchOperators(Operators):
    xp = torch

    def __init__(self, framework: PyTorch) -> None:
        self.framework = framework

    def apply(self, name: str, given: Arguments) -> Sequence[Any]:
        operator = OPERATORS[name]
        if isinstance(getattr(given, "check", None), bool):
            is_compiled = torch.compiler.is_compiling() or is_fake(getattr(given, "x", None))
            how = "wait" if not given.check else "assertion" if is_compiled else "call"
            given = given.but(check=how)
        return list(_overload(name)(*(getattr(given, key) for key in operator.parameters)))

    def array(self, name: str, x: Any, like: Any) -> Any:
        if isinstance(x, torch.Tensor):
            return x
        for kinds, dtype in _NUMBERS:
            if isinstance(x, kinds):
                return torch.full((), x, dtype=dtype, device=like.device)
        return torch.tensor(converted(name, constant(x), "read").copy(), device=like.device)

    def format(self, x: Any) -> Format:
        name = str(x.dtype).removeprefix("torch.")
        return name if name in _native.type_names else int(x.dtype.itemsize)

    def cast(self, x: Any, dtype: Any) -> Any:
        return x.to(dtype)

    def copy(self, x: Any) -> Any:
        return x.clone(memory_format=torch.contiguous_format)

    def full(self, shape: Sequence[Any], value: Any, like: Any) -> Any:
        return torch.full(tuple(shape), value, dtype=like.dtype, device=like.device)

    def positions(self, count: Any, like: Any) -> Any:
        return torch.arange(count, device=like.device)

    def gather(self, x: Any, indices: Any, axis: int) -> Any:
        return x.gather(axis, indices.long())

    def place(self, shape: Sequence[Any], indices: Any, values: Any, axis: int) -> Any:
        return self.full((), 0, values).expand(shape).scatter(axis, indices.long(), values)

    def adjoint(self, weights: Any) -> Any:
        return weights.conj()

    def in_double_precision(self) -> Any:
        return contextlib.nullcontext()

    def unknown_size(self, call: str, option: str) -> Any:
        try:
            return torch.library.get_ctx().new_dynamic_size()
        except RuntimeError as problem:
            if type(problem) is not RuntimeError:  # The compiler knows what to do about its own.
                raise
            raise ValueError(f"{call} needs {option}= for a tensor without data") from None

    def each(self, name: str, given: Arguments, batched: Sequence[str], size: Any) -> Sequence[Any]:
        def slices(x: Any) -> Any:
            if isinstance(x, list):
                return map(list, zip(*map(slices, x), strict=True))
            # An empty batch takes one call, for the shapes of the results.
            return x if size else [x.new_zeros(x.shape[1:])]

        found = [
            self.apply(name, given.but(**dict(zip(batched, own, strict=True))))
            for own in zip(*(slices(getattr(given, key)) for key in batched), strict=True)
        ]
        return [torch.stack(alike)[:size] for alike in zip(*found, strict=True)]


_NUMBERS = (
    (bool, torch.bool),
    ((int, torch.SymInt), torch.int64),
    ((float, torch.SymFloat), torch.float64),
)


def _overload(name: str) -> Any:
    return getattr(torch.ops.stridewise, name).default


def _named(operator: Operator, values: Sequence[Any]) -> Arguments:
    return Arguments(**dict(zip(operator.parameters, values, strict=True)))


def _run(operator: Operator, *values: Any) -> list[Any]:
    options = vars(_named(operator, values))
    for key in operator.arrays:
        if getattr(options[key], "requires_grad", False):  # The extension reads others faster.
            options[key] = options[key].detach()
    if "check" in options:
        options["check"] = _CHECKS[options["check"]]
    if operator.name == "scatter":
        options["inplace"] = False
    found = DIRECT["nan" * options.pop("skip_nans", False) + operator.name](**options)
    return list(found) if isinstance(found, tuple) else [found]


def _outline_results(operator: Operator, *values: Any) -> list[Any]:
    first = values[0][0] if isinstance(values[0], list) else values[0]
    return [
        first.new_empty(shape, dtype=getattr(torch, format) if isinstance(format, str) else None)
        for shape, format in operator.results(ON, _named(operator, values))
    ]


def _batch(operator: Operator, info: Any, axes: Sequence[Any], *values: Any) -> tuple[Any, Any]:
    def in_front(x: Any, axis: Any) -> Any:
        if isinstance(x, (list, tuple)):
            return [in_front(*each) for each in zip(x, axis, strict=True)]
        return x.expand(info.batch_size, *x.shape) if axis is None else x.movedim(axis, 0)

    batched = {
        name: in_front(x, axis)
        for name, x, axis in zip(operator.arrays, values, axes, strict=False)
        if any(each is not None for each in (axis if isinstance(axis, (list, tuple)) else [axis]))
    }
    a = _named(operator, values).but(**batched)
    found, result_axes = operator.batch(ON, a, list(batched), info.batch_size)
    return list(found), result_axes


def _below_autograd(operator: Operator, keys: Any, values: Sequence[Any]) -> Any:
    # A result that is cut from a larger array is then no view of it.
    with torch._C._AutoDispatchBelowADInplaceOrView():
        return _overload(operator.name).redispatch(keys & torch._C._after_autograd_keyset, *values)


class Stridewise(torch.autograd.function._SingleLevelFunction):  # type: ignore[misc]
    """Acts as the autograd kernel of one of PyTorch's own operators does.

    `torch.library.register_autograd` has no forward mode, and fails under `torch.func.grad`.
    """

    @staticmethod
    def forward(ctx: Any, call: tuple[Operator, Any, bool, bool], *values: Any) -> Any:
        operator, keys, has_backward, has_forward = call
        # The transforms round this one must still record the call.
        with torch.set_grad_enabled(has_backward), forward_ad._set_fwd_grad_enabled(has_forward):
            found = _below_autograd(operator, keys, values)
        a, outlines = operator.kept_for_derivative(ON, _named(operator, values), found)
        kept = [*vars(a).values(), *outlines]
        tensors = [x if isinstance(x, torch.Tensor) else None for x in kept]
        ctx.operator = operator
        ctx.others = [None if isinstance(x, torch.Tensor) else x for x in kept]
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)
        return tuple(found)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        operator = ctx.operator
        a, found = _restored(ctx, ctx.saved_tensors)
        return None, *(
            gradient_of(ON, operator, a, found, name, gradients)
            if is_needed and name in operator.derivatives
            else None
            for name, is_needed in zip(operator.parameters, ctx.needs_input_grad[1:], strict=True)
        )

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Any) -> tuple[Any, ...]:
        operator = ctx.operator
        named = vars(_named(operator, tangents))
        given = {name: named[name] for name in operator.derivatives if named[name] is not None}
        with forward_ad._set_fwd_grad_enabled(True):
            primals = [x if x is None else forward_ad.unpack_dual(x)[0] for x in ctx.saved_tensors]
            a, found = _restored(ctx, primals)
            like = next(iter(given.values()))
            return tuple(
                like.new_zeros(x.shape, dtype=x.dtype) if t is None and ON.is_inexact(x) else t
                for x, t in zip(found, tangents_of(ON, operator, a, found, given), strict=True)
            )


def _restored(ctx: Any, tensors: Sequence[Any]) -> tuple[Arguments, Sequence[Any]]:
    kept = [y if x is None else x for x, y in zip(tensors, ctx.others, strict=True)]
    count = len(ctx.operator.parameters)
    return _named(ctx.operator, kept[:count]), kept[count:]


def _has_gradient(x: Any) -> bool:
    if x is None:
        return False
    is_recorded = x.requires_grad and torch.is_grad_enabled()
    return is_recorded or forward_ad.unpack_dual(x).tangent is not None


def _record(operator: Operator, keys: Any, *values: Any) -> Any:
    a = _named(operator, values)
    if operator.name == "sort" and _has_gradient(a.x):
        length = a.x.shape[a.axis]
        is_short = isinstance(length, int) and length < 2**31
        return ON.apply("sort_with_indices", a.but(dtype="int32" if is_short else None))[:1]
    if not any(_has_gradient(getattr(a, name)) for name in operator.derivatives):
        return _below_autograd(operator, keys, values)
    call = operator, keys, torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()
    with enable_single_level_autograd_function():
        return list(Stridewise.apply(call, *values))


def _register(operator: Operator) -> None:
    tags = torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout
    _LIBRARY.define(f"{operator.name}({operator.signature}) -> Tensor[]", tags=tags)
    _LIBRARY.impl(operator.name, partial(_run, operator), "CompositeExplicitAutograd")
    _LIBRARY.impl(operator.name, partial(_record, operator), "Autograd", with_keyset=True)
    overload = _overload(operator.name)
    torch.library.register_fake(overload, partial(_outline_results, operator), lib=_LIBRARY)
    torch.library.register_vmap(overload, partial(_batch, operator), lib=_LIBRARY)


ON = TorchOperators(the(PyTorch))
_LIBRARY = torch.library.Library("stridewise", "DEF")
for _operator in OPERATORS.values():
    _register(_operator)
