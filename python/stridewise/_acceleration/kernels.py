"""PyTorch's operators by our functions. Each has the arguments of its schema in `torch.ops.aten`.

One that returns None leaves the call to PyTorch. To PyTorch, NaN is the greatest number.
"""

from typing import Any

import torch

from .._routing import DIRECT

# PyTorch refuses longer lanes.
_LONGEST_FOR_QUANTILE = 2**24


def _nans(descending: bool) -> str:
    return "first" if descending else "last"


def _kept(found: Any, dim: int, keepdim: bool) -> Any:
    return tuple(x.unsqueeze(dim) for x in found) if keepdim else found


def sort(x: Any, *, stable: bool | None, dim: int = -1, descending: bool = False) -> Any:
    """The results keep the input's order in memory, and compiled code relies on that."""
    out = (
        None if x.is_contiguous() else (torch.empty_like(x), torch.empty_like(x, dtype=torch.int64))
    )
    return DIRECT["sort_with_indices"](
        x, dim, descending=descending, nans=_nans(descending), out=out
    )


def argsort(x: Any, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Any:
    out = None if x.is_contiguous() else torch.empty_like(x, dtype=torch.int64)
    return DIRECT["argsort"](x, dim, descending=descending, nans=_nans(descending), out=out)


def topk(x: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    return DIRECT["top_k"](x, k, dim, largest=largest, nans=_nans(largest))


def kthvalue(x: Any, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    return _kept(DIRECT["kth_value"](x, k - 1, dim), dim, keepdim)


def median(x: Any) -> Any:
    return DIRECT["quantile"](x, 0.5, method="lower")


def nanmedian(x: Any) -> Any:
    return DIRECT["nanquantile"](x, 0.5, method="lower")


def median_along(x: Any, dim: int, keepdim: bool = False) -> Any:
    """A lane with NaNs gives its first."""
    values, indices = DIRECT["kth_value"](x, (x.shape[dim] - 1) // 2, dim)
    if x.is_floating_point():
        greatest, places = (each.squeeze(dim) for each in DIRECT["top_k"](x, 1, dim, nans="first"))
        has_nan = greatest.isnan()
        values, indices = greatest.where(has_nan, values), places.where(has_nan, indices)
    return _kept((values, indices), dim, keepdim)


def nanmedian_along(x: Any, dim: int, keepdim: bool = False) -> Any:
    values = DIRECT["nanquantile"](x, 0.5, dim, method="lower", keepdims=True)
    found = values, DIRECT["argmax"](x == values, dim, keepdims=True)
    return found if keepdim else tuple(each.squeeze(dim) for each in found)


def quantile(
    x: Any, q: Any, dim: int | None = None, keepdim: bool = False, *, interpolation: str = "linear"
) -> Any:
    """PyTorch rounds a place to the type of `x`, so the methods that pick a key stay with it."""
    length = x.numel() if dim is None else x.shape[dim]
    if interpolation != "linear" or x.dtype not in (torch.float32, torch.float64):
        return None
    if length > _LONGEST_FOR_QUANTILE or (
        torch.is_tensor(q) and (q.ndim > 1 or q.dtype != x.dtype)
    ):
        return None
    return DIRECT["quantile"](x, q, dim, keepdims=keepdim)


def _has_nans(x: Any) -> bool:
    """PyTorch's `unique` tells each from the others."""
    return bool(x.is_floating_point() and x.isnan().any())


def unique(
    x: Any, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    found = DIRECT["unique"](x, False, return_inverse, return_counts)
    values, *more = found if return_inverse or return_counts else [found]
    if _has_nans(values[-1:]):
        return None
    return values, *(
        more.pop(0) if is_wanted else x.new_empty(0, dtype=torch.int64)
        for is_wanted in (return_inverse, return_counts)
    )


def unique_consecutive(
    x: Any, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    if return_inverse or dim is not None:
        return None
    values, offsets = DIRECT["run_lengths"](x)
    if _has_nans(values):
        return None
    return values, offsets.new_empty(0), offsets.diff() if return_counts else offsets.new_empty(0)


def searchsorted(
    table: Any,
    values: Any,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Any = None,
) -> Any:
    if sorter is not None or (right and side == "left"):
        return None
    if table.dtype != values.dtype:
        return None
    end = side or ("right" if right else "left")
    return DIRECT["searchsorted"](table, values, end, dtype="int32" if out_int32 else None)


def cumsum(x: Any, dim: int, *, dtype: Any = None) -> Any:
    usual = x.dtype if x.is_floating_point() else torch.int64
    if dtype not in (None, usual):
        return None
    return DIRECT["scan"](x, "sum", dim, dtype=usual)
