"""An operator with its options, and how XLA's FFI is asked to run it on one device."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np

from .. import _native
from .base import Arguments, Operators
from .table import OPERATORS, Operator

_TARGET = "stridewise"
# The array that each operator adds up.
_SUMMED = {"reduce": 0, "scan": 0, "reduce_by_key": 1, "bincount": 1}

if not _native.xla_handlers:
    raise RuntimeError(
        "this Stridewise was built without jaxlib's headers, so it cannot take arrays that JAX "
        "traces or shards; install jaxlib, and build it again"
    )
for _platform, _handler in _native.xla_handlers.items():
    jax.ffi.register_ffi_target(_TARGET, _handler, _platform)


@dataclass(frozen=True)
class Call:
    """A primitive's one parameter. Its operands are the arrays that are given, in order."""

    on: Operators = field(repr=False)
    name: str = field(repr=False)
    array_names: tuple[str, ...] = field(repr=False)
    options: tuple[tuple[str, Any], ...]

    @staticmethod
    def of(on: Operators, operator: Operator, a: Arguments) -> tuple["Call", list[Any]]:
        arrays, options = [], []
        for name in operator.parameters:
            value = getattr(a, name)
            if name not in operator.arrays:
                options.append((name, tuple(value) if isinstance(value, list) else value))
            elif value is not None:
                arrays += [(name, x) for x in (value if isinstance(value, list) else [value])]
        names, operands = zip(*arrays, strict=True)
        return Call(on, operator.name, names, tuple(options)), list(operands)

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.name]

    def arguments(self, arrays: Sequence[Any]) -> Arguments:
        named = dict.fromkeys(self.operator.arrays) | dict(self.options)
        named |= zip(self.array_names, arrays, strict=True)
        if self.name == "argsort_by":
            named["keys"] = list(arrays[: self.array_names.count("keys")])
        return Arguments(**named)

    def results(self, arrays: Sequence[Any]) -> list[Any]:
        specs = self.operator.results(self.on, self.arguments(arrays))
        return [jax.ShapeDtypeStruct(shape, jax.numpy.dtype(format)) for shape, format in specs]

    def run(self, *given: Any) -> Any:
        arrays, results = list(given), self.results(given)
        at = _SUMMED.get(self.name, len(arrays))
        # The library adds narrow integers in their own width or in 64 bits, and JAX in 32.
        if at < len(arrays) and arrays[at].dtype.kind in "biu":
            total = results[at if self.name == "reduce_by_key" else 0].dtype
            if total.kind in "iu" and arrays[at].dtype.itemsize < total.itemsize == 4:
                arrays[at] = arrays[at].astype(total)
        attributes = {name: _attribute(value) for name, value in self.options if value is not None}
        aliases = {0: 0} if self.name == "scatter" else {}
        handler = jax.ffi.ffi_call(_TARGET, results, input_output_aliases=aliases)
        return handler(*arrays, call=self.name, **attributes)


def _attribute(value: Any) -> Any:
    """A list becomes an array of doubles, in which the word "first" is 1."""
    if isinstance(value, tuple):
        return np.array([x == "first" if isinstance(x, str) else x for x in value], np.float64)
    return value if isinstance(value, (str, bool)) else np.int64(value)
