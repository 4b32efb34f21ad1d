"""What `torch.compile` finds in place of a call. Only the compiler imports this."""

from typing import Any

import torch

from .._routing import DIRECT, returns_new_arrays, through_operators
from .torch import ON


def call(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    given = [*arguments, *options.values()]
    given += [x for each in given if isinstance(each, (list, tuple)) for x in each]
    if returns_new_arrays(name, options) and any(isinstance(x, torch.Tensor) for x in given):
        return _in_the_graph(name, *arguments, **options)
    return _outside_the_graph(name, arguments, options)


@torch.compiler.allow_in_graph  # type: ignore[misc]
def _in_the_graph(name: str, /, *arguments: Any, **options: Any) -> Any:
    """The compiler does not read this, but runs it, and records the operators that it uses."""
    return through_operators(ON.framework, name, arguments, options)


@torch.compiler.disable  # type: ignore[misc]
def _outside_the_graph(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return DIRECT[name](*arguments, **options)
