"""Views, copies, slices and joins."""

from collections.abc import Sequence
from itertools import accumulate

import sympy

from graph_opt.ir.sizes import (
    expression,
    from_start,
    is_dynamic,
    larger,
    length,
    sliced,
    span,
)
from graph_opt.ir.values import Shape, Tensor
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps, prims


@maps(aten.alias, aten.detach, aten.clone, aten.lift_fresh, aten.lift_fresh_copy)
@maps(aten._to_copy, prims.convert_element_type, prims.view_of, prims.clone)
def identity(_: Emitter, x: Tensor, *_dtype: object) -> Tensor:
    return x


@maps(aten._assert_tensor_metadata)
def assert_metadata(*_: object) -> None:
    """Tracing has checked it."""


@maps(aten.view.default, aten._unsafe_view, aten._reshape_alias, aten.view_copy.default)
@maps(aten.unsqueeze, aten.unsqueeze_copy)
@maps(
    prims.reshape, prims.squeeze, prims.split_dim, prims.collapse_view, prims.collapse
)
def reshape(b: Emitter, x: Tensor, *_: object) -> Tensor:
    return b.reshape(x, b.result.shape)


@maps(aten.squeeze, aten.squeeze_copy)
def squeeze(b: Emitter, x: Tensor, dims: Sequence[int] | int | None = None) -> Tensor:
    """A size of 1 would change the rank, which is fixed."""
    dims = range(x.rank) if dims is None else [dims] if isinstance(dims, int) else dims
    sizes = (x.shape[dim] for dim in dims if x.rank)
    b.conditions += (sympy.Ne(expression(n), 1) for n in sizes if is_dynamic(n))
    return reshape(b, x)


@maps(aten.expand, aten.expand_copy)
def expand(b: Emitter, x: Tensor, _shape: object) -> Tensor:
    return b.broadcast_to(x, b.result.shape)


@maps(aten.copy.default)
def copy(b: Emitter, _destination: Tensor, source: Tensor, *_: object) -> Tensor:
    return b.broadcast_to(source, b.result.shape)


@maps(prims.broadcast_in_dim)
def broadcast_in_dim(
    b: Emitter, x: Tensor, shape: Shape, dims: Sequence[int]
) -> Tensor:
    sizes = dict(zip(dims, x.shape, strict=True))
    aligned = b.reshape(x, tuple(sizes.get(axis, 1) for axis in range(len(shape))))
    return b.broadcast_to(aligned, b.result.shape)


@maps(aten.repeat)
def repeat(b: Emitter, x: Tensor, counts: Sequence[int]) -> Tensor:
    shape = (1,) * (len(counts) - x.rank) + x.shape
    x = b.reshape(x, tuple(n for size in shape for n in (1, size)))
    x = b.broadcast_to(
        x, tuple(n for pair in zip(counts, shape, strict=True) for n in pair)
    )
    return b.reshape(x, b.result.shape)


@maps(aten.permute, aten.permute_copy, prims.transpose)
def permute(b: Emitter, x: Tensor, dims: Sequence[int]) -> Tensor:
    return b.transpose(x, [axis_of(x, dim) for dim in dims])


@maps(aten.transpose.int)
def transpose(b: Emitter, x: Tensor, first: int, second: int) -> Tensor:
    axes = axis_of(x, first), axis_of(x, second)
    swapped = dict(zip(axes, axes[::-1], strict=True))
    return b.transpose(x, [swapped.get(axis, axis) for axis in range(x.rank)])


@maps(aten.flip, prims.rev)
def flip(b: Emitter, x: Tensor, dims: Sequence[int]) -> Tensor:
    for axis in (axis_of(x, dim) for dim in dims if x.size not in (0, 1)):
        x = b.reverse(x, axis)
    return x


@maps(aten.slice.Tensor)
def slice_(
    b: Emitter, x: Tensor, dim: int, start: int | None, end: int | None, step: int
) -> Tensor:
    positions = sliced(x.shape[dim], start, end, step, b.result.shape[dim])
    return b.slice(x, axis_of(x, dim), positions)


