"""Puts our kernels in PyTorch's dispatcher, in front of its own.

That is below autograd, `vmap`, autocast and the compiler, so all of them work as before.
"""

import warnings
from collections.abc import Callable
from typing import Any

import torch

from .._frameworks import the
from .._frameworks.torch import PyTorch
from .._system import left_out
from . import kernels, tuning

_TYPES = {
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
    *(torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
}
_PLAIN = torch.Tensor, torch.nn.Parameter
# Some of PyTorch's kernels refuse more.
_MOST_AXES = 24

_KERNELS: dict[str, Callable[..., Any]] = {
    "sort.stable": kernels.sort,
    "argsort": kernels.argsort,
    "argsort.stable": kernels.argsort,
    "topk": kernels.topk,
    "kthvalue": kernels.kthvalue,
    "median": kernels.median,
    "median.dim": kernels.median_along,
    "nanmedian": kernels.nanmedian,
    "nanmedian.dim": kernels.nanmedian_along,
    "quantile": kernels.quantile,
    "quantile.scalar": kernels.quantile,
    "_unique2": kernels.unique,
    "unique_consecutive": kernels.unique_consecutive,
    "searchsorted.Tensor": kernels.searchsorted,
    "cumsum": kernels.cumsum,
}
# PyTorch composes these of others before autograd sees them, so they are met there too.
_COMPOSED = (kernels.argsort, kernels.quantile)


def install() -> Any:
    """Returns the library that holds the kernels."""
    if not hasattr(torch.library, "get_kernel"):
        raise RuntimeError(f"accelerate_torch needs PyTorch 2.9, but this is {torch.__version__}")
    has_cuda = torch.version.cuda is not None and "cuda" not in left_out()
    library = torch.library.Library("aten", "IMPL")
    for device in ("CPU", "CUDA") if has_cuda else ("CPU",):
        for name, ours in _KERNELS.items():
            is_faster = tuning.test_for(ours.__name__, device)
            if is_faster is None:
                continue
            keys = [device, f"Autograd{device}"] if ours in _COMPOSED else [device]
            theirs = [torch.library.get_kernel(f"aten::{name}", key) for key in keys]
            for key, own in zip(keys, theirs, strict=True):
                kernel = _in_front_of(own.call_boxed, ours, is_faster)
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered")
                    library.impl(name, kernel, key, with_keyset=True, allow_override=True)
    return library


def _in_front_of(
    theirs: Callable[..., Any], ours: Callable[..., Any], is_faster: tuning.Test
) -> Any:
    is_composed, has_gradient = ours in _COMPOSED, ours is kernels.quantile
    needs_operators = the(PyTorch).needs_operators

    def attempt(x: Any, *more: Any, **options: Any) -> Any:
        """None leaves the call to PyTorch, which also words the error for bad arguments."""
        if x.dtype not in _TYPES or not 0 < x.ndim <= _MOST_AXES or x.numel() == 0:
            return None
        if getattr(x, "has_names", bool)():  # Newer releases have no named tensors.
            return None
        if is_composed and needs_operators(x, has_gradient):
            return None
        try:
            # The extension reads a tensor faster if it requires no gradient.
            return ours(x.detach() if x.requires_grad else x, *more, **options)
        except (IndexError, TypeError, ValueError):
            return None

    def kernel(keys: Any, *arguments: Any, **options: Any) -> Any:
        # A compiler's tensor has symbols for extents, and must not be asked for them.
        if type(arguments[0]) in _PLAIN and is_faster(arguments):
            found = attempt(*arguments, **options)
            if found is not None:
                return found
        return theirs(keys, *arguments, **options)

    return kernel
