"""Pointwise ops, reductions and products."""

import math
from collections.abc import Callable
from typing import Any

from graph_opt.ir.builder import Operand
from graph_opt.ir.values import FLOATS, Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, Unfit, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.registry import Ints, Tensors, as_tensor, element_of, maps
from graph_opt.mindspore.state import Ref

_PROMOTION = "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"


def _pointwise(names: str, formula: Callable[..., Tensor], floats: bool = True) -> None:
    """The formula takes its operands in the result's element type."""

    def rule(b: Emitter, *operands: Item) -> Tensor:
        element = element_of(b.declared)
        require(element in FLOATS if floats else element != "i1")
        tensors = (as_tensor(b, b.tensor(x, element)) for x in operands)
        return formula(b, *(b.cast(x, element) for x in tensors))

    def in_place(b: Emitter, target: Ref, *operands: Item) -> Ref:
        return b.write(target, rule(b, Ref(target.cell), *operands))

    for name in names.split():
        maps(name)(in_place if name.startswith("Inplace") else rule)


def _clamp(b: Emitter, x: Tensor, low: Operand, high: Operand) -> Tensor:
    return b.pointwise("minimum", b.pointwise("maximum", x, low), high)


def _between(b: Emitter, x: Tensor, low: float, high: float) -> Tensor:
    return b.pointwise("logical_and", b.compare("gt", x, low), b.compare("lt", x, high))


def _negate(b: Emitter, x: Tensor) -> Tensor:
    return b.pointwise("neg", x)


def floor_divide(b: Emitter, x: Tensor, y: Operand) -> Tensor:
    if x.element in FLOATS:
        # In f32, 1 / 0.1 would be rounded up to 10.
        return b.cast(b.pointwise("floor", b.div(b.cast(x, "f64"), y)), x.element)
    quotient = b.div(x, y)
    rest = b.sub(x, b.mul(quotient, y))
    signs = _clamp(b, rest, -1, 1), _clamp(b, b.cast(y, x.element), -1, 1)
    return b.add(quotient, b.pointwise("minimum", b.mul(*signs), 0))


def remainder(b: Emitter, x: Tensor, y: Tensor) -> Tensor:
    wide = b.cast(x, "f64") if x.element in FLOATS else x
    return b.cast(b.sub(wide, b.mul(floor_divide(b, wide, y), y)), x.element)


def _sign(b: Emitter, x: Tensor) -> Tensor:
    return b.select(b.compare("gt", x, 0), 1, b.select(b.compare("lt", x, 0), -1, x))


def _truncate(b: Emitter, x: Tensor) -> Tensor:
    return b.mul(_sign(b, x), b.pointwise("floor", b.pointwise("abs", x)))


def _hard_sigmoid(b: Emitter, x: Tensor) -> Tensor:
    return b.div(_clamp(b, b.add(x, 3), 0, 6), 6)


