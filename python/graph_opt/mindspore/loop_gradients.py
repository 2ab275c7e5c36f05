"""Gives the gradient of a `while` loop closures of a bounded size.

Each trip returns a closure that holds the next trip's. Here it holds the trip's
arguments instead, and calling it computes the trip again. So a graph becomes one
function for its tensors, and one for each closure that it returned.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from graph_opt.ir.values import Function, Op, Region, Value
from graph_opt.mindspore.emitter import Emitter
from graph_opt.mindspore.items import Opaque, Signature, Unflattener


def _signature(value: Value) -> Signature | None:
    form = value.form if isinstance(value, Opaque) else None
    return form if isinstance(form, Signature) else None


def _callee(op: Op) -> str:
    found = re.match(r"@(\w+)\(", op.syntax) if op.name == "call" else None
    return found[1] if found else ""


def _callees(ops: Sequence[Op]) -> Iterator[str]:
    for op in ops:
        yield from filter(None, [_callee(op)])
        for region in op.regions:
            yield from _callees(region.ops)


def _recursive(functions: Sequence[Function]) -> set[str]:
    """What is left once no function lacks a caller or a callee."""
    callees = {function.name: set(_callees(function.ops)) for function in functions}
    callers: dict[str, set[str]] = defaultdict(set)
    for name, called in callees.items():
        for callee in called:
            callers[callee].add(name)
    left, pending = set(callees), list(callees)
    while pending:
        name = pending.pop()
        if name in left and not (callees[name] and callers[name]):
            left.remove(name)
            for callee in callees[name]:
                callers[callee].discard(name)
            for caller in callers[name]:
                callees[caller].discard(name)
            pending += (*callees[name], *callers[name])
    return left


class _Splitter:
    def __init__(self, b: Emitter, names: set[str]) -> None:
        self._b, self._names = b, names

    def _split_call(self, op: Op) -> None:
        name = _callee(op)
        syntax = op.syntax.replace(f"@{name}(", f"@{name}_values(", 1)
        tensors = [x for x in op.results if not _signature(x)]
        self._b.append("call", op.operands, tensors, syntax)
        for index, result in enumerate(op.results):
            if _signature(result):
                syntax = f"@{name}_closure{index}({{operands}}) : {{signature}}"
                self._b.append("partial", op.operands, [result], syntax)

    def _narrow_branch(self, op: Op, needed: set[Value]) -> None:
        kept = [index for index, x in enumerate(op.results) if x in needed]
        sides = [
            self.body(side.ops, [side.results[index] for index in kept])
            for side in op.regions
        ]
        self._b.conditional(op.operands[0], sides, [op.results[n] for n in kept])

    def body(self, ops: Sequence[Op], results: Sequence[Value]) -> Region:
        """Only what the results need, or each trip would run all later ones."""
        needed, kept = set(results), []
        for op in reversed(ops):
            with self._b.block() as new:
                self._b.location = op.location
                if _callee(op) in self._names:
                    self._split_call(op)
                elif op.name == "scf.if":
                    self._narrow_branch(op, needed)
                else:
                    new.append(op)
            for each in reversed(new):
                if not needed.isdisjoint(each.results):
                    needed.update(each.operands)
                    kept.append(each)
        return Region((), kept[::-1], results)

    def _closure(self, function: Function, index: int, form: Signature) -> Function:
        b, closure = self._b, function.results[index]
        takes, gives = Unflattener(), Unflattener()
        takes.make(form.parameters)
        gives.make(form.result)
        types = ", ".join(str(x.type) for x in takes.leaves)
        with b.block() as ops:
            ops += self.body(function.ops, [closure]).ops
            syntax = f"{{first}}({{rest}}) : ({types}) -> ({{result_types}})"
            op = b.append("apply", [closure, *takes.leaves], gives.leaves, syntax)
            op.has_effects = True
        arguments = [*function.arguments, *takes.leaves]
        name = f"{function.name}_closure{index}"
        return Function(name, arguments, ops, gives.leaves, True)

    def split(self, function: Function) -> Iterator[Function]:
        tensors = [x for x in function.results if not _signature(x)]
        ops = self.body(function.ops, tensors).ops
        yield replace(
            function, name=f"{function.name}_values", ops=ops, results=tensors
        )
        for index, result in enumerate(function.results):
            if form := _signature(result):
                yield self._closure(function, index, form)
        # For the callers outside the loop.
        results = [replace(x, producer=None, literal=None) for x in function.results]
        with self._b.block() as ops:
            self._b.call(function.name, function.arguments, results)
        ops = self.body(ops, results).ops
        yield replace(function, ops=ops, results=results)


def bound_closures(b: Emitter, functions: Sequence[Function]) -> list[Function]:
    """A function with side effects stays as it is, since it must run only once."""
    recursive = _recursive(functions)
    names = {
        function.name
        for function in functions
        if function.name in recursive
        and any(map(_signature, function.results))
        and not any(op.has_effects for op in function.ops)
    }
    splitter = _Splitter(b, names)
    return [
        part
        for function in functions
        for part in (splitter.split(function) if function.name in names else [function])
    ]
