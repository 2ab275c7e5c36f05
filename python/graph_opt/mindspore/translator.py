"""Translates graphs node by node, and builds `main`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from graph_opt._native import Error
from graph_opt.ir.random import call_key
from graph_opt.ir.values import Function, Tensor, TypeAlias
from graph_opt.mindspore.calls import Calls
from graph_opt.mindspore.emitter import Emitter, Place, Unfit
from graph_opt.mindspore.functions import Assumptions, Functions
from graph_opt.mindspore.items import (
    Choice,
    Closure,
    Item,
    Unflattener,
    leaves_of,
)
from graph_opt.mindspore.keys import (
    KEY,
    RANDOM_PRIMITIVES,
    Labels,
    check_repeatable,
    derive_key,
    open_stream,
)
from graph_opt.mindspore.loop_gradients import bound_closures
from graph_opt.mindspore.model import (
    Graph,
    Model,
    Node,
    Stored,
    Token,
    Unreadable,
    short_name,
)
from graph_opt.mindspore.ops.collectives import COLLECTIVES, listed_ranks
from graph_opt.mindspore.ops.registry import apply_rule
from graph_opt.mindspore.passing import conform, settle
from graph_opt.mindspore.prims import Prims
from graph_opt.mindspore.schema import Kind
from graph_opt.mindspore.scopes import Budget, Scopes
from graph_opt.mindspore.state import Cell, Ref, State
from graph_opt.mindspore.strategies import Sharding
from graph_opt.mindspore.structure import Structure
from graph_opt.mindspore.tasks import NeverReturns, Task, run

_MAX_ATTEMPTS = 32


@dataclass
class Program:
    functions: list[Function]
    aliases: list[TypeAlias]
    main: Function
    # The weights whose new values end main's results, by position.
    updated: list[int]


class _Attempt:
    def __init__(
        self,
        model: Model,
        scopes: Scopes,
        budget: Budget,
        functions: Functions,
        b: Emitter,
        prims: Prims,
    ) -> None:
        self._model, self._scopes, self._budget = model, scopes, budget
        self._functions, self._b, self._prims = functions, b, prims
        self.calls = Calls(b, scopes, functions, self._body)
        self._structure = Structure(b, self.calls, budget)
        # A program that communicates has been partitioned already.
        self._is_partitioned = not COLLECTIVES.isdisjoint(b.primitives)
        self._has_views = any(name.endswith("View") for name in b.primitives)
        self._constants: dict[str, Item] = {}
        self.location = ""

    def _constant(self, value: Any) -> Item:
        if isinstance(value, tuple):
            return tuple(map(self._constant, value))
        if isinstance(value, dict):
            return Unreadable(Kind.DICT)
        if isinstance(value, Stored):
            return self._b.stored(value)
        return State(0) if value is Token.STATE else value

    def _look_up(self, name: str, scope: dict[str, Item], label: str) -> Item:
        """`label` tells the random numbers of a graph from those of its other uses."""
        model = self._model
        if name in scope:
            return scope[name]
        if name in model.constants:
            if name in self._constants:
                return self._constants[name]
            count = len(self._b.ops)
            constant = self._constant(model.constants[name])
            if len(self._b.ops) == count:  # An op's result belongs to one block.
                self._constants[name] = constant
            return constant
        graph = model.graphs[name]
        if graph is model.root:
            raise Error("the root graph is called")
        self._budget.spend(len(self._scopes.free[graph]))
        captured = {free: scope[free] for free in self._scopes.free[graph]}
        if KEY in captured:
            captured[KEY] = derive_key(self._b, self._b.tensor(scope[KEY]), label)
        return Closure(graph, tuple(captured.values()))

    def _body(self, graph: Graph, arguments: Sequence[Item]) -> Task[Item]:
        names = [*self._scopes.free[graph], *graph.inputs]
        return self._nodes(graph, dict(zip(names, arguments, strict=True)))

    def _nodes(self, graph: Graph, scope: dict[str, Item]) -> Task[Item]:
        b = self._b
        self._budget.spend()
        labels = Labels(self._model, self._scopes.free)
        for node in self._scopes.order[graph]:
            b.location, b.declared = node.location, node.type
            b.attributes = node.attributes
            self.location = node.name
            self._budget.spend(1 + len(node.inputs))
            label = labels.assign(node)
            operands = tuple(
                self._look_up(name, scope, f"{label} {index}")
                for index, name in enumerate(node.inputs)
            )
            if node.primitive in RANDOM_PRIMITIVES:
                b.stream = open_stream(b, node, operands, b.tensor(scope[KEY]), label)
            if node.callee:
                callee, micro = (
                    self._look_up(node.callee, scope, label),
                    node.labels.get("micro"),
                )
                result = yield self.calls.call(callee, operands, node.type, micro)
            elif self._structure.handles(node.primitive):
                result = yield self._structure.translate(node, operands)
            else:
                if any(isinstance(x, Closure | Choice) for x in operands):
                    operands = yield settle(operands, self.calls.close, True)
                result = self._kernel(node, operands)
            if node.primitive.endswith("View") and operands:
                result = self._views(result, operands[0])
            elif node.is_mutable and isinstance(result, Tensor):
                # What a graph returns may be a view too.
                may_be_view = bool(node.callee) and self._has_views
                result = b.store.create(result, may_be_view)
            scope[node.name] = result
        return self._look_up(graph.output, scope, graph.name)

    def _kernel(self, node: Node, operands: Sequence[Item]) -> Item:
        b = self._b
        data = [operand for operand in operands if not isinstance(operand, State)]
        sharding = None if self._is_partitioned else Sharding(b, node, data)
        try:
            result = apply_rule(b, node.primitive, data, node.attributes)
        except Unfit:
            check_repeatable(node)
            result = self._prims.emit(node, data, len(data) < len(operands))
        return sharding.apply(result) if sharding else result

    def _views(self, result: Item, of: Item) -> Item:
        if isinstance(result, tuple):
            return tuple(self._views(element, of) for element in result)
        if not isinstance(result, Tensor):
            return result
        return self._b.store.create_view(result, of if isinstance(of, Ref) else None)

    def main(self) -> Task[Program]:
        b, model = self._b, self._model
        entry = Unflattener()
        cells = {
            name: Cell(entry.make(stored.type, short_name(name)))
            for name, stored in model.weights.items()
        }
        scope: dict[str, Item] = {name: Ref(cell) for name, cell in cells.items()}
        scope[KEY] = call_key(b, follows_torch=False)
        for name, declared in model.root.inputs.items():
            if declared is Token.UNTYPED:
                raise Error(f"it is not specialized: input {name!r} has no type")
            item = entry.make(declared, short_name(name))
            # Writing to an input changes only the graph's own copy.
            is_cell = name in model.root.mutable and isinstance(item, Tensor)
            scope[name] = Ref(Cell(item)) if is_cell else item
        output = yield self._nodes(model.root, scope)
        output = yield settle(output, self.calls.close)
        results = leaves_of(conform(b, output, Token.UNTYPED))
        updated = [n for n, cell in enumerate(cells.values()) if len(cell.history) > 1]
        weights = [cell.current for cell in cells.values()]
        results += (weights[n] for n in updated)
        batch = [
            x for x in entry.leaves[len(cells) :] if isinstance(x, Tensor) and x.rank
        ]
        main = Function("main", entry.leaves, b.ops, results, batch=batch)
        return Program(self._functions.finished, self._functions.aliases, main, updated)


def translate(model: Model, place: Place, leftovers: Collection[int] | None) -> Program:
    budget = Budget(model)
    scopes = Scopes(model, budget)
    assumptions = Assumptions()
    nodes = [node for graph in model.graphs.values() for node in graph.nodes]
    primitives = {node.primitive for node in nodes}
    groups = (listed_ranks(n.attributes) for n in nodes if n.primitive in COLLECTIVES)
    devices = place.devices or 1 + max(
        (max(ranks) for ranks in groups if ranks), default=-1
    )
    for _ in range(_MAX_ATTEMPTS):
        b = Emitter(place._replace(devices=devices), primitives, budget)
        functions = Functions(assumptions, budget)
        attempt = _Attempt(model, scopes, budget, functions, b, Prims(b, leftovers))
        try:
            program = run(attempt.main())
        except NeverReturns:
            program = None
        except Error as error:
            where = f"node {attempt.location!r}: " if attempt.location else ""
            raise Error(f"{where}{error}") from None
        if not functions.is_stale:
            if program is None or attempt.calls.has_dead_end:
                raise Error("it has a loop that no branch leaves")
            program.functions = bound_closures(b, program.functions)
            return program
    raise Error("its loops nest too deeply")
