"""Sorting, order statistics and histograms. Equal elements keep their order."""

from dataclasses import dataclass

from graph_opt.ir.builder import FAR, Operand
from graph_opt.ir.sizes import expression, is_dynamic, span
from graph_opt.ir.values import FLOATS, Number, Tensor, TensorType
from graph_opt.pytorch.aten.indexing import (
    at_least_1d,
    holds_positions,
    take_along,
    with_size,
)
from graph_opt.pytorch.aten.reductions import amax, amin, first_largest
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps


@dataclass(frozen=True)
class _SortedPositions:
    """The note on ascending integers, of which none is negative."""


@dataclass(frozen=True)
class RunLengths:
    """The note on a histogram of sorted values, which has the bin of each."""

    bins: Tensor


def argsort(
    b: Emitter, x: Tensor, axis: int, descending: bool = False, count: int | None = None
) -> Tensor:
    """With a `count`, only so many leading positions."""
    if count is not None and is_dynamic(count):
        b.conditions.append(expression(count) <= expression(x.shape[axis]))
        return b.slice(argsort(b, x, axis, descending), axis, span(0, count))
    shape = x.shape if count is None else with_size(x.shape, axis, count)
    return b.multi_result_op(
        "argsort",
        [b.cast(x, "i8") if x.element == "i1" else x],
        [TensorType(shape, "i64")],
        axis=axis,
        descending=bool(descending),
        count=shape != x.shape and shape[axis],
    )[0]


def _values_and_indices(b: Emitter, x: Tensor, axis: int, at: Tensor) -> list[Tensor]:
    return [b.reshape(y, b.result.shape) for y in (take_along(b, x, axis, at), at)]


@maps(aten.sort.default, aten.sort.stable)
def sort(
    b: Emitter, x: Tensor, dim: int, descending: bool, stable: bool | None = True
) -> list[Tensor]:
    x, axis = at_least_1d(b, x), axis_of(x, dim)
    values, order = _values_and_indices(b, x, axis, argsort(b, x, axis, descending))
    if values.rank == 1 and not descending and holds_positions(x):
        b.notes[values] = _SortedPositions()
    return [values, order]


@maps(aten.topk.default)
def topk(
    b: Emitter, x: Tensor, count: int, dim: int, largest: bool, _sorted: bool
) -> list[Tensor]:
    x, axis = at_least_1d(b, x), axis_of(x, dim)
    order = argsort(b, x, axis, largest, count if b.result.shape else 1)
    return _values_and_indices(b, x, axis, order)


@maps(aten.kthvalue.default)
def kthvalue(b: Emitter, x: Tensor, k: int, dim: int, _keep: bool) -> list[Tensor]:
    x, axis = at_least_1d(b, x), axis_of(x, dim)
    last = b.slice(argsort(b, x, axis, count=k), axis, span(k - 1, 1))
    return _values_and_indices(b, x, axis, last)


def _count(b: Emitter, mask: Tensor, axis: int) -> Tensor:
    return b.reduce("sum", b.cast(mask, "i64"), [axis], keep_dims=True)


@maps(aten.median.dim, aten.nanmedian.dim)
def median(b: Emitter, x: Tensor, dim: int, _keep: bool = False) -> list[Tensor]:
    """The lower of two in the middle; or the first NaN, unless those are skipped."""
    x, axis = at_least_1d(b, x), axis_of(x, dim)
    numbers = _count(b, b.compare("eq", x, x), axis)
    place = b.div(b.sub(numbers, 1), 2)
    if b.node.target in (aten.median.dim, aten.median.default):
        place = b.select(b.compare("lt", numbers, x.shape[axis]), numbers, place)
    position = take_along(b, argsort(b, x, axis), axis, place)
    return _values_and_indices(b, x, axis, position)


@maps(aten.median.default, aten.nanmedian.default)
def median_of_all(b: Emitter, x: Tensor) -> Tensor:
    if x.size == 0 and x.element in FLOATS:
        return b.constant(float("nan"), x.element)
    return median(b, b.reshape(x, (x.size,)), 0)[0]


def _bounds(b: Emitter, x: Tensor, low: Number, high: Number) -> list[Operand]:
    """Equal bounds ask for those of the data."""
    if low != high:
        return [low, high]
    least, most = amin(b, x), amax(b, x)
    margin = b.cast(b.compare("eq", least, most), x.element)
    return [b.sub(least, margin), b.add(most, margin)]


@maps(aten.histc.default)
def histc(b: Emitter, x: Tensor, count: int, low: Number, high: Number) -> Tensor:
    source = cast.tensor(0) if (cast := x.made_by("cast")) else x
    x = b.reshape(b.widen(x) if x.element in FLOATS else b.cast(x, "i64"), (x.size,))
    first, last = (b.cast(each, x.element) for each in _bounds(b, x, low, high))
    bins = b.cast(b.div(b.mul(b.sub(x, first), count), b.sub(last, first)), "i64")
    is_inside = b.pointwise(
        "logical_and", b.compare("ge", x, first), b.compare("le", x, last)
    )
    bins = b.select(is_inside, b.pointwise("minimum", bins, count - 1), FAR)
    operands = [b.constant(0, "i64", (count,)), bins, b.constant(1, "i64", x.shape)]
    counts = b.op("scatter_add", operands, (count,), axis=0)
    if isinstance(b.notes.get(source), _SortedPositions) and low <= 0 < high:
        b.notes[counts] = RunLengths(bins)
    return counts


@maps(aten.mode.default)
def mode(b: Emitter, x: Tensor, dim: int, _keep: bool) -> list[Tensor]:
    """The smallest of the most frequent elements, and its last position."""
    x, axis = at_least_1d(b, x), axis_of(x, dim)
    order = argsort(b, x, axis)
    values, size = take_along(b, x, axis, order), x.shape[axis]
    previous = b.pointwise("maximum", b.sub(b.iota((size,), 0), 1), 0)
    before = b.op("gather", [values, previous], x.shape, axis=axis)
    starts = b.cast(b.compare("ne", values, before), "i64")
    runs = b.op("cumsum", [starts], x.shape, axis=axis)
    runs = b.sub(runs, b.slice(runs, axis, range(1)))
    operands = [b.constant(0, "i64", x.shape), runs, b.constant(1, "i64", x.shape)]
    lengths = b.op("scatter_elements", operands, x.shape, axis=axis, add=True)
    longest = first_largest(b, lengths, axis)
    last = b.sub(_count(b, b.compare("le", runs, longest), axis), 1)
    return _values_and_indices(b, x, axis, take_along(b, order, axis, last))
