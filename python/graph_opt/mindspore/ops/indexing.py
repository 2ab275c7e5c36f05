"""Ops that pick or place elements by the values of a tensor."""

from typing import Any

from graph_opt.ir.builder import FAR
from graph_opt.ir.values import Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, Size, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.model import UNKNOWN
from graph_opt.mindspore.ops.arithmetic import reduce_min
from graph_opt.mindspore.ops.parts import take
from graph_opt.mindspore.ops.registry import (
    Ints,
    Sizes,
    Tensors,
    as_tensor,
    element_of,
    maps,
)
from graph_opt.mindspore.state import Ref


def positions(b: Emitter, size: Size, trailing: int) -> Tensor:
    """0, 1, ... along an axis that has so many others after it."""
    sizes = (size, *[1] * trailing)
    if not isinstance(size, Tensor):
        return b.iota(known(sizes), 0)
    result = Tensor(TensorType(known(sizes), "i64"))
    syntax = "({operands} : {operand_types}) axis 0 : {result_type}"
    b.append("iota", [b.sizes(sizes)], [result], syntax)
    return result


def is_position(b: Emitter, x: Tensor, axis: int, indices: Tensor) -> Tensor:
    along = positions(b, b.shape_of(x)[axis], x.rank - axis - 1)
    return b.compare("eq", along, indices)


@maps("Unique")
def unique(b: Emitter, x: Tensor) -> Tensors:
    require(x.rank == 1)
    types = TensorType((UNKNOWN,), x.element), b.declared[1]
    return tuple(b.multi_result_op("unique", [x], types, first_seen=True))


@maps("UnsortedSegmentSum")
def segment_sum(b: Emitter, x: Tensor, segments: Tensor, num_segments: Sizes) -> Tensor:
    (count,) = num_segments
    zeros = b.full(0, x.element, (count, *b.shape_of(x)[segments.rank :]))
    # MindSpore drops a negative segment, which scatter_add would count from the end.
    segments = b.cast(segments, "i64")
    rows = b.select(b.compare("lt", segments, 0), FAR, segments)
    return b.op("scatter_add", [zeros, rows, x], zeros.shape, axis=0)


def _shorter_axes(x: Tensor, axis: int, index: Tensor) -> list[int]:
    """The other axes along which `index` may end before x does.

    Two dynamic batches are taken to be equal, which the program checks.
    """
    require(x.rank == index.rank > 0)
    return [
        each
        for each, (whole, own) in enumerate(zip(x.shape, index.shape, strict=True))
        if each != axis and (whole != own or (each > 0 and own is UNKNOWN))
    ]


@maps("GatherD")
def gather_elements(b: Emitter, x: Tensor, dim: int, index: Tensor) -> Tensor:
    axis = range(x.rank)[dim]
    if shorter := _shorter_axes(x, axis, index):
        pairs = enumerate(zip(b.shape_of(x), b.shape_of(index), strict=True))
        ends = [own if each in shorter else whole for each, (whole, own) in pairs]
        lists = b.sizes([0] * x.rank), b.sizes(ends), b.sizes([1] * x.rank)
        x = b.op("strided_slice", [x, *lists], known(ends))
    return b.op("gather_elements", [x, index], index.shape, axis=axis)


def _scatter(
    b: Emitter, x: Tensor, dim: int, index: Tensor, updates: Tensor, add: bool
) -> Tensor:
    axis = range(x.rank)[dim]
    if shorter := _shorter_axes(x, axis, index):
        # Where x reaches further than the indices, the updates go nowhere.
        high: list[Size] = [0] * x.rank
        shape = list(index.shape)
        for each in shorter:
            high[each] = b.compute("sub", b.shape_of(x)[each], b.shape_of(index)[each])
            shape[each] = x.shape[each]
        lists = b.sizes([0] * x.rank), b.sizes(high)
        index = b.cast(index, "i64")
        index = b.op("pad", [index, *lists], tuple(shape), value=float(FAR))
        updates = b.op("pad", [updates, *lists], tuple(shape))
    return b.op("scatter_elements", [x, index, updates], x.shape, axis=axis, add=add)


@maps("GatherDGradV2")
def gather_elements_grad(
    b: Emitter, x: Tensor, dim: int, index: Tensor, dy: Tensor
) -> Tensor:
    return _scatter(b, b.full(0, dy.element, b.shape_of(x)), dim, index, dy, add=True)


@maps("InplaceScatterSrc")
def scatter_elements(
    b: Emitter, target: Ref, dim: int, index: Tensor, src: Tensor
) -> Ref:
    x = as_tensor(b, target.cell.current)
    require(src.shape == index.shape)
    return b.write(target, _scatter(b, x, dim, index, src, add=False))


@maps("TensorScatterElements")
def scattered(
    b: Emitter,
    x: Tensor,
    index: Tensor,
    src: Tensor,
    axis: int = 0,
    reduce: Item = None,
) -> Tensor:
    kind = b.attributes.get("reduction", "none") if reduce is None else reduce
    require(src.shape == index.shape and kind in ("none", "add", 0, 1))
    return _scatter(b, x, axis, index, src, add=kind in ("add", 1))


