"""Sums, means, extrema and variances."""

import math
from collections.abc import Sequence

from graph_opt.ir.sizes import larger
from graph_opt.ir.values import Number, Tensor, widened
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps, prims

Dims = Sequence[int] | int | None


def _axes(x: Tensor, dims: Dims) -> list[int]:
    """PyTorch reduces everything if it is given no dimension."""
    dims = [dims] if isinstance(dims, int) else dims
    return (
        sorted(axis_of(x, dim) for dim in dims) if dims and x.rank else [*range(x.rank)]
    )


@maps(aten.sum.default, aten.sum.dim_IntList, prims.sum)
def sum_(b: Emitter, x: Tensor, dims: Dims = None, keep: bool = False) -> Tensor:
    element = widened(b.result.element)
    if element == "i1":
        x, element = b.cast(x, "i1"), "i64"
    return b.reduce("sum", b.cast(x, element), _axes(x, dims), keep)


@maps(aten.cumsum.default)
def cumsum(b: Emitter, x: Tensor, dim: int) -> Tensor:
    x = b.cast(x, b.result.element)
    if x.rank == 0:
        return x
    terms = b.cast(x, "i64") if x.element == "i1" else x
    return b.op("cumsum", [terms], x.shape, axis=axis_of(x, dim))


@maps(aten.mean.default, aten.mean.dim)
def mean(b: Emitter, x: Tensor, dims: Dims = None, keep: bool = False) -> Tensor:
    return b.reduce("mean", b.cast(x, widened(b.result.element)), _axes(x, dims), keep)


@maps(aten.amax, aten.max.default, prims.amax)
def amax(b: Emitter, x: Tensor, dims: Dims = None, keep: bool = False) -> Tensor:
    numbers = b.cast(x, "i32") if x.element == "i1" else x
    return b.reduce("max", numbers, _axes(x, dims), keep)


def reverse_order(b: Emitter, x: Tensor) -> Tensor:
    if x.element == "i1":
        return b.pointwise("logical_not", x)
    # Negation would overflow on the smallest integer.
    return b.sub(-1, x) if x.element.startswith("i") else b.pointwise("neg", x)


@maps(aten.amin, aten.min.default, prims.amin)
def amin(b: Emitter, x: Tensor, dims: Dims = None, keep: bool = False) -> Tensor:
    return reverse_order(b, b.cast(amax(b, reverse_order(b, x), dims, keep), x.element))


@maps(aten.any.default, aten.any.dim, aten.any.dims)
def any_(b: Emitter, x: Tensor, dims: Dims = None, keep: bool = False) -> Tensor:
    mask = b.cast(x, "i1")
    # Unlike the other reductions, it takes an empty list to mean no dimension.
    return mask if dims == [] else sum_(b, mask, dims, keep)


def first_largest(b: Emitter, x: Tensor, axis: int) -> Tensor:
    """Its position along an axis, which stays with size 1. NaN wins."""
    is_largest = b.compare("eq", amax(b, x, axis, keep=True), x)
    is_largest = b.pointwise("logical_or", is_largest, b.compare("ne", x, x))
    positions = b.select(is_largest, b.iota(x.shape, axis), x.shape[axis])
    return amin(b, positions, axis, keep=True)


@maps(aten.argmax)
def argmax(b: Emitter, x: Tensor, dim: int | None, _keep: bool) -> Tensor:
    if dim is None or x.rank == 0:
        x, dim = b.reshape(x, (x.size,)), 0
    return b.reshape(first_largest(b, x, axis_of(x, dim)), b.result.shape)


@maps(aten.argmin)
def argmin(b: Emitter, x: Tensor, dim: int | None, keep: bool) -> Tensor:
    return argmax(b, reverse_order(b, x), dim, keep)


@maps(aten.max.dim)
def max_and_index(b: Emitter, x: Tensor, dim: int, keep: bool) -> list[Tensor]:
    return [amax(b, x, dim, keep), argmax(b, x, dim, keep)]


@maps(aten.min.dim)
def min_and_index(b: Emitter, x: Tensor, dim: int, keep: bool) -> list[Tensor]:
    return [amin(b, x, dim, keep), argmin(b, x, dim, keep)]


@maps(aten.var_mean.correction)
def var_mean(
    b: Emitter, x: Tensor, dims: Dims, correction: Number | None, keepdim: bool = False
) -> list[Tensor]:
    x, axes = b.widen(x), _axes(x, dims)
    center = b.reduce("mean", x, axes, keep_dims=True)
    deviation = b.sub(x, center)
    squares = b.reduce("sum", b.mul(deviation, deviation), axes, keepdim)
    count = math.prod(x.shape[axis] for axis in axes)
    freedom = larger(count - (1 if correction is None else correction), 0)
    return [b.div(squares, freedom), b.reshape(center, squares.shape)]


@maps(aten.var.correction, prims.var)
def var(
    b: Emitter, x: Tensor, dims: Dims, correction: Number | None, keepdim: bool = False
) -> Tensor:
    return var_mean(b, x, dims, correction, keepdim)[0]
