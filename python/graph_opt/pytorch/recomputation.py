"""Puts what a backward pass computes again behind barriers, so that it stays there."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch.fx import Node

from graph_opt.ir.builder import Builder
from graph_opt.ir.recomputation import barrier
from graph_opt.ir.values import Op, Tensor, Value

# Keys in a node's `meta`: it repeats the forward pass; it is a gradient that comes in.
RECOMPUTED = "graph_opt_recomputed"
GRADIENT = "graph_opt_gradient"

# To wait for one of these would keep it from fusing with the op that reads it.
_ABSORBED = ("relu_grad", "reshape", "transpose")


def _before_absorbed(gradient: Tensor) -> Tensor:
    while (op := gradient.producer) and op.name in _ABSORBED:
        gradient = op.tensor(0)
    return gradient


def _choose_operand(op: Op) -> Tensor | None:
    """An activation if there is one, as passes look for what reads a weight."""
    tensors = [x for x in op.operands if isinstance(x, Tensor)]
    # Other ops of constants alone are small, or are fused with their readers.
    if op.name != "random_uniform":
        tensors = [x for x in tensors if x.literal is None]
    return min(tensors, key=lambda x: x.producer is None, default=None)


class Barriers:
    """Makes each recomputed op wait for the gradient that calls for it."""

    def __init__(self, builder: Builder, values: Mapping[Node, Any]) -> None:
        self._builder, self._values = builder, values
        self._gradients = {node for node in values if node.meta.get(GRADIENT)}
        self._waiting: list[Op] = []
        self._awaited: dict[Op, Tensor] = {}

    def note(self, node: Node, ops: Sequence[Op]) -> None:
        """Takes each node in turn, with the ops that it became."""
        sources = [n for n in node.all_input_nodes if n in self._gradients]
        if not sources:
            if node.meta.get(RECOMPUTED):
                self._waiting += ops
            return
        self._gradients.add(node)
        values = map(self._values.get, sources)
        if gradient := next((x for x in values if isinstance(x, Tensor)), None):
            self._awaited |= dict.fromkeys(self._waiting, _before_absorbed(gradient))
            self._waiting = []

    def insert(self) -> None:
        """Comes last, since mappings look at the ops that make their operands."""
        b = self._builder
        ops = b.ops[:]
        b.ops.clear()
        behind: set[Value] = set()
        made: dict[tuple[Tensor, Tensor], Tensor] = {}
        for op in ops:
            gradient = self._awaited.pop(op, None)
            if gradient and behind.isdisjoint(op.operands):
                if x := _choose_operand(op):
                    if (x, gradient) not in made:
                        b.location = op.location
                        made[x, gradient] = barrier(b, x, [gradient])
                    later = made[x, gradient]
                    op.operands = [later if y is x else y for y in op.operands]
                    behind.update(op.results)
            elif gradient:
                behind.update(op.results)
            b.ops.append(op)
