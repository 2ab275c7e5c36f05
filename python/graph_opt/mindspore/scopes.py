"""Finds each graph's free variables, and an order for its nodes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from graph_opt._native import Error
from graph_opt.mindspore.keys import KEY, RANDOM_PRIMITIVES
from graph_opt.mindspore.model import Graph, Model, Node

# So much text is as much work as one node or operand.
_STEP_BYTES = 512


class Budget:
    """Bounds the work, since a small file can describe an enormous program."""

    def __init__(self, model: Model) -> None:
        graphs = model.graphs.values()
        size = sum(1 + len(node.inputs) for graph in graphs for node in graph.nodes)
        size += len(model.weights) + model.file_bytes // _STEP_BYTES
        self._left = 1_000_000 + 200 * size

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise Error("it expands to over 200 times its size")

    def spend_text(self, *texts: str) -> None:
        self.spend(sum(map(len, texts)) // _STEP_BYTES)


def _operands(node: Node) -> list[str]:
    if node.callee:
        return [node.callee, *node.inputs]
    return [*node.inputs, KEY] if node.primitive in RANDOM_PRIMITIVES else node.inputs


class Scopes:
    def __init__(self, model: Model, budget: Budget) -> None:
        self._model, self._budget = model, budget
        self._owners = dict.fromkeys([*model.weights, KEY], model.root)
        for graph in model.graphs.values():
            names = [*graph.inputs, *(node.name for node in graph.nodes)]
            self._owners |= dict.fromkeys(names, graph)
        self.references: Counter[Graph] = Counter()
        # What a graph, or one that it refers to, reads of the graphs around it.
        self.free: dict[Graph, dict[str, None]] = defaultdict(dict)
        self._find_free_variables()
        if escaped := next(iter(self.free[model.root]), None):
            raise Error(f"{escaped!r} is used outside its graph")
        self.order = {graph: self._sort(graph) for graph in model.graphs.values()}

    def _find_free_variables(self) -> None:
        model, pending = self._model, []
        referrers: dict[Graph, dict[Graph, None]] = defaultdict(dict)
        for graph in model.graphs.values():
            used = [name for node in graph.nodes for name in _operands(node)]
            for name in (*used, graph.output):
                if name in model.graphs:
                    referrers[model.graphs[name]][graph] = None
                    self.references[model.graphs[name]] += 1
                elif name in self._owners:
                    pending.append((graph, name))
                elif name.startswith(("MetaFuncGraph::", "ClassType::")):
                    raise Error(
                        f"graph {graph.name!r} is not specialized: it has no types "
                        f"and calls Python's {name!r}, as a gradient rule does"
                    )
                elif name not in model.constants:
                    raise Error(f"it is truncated or damaged: {name!r} is not defined")
        for graph, name in pending:  # The list grows.
            if self._owners[name] is not graph and name not in self.free[graph]:
                self.free[graph][name] = None
                self._budget.spend(len(referrers[graph]))
                pending.extend((referrer, name) for referrer in referrers[graph])

    def _needs(self, node: Node) -> Iterator[str]:
        for name in _operands(node):
            if graph := self._model.graphs.get(name):
                self._budget.spend(len(self.free[graph]))
                yield from self.free[graph]
            yield name

    def _sort(self, graph: Graph) -> list[Node]:
        """The file's order, except that it may list a free variable after the call."""
        unvisited = {node.name: node for node in graph.nodes}
        unfinished = set(unvisited)
        order = []
        for first in graph.nodes:
            if not unvisited.pop(first.name, None):
                continue
            stack = [(first, self._needs(first))]
            while stack:
                node, needs = stack[-1]
                name = next((name for name in needs if name in unfinished), None)
                if name is None:
                    order.append(node)
                    unfinished.remove(node.name)
                    stack.pop()
                elif needed := unvisited.pop(name, None):
                    stack.append((needed, self._needs(needed)))
                else:
                    raise Error(f"node {name!r} depends on itself")
        return order
