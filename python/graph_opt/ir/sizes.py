"""Expressions of the sizes that are known only when a program runs."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NoReturn

import sympy
from torch.utils._sympy.functions import FloorDiv, IntTrueDiv, Max, Min, PythonMod

from graph_opt._native import Error
from graph_opt.ir.spans import Dynamic
from graph_opt.ir.spans import Positions as Positions
from graph_opt.ir.spans import Span as Span
from graph_opt.ir.spans import is_dynamic as is_dynamic
from graph_opt.ir.spans import length as length


class DynamicSizeError(Error):
    """Something needs, at import, a number that only a run can tell."""


def expression(number: object) -> Any:
    return number.expr if isinstance(number, Symbolic) else sympy.sympify(number)


def from_expression(expr: Any) -> Any:
    """A Python number, unless the expression has symbols."""
    if expr.free_symbols:
        return Symbolic(expr)
    if isinstance(expr, sympy.logic.boolalg.BooleanAtom):
        return bool(expr)
    return int(expr) if expr.is_Integer else float(expr)


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    def forward(lhs: object, rhs: object) -> Any:
        return from_expression(function(expression(lhs), expression(rhs)))

    return forward, lambda rhs, lhs: forward(lhs, rhs)


def _ordering(relation: Callable[[Any, Any], Any]) -> Any:
    def decide(lhs: object, rhs: object) -> bool:
        answer = relation(expression(lhs), expression(rhs))
        if answer.free_symbols:
            raise DynamicSizeError(
                f"it has no dynamic mapping unless {answer} is known"
            )
        return bool(answer)

    return decide


def _divide(lhs: Any, rhs: Any) -> Any:
    return IntTrueDiv(lhs, rhs) if lhs.is_integer and rhs.is_integer else lhs / rhs


class Symbolic(Dynamic):
    """An expression of sizes. `==` tells only whether two are sure to be equal."""

    def __init__(self, expr: Any) -> None:
        self.expr = expr
        self._expanded = sympy.expand(expr)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbolic) and self._expanded == other._expanded

    def __hash__(self) -> int:
        return hash(self._expanded)

    def __repr__(self) -> str:
        return str(self.expr)

    def __index__(self) -> NoReturn:
        raise DynamicSizeError(f"it has no dynamic mapping, and {self} is not constant")

    def __neg__(self) -> Symbolic:
        return Symbolic(-self.expr)

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(FloorDiv)
    __truediv__, __rtruediv__ = _arithmetic(_divide)
    __mod__, __rmod__ = _arithmetic(PythonMod)
    __lt__, __le__ = _ordering(operator.lt), _ordering(operator.le)
    __gt__, __ge__ = _ordering(operator.gt), _ordering(operator.ge)


def symbol(name: str) -> Any:
    return sympy.Symbol(name, integer=True, nonnegative=True)


def substitute(number: Any, meanings: dict[Any, Any]) -> Any:
    if not isinstance(number, Symbolic):
        return number
    return from_expression(sympy.sympify(number.expr.xreplace(meanings)))


def larger(a: Any, b: Any) -> Any:
    if not is_dynamic(a, b):
        return max(a, b)
    return from_expression(Max(expression(a), expression(b)))


def smaller(a: Any, b: Any) -> Any:
    if not is_dynamic(a, b):
        return min(a, b)
    return from_expression(Min(expression(a), expression(b)))


def span(start: int, count: int, step: int = 1) -> Positions:
    if not is_dynamic(start, count, step):
        return range(start, start + count * step, step)
    step = operator.index(step)
    return Span(start, count, step, start + count + larger(count - 1, 0) * (step - 1))


def if_not_empty(stride: Any) -> Any:
    """The stride with each max(1, size) replaced by the size."""
    if not isinstance(stride, Symbolic):
        return stride
    floors = (m for m in stride.expr.atoms(Max) if m.args[0] == 1 and len(m.args) == 2)
    return substitute(stride, {floor: floor.args[1] for floor in floors})


def from_start(index: int, size: int) -> int:
    """A negative index counts from the end."""
    is_negative: int = smaller(larger(-index, 0), 1)
    return index + is_negative * size


def sliced(
    size: int, start: int | None, end: int | None, step: int, count: int
) -> Positions:
    """`range(size)[start:end:step]`, which is known to have `count` positions."""
    if not is_dynamic(size, start, end, step):
        return range(size)[start:end:step]
    if count == size and step == 1:
        return span(0, size)
    return span(smaller(larger(from_start(start or 0, size), 0), size), count, step)
