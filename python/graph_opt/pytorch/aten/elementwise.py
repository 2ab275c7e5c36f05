"""Arithmetic, comparisons and activations."""

import math
from functools import partial
from typing import Any

import torch
from torch.fx.node import map_arg

from graph_opt.ir.builder import Operand, broadcast_shape
from graph_opt.ir.values import FLOATS, Number, Tensor, widened
from graph_opt.pytorch.aten.indexing import holds_positions
from graph_opt.pytorch.aten.registry import Emitter, aten, maps, prims
from graph_opt.pytorch.tensors import UnsupportedError, element_type


def _wrapped(x: Operand, element: str) -> Operand:
    """PyTorch keeps the low bits of an integer that the type cannot hold."""
    if element in FLOATS or not isinstance(x, int):
        return x
    half = 1 << int(element.removeprefix("i")) - 1
    return (x + half) % (2 * half) - half


def _promote(b: Emitter, *operands: Operand) -> list[Tensor]:
    """Casts operands to the type that the result is computed in.

    As in PyTorch, a number is not rounded to half precision before it is used.
    """
    element = b.result.element
    if element == "i1":
        element = "i32"
    elif not all(isinstance(x, Tensor) and x.element == element for x in operands):
        element = widened(element)
    return [b.cast(_wrapped(x, element), element) for x in operands]


def _map_directly(b: Emitter, *operands: Operand, name: str) -> Tensor:
    return b.pointwise(name, *_promote(b, *operands))


for _name in [
    "neg",
    "abs",
    "sqrt",
    "rsqrt",
    "exp",
    "expm1",
    "log",
    "log1p",
    "tanh",
    "erf",
    "erfc",
    "sin",
    "cos",
    "maximum",
    "minimum",
]:
    maps(getattr(aten, _name).default, getattr(prims, _name))(
        partial(_map_directly, name=_name)
    )
maps(aten.mul, prims.mul)(partial(_map_directly, name="mul"))
maps(aten.div.Tensor, aten.div.Scalar, prims.div)(partial(_map_directly, name="div"))


def of_two_floats(b: Emitter, name: str, lhs: Operand, rhs: Operand) -> Tensor:
    element = next(x.element for x in (lhs, rhs) if isinstance(x, Tensor))
    operands = [b.cast(x, element) for x in (lhs, rhs)]
    return b.op(name, operands, broadcast_shape(operands))


@maps(aten.signbit, prims.signbit)
def signbit(b: Emitter, x: Tensor) -> Tensor:
    """It holds for -0, but for no NaN."""
    if x.element not in FLOATS:
        return b.compare("lt", x, 0)
    x = b.widen(x)
    return b.compare("lt", b.add(x, b.div(1, x)), 0)


def with_sign_of(b: Emitter, x: Tensor, sign: Tensor) -> Tensor:
    size = b.pointwise("abs", x)
    return b.select(signbit(b, sign), b.pointwise("neg", size), size)


def divide_with_rest(
    b: Emitter, x: Tensor, y: Tensor, rounds_down: bool
) -> tuple[Tensor, Tensor]:
    """The quotient, rounded down or else towards zero, and the remainder."""
    if x.element in FLOATS:
        quotient, rest = trunc(b, b.div(x, y)), of_two_floats(b, "fmod", x, y)
    else:
        quotient = b.div(x, y)
        rest = b.sub(x, b.mul(quotient, y))
    if not rounds_down:
        return quotient, rest
    signs_differ = b.compare("ne", b.compare("lt", rest, 0), b.compare("lt", y, 0))
    is_above = b.pointwise("logical_and", signs_differ, b.compare("ne", rest, 0))
    excess = b.cast(is_above, x.element)
    if x.element in FLOATS:
        # As in Python. Rounding x / y could give the next whole number.
        whole = round_to_even(b, b.sub(b.div(b.sub(x, rest), y), excess))
        is_plain = b.pointwise(
            "logical_or", b.compare("eq", y, 0), b.compare("eq", whole, 0)
        )
        quotient = b.select(is_plain, quotient, whole)
    else:
        quotient = b.sub(quotient, excess)
    return quotient, b.select(is_above, b.add(rest, y), rest)


def _divide(
    b: Emitter, lhs: Operand, rhs: Operand, rounds_down: bool
) -> tuple[Tensor, Tensor]:
    x, y = (b.widen(each) for each in _promote(b, lhs, rhs))
    is_positive = holds_positions(x) and isinstance(rhs, int) and rhs > 0
    return divide_with_rest(b, x, y, rounds_down and not is_positive)


