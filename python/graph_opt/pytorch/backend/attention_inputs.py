"""Has a backward graph make attention's masks and repeated heads again.

Saved, they would be large, and --simplify-attention could not see what they are.
"""

from typing import Any

import torch
from torch._functorch.partitioners import must_recompute
from torch.fx import Graph, GraphModule, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from graph_opt.pytorch.aten.attention_operators import operators
from graph_opt.pytorch.aten.registry import aten
from graph_opt.pytorch.translator import is_random
from graph_opt.pytorch.views import find_base

_GRADIENTS = (
    operators.attention_backward.default,
    aten._scaled_dot_product_flash_attention_for_cpu_backward.default,
)
_COPIES = (
    *(aten.alias, aten.clone, aten.detach, aten._to_copy),
    *(aten.view, aten._unsafe_view, aten.unsqueeze, aten.squeeze),
)
_MASK_MAKERS = (
    *(*_COPIES, aten.expand, aten.slice, aten.masked_fill, aten.tril, aten.triu),
    *(aten.arange, aten.scalar_tensor, aten.lift_fresh_copy),
    *(aten.full, aten.ones, aten.zeros, aten.new_ones, aten.new_zeros),
)
# Bounds the copies for one mask.
_MOST_NODES = 64


def _tensor_inputs(node: Node) -> list[Node]:
    return [x for x in node.all_input_nodes if torch.is_tensor(x.meta.get("val"))]


def _is_among(node: Node, packets: tuple[Any, ...]) -> bool:
    # What a checkpoint computes again is not saved anyway.
    packet = getattr(node.target, "overloadpacket", None)
    return packet in packets and not must_recompute(node)


def _is_cheap(node: Node) -> bool:
    is_pointwise = torch.Tag.pointwise in getattr(node.target, "tags", ())
    if is_pointwise and not is_random(node.target):
        return not must_recompute(node)
    return _is_among(node, _MASK_MAKERS)


def _is_matrix(node: Node) -> bool:
    sizes = node.meta["val"].shape[-2:]
    return len(sizes) == 2 and not any(statically_known_true(n == 1) for n in sizes)


def _find_mask_makers(mask: Node) -> set[Node]:
    """The cheap nodes between positions, or rows of data, and the mask."""
    seen, unvisited = {mask}, [mask]
    while unvisited and len(seen) < _MOST_NODES:
        if _is_cheap(node := unvisited.pop()):
            unvisited += [x for x in _tensor_inputs(node) if x not in seen]
            seen.update(unvisited)
    makers: set[Node] = set()
    without_data: set[Node] = set()
    for node in sorted(seen):
        is_open = _is_cheap(node) and seen.issuperset(_tensor_inputs(node))
        if is_open and without_data.issuperset(_tensor_inputs(node)):
            without_data.add(node)
        if node in without_data or (is_open and _is_matrix(node)):
            makers.add(node)
    needed = {mask}
    for node in sorted(makers, reverse=True):
        if node in needed:
            needed.update(_tensor_inputs(node))
    return set() if any(map(_is_matrix, needed - makers)) else needed & makers


def _find_repeaters(heads: Node) -> set[Node]:
    chain = [heads]
    while _is_among(chain[-1], _COPIES):
        chain.append(chain[-1].all_input_nodes[0])
    last = chain[-1]
    if not _is_among(last, (aten.expand,)):
        return set()
    is_grouped = last.meta["val"].dim() == heads.meta["val"].dim() + 1
    return set(chain) if is_grouped else set()


def _protect(graph: Graph, source: Node, first_reader: Node) -> Node:
    """The user may write to an input, if eager mode does not save it."""
    value = source.meta.get("val")
    if not torch.is_tensor(value) or find_base(source).op != "placeholder":
        return source
    with graph.inserting_before(first_reader):
        copy = graph.call_function(aten.clone.default, (source,))
    with value.fake_mode:  # type: ignore[attr-defined]
        copy.meta = first_reader.meta | {"val": value.clone()}
    return copy


def remake_attention_inputs(joint: GraphModule) -> None:
    graph = joint.graph
    gradients = [node for node in graph.nodes if node.target in _GRADIENTS]
    copies: dict[Node, Node] = {}
    for gradient in gradients:
        args: Any = gradient.args
        is_ours = gradient.target is _GRADIENTS[0]
        mask: Any = args[7] if is_ours else gradient.kwargs.get("attn_mask")
        nodes = _find_repeaters(args[2]) | _find_repeaters(args[3])
        nodes |= _find_mask_makers(mask) if mask else set()
        for node in sorted(nodes - copies.keys()):
            sources = {
                x: copies.get(x) or _protect(graph, x, node)
                for x in node.all_input_nodes
            }
            with graph.inserting_before(gradient):
                copies[node] = graph.node_copy(node, sources.__getitem__)
            copies[node].meta["partitioner_tag"] = gradient.meta.get("partitioner_tag")
        for node in nodes.intersection(gradient.all_input_nodes):
            gradient.replace_input_with(node, copies[node])
    if copies:
        joint.recompile()
