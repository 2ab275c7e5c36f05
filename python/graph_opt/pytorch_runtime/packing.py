"""Carries tensors of any dtype and strides through a program's dense ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from graph_opt.pytorch_runtime.tensors import DTYPES

NATIVE_DTYPES = frozenset(DTYPES.values())

# Sizes, strides and a storage offset.
View = tuple[Sequence[int], Sequence[int], int]


def name_of(constant: object) -> str:
    """The attribute of `torch` that holds a dtype, layout or memory format."""
    return str(constant).removeprefix("torch.")


def pack(tensor: torch.Tensor) -> torch.Tensor:
    """A dtype that the dialect lacks travels as i8, with a last axis of bytes."""
    if tensor.dtype in NATIVE_DTYPES:
        return tensor
    dense = tensor.detach().resolve_conj().resolve_neg().contiguous()
    return dense.unsqueeze(-1).view(torch.int8)


def unpack(tensor: torch.Tensor, dtype_name: str) -> torch.Tensor:
    dtype = getattr(torch, dtype_name)
    return tensor if dtype in NATIVE_DTYPES else tensor.view(dtype).squeeze(-1)


def _with_strides(tensor: torch.Tensor, strides: Sequence[int]) -> torch.Tensor:
    result = tensor.new_empty_strided(tensor.shape, strides)
    distinct = tuple(slice(None if stride else 1) for stride in strides)
    result[distinct] = tensor[distinct]
    return result


@dataclass
class Result:
    """How a result of the program becomes a tensor of the graph."""

    dtype: str
    device: str | None = None
    # Undoes the order in which the program stores the axes.
    axes: Sequence[int] | None = None
    # Strides with gaps or repeats, which take a copy.
    strides: Sequence[int] | None = None

    def restore(self, tensor: torch.Tensor) -> torch.Tensor:
        tensor = unpack(tensor, self.dtype)
        if self.device is not None:
            tensor = tensor.to(self.device)
        if self.axes is not None:
            tensor = tensor.permute(*self.axes)
        if self.strides is not None:
            tensor = _with_strides(tensor, self.strides)
        # Autograd forbids in-place updates of a view that a custom function returns.
        return tensor if tensor._base is None else tensor.detach()
