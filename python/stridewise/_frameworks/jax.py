from typing import TYPE_CHECKING, Any

import numpy as np

from .._native import View, as_dlpack, type_names
from .._typing import WRITES, Format, Results, Use
from .base import NEW_ARRAYS_ONLY, Tracer
from .dlpack import DLPack

if TYPE_CHECKING:
    from .._operators.base import Operators


def check_type(name: str, x: Any) -> None:
    if not isinstance(x.dtype, np.dtype):
        raise TypeError(f"{name} has type {x.dtype}, but must hold numbers")
    if x.dtype.name not in type_names:
        raise TypeError(
            f"{name} has type {x.dtype}, which Stridewise does not know; "
            "convert it to a type such as int8 or float16"
        )


class Jax(DLPack, Tracer):
    title = "JAX"

    def __init__(self) -> None:
        import jax
        import jax.experimental

        self._jax = jax
        self._enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64

    def needs_operators(self, x: Any, has_gradient: bool) -> bool:
        return isinstance(x, self._jax.core.Tracer) or len(x.sharding.device_set) > 1

    def operators(self) -> "Operators":
        from .._operators.jax import ON

        return ON

    def gpu(self, name: str, x: Any) -> int | None:
        if isinstance(x, self._jax.core.Tracer):
            raise TypeError(f"{name} is traced by JAX and has no memory yet; {NEW_ARRAYS_ONLY}")
        check_type(name, x)
        if x.is_deleted():
            raise ValueError(f"{name} has been deleted or donated")
        return super().gpu(name, x)

    def view(self, name: str, x: Any, use: Use) -> View:
        if use in WRITES:
            advice = "; pass inplace=False" if name == "x" else ""
            raise ValueError(f"{name} is a JAX array, which is read-only{advice}")
        return super().view(name, x.block_until_ready(), use)

    def result_type(self, results: Results, own: Format, asked: Any, usual: str) -> str:
        in_mode = str(self._jax.dtypes.canonicalize_dtype(usual))
        if results == "quantile":
            return str(own) if "float" in str(own) else "float64" if "64" in str(own) else "float32"
        if asked is None:
            if results == "bincount":
                return str(self._jax.dtypes.canonicalize_dtype(int) if own == "bool" else own)
            if results in ("indices", "top_k", "searchsorted"):
                return in_mode if results == "indices" else "int32"
            # A sum widens narrow integers but not floats, and a running sum only bool.
            widens = usual not in (own, "float32") if results == "reduce" else own == "bool"
            return in_mode if widens else str(own)
        # To JAX, Python's own types mean those of its mode.
        if in_mode != usual and not any(asked is kind for kind in (int, float, complex)):
            raise TypeError(
                f"dtype is {usual}, which JAX lacks in its 32-bit mode; "
                f"ask for {in_mode}, or set jax_enable_x64"
            )
        return in_mode

    def result(self, room: Any, like: Any, gpu: int | None) -> Any:
        # An array that was made in 64-bit mode outlives it, and JAX would cut its results short.
        with self._enable_x64(True):
            return self._jax.dlpack.from_dlpack(as_dlpack(room, gpu), device=like.device)