@maps(aten.floor_divide, aten.div.Tensor_mode, aten.div.Scalar_mode)
def quotient(
    b: Emitter, lhs: Operand, rhs: Operand, rounding_mode: str | None = "floor"
) -> Tensor:
    if rounding_mode is None:
        return b.div(*_promote(b, lhs, rhs))
    return _divide(b, lhs, rhs, rounding_mode == "floor")[0]


@maps(aten.remainder)
def remainder(b: Emitter, lhs: Operand, rhs: Operand) -> Tensor:
    return _divide(b, lhs, rhs, rounds_down=True)[1]


@maps(aten.fmod)
def fmod(b: Emitter, lhs: Operand, rhs: Operand) -> Tensor:
    return _divide(b, lhs, rhs, rounds_down=False)[1]


@maps(aten.fmax, aten.fmin)
def extreme_of_numbers(b: Emitter, lhs: Tensor, rhs: Tensor) -> Tensor:
    x, y = _promote(b, lhs, rhs)
    name = "maximum" if b.node.target is aten.fmax.default else "minimum"
    extreme = b.select(b.compare("ne", y, y), x, b.pointwise(name, x, y))
    return b.select(b.compare("ne", x, x), y, extreme)


def _add_under_views(b: Emitter, lhs: Tensor, rhs: Tensor) -> Tensor:
    """Adds before a reshape or transpose that both operands share.

    That puts the sum next to its producers, where they can accumulate.
    """
    for name in ("reshape", "transpose"):
        left, right = lhs.made_by(name), rhs.made_by(name)
        if left and right and lhs.type == rhs.type:
            x, y = left.tensor(0), right.tensor(0)
            if x.type == y.type and left.permutation == right.permutation:
                if name == "reshape":
                    return b.reshape(b.add(x, y), lhs.shape)
                return b.transpose(b.add(x, y), left.permutation)
    return b.add(lhs, rhs)


def _scaled(b: Emitter, lhs: Operand, rhs: Operand, alpha: Number) -> list[Tensor]:
    if alpha == 1:
        return _promote(b, lhs, rhs)
    x, y, factor = _promote(b, lhs, rhs, alpha)
    return [x, b.mul(y, factor)]


@maps(aten.add, prims.add)
def add(b: Emitter, lhs: Operand, rhs: Operand, alpha: Number = 1) -> Tensor:
    return _add_under_views(b, *_scaled(b, lhs, rhs, alpha))


@maps(aten.sub, prims.sub)
def sub(b: Emitter, lhs: Operand, rhs: Operand, alpha: Number = 1) -> Tensor:
    return b.sub(*_scaled(b, lhs, rhs, alpha))


@maps(aten.rsub)
def rsub(b: Emitter, lhs: Operand, rhs: Operand, alpha: Number = 1) -> Tensor:
    return sub(b, rhs, lhs, alpha)


@maps(aten.reciprocal, prims.reciprocal)
def reciprocal(b: Emitter, x: Tensor) -> Tensor:
    return b.div(1, *_promote(b, x))


@maps(aten.pow, prims.pow)
def power(b: Emitter, base: Operand, exponent: Operand) -> Tensor:
    x, y = _promote(b, base, exponent)
    if exponent in (1, 2, 3):
        square = x if exponent == 1 else b.mul(x, x)
        return b.mul(square, x) if exponent == 3 else square
    if x.element not in FLOATS:
        raise UnsupportedError("only the powers 1, 2 and 3 of integers are mapped")
    # Eager mode takes these for roots, except in f16. They differ at -inf and -0.
    if exponent in (0.5, -0.5) and b.result.element != "f16":
        return b.pointwise("sqrt" if exponent == 0.5 else "rsqrt", x)
    return b.pointwise("pow", x, y)


def _logarithm(b: Emitter, x: Tensor, base: int) -> Tensor:
    """Exact at the powers of the base, since `floor` or `ceil` often follows."""
    x = b.cast(x, "f64")
    y = b.div(b.pointwise("log", x), math.log(base))
    if b.result.element != "f64":
        return y  # Rounding to the result's type makes it exact.
    nearest = b.pointwise("floor", b.add(y, 0.5))
    return b.select(b.compare("eq", b.pointwise("pow", base, nearest), x), nearest, y)


@maps(aten.log2, prims.log2)
def log2(b: Emitter, x: Tensor) -> Tensor:
    return _logarithm(b, x, 2)


@maps(aten.log10, prims.log10)
def log10(b: Emitter, x: Tensor) -> Tensor:
    return _logarithm(b, x, 10)


@maps(aten.floor, prims.floor)
def floor(b: Emitter, x: Tensor) -> Tensor:
    return b.pointwise("floor", x) if x.element in FLOATS else x


