"""Pairs PyTorch's collectives with their waits.

A wait finds its transfer by the tensor's storage, and on a copy it waits for nothing.
So the result of a collective never enters the program: PyTorch keeps it until the wait.
"""

import operator
from dataclasses import dataclass

from torch._ops import OpOverload
from torch.fx import Node

_NAMESPACES = ("_c10d_functional", "_c10d_functional_autograd", "c10d_functional")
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
