"""Converts PyTorch's types and tensors to those of the dialect."""

import torch

from graph_opt._native import Error
from graph_opt.ir.builder import Builder
from graph_opt.ir.values import Tensor, TensorType
from graph_opt.pytorch_runtime.tensors import ELEMENTS


class UnsupportedError(Error):
    """Something has no form in the dialect; the catcher says where it is."""


def element_type(dtype: torch.dtype) -> str:
    if dtype not in ELEMENTS:
        raise UnsupportedError(f"the dialect has no type for {dtype}")
    return ELEMENTS[dtype]


def tensor_type(tensor: torch.Tensor) -> TensorType:
    if tensor.layout != torch.strided:
        raise UnsupportedError(f"the dialect has no type for {tensor.layout} tensors")
    if not all(isinstance(size, int) for size in tensor.shape):
        # Running a compiled graph must not need PyTorch's tracing.
        from graph_opt.pytorch.symbols import plain

        return TensorType(tuple(map(plain, tensor.shape)), element_type(tensor.dtype))
    return TensorType(tuple(tensor.shape), element_type(tensor.dtype))


def constant(builder: Builder, tensor: torch.Tensor) -> Tensor:
    result_type = tensor_type(tensor)
    flat = tensor.detach().cpu().reshape(-1).contiguous()
    if len(flat) <= 1:
        number = flat.item() if len(flat) else 0
        return builder.constant(number, result_type.element, result_type.shape)
    if tensor.dtype == torch.bool:
        return builder.dense(str(tensor.tolist()).lower(), result_type)
    data = flat.view(torch.uint8).numpy().tobytes()
    return builder.dense(f'"0x{data.hex()}"', result_type)
