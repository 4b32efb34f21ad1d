from typing import Any

from .._native import View, as_dlpack
from .._typing import WRITES, Use
from .dlpack import DLPack


class Jax(DLPack):
    title = "JAX"

    def __init__(self) -> None:
        import jax
        import jax.experimental

        self._jax = jax
        self._enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64

    def gpu(self, name: str, x: Any) -> int | None:
        if isinstance(x, self._jax.core.Tracer):
            raise TypeError(
                f"{name} is traced by JAX and has no memory yet; "
                "Stridewise does not work under jit, grad or vmap"
            )
        if not hasattr(x, "__dlpack__"):
            raise TypeError(f"{name} has type {x.dtype}, but must hold numbers")
        if x.is_deleted():
            raise ValueError(f"{name} has been deleted or donated")
        return super().gpu(name, x)

    def view(self, name: str, x: Any, use: Use) -> View:
        if use in WRITES:
            raise ValueError(f"{name} is a JAX array, which is read-only")
        return super().view(name, x.block_until_ready(), use)

    def result(self, room: Any, like: Any, gpu: int | None) -> Any:
        # Otherwise JAX would cut 64-bit results to 32 bits, and say nothing.
        with self._enable_x64(True):
            return self._jax.dlpack.from_dlpack(as_dlpack(room, gpu), device=like.device)
