"""Pairs PyTorch's collectives with their waits.

A wait finds its transfer by the tensor's storage, and on a copy it waits for nothing.
So the result of a collective never enters the program: PyTorch keeps it until the wait.
"""

import operator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import torch
from torch._functorch import partitioners
from torch._ops import OpOverload
from torch.fx import Graph, GraphModule, Node

_NAMESPACES = ("_c10d_functional", "_c10d_functional_autograd", "c10d_functional")
_DETACH = torch.ops.aten.detach.default
_WAITS = ("wait_tensor", "wait_tensors")
# Their schemas do not say that they write to their operands.
_RECEIVERS = ("irecv", "batch_p2p_ops")


@dataclass(frozen=True)
class InFlight:
    """A result of a collective, which only its wait may take."""

    name: str


def _collective_name(node: Node) -> str:
    op = node.target
    if isinstance(op, OpOverload) and op.namespace in _NAMESPACES:
        return op._opname
    return ""


def is_transfer(node: Node) -> bool:
    return bool(_collective_name(node))


def is_wait(node: Node) -> bool:
    return _collective_name(node) in _WAITS


def starts_transfer(node: Node) -> bool:
    return _collective_name(node) not in ("", *_WAITS)


def _is_awaited_once(node: Node) -> bool:
    users = list(node.users)
    if isinstance(results := node.meta.get("val"), list | tuple):
        return len(users) == len(results) and all(map(_is_awaited_once, users))
    return len(users) == 1 and is_wait(users[0])


def _maker(node: Node) -> Node:
    return node.all_input_nodes[0] if node.target is operator.getitem else node


def check_transfer(node: Node) -> str:
    """Why the graph cannot keep the node's transfer to itself, if it cannot."""
    name = _collective_name(node)
    if name in _RECEIVERS:
        return "it writes to an operand"
    if name in _WAITS:
        if not all(_collective_name(_maker(x)) for x in node.all_input_nodes):
            return "it waits for a transfer that began elsewhere"
    elif name and not _is_awaited_once(node):
        return "its result does not go to one wait alone"
    return ""


def _read_after_waits(graph: Graph) -> None:
    """Gives the result of a wait to all that read its operand later, waits included."""
    # Autograd detaches the results that it saves, before their waits.
    for alias in graph.find_nodes(op="call_function", target=_DETACH):
        if starts_transfer(_maker(source := alias.all_input_nodes[0])):
            alias.replace_all_uses_with(source)
            graph.erase_node(alias)
    for wait in list(graph.nodes):
        if _collective_name(wait) != "wait_tensor":
            continue
        (source,) = wait.all_input_nodes
        if is_wait(_maker(source)):
            wait.replace_all_uses_with(source)
            graph.erase_node(wait)
        else:
            source.replace_all_uses_with(wait, lambda user: user > wait)  # noqa: B023


def _remove_strays(half: GraphModule, is_backward: bool) -> None:
    """The partitioner copies into each half all that has effects and can run there."""

    def must_stay(node: Node) -> bool:
        if not _collective_name(node):
            return node.is_impure()
        return bool(partitioners._has_tag_is_backward(node) == is_backward)

    half.graph.eliminate_dead_code(must_stay)
    half.recompile()


def partition_with_transfers(joint: GraphModule, *args: Any, **kwargs: Any) -> Any:
    """PyTorch's default partition, but each collective runs where eager mode runs it.

    That one drops a collective whose result only another rank reads, and repeats
    those on lists in the backward graph, without a wait.
    """
    if not any(map(_collective_name, joint.graph.nodes)):
        return partitioners.default_partition(joint, *args, **kwargs)
    _read_after_waits(joint.graph)
    with mock.patch.object(partitioners, "is_not_collective", lambda _: True):
        forward, backward = partitioners.default_partition(joint, *args, **kwargs)
    _remove_strays(forward, is_backward=False)
    _remove_strays(backward, is_backward=True)
    return forward, backward
