"""Hands PyTorch's tensors to the runtime, and makes those of its results."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch

from graph_opt.pytorch_runtime.result_pool import ResultPool

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i1": torch.bool,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
}
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}
_PLAIN_TYPES = torch.Tensor, torch.nn.Parameter
_pools: "weakref.WeakKeyDictionary[object, ResultPool]" = weakref.WeakKeyDictionary()


def is_plain(value: Any) -> bool:
    """Whether it is a tensor whose memory a program can take as it is."""
    return (
        type(value) in _PLAIN_TYPES
        and value.dtype in ELEMENTS
        and value.layout is torch.strided
        and (value.is_cpu or value.is_cuda)
        and value.is_contiguous()
        and not (value.is_neg() or value._is_zerotensor())
    )


def note_writes(values: Sequence[object]) -> None:
    """Lets autograd notice that the tensors among them have changed."""
    torch.autograd.graph.increment_version(
        [value for value in values if isinstance(value, torch.Tensor)]
    )


def to_dense(tensor: torch.Tensor) -> torch.Tensor:
    """Copies only a tensor that is not row-major already."""
    if tensor.layout != torch.strided or not (tensor.is_cpu or tensor.is_cuda):
        raise TypeError(f"it is a {tensor.layout} tensor on {tensor.device}")
    # Such a tensor, which is the gradient of `sgn`, has no memory.
    if tensor._is_zerotensor():
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=tensor.device)
    return tensor.detach().resolve_neg().contiguous()


def to_capsule(dense: Any) -> object:
    return torch._C._to_dlpack(dense)


def choose_allocator(
    inputs: Sequence[Any], program: object
) -> tuple[Callable[[Sequence[int], str], torch.Tensor], int]:
    """Makes tensors on the device of the inputs; and that device's current stream."""
    device = next((x.device for x in inputs if x.is_cuda), torch.device("cpu"))
    if device.type == "cpu":
        allocate = _pools.setdefault(program, ResultPool()).begin_call()
        return lambda shape, element: allocate(shape, DTYPES[element]), 0
    stream = torch.cuda.current_stream(device).cuda_stream
    return lambda shape, e: torch.empty(shape, dtype=DTYPES[e], device=device), stream
