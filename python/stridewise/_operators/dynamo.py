"""What `torch.compile` finds in place of a call. Only the compiler imports this."""

import importlib
from typing import Any

import numpy as np
import torch

from .._routing import returns_new_arrays, through_operators
from .calls import ARRAYS
from .torch import ON

# The second argument of these is `k` or `q`.
_WITH_A_CONSTANT = ("top_k", "kth_value", "quantile", "nanquantile", "percentile", "nanpercentile")


def call(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    given = [*arguments, *options.values()]
    given += [x for each in given if isinstance(each, (list, tuple)) for x in each]
    constants = [value for key, value in options.items() if key not in ARRAYS]
    constants += arguments[1:2] if name in _WITH_A_CONSTANT else ()
    if (
        returns_new_arrays(name, options)
        and any(isinstance(x, torch.Tensor) for x in given)
        # The compiler does not know the values of these.
        and not any(isinstance(x, (torch.Tensor, np.ndarray, np.generic)) for x in constants)
    ):
        return _in_the_graph(name, *arguments, **options)
    return _outside_the_graph(name, arguments, options)


@torch.compiler.allow_in_graph  # type: ignore[misc]
def _in_the_graph(name: str, /, *arguments: Any, **options: Any) -> Any:
    """The compiler does not read this, but runs it, and records the operators that it uses."""
    return through_operators(ON.framework, name, arguments, options)


@torch.compiler.disable  # type: ignore[misc]
def _outside_the_graph(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return getattr(importlib.import_module("stridewise"), name)(*arguments, **options)
