"""Views of a program's buffers as PyTorch tensors."""

import contextlib
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from graph_opt.ir.values import TensorType
from graph_opt.primitives.abi import CUDA, ManagedTensor
from graph_opt.pytorch_runtime.tensors import ELEMENTS


class TorchViews:
    def __init__(self, on_cuda: bool) -> None:
        self._on_cuda = on_cuda
        self._storages: list[weakref.ref[Any]] = []

    @contextlib.contextmanager
    def computing(self, stream: int) -> Iterator[None]:
        # Tensors made in inference mode would not count their writes.
        with (
            torch.inference_mode(False),
            torch.no_grad(),
            torch._C._DisableAutocast(),
            self._on_stream(stream),
        ):
            yield

    def _on_stream(self, stream: int) -> contextlib.AbstractContextManager[Any]:
        if not self._on_cuda or torch.cuda.current_stream().cuda_stream == stream:
            return contextlib.nullcontext()
        return torch.cuda.stream(
            torch.cuda.ExternalStream(stream) if stream else torch.cuda.default_stream()
        )

    def take(self, managed: ManagedTensor) -> Any:
        if managed.device_type == CUDA:
            managed.device_id = torch.cuda.current_device()
        tensor = torch._C._from_dlpack(managed.__dlpack__())
        self._storages.append(weakref.ref(tensor.untyped_storage()))
        return tensor

    def type_of(self, value: Any) -> TensorType | None:
        if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
            return None
        element = ELEMENTS.get(value.dtype, str(value.dtype))
        return TensorType(tuple(value.shape), element)

    def was_written(self, view: Any) -> bool:
        return bool(view._version)

    def store(self, view: Any, value: Any) -> None:
        view.copy_(value)

    def secure(self, owners: Sequence[object]) -> bool:
        for storage in (ref() for ref in self._storages):
            if storage is not None:
                lent = storage.clone()
                storage._swap_data_ptr_(lent)
                # A NumPy array that was made of the tensor still points there.
                storage.graph_opt_owners = lent, owners
        return True
