"""Lets the gradient of a clamp such as ReLU6 read its result, not its input.

The next layer saves the result anyway, so the input need never reach memory.
"""

import torch
from torch.fx import GraphModule, Node

aten = torch.ops.aten


def _is_exact(bound: object) -> bool:
    """In every float type: a rounded bound may lie inside the true one."""
    return isinstance(bound, int | float) and bound in range(-256, 257)


def _skip_clones(node: Node) -> Node:
    while node.target is aten.clone.default:
        node = node.all_input_nodes[0]
    return node


def read_clamped_results(joint: GraphModule) -> None:
    find = joint.graph.find_nodes
    clamps: dict[object, Node] = {}
    for node in find(op="call_function", target=aten.hardtanh.default):
        clamps.setdefault((_skip_clones(node.args[0]), *node.args[1:]), node)
    for node in find(op="call_function", target=aten.hardtanh_backward.default):
        x, *bounds = node.args[1:]
        clamp = clamps.get((_skip_clones(x), *bounds))
        if clamp and clamp < node and all(map(_is_exact, bounds)):
            node.update_arg(1, clamp)
