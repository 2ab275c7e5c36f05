"""Tuples, closures, switches and monads, which mostly vanish during the import."""

from collections.abc import Callable, Sequence

from graph_opt._native import Error
from graph_opt.ir.recomputation import barrier
from graph_opt.ir.values import Tensor, Value
from graph_opt.mindspore.attributes import MAX_NESTING
from graph_opt.mindspore.calls import Calls
from graph_opt.mindspore.emitter import Emitter, Unfit
from graph_opt.mindspore.items import Choice, Closure, Item, Opaque, Signature, walk
from graph_opt.mindspore.model import Node
from graph_opt.mindspore.ops.registry import as_sizes, as_tensor, constant_value
from graph_opt.mindspore.scopes import Budget
from graph_opt.mindspore.state import Ref, State
from graph_opt.mindspore.tasks import Task

# Of a Depend in front of duplicated nodes, and of one in front of a duplicated call.
_RECOMPUTE_LABELS = "recompute_depend", "recompute_insert"


def _is_closure(item: Item) -> bool:
    return isinstance(item, Closure | Choice) or (
        isinstance(item, Opaque) and isinstance(item.form, Signature)
    )


class Structure:
    def __init__(self, b: Emitter, calls: Calls, budget: Budget) -> None:
        self._b, self._calls, self._budget = b, calls, budget
        names: dict[str, Callable[[Sequence[Item]], Item]] = {
            "MakeTuple make_tuple MakeList make_list RealMakeTuple": self._tuple,
            "TupleGetItem tuple_getitem ListGetItem list_getitem": self._element,
            "RealTupleGetItem": self._element,
            "Partial": self._partial,
            "Switch switch": self._switch,
            "SwitchLayer switch_layer": self._switch_layer,
            "Load": self._load,
            "UpdateState": lambda _: State(b.store.time),
            "Depend": self._depend,
        }
        self._handlers = {name: h for key, h in names.items() for name in key.split()}

    def handles(self, primitive: str) -> bool:
        return primitive in self._handlers

    def _handler(self, node: Node) -> Callable[[Sequence[Item]], Item]:
        if node.primitive == "Depend" and any(map(node.labels.get, _RECOMPUTE_LABELS)):
            return self._barrier
        return self._handlers[node.primitive]

    def translate(self, node: Node, operands: Sequence[Item]) -> Task[Item]:
        try:
            result = self._handler(node)(operands)
        except (Unfit, ValueError, IndexError):
            raise Error(f"its operands do not fit {node.primitive}") from None
        if isinstance(result, Choice) and not _is_closure(result.on_true):
            return (yield self._calls.select(result, node.type))
        return result

    def _measure(self, items: Sequence[Item], depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise Error(f"tuples nest more than {MAX_NESTING} deep")
        self._budget.spend(len(items))
        for item in items:
            if isinstance(item, tuple):
                self._measure(item, depth + 1)

    def _tuple(self, operands: Sequence[Item]) -> Item:
        self._measure(operands)
        return tuple(operands)

    def _element(self, operands: Sequence[Item]) -> Item:
        sequence, given = operands
        index = constant_value(given)
        if isinstance(sequence, Tensor):  # A sequence of unknown length.
            b = self._b
            return b.op("gather", [sequence, as_tensor(b, index)], (), axis=0)
        if not isinstance(sequence, tuple):
            raise Unfit
        if isinstance(index, int):
            return sequence[index]
        return self._switch_layer([index, sequence])

    def _partial(self, operands: Sequence[Item]) -> Item:
        closure, *bound = operands
        if not bound:
            return closure
        if not isinstance(closure, Closure):
            raise Error("Partial must name the graph whose arguments it binds")
        self._budget.spend(len(closure.bound))
        return Closure(closure.graph, (*closure.bound, *bound))

    def _switch(self, operands: Sequence[Item]) -> Item:
        condition, on_true, on_false = operands
        if isinstance(known := constant_value(condition), int | float):
            return on_true if known else on_false
        return Choice(as_tensor(self._b, condition), on_true, on_false)

    def _switch_layer(self, operands: Sequence[Item]) -> Item:
        b, (given, layers) = self._b, operands
        (index,) = as_sizes(b, given)
        if not isinstance(layers, tuple) or not layers:
            raise Unfit
        if not isinstance(index, Tensor):
            return layers[index]
        index = b.check_index(
            index, len(layers), "'SwitchLayer' op index", from_end=True
        )
        index = b.select(b.compare("lt", index, 0), b.add(index, len(layers)), index)

        def choose(start: int, stop: int) -> Item:
            if stop - start == 1:
                return layers[start]
            middle = (start + stop) // 2
            is_low = b.compare("lt", index, middle)
            return Choice(is_low, choose(start, middle), choose(middle, stop))

        self._budget.spend(len(layers))
        return choose(0, len(layers))

    def _load(self, operands: Sequence[Item]) -> Item:
        weight, state = operands
        if isinstance(weight, Ref) and isinstance(state, State):
            return Ref(weight.cell, state.time)
        return weight

    def _depend(self, operands: Sequence[Item]) -> Item:
        """An edge to a monad is dropped: writes are results, and effects ordered."""
        value, *rest = operands
        self._measure(operands)
        after = [x for x in walk(tuple(rest)) if isinstance(x, Value) and not x.literal]
        return self._follow(value, after) if after else value

    def _barrier(self, operands: Sequence[Item]) -> Item:
        """Unlike a plain edge, it stays if the gradient is a constant."""
        value, *rest = operands
        self._measure(operands)
        after = [x for x in walk(tuple(rest)) if isinstance(x, Value)]
        after = after or [self._b.sizes(())]

        def guard(item: Item) -> Item:
            if isinstance(item, tuple):
                return tuple(map(guard, item))
            # A weight that is yet to be loaded must stay one.
            x = item.read() if isinstance(item, Ref) and item.time is not None else item
            if not isinstance(x, Tensor) or x.literal is not None:
                return item
            self._budget.spend(len(after))
            return barrier(self._b, x, after)

        return guard(value)

    def _follow(self, value: Item, after: Sequence[Value]) -> Item:
        if isinstance(value, tuple):
            return tuple(self._follow(element, after) for element in value)
        if not isinstance(value, Tensor) or value.literal is not None:
            return value
        self._budget.spend(len(after))
        result = Tensor(value.type)
        types = ", ".join(str(x.type) for x in after)
        syntax = f"{{first}} after({{rest}} : {types}) : {{result_type}}"
        self._b.append("depend", [value, *after], [result], syntax)
        return result
