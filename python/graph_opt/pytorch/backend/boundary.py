"""Chooses how a graph's arguments and outputs cross into and out of its module.

A tensor crosses in the order in which its axes lie in memory, with a transpose
inside the module, where the passes can cancel or fuse it.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy
import torch
from torch.fx import Node

from graph_opt.ir.builder import Builder
from graph_opt.ir.sizes import Symbolic
from graph_opt.ir.values import Op, Tensor, TensorType, Value
from graph_opt.pytorch.aten.registry import Opaque
from graph_opt.pytorch.backend.calling import Argument, Convention, Output
from graph_opt.pytorch.fallback import FallbackTranslator, packed_type
from graph_opt.pytorch.symbols import plain
from graph_opt.pytorch.views import dense_order, find_base, inverse, view_of
from graph_opt.pytorch_runtime.packing import NATIVE_DTYPES, Result, name_of
from graph_opt.pytorch_runtime.tensors import DTYPES

_CHANNELS_LAST = [0, 2, 3, 1]
_IMAGE_MAKERS = ("conv2d", "max_pool", "avg_pool", "batch_norm")
_AXIS_MOVERS = ("matmul", "prim", "reshape", "transpose")


def _permutation(order: list[int] | None) -> list[int] | None:
    return None if order is None or order == sorted(order) else order


def receive(
    builder: Builder, name: str, index: int, tensor: torch.Tensor, traced: object
) -> tuple[Argument, Tensor, Tensor]:
    """How to pass `tensor`, the module's argument for it, and the graph's value."""
    whole = packed_type(tensor)
    if isinstance(traced, torch.Tensor):
        sizes = (*map(plain, traced.shape), *whole.shape[traced.dim() :])
        whole = TensorType(sizes, whole.element)
    order = _permutation(dense_order(tensor)) if tensor.dtype in NATIVE_DTYPES else None
    shape = tuple(whole.shape[axis] for axis in order) if order else whole.shape
    formal = Tensor(TensorType(shape, whole.element), name)
    value = builder.transpose(formal, inverse(order)) if order else formal
    return Argument(index, order), formal, value


def receive_number(name: str, index: int, number: Symbolic) -> tuple[Argument, Tensor]:
    """The host has a size at once, where it would wait for a scalar on a GPU."""
    if number.expr.is_integer and number.expr.is_nonnegative:
        return Argument(index, None, "size"), Tensor(
            TensorType((0, number), "i8"), name
        )
    is_float = isinstance(number.expr, sympy.Expr) and not number.expr.is_integer
    formal = Tensor(TensorType((), "f64" if is_float else "i64"), name)
    return Argument(index, None, "number"), formal


def _find_images(ops: Sequence[Op]) -> set[Value]:
    """The values that --graph-channels-last is expected to hold in NHWC."""
    images: set[Value] = set()
    for op in ops:
        if op.name in _IMAGE_MAKERS or (
            op.name not in _AXIS_MOVERS and not images.isdisjoint(op.operands)
        ):
            images.update(
                r for r in op.results if isinstance(r, Tensor) and r.rank == 4
            )
    return images


class Outputs:
    """Adds the results to a module and to its convention."""

    def __init__(
        self,
        builder: Builder,
        translator: FallbackTranslator,
        convention: Convention,
        arguments: dict[Node, int],
    ) -> None:
        self.results: list[Tensor] = []
        self._builder, self._translator = builder, translator
        self._convention, self._arguments = convention, arguments
        self._images = _find_images(builder.ops)
        self._indices: dict[object, int] = {}

    def _add(self, value: Tensor, order: list[int] | None, result: Result) -> int:
        if order := _permutation(order):
            value = self._builder.transpose(value, order)
            result = replace(result, axes=inverse(order))
        self.results.append(value)
        self._convention.results.append(result)
        return len(self.results) - 1

    def _add_traced(self, node: Node, keep_gaps: bool) -> int:
        fake = node.meta["val"]
        result = Result(name_of(fake.dtype))
        if str(fake.device) != self._convention.device:
            result.device = str(fake.device)
        order = dense_order(fake)
        if (order is None and keep_gaps) or (
            fake.dtype not in NATIVE_DTYPES and _permutation(order)
        ):
            order, result.strides = None, view_of(fake)[1]
        return self._add(self._translator.tensor(node), order, result)

    def separate(self, node: Node) -> Output:
        """In memory of its own, which autograd may adopt as a gradient."""
        return Output("result", self._add_traced(node, keep_gaps=False))

    def traced(self, node: Node) -> Output:
        """With the strides that it has in PyTorch, and aliasing what it does there."""
        base = find_base(node)
        fake, base_fake = node.meta["val"], base.meta["val"]
        view = view_of(fake, base_fake.storage_offset())
        is_whole = view == view_of(base_fake, base_fake.storage_offset())
        if base in self._arguments:
            return Output(
                "argument", self._arguments[base], None if node is base else view
            )
        if base not in self._indices:
            self._indices[base] = self._add_traced(base, keep_gaps=True)
        # A dense result has the traced strides, except on axes of one element.
        is_whole = is_whole and 1 not in fake.shape
        return Output("result", self._indices[base], None if is_whole else view)

    def saved(self, node: Node) -> Output:
        """For the backward graph alone, so in the layout that both compute in."""
        value = self._translator.value(node)
        if isinstance(value, Opaque):
            value = value.forward_result
        elif value not in self._images:
            return self.traced(node)
        if value not in self._indices:
            order = _CHANNELS_LAST if value in self._images else None
            result = Result(name_of(DTYPES[value.element]))
            self._indices[value] = self._add(value, order, result)
        return Output("result", self._indices[value])
