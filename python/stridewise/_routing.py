"""Sends a call to a framework's operators if it is traced, transformed or differentiated."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from ._frameworks import tracer_for
from ._frameworks.base import Tracer

Function = TypeVar("Function", bound=Callable[..., Any])

# The public functions as they are written, which work on the arrays' memory.
DIRECT: dict[str, Callable[..., Any]] = {}

_tracers: dict[type, Tracer | None] = {}


def traceable(function: Function) -> Function:
    """For a public function, whose namesake in `_operators/calls.py` then takes such calls."""
    name = function.__name__
    DIRECT[name] = function
    has_gradient = not name.startswith("arg") and name not in ("flatnonzero", "searchsorted")

    @functools.wraps(function)
    def routed(*arguments: Any, **options: Any) -> Any:
        # All that `torch.compile` reads of a call. Without PyTorch this is `bool()`.
        if getattr(sys.modules.get("torch.compiler"), "is_dynamo_compiling", bool)():
            from ._operators import dynamo

            return dynamo.call(name, arguments, options)
        tracer = _tracer_of(arguments, has_gradient) or _tracer_of(options.values(), has_gradient)
        if tracer is None or not returns_new_arrays(name, options):
            return function(*arguments, **options)
        return through_operators(tracer, name, arguments, options)

    return cast(Function, routed)


def returns_new_arrays(name: str, options: dict[str, Any]) -> bool:
    """Only such a call can be an operator, and only on the arrays' own device."""
    if options.get("out") is not None or options.get("device") is not None:
        return False
    return name not in ("scatter", "put_along_axis") or not options.get("inplace", True)


def through_operators(
    tracer: Tracer, name: str, arguments: Iterable[Any], options: dict[str, Any]
) -> Any:
    from ._operators import calls

    bound = _signature_of(name).bind(*arguments, **options)
    bound.apply_defaults()
    return calls.make(tracer.operators(), name, bound.arguments)


@functools.cache
def _signature_of(name: str) -> inspect.Signature:
    return inspect.signature(DIRECT[name])


def _tracer_of(arguments: Iterable[Any], has_gradient: bool) -> Tracer | None:
    for x in arguments:
        kind = type(x)
        if kind is list or kind is tuple:
            # It may be the keys of `argsort_by`, which are few.
            if x and hasattr(x[-1], "shape") and (found := _tracer_of(x[:32], has_gradient)):
                return found
            continue
        try:
            framework = _tracers[kind]
        except KeyError:
            framework = _tracers[kind] = tracer_for(x)
        if framework is not None and framework.needs_operators(x, has_gradient):
            return framework
    return None
