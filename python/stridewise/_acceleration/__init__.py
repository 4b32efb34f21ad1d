"""Lets an unchanged PyTorch program use our kernels."""

import threading
from typing import Any

_lock = threading.Lock()
_active: set["Acceleration"] = set()
# The kernels are ours for as long as this library of PyTorch's lives.
_libraries: list[Any] = []


class Acceleration:
    """What `accelerate_torch` returns. It is in force until `undo`, or the end of its `with`.

    >>> acceleration = accelerate_torch()
    >>> acceleration.undo()
    """

    def undo(self) -> None:
        """Gives PyTorch its kernels back, unless another `Acceleration` is in force."""
        with _lock:
            _active.discard(self)
            if _libraries and not _active:
                _libraries.pop()._destroy()

    def __enter__(self) -> "Acceleration":
        return self

    def __exit__(self, *error: object) -> None:
        self.undo()


def accelerate_torch() -> Acceleration:
    """Makes PyTorch's own functions use our kernels wherever those are faster, in all threads.

    They are `sort`, `argsort`, `topk`, `kthvalue`, `median`, `nanmedian`, `quantile`, `unique`,
    `unique_consecutive`, `searchsorted` and `cumsum`, on CUDA and the CPU. They keep PyTorch's
    signatures, errors, order of NaNs and gradients. It needs PyTorch 2.9.

    >>> import torch
    >>> with accelerate_torch():
    ...     torch.arange(100_000.0).topk(2).indices
    tensor([99999, 99998])
    """
    from .dispatcher import install

    with _lock:
        if not _libraries:
            _libraries.append(install())
        _active.add(made := Acceleration())
    return made


def load_torch_operators() -> None:
    """Registers `torch.ops.stridewise`, which a saved `torch.export` program needs to be loaded.

    Any call that needs them does that itself.

    >>> load_torch_operators()
    """
    from .._operators import torch  # noqa: F401
