"""`x[i, :, j]` with tensors of integers, and assigning to it.

The subscripted dimensions become one, along which the dialect gathers. One that
is only counted through, as the first in `x[arange(len(x)), j]`, stays apart, so
that it can be split among micro-batches and ranks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from graph_opt.ir.builder import broadcast_shape
from graph_opt.ir.values import Number, Shape, Tensor
from graph_opt.pytorch.aten.indexing import along_axis, subject, summable, with_size
from graph_opt.pytorch.aten.masks import put_where
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.aten.selections import take_where
from graph_opt.pytorch.aten.strided import restore_order
from graph_opt.pytorch.tensors import UnsupportedError

Subscripts = Sequence[Tensor | None]


@dataclass(frozen=True)
class _Lookup:
    # The tensor, with its dimensions in `order`; and with some merged into `axis`.
    ordered: Tensor
    order: list[int]
    merged: Tensor
    axis: int
    positions: Tensor
    # Whether there is a position for each element, and not for each slice.
    by_element: bool
    # The shape of what the subscripts pick.
    picked: Shape


def _counts_through(subscript: Tensor, size: int, axis: int, shape: Shape) -> bool:
    """Whether it is 0, 1, ... size - 1 along `axis` of the subscripts' `shape`."""
    own = (1,) * (len(shape) - subscript.rank) + subscript.shape
    while view := subscript.made_by("reshape"):
        subscript = view.tensor(0)
    return (
        subscript.made_by("iota") is not None
        and subscript.shape == (size,) == shape[axis : axis + 1]
        and own == tuple(size if each == axis else 1 for each in range(len(shape)))
    )


def _plan(b: Emitter, x: Tensor, subscripts: Subscripts) -> _Lookup:
    given = {axis: each for axis, each in enumerate(subscripts) if each is not None}
    if not given or any(each.element == "i1" for each in given.values()):
        raise UnsupportedError("what a mask picks has a size that depends on data")
    shape = broadcast_shape(list(given.values()))
    counted: list[int] = []
    for dim, subscript in given.items():
        if len(counted) + 1 < len(given) and _counts_through(
            subscript, x.shape[dim], len(counted), shape
        ):
            counted.append(dim)
    looked_up = [dim for dim in given if dim not in counted]

    # As in NumPy, subscripts that are not adjacent go to the front.
    first = min(given) if max(given) - min(given) < len(given) else 0
    order = [other for other in range(x.rank) if other not in given]
    order[first:first] = counted + looked_up
    ordered, axis = b.transpose(x, order), first + len(counted)
    before, after = ordered.shape[:axis], ordered.shape[first + len(given) :]
    count = math.prod(x.shape[dim] for dim in looked_up)
    merged = b.reshape(ordered, (*before, count, *after))

    def checked(dim: int) -> Tensor:
        return b.check_index(given[dim], x.shape[dim], subject(b), from_end=True)

    def from_start(dim: int) -> Tensor:
        index = checked(dim)
        return b.select(b.compare("lt", index, 0), b.add(index, x.shape[dim]), index)

    positions = checked(looked_up[0])
    for dim in looked_up[1:]:
        # A negative first subscript makes this count from the end, as it should.
        positions = b.add(b.mul(positions, x.shape[dim]), from_start(dim))
    if counted:
        row = math.prod(shape[len(counted) :])
        rows = (*shape[: len(counted)], row, *[1] * len(after))
        positions = b.reshape(b.broadcast_to(positions, shape), rows)
        positions = b.broadcast_to(positions, (*before, row, *after))
    picked = (*before[:first], *shape, *after)
    return _Lookup(ordered, order, merged, axis, positions, bool(counted), picked)


@maps(aten.index.Tensor, aten._unsafe_index.Tensor)
def index(b: Emitter, x: Tensor, subscripts: Subscripts) -> Tensor:
    if any(each and each.element == "i1" for each in subscripts):
        return take_where(b, x, subscripts)
    plan = _plan(b, x, subscripts)
    operands = [plan.merged, plan.positions]
    if not plan.by_element:
        return b.op("gather", operands, plan.picked, axis=plan.axis)
    elements = b.op("gather_elements", operands, plan.positions.shape, axis=plan.axis)
    return b.reshape(elements, plan.picked)


@maps(aten.index_put.default, aten._unsafe_index_put.default)
def index_put(
    b: Emitter, x: Tensor, subscripts: Subscripts, values: Tensor, accumulate: bool
) -> Tensor:
    """Of several values for one position the last stays, unless they accumulate."""
    if any(each and each.element == "i1" for each in subscripts):
        return put_where(b, x, subscripts, values, accumulate)
    plan = _plan(b, summable(b, x) if accumulate else x, subscripts)
    # Values may have more leading sizes of 1 than what they are assigned to.
    values = b.reshape(values, values.shape[max(values.rank - len(plan.picked), 0) :])
    whole, axis = plan.merged.shape, plan.axis
    updates = b.broadcast_to(b.cast(values, plan.merged.element), plan.picked)
    positions = plan.positions
    if accumulate and not plan.by_element:
        y = b.op("scatter_add", [plan.merged, positions, updates], whole, axis=axis)
    else:
        if not plan.by_element:
            shape = with_size(whole, axis, positions.size)
            positions = along_axis(b, positions, axis, shape)
        operands = [plan.merged, positions, b.reshape(updates, positions.shape)]
        y = b.op("scatter_elements", operands, whole, axis=axis, add=bool(accumulate))
    return restore_order(b, b.reshape(y, plan.ordered.shape), plan.order)


@maps(aten.take.default)
def take(b: Emitter, x: Tensor, positions: Tensor) -> Tensor:
    return index(b, b.reshape(x, (x.size,)), [positions])


@maps(aten.put.default)
def put(
    b: Emitter, x: Tensor, positions: Tensor, values: Tensor, accumulate: bool
) -> Tensor:
    flat, values = b.reshape(x, (x.size,)), b.reshape(values, positions.shape)
    return b.reshape(index_put(b, flat, [positions], values, accumulate), x.shape)


def _clamped(b: Emitter, x: Tensor, subscripts: Subscripts) -> Subscripts:
    """Those that a mask leaves out may be out of range."""
    return [
        each and b.pointwise("minimum", b.pointwise("maximum", each, -size), size - 1)
        for each, size in zip(subscripts, x.shape, strict=False)
    ]


@maps(aten._unsafe_masked_index.default)
def masked_index(
    b: Emitter, x: Tensor, mask: Tensor, subscripts: Subscripts, fill: Number
) -> Tensor:
    if x.size == 0:
        return b.constant(fill, x.element, b.result.shape)
    return b.select(mask, index(b, x, _clamped(b, x, subscripts)), fill)


@maps(aten._unsafe_masked_index_put_accumulate.default)
def masked_index_add(
    b: Emitter, x: Tensor, mask: Tensor, subscripts: Subscripts, values: Tensor
) -> Tensor:
    if x.size == 0:
        return x
    terms = b.select(mask, values, 0)
    return index_put(b, x, _clamped(b, x, subscripts), terms, accumulate=True)
