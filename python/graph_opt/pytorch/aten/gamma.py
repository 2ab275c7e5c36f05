"""The logarithm of the gamma function, and its derivatives, in f64.

A recurrence moves the argument up to where Stirling's series converges, and a
reflection takes care of negative ones.
"""

import math
from collections.abc import Sequence
from functools import reduce

from numpy.polynomial import Polynomial

from graph_opt.ir.values import Tensor
from graph_opt.pytorch.aten.elementwise import round_to_even
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.aten.transcendental import computes, tan
from graph_opt.pytorch.tensors import UnsupportedError

# B2, B4, ...
_BERNOULLI = 1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6
_SHIFT = 12
# Each order adds terms, and its factorial soon overflows.
_HIGHEST_ORDER = 12


def _polynomial(b: Emitter, x: Tensor, coefficients: Sequence[float]) -> Tensor:
    """The constant term comes first."""
    total = b.constant(float(coefficients[-1]), x.element)
    for coefficient in coefficients[-2::-1]:
        total = b.add(b.mul(total, x), float(coefficient))
    return total


def _series(b: Emitter, inverse: Tensor, order: int) -> Tensor:
    """The sum of B2k (2k + order - 1)! / (2k)! * inverse ** (2k - 2)."""
    coefficients = [
        number * math.factorial(2 * k + order - 1) / math.factorial(2 * k)
        for k, number in enumerate(_BERNOULLI, 1)
    ]
    return _polynomial(b, b.mul(inverse, inverse), coefficients)


def _reflect(b: Emitter, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Whether x is negative, the argument to use, and pi x less whole half turns."""
    is_negative = b.compare("lt", x, 0)
    angle = b.mul(b.sub(x, round_to_even(b, x)), math.pi)
    return is_negative, b.select(is_negative, b.sub(1, x), x), angle


@computes("lgamma", "f64")
def lgamma(b: Emitter, x: Tensor) -> Tensor:
    is_negative, z, angle = _reflect(b, x)
    is_small = b.compare("lt", z, _SHIFT)
    passed = reduce(b.mul, (b.add(z, k) for k in range(_SHIFT)))
    far = b.select(is_small, b.add(z, _SHIFT), z)
    y = b.mul(b.sub(far, 0.5), b.sub(b.pointwise("log", far), 1))
    y = b.add(y, b.div(_series(b, b.div(1, far), -1), far))
    y = b.add(y, (math.log(2 * math.pi) - 1) / 2)
    y = b.sub(y, b.pointwise("log", b.select(is_small, passed, 1)))
    sine = b.pointwise("abs", b.pointwise("sin", angle))
    mirrored = b.sub(b.sub(math.log(math.pi), b.pointwise("log", sine)), y)
    y = b.select(is_negative, mirrored, y)
    for argument, value in (1, 0), (2, 0), (-math.inf, math.inf):
        y = b.select(b.compare("eq", x, argument), value, y)
    return y


@maps(aten.polygamma.default)
def polygamma(b: Emitter, order: int, x: Tensor) -> Tensor:
    if order > _HIGHEST_ORDER:
        raise UnsupportedError(f"only orders up to {_HIGHEST_ORDER} are mapped")
    is_negative, z, angle = _reflect(b, b.cast(x, "f64"))
    shift, sign = _SHIFT + order, (-1) ** (order + 1)

    def inverse_power(base: Tensor, exponent: int) -> Tensor:
        return b.div(1, reduce(b.mul, [base] * exponent))

    far = b.add(z, shift)
    terms = [inverse_power(b.add(z, k) if k else z, order + 1) for k in range(shift)]
    terms.append(b.mul(inverse_power(far, order + 1), 0.5))
    y = b.mul(reduce(b.add, terms), float(math.factorial(order)))
    series = _series(b, b.div(1, far), order)
    y = b.add(y, b.mul(series, inverse_power(far, order + 2)))
    if order:
        y = b.add(y, b.mul(inverse_power(far, order), math.factorial(order - 1)))
    else:
        y = b.sub(y, b.pointwise("log", far))

    # Each derivative of pi cot(pi x) is a polynomial in that cotangent.
    slope = Polynomial([0, math.pi])
    for _ in range(order):
        slope = slope.deriv() * Polynomial([-math.pi, 0, -math.pi])
    wave = _polynomial(b, b.div(1, tan(b, angle)), list(slope.coef))
    pole = sign * math.inf if order else math.nan
    mirrored = b.select(b.compare("eq", angle, 0), pole, b.sub(b.mul(y, -1), wave))
    return b.select(is_negative, mirrored, b.mul(y, sign))


@computes("digamma", "f64")
def digamma(b: Emitter, x: Tensor) -> Tensor:
    return polygamma(b, 0, x)
