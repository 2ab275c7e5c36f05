"""Gives each random node numbers of its own, and its recomputation the same ones.

A graph that draws takes a key as a free variable. Each use of the graph derives that
key from the user's own.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from graph_opt._native import Error
from graph_opt.ir.builder import Builder
from graph_opt.ir.random import Stream, digest
from graph_opt.ir.recomputation import barrier
from graph_opt.ir.values import Tensor
from graph_opt.mindspore.model import Graph, Model, Node

# No file has this name, as reading escapes what is not UTF-8.
KEY = "\udc80:key"
RANDOM_PRIMITIVES = "Dropout", "UniformReal", "StandardNormal"


def derive_key(b: Builder, key: Tensor, label: str) -> Tensor:
    """The factor makes the order of calls count. Being odd, it loses no bit."""
    return b.add(b.mul(key, 0x5851F42D4C957F2D), digest(label.encode()))


def open_stream(
    b: Builder, node: Node, operands: Sequence[object], key: Tensor, label: str
) -> Stream:
    """A duplicate draws again. Its barrier keeps the first numbers from being held."""
    if node.labels.get("duplicated"):
        awaited = [x for x in operands if isinstance(x, Tensor)]
        key = barrier(b, key, awaited[:1] or [b.sizes(())])
    return Stream(key, label)


def check_repeatable(node: Node) -> None:
    """For a node that stays a prim."""
    is_random = any(map(node.attributes.get, ("side_effect_hidden", "_random_effect")))
    if is_random and node.labels.get("duplicated"):
        raise Error(
            f"a recomputed {node.primitive} would draw other numbers than the first "
            "time; export it without recompute"
        )


class Labels:
    """Labels the nodes of one graph, in order, so that duplicates are equal."""

    def __init__(self, model: Model, free: Mapping[Graph, Collection[str]]) -> None:
        self._model, self._free = model, free
        self._counts: Counter[str] = Counter()
        # What each Depend passes on.
        self._sources: dict[str, str] = {}

    def _numbered(self, label: str) -> str:
        self._counts[label] += 1
        return f"{label} {self._counts[label]}"

    def _call(self, node: Node) -> str:
        """A lazy cell is recomputed by another graph, on the first call's operands."""
        sources = (self._sources.get(name, name) for name in node.inputs)
        label = str([name for name in sources if name not in self._model.constants])
        if not node.labels.get("replaced_with_primal"):
            return self._numbered(label)
        if self._counts[label] != 1:
            raise Error(
                "it recomputes a cell that draws random numbers, but not exactly one "
                "earlier call has the same operands; export it without recompute"
            )
        return f"{label} 1"

    def assign(self, node: Node) -> str:
        if node.primitive == "Depend" and node.inputs:
            self._sources[node.name] = self._sources.get(node.inputs[0], node.inputs[0])
        if (callee := self._model.graphs.get(node.callee)) and callee.is_lazy:
            return self._call(node) if KEY in self._free[callee] else node.name
        if "recompute_id" in node.labels:
            return f"recomputed {node.labels['recompute_id']}"
        # Inlining copies this to each use of a cell, and recomputing to another graph.
        if "unique_id" in node.labels and node.primitive in RANDOM_PRIMITIVES:
            return self._numbered(f"origin {node.labels['unique_id']}")
        return node.name
