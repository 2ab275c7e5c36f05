"""Views that no slice gives: diagonals, sliding windows and arbitrary strides."""

import math
from collections.abc import Sequence

from graph_opt.ir.sizes import if_not_empty, is_dynamic
from graph_opt.ir.values import Shape, Tensor
from graph_opt.pytorch.aten.indexing import at_least_1d, insert_axis, summable
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps
from graph_opt.pytorch.symbols import plain
from graph_opt.pytorch.tensors import UnsupportedError


def _positions(b: Emitter, shape: Shape, strides: Shape, offset: int) -> Tensor:
    positions = b.constant(offset, "i64", shape)
    for axis, stride in enumerate(strides):
        positions = b.add(positions, b.mul(b.iota(shape, axis), stride))
    return positions


def _moved_last(rank: int, *dims: int) -> list[int]:
    last = [dim % rank for dim in dims]
    return [axis for axis in range(rank) if axis not in last] + last


def restore_order(b: Emitter, x: Tensor, order: Sequence[int]) -> Tensor:
    """Undoes a transpose."""
    return b.transpose(x, [order.index(axis) for axis in range(x.rank)])


@maps(aten.diagonal.default, aten.diagonal_copy.default)
def diagonal(b: Emitter, x: Tensor, offset: int, first: int, second: int) -> Tensor:
    x = b.transpose(x, _moved_last(x.rank, first, second))
    *others, rows, columns = x.shape
    start = offset if offset >= 0 else -offset * columns
    positions = _positions(b, b.result.shape[-1:], (columns + 1,), start)
    operands = [b.reshape(x, (*others, rows * columns)), positions]
    return b.op("gather", operands, b.result.shape, axis=len(others))


@maps(aten.diagonal_scatter.default)
def diagonal_scatter(
    b: Emitter, x: Tensor, line: Tensor, offset: int, first: int, second: int
) -> Tensor:
    if offset < 0:
        offset, first, second = -offset, second, first
    order = _moved_last(x.rank, first, second)
    x = b.transpose(x, order)
    matrix, zeros = x.shape[-2:], [0] * line.rank
    line = b.pad(line, zeros, [*zeros[1:], matrix[0] - line.shape[-1]])
    is_on = b.compare("eq", b.sub(b.iota(matrix, 1), b.iota(matrix, 0)), offset)
    line = b.cast(insert_axis(b, line, line.rank), x.element)
    return restore_order(b, b.select(is_on, line, x), order)


@maps(aten.diagonal_backward.default)
def diagonal_backward(b: Emitter, dy: Tensor, _shape: Shape, *where: int) -> Tensor:
    return diagonal_scatter(b, b.constant(0, dy.element, b.result.shape), dy, *where)


@maps(aten.unfold.default, aten.unfold_copy.default)
def unfold(b: Emitter, x: Tensor, dim: int, size: int, step: int) -> Tensor:
    if x.rank == 0:
        return b.slice(at_least_1d(b, x), 0, range(size))
    axis = axis_of(x, dim)
    windows = _positions(b, (b.result.shape[axis], size), (step, 1), 0)
    shape = (*x.shape[:axis], *windows.shape, *x.shape[axis + 1 :])
    y = b.op("gather", [x, windows], shape, axis=axis)
    return b.transpose(y, _moved_last(y.rank, axis + 1))


@maps(aten.unfold_backward.default)
def unfold_backward(
    b: Emitter, dy: Tensor, shape: Shape, dim: int, size: int, step: int
) -> Tensor:
    dy = summable(b, dy)
    if not shape:
        return b.reduce("sum", dy, range(dy.rank))
    axis = dim % len(shape)
    windows = _positions(b, (dy.shape[axis], size), (step, 1), 0)
    dy = restore_order(b, dy, _moved_last(dy.rank, axis + 1))
    operands = [b.constant(0, dy.element, b.result.shape), windows, dy]
    return b.op("scatter_add", operands, b.result.shape, axis=axis)


def _is_row_major(shape: Sequence[int], strides: Sequence[int]) -> bool:
    # PyTorch's symbolic strides count an empty axis as one element.
    return 0 in shape or all(
        size == 1 or if_not_empty(stride) == math.prod(shape[axis + 1 :])
        for axis, (size, stride) in enumerate(zip(shape, strides, strict=True))
    )


def _find_in_base(
    b: Emitter, shape: Shape, strides: Shape, offset: int | None
) -> Tensor | None:
    """Where the op's first operand has the view's elements; None for a reshape."""
    base = b.node.all_input_nodes[0].meta["val"]
    own_shape, own_strides = (list(map(plain, n)) for n in (base.shape, base.stride()))
    if not _is_row_major(own_shape, own_strides):
        raise UnsupportedError("only strides into a contiguous tensor are mapped")
    start = 0 if offset is None else offset - plain(base.storage_offset())
    size = math.prod(own_shape)
    if start == 0 and math.prod(shape) == size and _is_row_major(shape, strides):
        return None
    if is_dynamic(size, start, *shape, *strides):
        raise UnsupportedError("symbolic strides must amount to a reshape")
    reach = sum((n - 1) * stride for n, stride in zip(shape, strides, strict=True))
    if 0 not in shape and (start < 0 or start + reach >= size):
        raise UnsupportedError("its strides reach outside its operand")
    positions = _positions(b, tuple(shape), strides, start)
    return b.reshape(positions, (positions.size,))


@maps(aten.as_strided, aten.as_strided_copy)
def as_strided(
    b: Emitter, x: Tensor, shape: Shape, strides: Shape, offset: int | None
) -> Tensor:
    if positions := _find_in_base(b, shape, strides, offset):
        operands = [b.reshape(x, (x.size,)), positions]
        x = b.op("gather", operands, positions.shape, axis=0)
    return b.reshape(x, b.result.shape)


@maps(aten.as_strided_scatter)
def as_strided_scatter(
    b: Emitter,
    base: Tensor,
    x: Tensor,
    shape: Shape,
    strides: Shape,
    offset: int | None,
) -> Tensor:
    if positions := _find_in_base(b, shape, strides, offset):
        flat = [
            b.reshape(y, (y.size,)) for y in (base, positions, b.cast(x, base.element))
        ]
        x = b.op("scatter_elements", flat, (base.size,), axis=0)
    return b.reshape(x, b.result.shape)