def _hard_swish_grad(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    """Both corners take the parabola's slope, unlike in PyTorch."""
    inner = b.select(b.compare("gt", x, 3), dy, b.mul(dy, b.add(b.div(x, 3), 0.5)))
    return b.select(b.compare("lt", x, -3), 0, inner)


def _relu6_grad(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    """The gradient passes at 6, unlike in PyTorch."""
    return b.select(b.compare("gt", x, 0), b.select(b.compare("le", x, 6), dy, 0), 0)


_NUMBERS: dict[str, Callable[..., Tensor]] = {
    "AddExt AddScalar InplaceAddExt InplaceAddsExt": lambda b, x, y, alpha: b.add(
        x, b.mul(y, alpha)
    ),
    "SubExt SubScalar InplaceSubExt InplaceSubScalar": lambda b, x, y, alpha: b.sub(
        x, b.mul(y, alpha)
    ),
    "Muls InplaceMul InplaceMuls": Emitter.mul,
    "FloorDiv FloorDivScalar": floor_divide,
    "FloorMod RemainderTensorScalar RemainderTensorTensor": remainder,
    "Sign": _sign,
    "AbsGrad": lambda b, x, dy: b.mul(dy, _sign(b, x)),
    "ReLU6": lambda b, x: _clamp(b, x, 0, 6),
    "InplaceFillScalar InplaceFillTensor": lambda b, x, value: value,
}
_REALS: dict[str, Callable[..., Tensor]] = {
    "Divs InplaceDiv InplaceDivs": Emitter.div,
    "PowTensorScalar PowScalarTensor": lambda b, x, y: b.pointwise("pow", x, y),
    "Reciprocal Inv": lambda b, x: b.div(1, x),
    "ReciprocalGrad InvGrad": lambda b, y, dy: _negate(b, b.mul(dy, b.mul(y, y))),
    "RsqrtGrad": lambda b, y, dy: b.mul(b.mul(dy, -0.5), b.mul(y, b.mul(y, y))),
    "Ceil": lambda b, x: _negate(b, b.pointwise("floor", _negate(b, x))),
    "Trunc": _truncate,
    "InplaceReLU": lambda b, x: b.pointwise("relu", x),
    "ReLU6Grad": _relu6_grad,
    "HSigmoid": _hard_sigmoid,
    "HSigmoidGrad": lambda b, dy, x: b.select(_between(b, x, -3, 3), b.div(dy, 6), 0),
    "HSwish": lambda b, x: b.mul(x, _hard_sigmoid(b, x)),
    "HSwishGrad": _hard_swish_grad,
    "EluGrad": lambda b, dy, y: b.mul(dy, b.pointwise("minimum", b.add(y, 1), 1)),
}
for _names, _formula in (_NUMBERS | _REALS).items():
    _pointwise(_names, _formula, floats=_names in _REALS)


def _promoting(name: str, *with_scalar: str) -> None:
    """Recent versions leave it to the kernel to bring operands to one type."""

    def promote(b: Emitter, x: Item, y: Item) -> Tensor:
        element = element_of(b.declared)
        if element == "i1":
            given = (as_tensor(b, each).element for each in (x, y))
            element = max(given, key=_PROMOTION.index)
        require(isinstance(b.declared, TensorType))
        operands = [b.cast(b.tensor(each, element), element) for each in (x, y)]
        b.prim(name, operands, [result := Tensor(b.declared)], {})
        return result

    def if_mixed(b: Emitter, x: Item, y: Item) -> Tensor:
        given = {as_tensor(b, each).element for each in (x, y)}
        require(len(given) > 1 or element_of(b.declared) not in (*given, "i1"))
        return promote(b, x, y)

    maps(name)(if_mixed)
    maps(*with_scalar)(promote)


for _name in "Add", "Sub", "Mul", "Div", "RealDiv", "Pow", "Maximum", "Minimum":
    _promoting(_name)
for _name in "Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual":
    _promoting(_name, f"{_name}Scalar")


@maps("DivMod", "DivMods")
def rounded_quotient(
    b: Emitter, x: Item, y: Item, rounding_mode: Item = None
) -> Tensor:
    require(rounding_mode in (None, 1, 2, "trunc", "floor"))
    element = element_of(b.declared)
    lhs, rhs = (b.cast(b.tensor(each, element), element) for each in (x, y))
    if rounding_mode in (2, "floor"):
        return floor_divide(b, lhs, rhs)
    quotient = b.div(lhs, rhs)
    return _truncate(b, quotient) if rounding_mode and element in FLOATS else quotient


@maps("IsNan")
def is_nan(b: Emitter, x: Tensor) -> Tensor:
    return b.compare("ne", x, x)


def _against_infinity(name: str, predicate: str) -> None:
    def rule(b: Emitter, x: Tensor) -> Tensor:
        require(x.element in FLOATS)
        return b.compare(predicate, b.pointwise("abs", x), math.inf)

    maps(name)(rule)


_against_infinity("IsInf", "eq")
_against_infinity("IsFinite", "lt")


@maps("Round")
def round_to_even(b: Emitter, x: Tensor, decimals: int = 0) -> Tensor:
    require(decimals == 0 and x.element in FLOATS)
    low = b.pointwise("floor", x)
    rest = b.sub(x, low)
    is_odd = b.compare("ne", b.mul(b.pointwise("floor", b.mul(low, 0.5)), 2), low)
    is_up = b.select(b.compare("eq", rest, 0.5), is_odd, b.compare("gt", rest, 0.5))
    return b.select(is_up, b.add(low, 1), low)


@maps("ClampScalar", "ClampTensor", "ClipByValue")
def clamp(b: Emitter, x: Tensor, low: Item, high: Item) -> Tensor:
    x = b.cast(x, element_of(b.declared))
    for name, bound in ("maximum", low), ("minimum", high):
        if bound is not None:
            x = b.pointwise(name, x, b.tensor(bound, x.element))
    return x


@maps("MaskedFill", "MaskedFillScalar")
def masked_fill(b: Emitter, x: Tensor, mask: Tensor, value: Item) -> Tensor:
    return b.select(mask, b.cast(b.tensor(value, x.element), x.element), x)


@maps("InplaceMaskedFillScalar", "InplaceMaskedFillTensor")
def masked_fill_in_place(b: Emitter, target: Ref, mask: Tensor, value: Item) -> Ref:
    return b.write(target, masked_fill(b, target.cell.current, mask, value))


@maps("SoftmaxBackward")
def softmax_grad(b: Emitter, dy: Tensor, y: Tensor, dim: int = -1) -> Tensor:
    return b.op("softmax_grad", [dy, y], y.shape, axis=dim)


def axes_of(x: Tensor, listed: Ints) -> list[int]:
    """No axis means every axis."""
    axes = range(max(x.rank, 1))
    return (
        sorted({axes[axis] for axis in listed})
        if listed and x.rank
        else [*range(x.rank)]
    )


def _reduction(formula: Callable[[Emitter, Tensor, list[int], bool], Tensor]) -> Any:
    def rule(
        b: Emitter,
        x: Tensor,
        axis: Ints = (),
        keep_dims: bool = False,
        dtype: Item = None,
    ) -> Tensor:
        element = element_of(b.declared)
        x = b.cast(x, "i32" if element == "i1" else element)
        return b.cast(formula(b, x, axes_of(x, axis), keep_dims), element)

    return rule


def reduce_min(b: Emitter, x: Tensor, axes: list[int], keep_dims: bool) -> Tensor:
    # -1 - x reverses the order of integers without overflow.
    pivot = 0 if x.element in FLOATS else -1
    return b.sub(pivot, b.reduce("max", b.sub(pivot, x), axes, keep_dims))


maps("SumExt")(_reduction(lambda b, *rest: b.reduce("sum", *rest)))
maps("MeanExt")(_reduction(lambda b, *rest: b.reduce("mean", *rest)))
maps("ReduceAny", "Max")(_reduction(lambda b, *rest: b.reduce("max", *rest)))
maps("ReduceMin", "ReduceAll", "Min")(_reduction(reduce_min))


@maps("CumSum")
def running_sum(
    b: Emitter, x: Tensor, axis: int, exclusive: bool = False, reverse: bool = False
) -> Tensor:
    axis = range(x.rank)[axis]
    x = b.reverse(x, axis) if reverse else x
    sums = b.op("cumsum", [x], x.shape, axis=axis)
    if exclusive:
        low = [int(each == axis) for each in range(x.rank)]
        lists = b.sizes(low), b.sizes([-count for count in low])
        sums = b.op("pad", [sums, *lists], x.shape)
    return b.reverse(sums, axis) if reverse else sums


@maps("CumsumExt")
def running_sum_as(b: Emitter, x: Tensor, dim: int, dtype: Item = None) -> Tensor:
    return running_sum(b, b.cast(x, element_of(b.declared)), dim)


@maps("ReduceStd")
def deviation_and_mean(
    b: Emitter,
    x: Tensor,
    axis: Ints = (),
    unbiased: bool = True,
    keep_dims: bool = False,
) -> Tensors:
    require(x.element in FLOATS)
    wide, axes, sizes = b.widen(x), axes_of(x, axis), b.shape_of(x)
    centered = b.sub(wide, b.reduce("mean", wide, axes, True))
    count = b.compute("sub", b.product([sizes[n] for n in axes]), int(unbiased))
    variance = b.div(b.reduce("sum", b.mul(centered, centered), axes, keep_dims), count)
    results = b.pointwise("sqrt", variance), b.reduce("mean", wide, axes, keep_dims)
    return tuple(b.cast(each, x.element) for each in results)


@maps("MatMulExt", "BatchMatMulExt")
def matmul(b: Emitter, x: Tensor, y: Tensor) -> Tensor:
    """NumPy's matmul, which also takes vectors."""
    if not isinstance(b.declared, TensorType):
        raise Unfit
    left = b.insert_axis(x, 0) if x.rank == 1 else x
    right = b.insert_axis(y, 1) if y.rank == 1 else y
    batch = b.declared.shape[: max(left.rank, right.rank) - 2]
    product = b.op("matmul", [left, right], (*batch, left.shape[-2], right.shape[-1]))
    if x.rank == 1:
        product = b.remove_axis(product, product.rank - 2)
    return b.remove_axis(product, product.rank - 1) if y.rank == 1 else product


@maps("Dense")
def dense(b: Emitter, x: Tensor, weight: Tensor, bias: Item = None) -> Tensor:
    require(x.rank >= 2 and weight.rank == 2)
    y = b.op("matmul", [x, weight], (*x.shape[:-1], weight.shape[0]), transpose_b=True)
    return y if bias is None else b.add(y, as_tensor(b, bias))
