"""Reads strides and aliasing off the fake tensors of an FX graph."""

import operator
from collections.abc import Sequence

import torch
from torch.fx import Node

from graph_opt.pytorch.symbols import plain
from graph_opt.pytorch.transfers import is_wait
from graph_opt.pytorch_runtime.packing import View

# These show a tensor's storage through a change of sign.
_NEGATING = (torch.ops.aten._conj.default, torch.ops.aten._neg_view.default)


def _viewed(node: Node) -> Node | None:
    op = node.all_input_nodes[0] if node.target is operator.getitem else node
    if not op.all_input_nodes or op.target in _NEGATING or is_wait(op):
        return None
    source = op.all_input_nodes[0]
    view, base = node.meta["val"], source.meta.get("val")
    is_view = (
        isinstance(base, torch.Tensor)
        and base.dtype == view.dtype
        and base.untyped_storage() is view.untyped_storage()
    )
    return source if is_view else None


def find_base(node: Node) -> Node:
    """The start of the chain of views that ends in `node`."""
    while source := _viewed(node):
        node = source
    return node


def view_of(tensor: torch.Tensor, origin: int = 0) -> View:
    sizes, strides = (list(map(plain, n)) for n in (tensor.shape, tensor.stride()))
    return sizes, strides, plain(tensor.storage_offset() - origin)


def storage_size(tensor: torch.Tensor) -> int:
    size: int = plain(tensor.untyped_storage().nbytes() // tensor.element_size())
    return size


def dense_order(tensor: torch.Tensor) -> list[int] | None:
    """The axes from outermost to innermost, or None if there are gaps or overlaps."""
    order = list(range(tensor.dim()))
    if not tensor.is_contiguous():
        order.sort(key=lambda axis: -tensor.stride()[axis])
    size = 1
    for axis in reversed(order):
        if tensor.numel() and tensor.shape[axis] != 1 and tensor.stride(axis) != size:
            return None
        size *= tensor.shape[axis]
    return order


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)
