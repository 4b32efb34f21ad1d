"""Which calls we speed up, as measured on an H200 and on two cores.

A test gets an operator's positional arguments. Every call pays for it, so it reads little of them.
"""

from collections.abc import Callable
from typing import Any

Test = Callable[[tuple[Any, ...]], Any]


def _always(arguments: tuple[Any, ...]) -> bool:
    return True


def _at_least(elements: int, place: int = 0) -> Test:
    return lambda arguments: arguments[place].numel() >= elements


def _many_or_long(elements: int, length: int, place_of_dim: int) -> Test:
    """PyTorch gives a lane one block of threads, so a long one is slow however few there are."""

    def test(arguments: tuple[Any, ...]) -> Any:
        x = arguments[0]
        if (count := x.numel()) < length:
            return False
        dim = arguments[place_of_dim] if len(arguments) > place_of_dim else -1
        return count >= elements or x.size(dim) >= length

    return test


def _cumsum_on_cuda(arguments: tuple[Any, ...]) -> Any:
    x, dim = arguments
    # For a vector PyTorch has CUB.
    if (count := x.numel()) < 2**13 or (length := x.size(dim)) == count:
        return False
    if dim != -1 and dim != x.ndim - 1:
        return length >= 256
    return length >= 2**14 or count >= (2**18 if length <= 64 else 2**23)


def _cumsum_on_cpu(arguments: tuple[Any, ...]) -> Any:
    x, dim = arguments
    if (count := x.numel()) < 2**16:
        return False
    if (length := x.size(dim)) == count:
        return count >= 2**18
    return dim != -1 and dim != x.ndim - 1 and length >= 256


def _searchsorted_on_cuda(arguments: tuple[Any, ...]) -> Any:
    table, values = arguments
    if (count := values.numel()) < 2**20:
        return False
    return table.ndim == 1 and (table.numel() >= 2**16 or count >= 2**23)


# On CUDA, and on the CPU. None means never.
_TESTS: dict[str, tuple[Test | None, Test]] = {
    "sort": (_always, _at_least(2**12)),
    "argsort": (_always, _at_least(2**12)),
    "topk": (_many_or_long(2**18, 2**12, 2), _at_least(2**14)),
    "kthvalue": (_many_or_long(2**20, 2**13, 2), _at_least(2**13)),
    "median": (_always, _at_least(2**14)),
    "median_along": (_many_or_long(2**22, 2**15, 1), _at_least(2**15)),
    "nanmedian": (_always, _at_least(2**14)),
    "nanmedian_along": (_many_or_long(2**22, 2**15, 1), _at_least(2**15)),
    "quantile": (_always, _always),
    "unique": (_at_least(2**13), _at_least(2**12)),
    "unique_consecutive": (None, _at_least(2**16)),
    "searchsorted": (_searchsorted_on_cuda, _at_least(2**13, place=1)),
    "cumsum": (_cumsum_on_cuda, _cumsum_on_cpu),
}


def test_for(kernel: str, device: str) -> Test | None:
    return _TESTS[kernel][device == "CPU"]
