"""Scatters that combine the updates of one place by a sum, a mean or an extremum."""

from graph_opt.ir.builder import Operand
from graph_opt.ir.values import FLOATS, Tensor
from graph_opt.pytorch.aten.elementwise import divide_with_rest
from graph_opt.pytorch.aten.indexing import (
    along_axis,
    at_least_1d,
    scatter_operands,
    summable,
    take_along,
)
from graph_opt.pytorch.aten.reductions import reverse_order
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps
from graph_opt.pytorch.aten.sorting import argsort
from graph_opt.pytorch.tensors import UnsupportedError


def scatter_extremes(
    b: Emitter, x: Tensor, axis: int, places: Tensor, keys: Tensor, updates: Tensor
) -> Tensor:
    """Of the updates for one place, the first with the largest key is written."""
    order = b.reverse(argsort(b, keys, axis, descending=True), axis)
    operands = [x, *(take_along(b, each, axis, order) for each in (places, updates))]
    return b.op("scatter_elements", operands, x.shape, axis=axis)


def _combine(
    b: Emitter,
    x: Tensor,
    axis: int,
    places: Tensor,
    updates: Tensor,
    kind: str,
    include_self: bool,
) -> Tensor:
    def add_up(start: Tensor, terms: Tensor) -> Tensor:
        operands = [start, places, b.cast(terms, start.element)]
        return b.op("scatter_elements", operands, x.shape, axis=axis, add=True)

    if kind in ("amax", "amin"):
        x, updates = summable(b, x), summable(b, updates)
        keys = updates if kind == "amax" else reverse_order(b, updates)
        best = scatter_extremes(b, x, axis, places, keys, updates)
        name = "maximum" if kind == "amax" else "minimum"
        return b.pointwise(name, x, best) if include_self else best
    if kind not in ("sum", "add", "mean"):
        raise UnsupportedError("the dialect's scatters cannot multiply")
    x = summable(b, x)
    counts = add_up(b.constant(0, "i64", x.shape), b.constant(1, "i64", places.shape))
    total = add_up(
        x if include_self else b.select(b.compare("gt", counts, 0), 0, x), updates
    )
    if kind != "mean":
        return total
    terms = b.pointwise("maximum", b.add(counts, int(include_self)), 1)
    if x.element in FLOATS:
        return b.div(total, terms)
    return divide_with_rest(b, total, b.cast(terms, x.element), rounds_down=True)[0]


@maps(aten.scatter_reduce.two, aten.scatter.reduce, aten.scatter.value_reduce)
def scatter_reduce(
    b: Emitter,
    x: Tensor,
    dim: int,
    indices: Tensor,
    source: Operand,
    reduce: str,
    include_self: bool = True,
) -> Tensor:
    if 0 in indices.shape:
        return x
    x, axis, places, updates = scatter_operands(b, x, dim, indices, source)
    combined = _combine(b, x, axis, places, updates, reduce, include_self)
    return b.reshape(combined, b.result.shape)


@maps(aten.index_reduce.default)
def index_reduce(
    b: Emitter,
    x: Tensor,
    dim: int,
    indices: Tensor,
    source: Tensor,
    reduce: str,
    include_self: bool,
) -> Tensor:
    source = at_least_1d(b, source)
    places = along_axis(b, indices, axis_of(x, dim), source.shape)
    return scatter_reduce(b, x, dim, places, source, reduce, include_self)
