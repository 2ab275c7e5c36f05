"""`x[i, :, j]` with tensors of integers, and its gradient.

The subscripted dimensions become one, along which the dialect gathers. One that
is only counted through, as the first in `x[arange(len(x)), j]`, stays apart, so
that it can be split among micro-batches and ranks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from graph_opt.ir.builder import broadcast_shape
from graph_opt.ir.values import Shape, Tensor
from graph_opt.pytorch.aten.indexing import subject, summable
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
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
        raise UnsupportedError("the subscripts must be integers")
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
    if not accumulate:
        raise UnsupportedError("several values could be written to one position")
    plan = _plan(b, summable(b, x), subscripts)
    whole, axis = plan.merged.shape, plan.axis
    updates = b.broadcast_to(b.cast(values, plan.merged.element), plan.picked)
    operands = [plan.merged, plan.positions]
    if plan.by_element:
        operands.append(b.reshape(updates, plan.positions.shape))
        sums = b.op("scatter_elements", operands, whole, axis=axis, add=True)
    else:
        sums = b.op("scatter_add", [*operands, updates], whole, axis=axis)
    restored = [plan.order.index(dim) for dim in range(x.rank)]
    return b.transpose(b.reshape(sums, plan.ordered.shape), restored)
