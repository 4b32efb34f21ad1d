"""Which calls we speed up, as measured on an H200 and on two cores."""

import math
from typing import Any, NamedTuple


class Least(NamedTuple):
    """We are faster from so many elements on, and for a lane of that length whatever the rest."""

    elements: float
    length: float = math.inf


_NEVER = Least(math.inf)
_ALWAYS = Least(1)

# On CUDA, and on the CPU. The elements of `searchsorted` are its values.
_LEAST = {
    "sort": (_ALWAYS, Least(2**12)),
    "argsort": (_ALWAYS, Least(2**12)),
    "topk": (Least(2**18, 2**10), Least(2**14)),
    "kthvalue": (Least(2**20, 2**13), Least(2**13)),
    "median": (_ALWAYS, Least(2**14)),
    "median_along": (Least(2**22, 2**15), Least(2**15)),
    "nanmedian": (_ALWAYS, Least(2**14)),
    "nanmedian_along": (Least(2**22, 2**15), Least(2**15)),
    "quantile": (_ALWAYS, _ALWAYS),
    "unique": (Least(2**14), Least(2**12)),
    "unique_consecutive": (_NEVER, Least(2**16)),
    "searchsorted": (Least(2**20), Least(2**13)),
    "cumsum": (Least(2**13), Least(2**16)),
}


def fewest(kernel: str, device: str) -> float:
    """With fewer elements a call is left to PyTorch at once."""
    return min(_LEAST[kernel][device == "CPU"])


def is_faster(kernel: str, x: Any, dim: int) -> bool:
    """For a call with no fewer than that."""
    length = x.shape[dim]
    if kernel == "cumsum":
        return _is_faster_at_cumsum(x, length, is_last=dim in (-1, x.ndim - 1))
    if kernel == "searchsorted":  # Here `x` is the table.
        return bool(x.is_cpu or (x.ndim == 1 and length >= 2**16))
    least = _LEAST[kernel][x.is_cpu]
    return bool(x.numel() >= least.elements or length >= least.length)


def _is_faster_at_cumsum(x: Any, length: int, is_last: bool) -> bool:
    if length == x.numel():  # On CUDA, PyTorch has CUB for that.
        return bool(x.is_cpu and length >= 2**18)
    if not is_last:
        return length >= 256
    return bool(x.is_cuda and (x.numel() >= 2**20 or length >= 2**14))