def _rows(b: Emitter, name: str, points: Tensor, sizes: Sizes) -> tuple[Tensor, Sizes]:
    """The sizes with the indexed axes merged into one, and each point's place on it."""
    last, count = points.rank - 1, points.shape[-1]
    require(0 < count <= len(sizes))
    rows = b.constant(0, "i64")
    for axis, size in enumerate(sizes[:count]):
        column = b.remove_axis(take(b, points, last, axis, axis + 1), last)
        column = b.check_index(column, size, f"'{name}' op index")
        rows = b.add(b.mul(rows, size), column) if axis else column
    return rows, (b.product(sizes[:count]), *sizes[count:])


@maps("GatherNd")
def gather_points(b: Emitter, x: Tensor, indices: Tensor) -> Tensor:
    rows, merged = _rows(b, "GatherNd", indices, b.shape_of(x))
    operands = [b.arrange("reshape", x, merged), rows]
    return b.op("gather", operands, rows.shape + known(merged[1:]), axis=0)


@maps("ScatterNd")
def scatter_points(
    b: Emitter, indices: Tensor, updates: Tensor, shape: Sizes
) -> Tensor:
    rows, merged = _rows(b, "ScatterNd", indices, shape)
    zeros = b.full(0, updates.element, merged)
    sums = b.op("scatter_add", [zeros, rows, updates], zeros.shape, axis=0)
    return b.arrange("reshape", sums, shape)


@maps("ReverseSequence")
def reverse_up_to_padding(
    b: Emitter, x: Tensor, lengths: Tensor, *, seq_dim: int, batch_dim: int = 0
) -> Tensor:
    axis, batch = range(x.rank)[seq_dim], range(x.rank)[batch_dim]
    steps = b.shape_of(x)[axis]
    limit = b.compute("add", steps, 1)
    lengths = b.check_index(lengths, limit, "'ReverseSequence' op length")
    sizes = b.shape_of(lengths) + (1,) * (x.rank - batch - 1)
    along = positions(b, steps, x.rank - axis - 1)
    mirrored = b.sub(b.sub(b.arrange("reshape", lengths, sizes), 1), along)
    places = b.broadcast_like(
        b.select(b.compare("lt", mirrored, 0), along, mirrored), x
    )
    return b.op("gather_elements", [x, places], x.shape, axis=axis)


@maps("OneHot", "OneHotExt")
def one_hot(
    b: Emitter, indices: Tensor, depth: Sizes, on: Tensor, off: Tensor, axis: int = -1
) -> Tensor:
    (count,), axis = depth, range(indices.rank + 1)[axis]
    along = positions(b, count, indices.rank - axis)
    return b.select(b.compare("eq", along, b.insert_axis(indices, axis)), on, off)


def _triangle(predicate: str) -> Any:
    def rule(b: Emitter, x: Tensor, diagonal: int = 0) -> Tensor:
        *_, rows, columns = b.shape_of(x)
        offsets = b.sub(positions(b, columns, 0), positions(b, rows, 1))
        return b.select(b.compare(predicate, offsets, diagonal), x, 0)

    return rule


maps("Tril", "TrilExt")(_triangle("le"))
maps("Triu")(_triangle("ge"))


def extremum(b: Emitter, x: Tensor, axis: int, is_max: bool, keep: bool) -> Tensors:
    """The first position of the largest or smallest element, and that element."""
    axis = range(x.rank)[axis]
    best = (
        b.reduce("max", x, [axis], True) if is_max else reduce_min(b, x, [axis], True)
    )
    holds = b.pointwise("logical_or", b.compare("eq", x, best), b.compare("ne", x, x))
    along = positions(b, b.shape_of(x)[axis], x.rank - axis - 1)
    first = reduce_min(b, b.select(holds, along, FAR), [axis], keep)
    return first, best if keep else b.remove_axis(best, axis)


def _arg_extremum(name: str) -> None:
    def with_value(
        b: Emitter, x: Tensor, axis: int = 0, keep_dims: bool = False
    ) -> Tensors:
        first, best = extremum(b, x, axis, name == "Max", keep_dims)
        return b.cast(first, element_of(b.declared[0])), best

    def alone(
        b: Emitter, x: Tensor, axis: int = -1, output_type: Item = None
    ) -> Tensor:
        first, _ = extremum(b, x, axis, name == "Max", False)
        return b.cast(first, element_of(b.declared))

    def value_first(b: Emitter, x: Tensor, dim: int, keepdim: bool = False) -> Tensors:
        return extremum(b, x, dim, name == "Max", keepdim)[::-1]

    def of_any_axis(
        b: Emitter, x: Tensor, dim: Ints = (), keepdim: bool = False
    ) -> Tensor:
        if dim:
            return extremum(b, x, dim[0], name == "Max", keepdim)[0]
        first, _ = extremum(b, b.flatten(x), 0, name == "Max", False)
        return b.reshape(first, (1,) * x.rank if keepdim else ())

    maps(f"{name}Dim")(value_first)
    maps(f"Arg{name}Ext")(of_any_axis)
    maps(f"Arg{name}WithValue")(with_value)
    maps(f"Arg{name.lower()}")(alone)


_arg_extremum("Max")
_arg_extremum("Min")
