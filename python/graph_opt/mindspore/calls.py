"""Translates calls: of a graph, of a choice between two, and of a closure value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graph_opt._native import Error
from graph_opt.ir.values import Function, Op, Region, Tensor, Value, live_ops
from graph_opt.mindspore.emitter import Emitter, mark
from graph_opt.mindspore.functions import Functions, Outcome, Specialization
from graph_opt.mindspore.items import (
    Choice,
    Closure,
    Flattener,
    Form,
    Item,
    Opaque,
    Signature,
    Unflattener,
    form_of,
    join,
    leaves_of,
    walk,
)
from graph_opt.mindspore.model import Graph, Token, short_name
from graph_opt.mindspore.passing import coerce, conform, settle
from graph_opt.mindspore.scopes import Scopes
from graph_opt.mindspore.state import STALE_VIEW, Cell, Ref
from graph_opt.mindspore.tasks import NeverReturns, Task

# Deeper branches become functions, which keeps the text's nesting low.
_MAX_REGION_DEPTH = 24
# A choice among choices has no graph that could become one.
_MAX_BRANCH_DEPTH = 100


@dataclass
class _Path:
    """One side of a branch, or a function's body."""

    ops: list[Op]
    result: Item
    written: dict[Cell, Tensor]


class Calls:
    def __init__(
        self,
        b: Emitter,
        scopes: Scopes,
        functions: Functions,
        body: Callable[[Graph, Sequence[Item]], Task[Item]],
    ) -> None:
        self._b, self._scopes, self._functions, self._body = b, scopes, functions, body
        self._depth = 0
        self.has_dead_end = False

    def call(
        self, callee: Item, arguments: tuple[Item, ...], declared: Form, micro: object
    ) -> Task[Item]:
        if isinstance(callee, Choice):
            sides = callee.on_true, callee.on_false
            tasks = [self.call(side, arguments, declared, micro) for side in sides]
            return (yield self.branch(callee.condition, tasks, declared))
        marks: dict[str, object] = {}
        if isinstance(micro, int):
            marks["graph.micro"] = int(micro)
        if isinstance(callee, Closure):
            graph, arguments = callee.graph, callee.bound + arguments
            self._check_count(graph, len(arguments))
            is_private = self._scopes.references[graph] == 1 and not graph.is_lazy
            if is_private and micro is None and self._depth < _MAX_REGION_DEPTH:
                return (yield self._body(graph, arguments))
            op, result = yield self._call_function(graph, arguments, marks)
        elif isinstance(callee, Opaque) and isinstance(callee.form, Signature):
            op, result = yield self._apply(callee, callee.form, arguments)
        else:
            raise Error("it calls something that is not a graph")
        if marks:
            mark(op, marks)
        return result

    def _check_count(self, graph: Graph, count: int, is_partial: bool = False) -> None:
        given, taken = count - len(self._scopes.free[graph]), len(graph.inputs)
        if given > taken or (given < taken and not is_partial):
            raise Error(f"graph {graph.name!r} takes {taken} arguments, not {given}")

    def _parameters(self, graph: Graph) -> Form:
        return (Token.UNTYPED,) * len(self._scopes.free[graph]) + (
            *graph.inputs.values(),
        )

    def _pass(self, graph: Graph, arguments: Item) -> Task[tuple[Flattener, Form]]:
        settled = yield settle(arguments, self.close, keep_weights=True)
        wanted = self._parameters(graph)[: len(arguments)]
        passed = Flattener()
        return passed, passed.add(conform(self._b, settled, wanted))

    def _call_function(
        self, graph: Graph, arguments: Item, marks: dict[str, object]
    ) -> Task[tuple[Op, Item]]:
        passed, form = yield self._pass(graph, arguments)
        name, outcome = yield self._specialize(graph, form)
        cells = list(passed.cells)
        written = [cells[slot] for slot in outcome.written]
        if not {cell.base for cell in cells}.isdisjoint(written):
            raise Error(STALE_VIEW)
        result, leaves = self._receive(outcome.result, written)
        op = self._b.call(name, passed.leaves, leaves)
        op.has_effects = outcome.has_effects
        # Inlining would unroll loops, and double what follows each branch.
        if not graph.is_lazy and (
            self._depth or self._functions.is_recursive(graph, form)
        ):
            marks["graph.keep_closed"] = Token.UNIT
        return op, result

    def _receive(self, form: Form, written: Sequence[Cell]) -> tuple[Item, list[Value]]:
        """New values for a result, and for the weights that come back with it."""
        weights = [Tensor(cell.current.type) for cell in written]
        for cell, weight in zip(written, weights, strict=True):
            self._b.store.write(cell, weight)
        received = Unflattener(self._b.store.time)
        return received.make(form), [*received.leaves, *weights]

    def _apply(
        self, closure: Value, signature: Signature, arguments: Item
    ) -> Task[tuple[Op, Item]]:
        settled = yield settle(arguments, self.close)
        operands = leaves_of(coerce(self._b, settled, signature.parameters))
        result, leaves = self._receive(signature.result, [])
        types = ", ".join(str(operand.type) for operand in operands)
        syntax = f"{{first}}({{rest}}) : ({types}) -> ({{result_types}})"
        op = self._b.append("apply", [closure, *operands], leaves, syntax)
        op.has_effects = True  # Its target is not known.
        return op, result

    def close(self, closure: Closure | Choice) -> Task[Item]:
        """Makes a value of a closure that is passed on or returned."""
        if isinstance(closure, Choice):
            return (yield self.select(closure, Token.UNTYPED))
        graph = closure.graph
        self._check_count(graph, len(closure.bound), is_partial=True)
        captured, form = yield self._pass(graph, closure.bound)
        remaining = self._parameters(graph)[len(form) :]
        name, outcome = yield self._specialize(graph, form + remaining)
        if outcome.written:
            raise Error(
                f"graph {graph.name!r} assigns to a weight, so it cannot be passed "
                "on or returned as a closure"
            )
        signature = self._functions.signature(remaining, outcome.result)
        value = Opaque(signature.alias, form=signature)
        syntax = f"@{name}({{operands}}) : {{signature}}"
        self._b.append("partial", captured.leaves, [value], syntax)
        return value

    def _follow(
        self, task: Task[Item], declared: Form, depth: int
    ) -> Task[_Path | None]:
        """Translates into a block of its own, and takes back the writes."""
        b = self._b
        start, outer = b.store.time, self._depth
        self._depth = depth
        with b.block() as ops:
            try:
                given = yield task
                # Outside, nothing would tie a view that is not loaded to its base.
                refs = (x for x in walk(given) if isinstance(x, Ref))
                if any(x.time is None and x.cell.base for x in refs):
                    raise Error(STALE_VIEW)
                result = conform(b, (yield settle(given, self.close)), declared)
                path = _Path(ops, result, {})
            except NeverReturns:
                path, self.has_dead_end = None, True
        self._depth, written = outer, b.store.undo(start)
        return path and _Path(path.ops, path.result, written)

    def _finish(self, path: _Path, form: Form, written: Sequence[Cell]) -> Region:
        with self._b.block() as casts:
            results = leaves_of(coerce(self._b, path.result, form))
        results += (path.written.get(cell, cell.current) for cell in written)
        return Region((), path.ops + casts, results)

    def select(self, choice: Choice, declared: Form) -> Task[Item]:
        sides = [settle(side, self.close) for side in (choice.on_true, choice.on_false)]
        return (yield self.branch(choice.condition, sides, declared))

    def branch(
        self, condition: Tensor, sides: Sequence[Task[Item]], declared: Form
    ) -> Task[Item]:
        if self._depth >= _MAX_BRANCH_DEPTH:
            raise Error(f"branches nest more than {_MAX_BRANCH_DEPTH} deep")
        paths = []
        for side in sides:
            if path := (yield self._follow(side, declared, self._depth + 1)):
                paths.append(path)
        if not paths:
            raise NeverReturns
        # With one path the attempt is repeated, and only its outcome counts.
        first, last = paths[0], paths[-1]
        form = join(form_of(first.result), form_of(last.result))
        written = list(first.written | last.written)
        regions = [self._finish(path, form, written) for path in (first, last)]
        result, leaves = self._receive(form, written)
        self._b.branch(condition, regions, leaves)
        return result

    def _specialize(self, graph: Graph, form: Form) -> Task[tuple[str, Outcome]]:
        found = self._functions.find(graph, form)
        if found is None:
            found = self._functions.start(graph, form)
            outcome = yield self._define(graph, form, found)
            self._functions.finish(graph, form, outcome)
        if found.outcome is None:
            raise NeverReturns
        return found.name, found.outcome

    def _define(
        self, graph: Graph, form: Form, started: Specialization
    ) -> Task[Outcome | None]:
        entry = Unflattener()
        names = map(short_name, [*self._scopes.free[graph], *graph.inputs])
        arguments = tuple(map(entry.make, form, names))
        path = yield self._follow(self._body(graph, arguments), Token.UNTYPED, 0)
        if path is None:
            return None
        outcome = Outcome(
            form_of(path.result),
            tuple(n for n, cell in enumerate(entry.cells) if cell in path.written),
            any(op.has_effects for op in path.ops),
        ).joined(started.outcome)
        written = [entry.cells[slot] for slot in outcome.written]
        body = self._finish(path, outcome.result, written)
        ops = live_ops(body.ops, body.results)
        self._functions.add(
            Function(started.name, entry.leaves, ops, body.results, True, graph.is_lazy)
        )
        return outcome