def _position(b: Emitter, index: int, size: int) -> int:
    index = from_start(index, size)
    if is_dynamic(index, size):
        b.conditions += [expression(index) >= 0, expression(index) < expression(size)]
    return index


@maps(aten.select.int)
def select(b: Emitter, x: Tensor, dim: int, index: int) -> Tensor:
    position = span(_position(b, index, x.shape[dim]), 1)
    return b.reshape(b.slice(x, axis_of(x, dim), position), b.result.shape)


@maps(aten.slice_backward)
def slice_backward(
    b: Emitter,
    dy: Tensor,
    shape: Shape,
    dim: int,
    start: int,
    end: int | None,
    step: int,
) -> Tensor:
    positions = sliced(shape[dim], start, end, step, dy.shape[dim])
    return b.unslice(dy, axis_of(dy, dim), positions, shape[dim])


def _one_wide(shape: Shape, dim: int) -> Shape:
    axis = dim % len(shape)
    return (*shape[:axis], 1, *shape[axis + 1 :])


@maps(aten.select_backward)
def select_backward(
    b: Emitter, dy: Tensor, shape: Shape, dim: int, index: int
) -> Tensor:
    dy = b.reshape(dy, _one_wide(shape, dim))
    position = span(_position(b, index, shape[dim]), 1)
    return b.unslice(dy, axis_of(dy, dim), position, shape[dim])


@maps(aten.slice_scatter)
def slice_scatter(
    b: Emitter,
    x: Tensor,
    part: Tensor,
    dim: int,
    start: int | None,
    end: int | None,
    step: int,
) -> Tensor:
    axis, size = axis_of(x, dim), x.shape[dim]
    positions = sliced(size, start, end, step, part.shape[dim])
    part = b.cast(part, x.element)
    if length(positions) in (0, size):
        return part if positions else x
    along_axis = (length(positions),) + (1,) * (x.rank - axis - 1)
    mask = b.unslice(b.constant(1, "i32", along_axis), 0, positions, size)
    return b.select(b.cast(mask, "i1"), b.unslice(part, axis, positions, size), x)


@maps(aten.select_scatter)
def select_scatter(b: Emitter, x: Tensor, part: Tensor, dim: int, index: int) -> Tensor:
    part = b.reshape(part, _one_wide(x.shape, dim))
    return slice_scatter(b, x, part, dim, index, index + 1 or None, 1)


@maps(aten.split.Tensor, aten.split_with_sizes, aten.unsafe_split)
def split(b: Emitter, x: Tensor, _sizes: object, dim: int) -> list[Tensor]:
    sizes = [part.shape[dim] for part in b.result_types if part]
    return [
        b.slice(x, axis_of(x, dim), span(end - size, size))
        for size, end in zip(sizes, accumulate(sizes), strict=True)
    ]


@maps(aten.unbind.int)
def unbind(b: Emitter, x: Tensor, dim: int) -> list[Tensor]:
    return [select(b, x, dim, index) for index in range(x.shape[dim])]


@maps(aten.cat.default, prims.cat)
def cat(b: Emitter, parts: Sequence[Tensor], dim: int) -> Tensor:
    parts = [b.cast(part, b.result.element) for part in parts if part.size]
    if not parts:
        return b.constant(0, b.result.element, b.result.shape)
    return b.concat(parts, axis_of(parts[0], dim))


@maps(aten.roll)
def roll(b: Emitter, x: Tensor, shifts: Sequence[int], dims: Sequence[int]) -> Tensor:
    x = x if dims else b.reshape(x, (x.size,))
    for shift, dim in zip(shifts, dims or [0], strict=True):
        axis, size = axis_of(x, dim), x.shape[dim]
        if is_dynamic(size, shift):
            positions = b.add(b.iota((size,), 0), -shift % larger(size, 1) - size)
            x = b.op("gather", [x, positions], x.shape, axis=axis)
        elif size and (cut := -shift % size):
            parts = range(cut, size), range(cut)
            x = b.concat([b.slice(x, axis, part) for part in parts], axis)
    return b.reshape(x, b.result.shape)
