"""Writes where a mask holds. Reading there would give a size that depends on data."""

import math
from collections.abc import Sequence

from graph_opt.ir.builder import FAR
from graph_opt.ir.values import Shape, Tensor
from graph_opt.pytorch.aten.indexing import subject, summable, with_size
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError


def _spread(b: Emitter, values: Tensor, axis: int, mask: Tensor) -> Tensor:
    """Gives each place where the flat mask holds the next of the values on `axis`."""
    taken = b.op("cumsum", [b.cast(mask, "i64")], mask.shape, axis=0)
    count = values.shape[axis]
    taken = b.check_index(taken, count + 1, subject(b, "count of places to write"))
    # The places before the first need something to read.
    low = list(with_size((0,) * values.rank, axis, 1))
    operands = [b.pad(values, low, [0] * values.rank), taken]
    return b.op("gather", operands, with_size(values.shape, axis, mask.size), axis=axis)


@maps(aten.masked_scatter.default)
def masked_scatter(b: Emitter, x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    shape = b.result.shape
    flat = b.reshape(b.broadcast_to(mask, shape), (math.prod(shape),))
    values = _spread(b, b.reshape(source, (source.size,)), 0, flat)
    return b.select(mask, b.reshape(values, shape), x)


@maps(aten.masked_scatter_backward.default)
def masked_scatter_backward(b: Emitter, dy: Tensor, mask: Tensor, _: Shape) -> Tensor:
    flat = b.reshape(b.broadcast_to(mask, dy.shape), (dy.size,))
    taken = b.op("cumsum", [b.cast(flat, "i64")], flat.shape, axis=0)
    zeros = b.constant(0, dy.element, (math.prod(b.result.shape),))
    operands = [zeros, b.select(flat, b.sub(taken, 1), FAR), b.reshape(dy, flat.shape)]
    dx = b.op("scatter_elements", operands, zeros.shape, axis=0)
    return b.reshape(dx, b.result.shape)


def put_where(
    b: Emitter,
    x: Tensor,
    subscripts: Sequence[Tensor | None],
    values: Tensor,
    accumulate: bool,
) -> Tensor:
    """`x[:, mask] = values`."""
    given = [(axis, each) for axis, each in enumerate(subscripts) if each is not None]
    if len(given) > 1:
        raise UnsupportedError("a mask must be the only tensor among the subscripts")
    ((axis, mask),) = given
    before, after = x.shape[:axis], x.shape[axis + mask.rank :]
    missing = len(before) + 1 + len(after) - values.rank
    shape = (1,) * missing + values.shape[max(-missing, 0) :]
    values, count = b.reshape(b.cast(values, x.element), shape), shape[axis]
    if count == 1:
        sizes = (1,) * mask.rank
    else:
        flat, sizes = b.reshape(mask, (mask.size,)), mask.shape
        unused = b.sub(count, b.reduce("sum", b.cast(flat, "i64"), [0]))
        unused = b.check_index(unused, 1, subject(b, "count of values left over"))
        # The check lives only while something reads its result.
        flat = b.pointwise("logical_and", flat, b.compare("eq", unused, 0))
        values = _spread(b, values, axis, flat)
    values = b.reshape(values, (*shape[:axis], *sizes, *shape[axis + 1 :]))
    if accumulate:
        values = b.cast(b.add(summable(b, x), values), x.element)
    return b.select(b.reshape(mask, (*mask.shape, *[1] * len(after))), values, x)
