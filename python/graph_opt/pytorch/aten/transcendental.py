"""Trigonometric and hyperbolic functions, and others that few ops can spell."""

import math
from collections.abc import Callable
from functools import partial

from graph_opt.ir.builder import Operand
from graph_opt.ir.values import Tensor, widened
from graph_opt.pytorch.aten.elementwise import (
    of_two_floats,
    round_to_even,
    with_sign_of,
)
from graph_opt.pytorch.aten.registry import Emitter, aten, maps, prims

_Formula = Callable[..., Tensor]


def _apply(b: Emitter, *operands: Operand, formula: _Formula, element: str) -> Tensor:
    element = element or widened(b.result.element)
    return formula(b, *(b.cast(x, element) for x in operands))


def computes(name: str, element: str = "") -> Callable[[_Formula], _Formula]:
    """Maps the op to a formula in `element`, or else in at least f32."""

    def register(formula: _Formula) -> _Formula:
        ops = (getattr(space, name) for space in (aten, prims) if hasattr(space, name))
        maps(*ops)(partial(_apply, formula=formula, element=element))
        return formula

    return register


@computes("atan2")
def atan2(b: Emitter, y: Operand, x: Operand) -> Tensor:
    return of_two_floats(b, "atan2", y, x)


@computes("atan")
def atan(b: Emitter, x: Tensor) -> Tensor:
    return atan2(b, x, 1)


def _other_side(b: Emitter, x: Tensor) -> Tensor:
    """sqrt(1 - x * x), accurate near 1."""
    return b.pointwise("sqrt", b.mul(b.sub(1, x), b.add(x, 1)))


@computes("asin")
def asin(b: Emitter, x: Tensor) -> Tensor:
    return atan2(b, x, _other_side(b, x))


@computes("acos")
def acos(b: Emitter, x: Tensor) -> Tensor:
    return atan2(b, _other_side(b, x), x)


@computes("tan")
def tan(b: Emitter, x: Tensor) -> Tensor:
    return b.div(b.pointwise("sin", x), b.pointwise("cos", x))


def _half_exp(b: Emitter, x: Tensor) -> Tensor:
    """exp(x) / 2, which overflows no sooner than it must."""
    root = b.add(b.pointwise("expm1", b.mul(x, 0.5)), 1)
    return b.mul(b.mul(root, 0.5), root)


@computes("cosh")
def cosh(b: Emitter, x: Tensor) -> Tensor:
    half = _half_exp(b, b.pointwise("abs", x))
    return b.add(half, b.div(0.25, half))


@computes("sinh")
def sinh(b: Emitter, x: Tensor) -> Tensor:
    size = b.pointwise("abs", x)
    share = b.pointwise("expm1", b.mul(size, -2))
    return with_sign_of(b, b.mul(_half_exp(b, size), share), x)


def _unless_huge(b: Emitter, x: Tensor, y: Tensor) -> Tensor:
    """log(2 x) where the square of x could overflow, and else y."""
    limit = b.add(b.pointwise("log", x), math.log(2))
    return b.select(b.compare("gt", x, 2**28), limit, y)


@computes("asinh")
def asinh(b: Emitter, x: Tensor) -> Tensor:
    size, square = b.pointwise("abs", x), b.mul(x, x)
    rest = b.div(square, b.add(b.pointwise("sqrt", b.add(square, 1)), 1))
    y = _unless_huge(b, size, b.pointwise("log1p", b.add(size, rest)))
    return with_sign_of(b, y, x)


@computes("acosh")
def acosh(b: Emitter, x: Tensor) -> Tensor:
    excess = b.sub(x, 1)
    root = b.mul(b.pointwise("sqrt", excess), b.pointwise("sqrt", b.add(x, 1)))
    return _unless_huge(b, x, b.pointwise("log1p", b.add(excess, root)))


@computes("atanh")
def atanh(b: Emitter, x: Tensor) -> Tensor:
    rising, falling = (b.pointwise("log1p", y) for y in (x, b.pointwise("neg", x)))
    return b.mul(b.sub(rising, falling), 0.5)


@computes("exp2")
def exp2(b: Emitter, x: Tensor) -> Tensor:
    return b.pointwise("pow", 2, x)


@computes("hypot")
def hypot(b: Emitter, x: Tensor, y: Tensor) -> Tensor:
    x, y = b.pointwise("abs", x), b.pointwise("abs", y)
    long, short = b.pointwise("maximum", x, y), b.pointwise("minimum", x, y)
    ratio = b.select(b.compare("eq", long, 0), 0, b.div(short, long))
    length = b.mul(long, b.pointwise("sqrt", b.add(b.mul(ratio, ratio), 1)))
    for side in (x, y):  # An infinity wins even over NaN.
        length = b.select(b.compare("eq", side, math.inf), math.inf, length)
    return length


@maps(aten.round.decimals)
def round_to_decimals(b: Emitter, x: Tensor, decimals: int) -> Tensor:
    x, scale = b.widen(x), 10.0 ** abs(decimals)
    if decimals < 0:
        return b.mul(round_to_even(b, b.div(x, scale)), scale)
    return b.div(round_to_even(b, b.mul(x, scale)), scale)


@computes("erfinv", "f64")
def erfinv(b: Emitter, x: Tensor) -> Tensor:
    """Halley's method, from an estimate that is right to two digits."""
    size, fit = b.pointwise("abs", x), 0.147
    spread = b.pointwise("log1p", b.mul(b.mul(size, size), -1))
    middle = b.add(b.mul(spread, 0.5), 2 / (math.pi * fit))
    root = b.pointwise("sqrt", b.sub(b.mul(middle, middle), b.div(spread, fit)))
    y = b.pointwise("sqrt", b.pointwise("maximum", b.sub(root, middle), 0))
    for _ in range(3):
        error = b.select(
            b.compare("lt", size, 0.5),
            b.sub(b.pointwise("erf", y), size),
            b.sub(b.sub(1, size), b.pointwise("erfc", y)),
        )
        step = b.mul(b.mul(error, b.pointwise("exp", b.mul(y, y))), math.pi**0.5 / 2)
        y = b.sub(y, b.div(step, b.add(b.mul(y, step), 1)))
    return with_sign_of(b, b.select(b.compare("eq", size, 1), math.inf, y), x)


@computes("angle")
def angle(b: Emitter, x: Tensor) -> Tensor:
    half_turn = b.constant(math.pi, x.element)
    turned = b.select(b.compare("lt", x, 0), half_turn, 0)
    return b.select(b.compare("ne", x, x), x, turned)
