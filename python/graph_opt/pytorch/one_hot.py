"""Puts `one_hot` together again, which tracing splits up.

Its parts are two assertions, which nothing reads and which do not name the class
that fails them, and a comparison that takes any number.
"""

from typing import Any

import torch
from torch.fx import Graph, Node

_aten: Any = torch.ops.aten
_NOT_NEGATIVE = "one_hot: Class values must be non-negative."
_BELOW_COUNT = "one_hot: Class values must be smaller than num_classes."


def _find_after(node: Node, target: object) -> Node | None:
    while (node := node.next).op != "output":
        if node.target is target:
            return node
    return None


def _restore(graph: Graph, lower: Node) -> None:
    upper = _find_after(lower, _aten._assert_async.msg)
    if upper is None or upper.args[1] != _BELOW_COUNT:
        return
    (reduction,) = upper.all_input_nodes
    below = reduction.all_input_nodes[0]
    matches = _find_after(upper, _aten.eq.Tensor)
    if matches is None or below.target is not _aten.lt.Scalar:
        return
    casts = [user for user in matches.users if user.target is _aten._to_copy.default]
    for cast in casts:
        cast.target, cast.args, cast.kwargs = _aten.one_hot.default, below.args, {}
    if casts:
        graph.erase_node(lower)
        graph.erase_node(upper)


def restore_one_hot(graph: Graph) -> None:
    for node in graph.find_nodes(op="call_function", target=_aten._assert_async.msg):
        if node.args[1:] == (_NOT_NEGATIVE,):
            _restore(graph, node)
