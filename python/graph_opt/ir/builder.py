"""Appends tensor ops, inferring their types and leaving out those that do nothing."""

import math
import operator
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from graph_opt.ir.printer import number_literal, string_literal, verbatim
from graph_opt.ir.spans import Positions, Span, is_dynamic, length, whole
from graph_opt.ir.values import (
    Formula,
    Number,
    Op,
    Shape,
    Tensor,
    TensorType,
    Value,
    widened,
)

Operand = Tensor | Number
Clause = bool | int | float | str | Sequence[int]

# As the end of a slice, it means the end of any axis. A scatter drops what goes there.
FAR = 2**62


def _print_clause(keyword: str, value: Clause) -> str:
    if isinstance(value, bool):
        return f" {keyword}" if value else ""
    if isinstance(value, float):
        return f" {keyword} {number_literal(value, 'f64')}"
    if isinstance(value, int | str):
        return f" {keyword} {value}"
    return f" {keyword} {list(map(operator.index, value))}"


def broadcast_shape(operands: Sequence[Tensor]) -> Shape:
    """Symbolic sizes that meet are equal, which the program checks."""
    columns = zip_longest(*(x.shape[::-1] for x in operands), fillvalue=1)
    sizes = [min(c, key=lambda size: (size == 1, is_dynamic(size))) for c in columns]
    return tuple(sizes[::-1])


