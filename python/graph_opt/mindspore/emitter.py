"""The builder, with dynamic sizes that have no names and with items as operands."""

import math
import operator
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from graph_opt.ir.builder import Builder, Operand
from graph_opt.ir.printer import string_literal, verbatim
from graph_opt.ir.random import Stream
from graph_opt.ir.spans import is_dynamic
from graph_opt.ir.values import (
    FLOATS,
    Op,
    Region,
    Shape,
    Tensor,
    TensorType,
    Value,
    free_values,
    live_ops,
)
from graph_opt.mindspore.items import Constant, Form, Item
from graph_opt.mindspore.literals import dense_literal, dictionary
from graph_opt.mindspore.model import UNKNOWN, Stored
from graph_opt.mindspore.scopes import Budget
from graph_opt.mindspore.state import Ref, Store

DIALECT_ELEMENTS = (*FLOATS, "i1", "i8", "i16", "i32", "i64")
# A number, or a scalar i64 tensor.
Size = int | Tensor
_ON_NUMBERS: dict[str, Any] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.floordiv,
    "maximum": max,
    "minimum": min,
}


class Unfit(Exception):
    """A node has no typed form, so it stays a prim."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


def _natural_element(number: object) -> str:
    return {bool: "i1", int: "i64"}.get(type(number), "f32")


def mark(op: Op, marks: Mapping[str, Any]) -> None:
    """Adds discardable attributes, which stand before the types."""
    head, colon, types = op.syntax.rpartition(" : ")
    op.syntax = f"{head} {verbatim(dictionary(marks))}{colon}{types}"


class Place(NamedTuple):
    """Of the rank whose program a file holds, as far as that is known."""

    devices: int = 0
    rank: int | None = None


class Emitter(Builder):
    def __init__(
        self,
        place: Place | None = None,
        primitives: Collection[str] = (),
        budget: Budget | None = None,
    ) -> None:
        super().__init__()
        self._budget = budget
        self.store = Store()
        self.devices, self.rank = place or Place()
        # The names of all that the file uses.
        self.primitives = primitives
        # What the file gives the node at hand.
        self.declared: Form = None
        self.attributes: Mapping[str, Any] = {}
        # Its draws, if it is a random one.
        self.stream: Stream | None = None

    def append(
        self,
        name: str,
        operands: Sequence[Value],
        results: Sequence[Value],
        syntax: str,
    ) -> Op:
        if self._budget:
            self._budget.spend((len(operands) + len(results)) // 2)
            self._budget.spend_text(syntax, self.location)
        return super().append(name, operands, results, syntax)

    @contextmanager
    def block(self) -> Iterator[list[Op]]:
        """Collects the ops of a function or a region."""
        outer = self.ops, self.location
        self.ops = []
        try:
            yield self.ops
        finally:
            self.ops, self.location = outer

    def structured(
        self,
        name: str,
        operands: Sequence[Value],
        regions: Sequence[Region],
        results: Sequence[Value],
        syntax: str,
    ) -> None:
        """Appends an scf op."""
        operands, has_effects = list(operands), False
        for region in regions:
            region.ops = live_ops(region.ops, region.results)
            has_effects |= any(op.has_effects for op in region.ops)
            own = set(region.arguments)
            used = free_values(region.ops, region.results)
            operands += (value for value in used if value not in own)
        op = self.append(name, operands, results, syntax)
        op.regions, op.has_effects = regions, has_effects

    def extract(self, scalar: Tensor) -> Value:
        """The element of a tensor of rank 0, as upstream's dialects take it."""
        element = Value(scalar.element)
        syntax = "{operands}[] : {operand_types}"
        self.append("tensor.extract", [scalar], [element], syntax)
        return element

    def branch(
        self, condition: Tensor, regions: Sequence[Region], results: Sequence[Value]
    ) -> None:
        holds = self.extract(self.reshape(self.cast(condition, "i1"), ()))
        self.conditional(holds, regions, results)

    def conditional(
        self, holds: Value, regions: Sequence[Region], results: Sequence[Value]
    ) -> None:
        syntax = "{first} -> ({result_types}) {0} else {1}"
        self.structured("scf.if", [holds], regions, results, syntax)

    def repeat(
        self,
        count: Tensor,
        initial: Sequence[Value],
        body: Region,
        results: Sequence[Value],
    ) -> None:
        """Appends an scf.for. The body takes the counter, then the carried values."""
        start, stop, step = bounds = [Value("index") for _ in range(3)]
        self.append("arith.constant", [], [start], "0 : index")
        self.append("arith.constant", [], [step], "1 : index")
        number = self.extract(count)
        self.append("arith.index_cast", [number], [stop], "{first} : i64 to index")
        carried = ", ".join(
            f"{{argument[{n + 1}]}} = {{operand[{n + 3}]}}" for n in range(len(initial))
        )
        syntax = (
            "{argument[0]} = {operand[0]} to {operand[1]} step {operand[2]} "
            f"iter_args({carried}) -> ({{result_types}}) {{0}}"
        )
        self.structured("scf.for", [*bounds, *initial], [body], results, syntax)

    def call(
        self, name: str, operands: Sequence[Value], results: Sequence[Value]
    ) -> Op:
        op = self.append("call", operands, results, "({operands}) : {signature}")
        op.syntax = f"@{name}{op.syntax}"
        return op

    def prim(
        self,
        name: str,
        operands: Sequence[Value],
        results: Sequence[Value],
        attributes: Mapping[str, Any],
    ) -> Op:
        """Appends a prim. Those in MindSpore's spelling become typed ops later."""
        listed = f" attrs {verbatim(dictionary(attributes))}" if attributes else ""
        syntax = f"{verbatim(string_literal(name))}({{operands}}){listed}"
        return self.append("prim", operands, results, syntax + " : {signature}")

    def stored(self, stored: Stored) -> Tensor:
        if stored.element in DIALECT_ELEMENTS:
            literal = dense_literal(stored)
            return Constant(stored.type, literal=literal, array=stored.array)
        result = Tensor(stored.type)
        self.prim("Constant", [], [result], {"value": stored})
        return result

    def tensor(self, item: Item, element: str | None = None) -> Tensor:
        """The item as a tensor. `element` is for a Python number."""
        if isinstance(item, bool | int | float):
            if element not in FLOATS and not math.isfinite(item):
                element = None
            return self.constant(item, element or _natural_element(item))
        tensor = item.read() if isinstance(item, Ref) else item
        if not isinstance(tensor, Tensor):
            raise Unfit
        return tensor

    def write(self, weight: Ref, value: Operand) -> Ref:
        old = weight.cell.current
        new = self.broadcast_like(self.cast(value, old.element), old)
        self.store.write(weight.cell, new)
        return Ref(weight.cell)

    def convert(self, value: Value, to: Value) -> Value:
        """Changes which sizes are dynamic."""
        if value.type == to.type:
            return value
        syntax = "{operands} : {operand_types} to {result_type}"
        self.append("tensor.cast", [value], [to], syntax)
        return to

    def shape_of(self, x: Tensor) -> tuple[Size, ...]:
        if not is_dynamic(*x.shape):
            return x.shape
        (listed,) = self.multi_result_op("shape", [x], [TensorType((x.rank,), "i64")])
        return tuple(
            self.element_of(listed, axis) if size is UNKNOWN else size
            for axis, size in enumerate(x.shape)
        )

    def element_of(self, listed: Tensor, index: int) -> Tensor:
        return self.reshape(self.slice(listed, 0, range(index, index + 1)), ())

    def sizes(self, sizes: Sequence[Size]) -> Tensor:
        numbers = [size for size in sizes if not isinstance(size, Tensor)]
        require(not is_dynamic(*numbers))
        if len(numbers) == len(sizes):
            return super().sizes(numbers)
        return self.concat([self.as_list(size) for size in sizes], 0)

    def as_list(self, size: Size) -> Tensor:
        if isinstance(size, Tensor):
            return self.cast(self.reshape(size, (1,)), "i64")
        return super().sizes([size])

    def arrange(self, name: str, x: Tensor, sizes: Sequence[Size]) -> Tensor:
        """Appends a reshape or a broadcast_to, whose sizes may be computed."""
        shape = known(sizes)
        if shape == x.shape and not is_dynamic(*shape):
            return x
        return self.op(name, [x, self.sizes(sizes)], shape)

    def compute(self, name: str, lhs: Size, rhs: Size) -> Size:
        """Arithmetic on sizes, in the form that the host can do ahead of the run."""
        if isinstance(lhs, int) and isinstance(rhs, int):
            result: int = _ON_NUMBERS[name](lhs, rhs)
            return result
        return self.reshape(self.pointwise(name, *map(self.as_list, (lhs, rhs))), ())

    def product(self, sizes: Sequence[Size]) -> Size:
        total: Size = math.prod(size for size in sizes if isinstance(size, int))
        for size in sizes:
            if isinstance(size, Tensor):
                total = size if total == 1 else self.compute("mul", total, size)
        return total

    def position(self, index: Size, size: Size) -> Size:
        """Where an ascending slice that is given this index starts."""
        is_negative = self.compute("minimum", self.compute("sub", 0, index), 1)
        shift = self.compute("mul", self.compute("maximum", is_negative, 0), size)
        inside = self.compute("maximum", self.compute("add", index, shift), 0)
        return self.compute("minimum", inside, size)

    def flatten(self, x: Tensor) -> Tensor:
        return self.arrange("reshape", x, [self.product(self.shape_of(x))])

    def insert_axis(self, x: Tensor, axis: int) -> Tensor:
        sizes = self.shape_of(x)
        return self.arrange("reshape", x, (*sizes[:axis], 1, *sizes[axis:]))

    def remove_axis(self, x: Tensor, axis: int) -> Tensor:
        sizes = self.shape_of(x)
        return self.arrange("reshape", x, (*sizes[:axis], *sizes[axis + 1 :]))

    def broadcast_like(self, x: Tensor, like: Tensor) -> Tensor:
        return self.arrange("broadcast_to", x, self.shape_of(like))

    def full(self, number: Operand, element: str, sizes: Sequence[Size]) -> Tensor:
        if isinstance(number, Tensor) or is_dynamic(*known(sizes)):
            return self.arrange("broadcast_to", self.cast(number, element), sizes)
        return self.constant(number, element, known(sizes))

    def concat(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        if any(part.shape[axis] is UNKNOWN for part in parts):
            shape = (*parts[0].shape[:axis], UNKNOWN, *parts[0].shape[axis + 1 :])
            return self.op("concat", parts, shape, axis=axis)
        return super().concat(parts, axis)


def known(sizes: Sequence[Size]) -> Shape:
    return tuple(UNKNOWN if isinstance(size, Tensor) else size for size in sizes)