@maps(aten.ceil, prims.ceil)
def ceil(b: Emitter, x: Tensor) -> Tensor:
    return b.pointwise("neg", floor(b, b.pointwise("neg", x)))


@maps(aten.trunc, prims.trunc)
def trunc(b: Emitter, x: Tensor) -> Tensor:
    return b.select(b.compare("lt", x, 0), ceil(b, x), floor(b, x))


@maps(aten.round.default, prims.round)
def round_to_even(b: Emitter, x: Tensor) -> Tensor:
    if x.element not in FLOATS:
        return x
    low = floor(b, x)
    fraction = b.sub(x, low)
    is_odd = b.compare("ne", b.mul(floor(b, b.mul(low, 0.5)), 2), low)
    is_odd_tie = b.pointwise("logical_and", b.compare("eq", fraction, 0.5), is_odd)
    is_up = b.pointwise("logical_or", b.compare("gt", fraction, 0.5), is_odd_tie)
    # Unlike low + 1, this keeps the sign of a zero.
    return b.select(is_up, b.pointwise("neg", b.sub(-1, low)), low)


@maps(aten.sign, aten.sgn, prims.sign)
def sign(b: Emitter, x: Tensor) -> Tensor:
    return b.sub(*_promote(b, b.compare("gt", x, 0), b.compare("lt", x, 0)))


@maps(aten.clamp, aten.clamp_min)
def clamp(
    b: Emitter, x: Tensor, low: Operand | None, high: Operand | None = None
) -> Tensor:
    x = b.cast(x, "i32" if b.result.element == "i1" else b.result.element)
    if low is not None:
        x = b.pointwise("maximum", x, low)
    return x if high is None else b.pointwise("minimum", x, high)


@maps(aten.clamp_max)
def clamp_max(b: Emitter, x: Tensor, high: Operand) -> Tensor:
    return clamp(b, x, None, high)


maps(aten.hardtanh)(clamp)


@maps(aten.relu)
def relu(b: Emitter, x: Tensor) -> Tensor:
    return b.pointwise("relu", x) if x.element in FLOATS else clamp(b, x, 0)


@maps(aten.threshold_backward)
def threshold_backward(b: Emitter, dy: Tensor, y: Tensor, threshold: Number) -> Tensor:
    if threshold == 0:
        return b.pointwise("relu_grad", dy, y)
    return b.select(b.compare("le", b.widen(y), threshold), 0, dy)


@maps(aten.sigmoid)
def sigmoid(b: Emitter, x: Tensor) -> Tensor:
    x = b.cast(x, widened(b.result.element))
    return b.div(1, b.add(b.pointwise("exp", b.pointwise("neg", x)), 1))


@maps(aten.where.self, prims.where)
def where(b: Emitter, condition: Tensor, on_true: Operand, on_false: Operand) -> Tensor:
    element = b.result.element
    return b.select(condition, b.cast(on_true, element), b.cast(on_false, element))


@maps(aten.masked_fill)
def masked_fill(b: Emitter, x: Tensor, mask: Tensor, value: Operand) -> Tensor:
    return where(b, mask, value, x)


def _compare(b: Emitter, lhs: Operand, rhs: Operand, predicate: str) -> Tensor:
    fakes: Any = map_arg(b.node.args, lambda operand: operand.meta["val"])
    element = element_type(torch.result_type(*fakes))
    if element not in FLOATS and not (
        isinstance(lhs, Tensor) and isinstance(rhs, Tensor)
    ):
        element = "i64"  # The number may not fit the tensor's type.
    return b.compare(predicate, b.cast(lhs, element), b.cast(rhs, element))


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    maps(getattr(aten, _name), getattr(prims, _name))(
        partial(_compare, predicate=_name)
    )


def _logical(b: Emitter, *operands: Operand, name: str) -> Tensor:
    masks = [b.cast(x, "i1") for x in operands]
    if name == "xor":
        return b.compare("ne", *masks)
    return b.pointwise(f"logical_{name}", *masks)


def _bitwise(b: Emitter, *operands: Operand, name: str) -> Tensor:
    if b.result.element != "i1":
        raise UnsupportedError("bitwise ops are mapped only for bool tensors")
    return _logical(b, *operands, name=name)


for _name in ("and", "or", "xor", "not"):
    maps(getattr(aten, f"logical_{_name}"))(partial(_logical, name=_name))
    maps(getattr(aten, f"bitwise_{_name}"), getattr(prims, f"bitwise_{_name}"))(
        partial(_bitwise, name=_name)
    )