class Builder:
    def __init__(self) -> None:
        self.ops: list[Op] = []
        self.location = ""
        self._constants: dict[tuple[object, TensorType], Tensor] = {}

    def append(
        self,
        name: str,
        operands: Sequence[Value],
        results: Sequence[Value],
        syntax: str,
    ) -> Op:
        op = Op(name, operands, results, syntax, self.location)
        for result in results:
            result.producer = op
        self.ops.append(op)
        return op

    def multi_result_op(
        self,
        name: str,
        operands: Sequence[Tensor],
        types: Sequence[TensorType],
        **clauses: Clause,
    ) -> list[Tensor]:
        """Appends `graph.name operands keyword value ... : signature`."""
        results = [Tensor(result_type) for result_type in types]
        text = "".join(_print_clause(*clause) for clause in clauses.items())
        self.append(name, operands, results, f"{{operands}}{text} : {{signature}}")
        return results

    def op(
        self, name: str, operands: Sequence[Tensor], shape: Shape, **clauses: Clause
    ) -> Tensor:
        """Appends an op whose one result has its first operand's element type."""
        result_type = TensorType(shape, operands[0].element)
        return self.multi_result_op(name, operands, [result_type], **clauses)[0]

    def dense(self, literal: str, tensor_type: TensorType) -> Tensor:
        constant = Tensor(tensor_type, literal=literal)
        return self._constants.setdefault((literal, tensor_type), constant)

    def _formula(self, numbers: Sequence[Any], tensor_type: TensorType) -> Tensor:
        formula = Formula(tensor_type, literal="", numbers=tuple(numbers))
        return self._constants.setdefault((formula.numbers, tensor_type), formula)

    def constant(self, number: Number, element: str, shape: Shape = ()) -> Tensor:
        if is_dynamic(number) and not shape:
            return self._formula([number], TensorType((), element))
        if is_dynamic(number, *shape):
            return self.broadcast_to(self.constant(number, element), shape)
        return self.dense(number_literal(number, element), TensorType(shape, element))

    def sizes(self, sizes: Sequence[int]) -> Tensor:
        if is_dynamic(*sizes):
            return self._formula(sizes, TensorType((len(sizes),), "i64"))
        literal = str(list(sizes)) if sizes else ""
        return self.dense(literal, TensorType((len(sizes),), "i64"))

    def iota(self, shape: Shape, axis: int) -> Tensor:
        result = Tensor(TensorType(shape, "i64"))
        syntax = f"axis {axis} : {{result_type}}"
        if is_dynamic(*shape):
            syntax = "({operands} : {operand_types}) " + syntax
            self.append("iota", [self.sizes(shape)], [result], syntax)
        else:
            self.append("iota", [], [result], syntax)
        return result

    def cast(self, x: Operand, element: str) -> Tensor:
        if not isinstance(x, Tensor):
            return self.constant(x, element)
        if x.element == element:
            return x
        return self.multi_result_op("cast", [x], [TensorType(x.shape, element)])[0]

    def widen(self, x: Tensor) -> Tensor:
        return self.cast(x, widened(x.element))

    def _tensors(self, operands: Sequence[Operand]) -> list[Tensor]:
        element = next(x.element for x in operands if isinstance(x, Tensor))
        return [self.cast(x, element) for x in operands]

    def pointwise(self, name: str, *operands: Operand) -> Tensor:
        """Broadcasts; the first tensor among the operands gives the element type."""
        tensors = self._tensors(operands)
        result = Tensor(TensorType(broadcast_shape(tensors), tensors[0].element))
        uniform = all(tensor.type == result.type for tensor in tensors)
        types = "{result_type}" if uniform else "{signature}"
        self.append(name, tensors, [result], f"{{operands}} : {types}")
        return result

    def add(self, lhs: Operand, rhs: Operand) -> Tensor:
        return self.pointwise("add", lhs, rhs)

    def sub(self, lhs: Operand, rhs: Operand) -> Tensor:
        return self.pointwise("sub", lhs, rhs)

    def mul(self, lhs: Operand, rhs: Operand) -> Tensor:
        return self.pointwise("mul", lhs, rhs)

    def div(self, lhs: Operand, rhs: Operand) -> Tensor:
        return self.pointwise("div", lhs, rhs)

    def add_n(self, addends: Sequence[Tensor]) -> Tensor:
        return addends[0] if len(addends) == 1 else self.pointwise("add_n", *addends)

    def compare(self, predicate: str, lhs: Operand, rhs: Operand) -> Tensor:
        operands = self._tensors([lhs, rhs])
        result = Tensor(TensorType(broadcast_shape(operands), "i1"))
        self.append(
            "compare", operands, [result], predicate + " {operands} : {signature}"
        )
        return result

    def select(self, condition: Tensor, on_true: Operand, on_false: Operand) -> Tensor:
        operands = [condition, *self._tensors([on_true, on_false])]
        result_type = TensorType(broadcast_shape(operands), operands[1].element)
        return self.multi_result_op("select", operands, [result_type])[0]

    def reshape(self, x: Tensor, shape: Shape) -> Tensor:
        if x.shape != shape and (earlier := x.made_by("reshape")):
            x = earlier.tensor(0)
        if x.shape == shape:
            return x
        return self.op("reshape", [x, self.sizes(shape)], shape)

    def broadcast_to(self, x: Tensor, shape: Shape) -> Tensor:
        if x.size == math.prod(shape):
            return self.reshape(x, shape)
        return self.op("broadcast_to", [x, self.sizes(shape)], shape)

    def transpose(self, x: Tensor, permutation: Sequence[int]) -> Tensor:
        if earlier := x.made_by("transpose"):
            x = earlier.tensor(0)
            permutation = [earlier.permutation[axis] for axis in permutation]
        if list(permutation) == sorted(permutation):
            return x
        result = Tensor(TensorType(tuple(x.shape[i] for i in permutation), x.element))
        syntax = f"{{operands}} {list(permutation)} : {{signature}}"
        self.append("transpose", [x], [result], syntax).permutation = tuple(permutation)
        return result

    def slice(self, x: Tensor, axis: int, positions: Positions) -> Tensor:
        if positions == whole(x.shape[axis]):
            return x
        stop = positions.stop
        # A descending range that ends at 0 stops at -1, which would mean the last.
        if isinstance(positions, range) and stop < 0:
            stop = -x.shape[axis] - 1
        lists = (
            [0] * axis + [positions.start],
            [*(FAR if is_dynamic(n) else n for n in x.shape[:axis]), stop],
            [1] * axis + [positions.step],
        )
        shape = (*x.shape[:axis], length(positions), *x.shape[axis + 1 :])
        part = self.op("strided_slice", [x, *map(self.sizes, lists)], shape)
        if isinstance(positions, Span):
            # The compiler cannot know that the slice's ends need no clamping.
            return self.op("reshape", [part, self.sizes(shape)], shape)
        return part

    def reverse(self, x: Tensor, axis: int) -> Tensor:
        if not is_dynamic(x.shape[axis]):
            return self.slice(x, axis, range(x.shape[axis])[::-1])
        lists = [0] * axis + [-1], [FAR] * axis + [-FAR], [1] * axis + [-1]
        return self.op("strided_slice", [x, *map(self.sizes, lists)], x.shape)

    def unslice(self, x: Tensor, axis: int, positions: Positions, size: int) -> Tensor:
        """Zeros, `size` long on `axis`, that hold `x` at the ascending `positions`."""
        shape = (*x.shape[:axis], size, *x.shape[axis + 1 :])
        if shape == x.shape:
            return x
        if not positions:
            return self.constant(0, x.element, shape)
        stop = positions.stop if isinstance(positions, Span) else positions[-1] + 1
        low, high, interior = (
            [count if index == axis else 0 for index in range(x.rank)]
            for count in (positions.start, size - stop, positions.step - 1)
        )
        operands = [x, self.sizes(low), self.sizes(high)]
        return self.op("pad", operands, shape, interior=any(interior) and interior)

    def pad(
        self, x: Tensor, low: Sequence[int], high: Sequence[int], value: Number = 0
    ) -> Tensor:
        if not any([*low, *high]):
            return x
        shape = tuple(map(sum, zip(x.shape, low, high, strict=True)))
        operands = [x, self.sizes(low), self.sizes(high)]
        return self.op("pad", operands, shape, value=value != 0 and float(value))

    def concat(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        if len(parts) == 1:
            return parts[0]
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self.op("concat", parts, tuple(shape), axis=axis)

    def check_index(
        self,
        indices: Tensor,
        size: Operand,
        subject: str,
        from_end: bool = False,
        ignored: int | None = None,
    ) -> Tensor:
        """The indices as i64. One out of range ends the run, unless it is `ignored`."""
        operands = [self.cast(indices, "i64"), self.cast(size, "i64")]
        result = Tensor(operands[0].type)
        text = verbatim(string_literal(subject)) + _print_clause("from_end", from_end)
        text += "" if ignored is None else _print_clause("except", ignored)
        syntax = f"{{operands}} {text} : {{signature}}"
        self.append("check_index", operands, [result], syntax)
        return result

    def reduce(
        self, kind: str, x: Tensor, axes: Sequence[int], keep_dims: bool = False
    ) -> Tensor:
        """Appends reduce_sum, reduce_mean or reduce_max."""
        if not axes:
            return x
        shape = tuple(
            1 if axis in axes else size
            for axis, size in enumerate(x.shape)
            if keep_dims or axis not in axes
        )
        return self.op(f"reduce_{kind}", [x], shape, axes=axes, keep_dims=keep_dims)
