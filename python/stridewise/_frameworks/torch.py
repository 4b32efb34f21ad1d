import contextlib
import sys
from typing import TYPE_CHECKING, Any

from .._native import (
    Queue,
    View,
    empty_bytes_of_torch,
    set_torch,
    torch_is_eager,
    type_names,
    view_at,
)
from .._queues import stream_queue
from .._typing import WRITES, Format, Results, Shape, Use
from .base import NEW_ARRAYS_ONLY, Tracer, on_rocm

if TYPE_CHECKING:
    from .._operators.base import Operators


def is_fake(x: object) -> bool:
    """Whether it is one of the compiler's tensors, which have no data."""
    return type(x).__module__.startswith("torch._subclasses.")


class PyTorch(Tracer):
    """Reads a tensor's pointer, strides and stream directly, which is far quicker than DLPack."""

    title = "PyTorch"

    def __init__(self) -> None:
        import torch

        self._torch = torch
        self._formats = {getattr(torch, name): name for name in type_names if hasattr(torch, name)}
        self._cpu = torch.device("cpu")
        self._unpack_dual = torch.autograd.forward_ad.unpack_dual
        # The public way makes a Stream object, which costs as much as starting a kernel.
        self._stream = getattr(
            torch._C,
            "_cuda_getCurrentRawStream",
            lambda gpu: torch.cuda.current_stream(gpu).cuda_stream,
        )
        self._modes = getattr(torch._C, "_len_torch_dispatch_stack", lambda: 1)
        # Code that is written for NumPy catches the first, and code for PyTorch the second.
        self._out_of_memory = type(
            "OutOfMemoryError", (MemoryError, torch.cuda.OutOfMemoryError), {}
        )
        # If another version lacks one of those private parts, this class takes every tensor.
        with contextlib.suppress(AttributeError):
            self._leave_plain_tensors_to_the_extension()

    def _leave_plain_tensors_to_the_extension(self) -> None:
        torch, forward_ad = self._torch, self._torch.autograd.forward_ad
        if torch.version.hip or not isinstance(forward_ad._current_level, int):
            return
        set_torch(
            framework=self,
            tensor=torch.Tensor,
            formats=self._formats,
            forward_ad=forward_ad,
            is_tracing=torch._C._is_tracing,
            count_modes=torch._C._len_torch_dispatch_stack,
            is_transforming=torch._C._are_functorch_transforms_active,
            current_gpu=getattr(torch._C, "_cuda_getDevice", torch.cuda.current_device),
            # What the code from `torch.compile` allocates with, which is far quicker than `empty`.
            empty_on_cpu=torch._C._dynamo.guards._empty_strided_cpu,
            empty_on_gpu=torch._C._dynamo.guards._empty_strided_cuda,
        )

    def needs_operators(self, x: Any, has_gradient: bool) -> bool:
        if not torch_is_eager():
            # TorchScript's tracer turns extents into tensors, so `view` refuses it.
            return not self._torch.jit.is_tracing()
        if has_gradient and x.requires_grad and self._torch.is_grad_enabled():
            return True
        return x.is_meta or (type(x) is not self._torch.Tensor and is_fake(x))

    def operators(self) -> "Operators":
        from .._operators.torch import ON

        return ON

    def gpu(self, name: str, x: Any) -> int | None:
        if x.is_cuda:
            if self._torch.version.hip:
                raise on_rocm(name)
            return int(x.get_device())
        if x.is_cpu:
            return None
        raise ValueError(f"{name} is on {x.device}, but must be on the CPU or a CUDA device")

    def view(self, name: str, x: Any, use: Use) -> View:
        if self._torch.jit.is_tracing():
            raise TypeError(
                f"{name} is traced by TorchScript, which would not record it; use torch.export"
            )
        if self._is_traced():
            raise TypeError(f"{name} is traced by PyTorch; {NEW_ARRAYS_ONLY}")
        if use != "order" and self._has_gradient(x):
            raise TypeError(f"{name} requires grad, which would be lost; {NEW_ARRAYS_ONLY}")
        if use in WRITES and x.is_inference() and not self._torch.is_inference_mode_enabled():
            raise ValueError(
                f"{name} is an inference tensor, which is read-only outside "
                "torch.inference_mode(); pass its .clone()"
            )
        return self._memory_of(name, x)

    def was_written(self, x: Any) -> None:
        # So that autograd notices a change to a tensor that it saved.
        if not x.is_inference():
            self._torch.autograd.graph.increment_version(x)

    def address(self, room: Any) -> int:
        try:
            address: int = room.data_ptr()
        except RuntimeError:
            address = 0
        if not address and room.numel():
            raise TypeError(
                "PyTorch makes tensors without memory here, as it does under FakeTensorMode and "
                "torch.func's transforms; call Stridewise outside them"
            )
        return address

    def result_type(self, results: Results, own: Format, asked: Any, usual: str) -> str:
        if results == "quantile":
            return str(own) if "float" in str(own) else usual
        if results == "bincount" and asked is None:
            return "float32" if own == "float32" else usual
        # As its own sums, since few of its functions take uint64.
        return "int64" if usual == "uint64" != own and asked is None else usual

    def type_named(self, name: str) -> Any:
        return getattr(self._torch, name)

    def empty(self, shape: Shape, dtype: Any, gpu: int | None) -> Any:
        try:
            return self._torch.empty(shape, dtype=dtype, device=self._cpu if gpu is None else gpu)
        except RuntimeError as problem:
            # The CPU's allocator has no error type of its own.
            if isinstance(problem, self._torch.cuda.OutOfMemoryError) or gpu is None:
                raise self._out_of_memory(str(problem)) from None
            raise

    def scratch(self, gpu: int, size: int) -> tuple[object, int]:
        room = empty_bytes_of_torch(size, gpu)
        return super().scratch(gpu, size) if room is None else (room, room.data_ptr())

    def queue(self, gpu: int) -> Queue:
        return stream_queue(gpu, self._stream(gpu), self.scratch)

    def plain(self, x: Any, use: Use) -> Any:
        return x.resolve_conj().resolve_neg() if x.is_neg() or x.is_conj() else x

    def _memory_of(self, name: str, x: Any) -> View:
        dtype = x.dtype
        format = self._formats.get(dtype)
        try:
            # A tensor's own address is no proof of memory, since it adds an offset even to null.
            storage, shape, strides = x.untyped_storage(), x.shape, x.stride()
            start = storage.data_ptr()
        except RuntimeError:
            start = None
        if start is None or (not start and x.numel()) or (not format and x.is_quantized):
            kind = "nested" if x.is_nested else "quantized" if x.is_quantized else x.layout
            raise TypeError(
                f"{name} is a {type(x).__name__} ({kind}) without plain memory of its own; "
                "pass a dense tensor that holds its values"
            )
        address, unit = x.data_ptr(), dtype.itemsize
        view = view_at(name, x, address, format or unit, shape, strides, unit)
        if (reach := view.reach) and address - start + reach > storage.nbytes():
            raise TypeError(
                f"{name} needs {address - start + reach} bytes of storage, but that has been "
                f"resized to {storage.nbytes()}; pass a tensor that holds all its values"
            )
        return view

    def _has_gradient(self, x: Any) -> bool:
        core = self._torch._C
        if core._dispatch_tls_is_dispatch_key_excluded(core.DispatchKey.AutogradFunctionality):
            return False  # This is an operator's kernel, and autograd has already seen the call.
        if x.requires_grad and self._torch.is_grad_enabled():
            return True
        return self._unpack_dual(x).tangent is not None

    def _is_traced(self) -> bool:
        tracer = sys.modules.get("torch.fx.experimental.proxy_tensor") if self._modes() else None
        return tracer is not None and tracer.get_proxy_mode() is not None
