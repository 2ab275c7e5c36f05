"""Finds what keeps a whole graph from being compiled, and where it would run."""

import operator
from collections.abc import Iterator
from typing import Any

import torch
from torch._library.fake_class_registry import FakeScriptObject
from torch._ops import OpOverload
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import (
    free_unbacked_symbols,
    statically_known_true,
)
from torch.utils._pytree import tree_leaves

from graph_opt.pytorch.backend.effects import WITH_EFFECTS
from graph_opt.pytorch.symbols import NUMBERS
from graph_opt.pytorch.transfers import check_transfer
from graph_opt.pytorch.views import find_base
from graph_opt.pytorch_runtime.generator import draw_key, keyed

_aten: Any = torch.ops.aten


def _tensors(graph: GraphModule) -> Iterator[torch.Tensor]:
    for node in graph.graph.nodes:
        for value in tree_leaves(node.meta.get("val")):
            if isinstance(value, torch.Tensor):
                yield value


def find_device(graph: GraphModule) -> torch.device:
    """A graph on a GPU may hold scalars on the CPU too."""
    devices = (tensor.device for tensor in _tensors(graph))
    return next((d for d in devices if d.type != "cpu"), torch.device("cpu"))


def _reads_beyond_argument(node: Node) -> bool:
    if node.target not in (_aten.as_strided.default, _aten.as_strided_copy.default):
        return False
    base = find_base(node.all_input_nodes[0])
    tensor = base.meta["val"]
    size = tensor.numel() * tensor.element_size()
    is_whole = statically_known_true(tensor.untyped_storage().nbytes() == size)
    return base.op == "placeholder" and not is_whole


def _check_value(value: object, device: torch.device) -> str:
    if isinstance(value, torch.Tensor):
        if value.layout != torch.strided or value.is_quantized:
            return "it gives a tensor that is not a strided array of numbers"
        if value.device.type != "cpu" and (value.device != device or not value.is_cuda):
            return f"it gives a tensor on {value.device}"
    elif value is not None and not isinstance(value, NUMBERS):
        return f"it gives a {type(value).__name__}"
    if value is not None and free_unbacked_symbols(value):
        return "a size or number depends on the values of a tensor"
    return ""


def _check_node(node: Node, device: torch.device) -> str:
    value = node.meta.get("val")
    if node.op == "placeholder" and isinstance(value, FakeScriptObject):
        # Such as the mesh of a DTensor, which only passes through.
        if all(user.op == "output" for user in node.users):
            return ""
    elif node.op == "call_function":
        op = node.args[1] if node.target in (WITH_EFFECTS, keyed) else node.target
        if isinstance(op, OpOverload):
            if op._schema.is_mutable:
                return "it writes to an operand"
        elif op not in (operator.getitem, draw_key) and not isinstance(value, NUMBERS):
            return "it is not an operator on tensors alone"
    for leaf in tree_leaves(value):
        if problem := _check_value(leaf, device):
            return problem
    if _reads_beyond_argument(node):
        return "it may read storage that lies outside its argument"
    return check_transfer(node)


def find_obstacle(graph: GraphModule) -> tuple[Node, str] | None:
    """The first node that can neither be translated nor bound, and the reason."""
    device = find_device(graph)
    for node in graph.graph.nodes:
        if node.op != "output" and (problem := _check_node(node, device)):
            return node, problem
    return None
