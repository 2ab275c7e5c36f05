"""Ops that cut a tensor along one axis. A view is such an op's result."""

from graph_opt.ir.builder import FAR
from graph_opt.ir.spans import is_dynamic
from graph_opt.ir.values import Tensor
from graph_opt.mindspore.emitter import Emitter, Size, known, require
from graph_opt.mindspore.model import UNKNOWN
from graph_opt.mindspore.ops.registry import Ints, Sizes, Tensors, maps


def take(
    b: Emitter,
    x: Tensor,
    axis: int,
    start: Size,
    stop: Size,
    step: int = 1,
    size: Size | None = None,
) -> Tensor:
    """Python's slice along one axis. `size` is the result's, if that is known."""
    numbers = known([start, stop, x.shape[axis]])
    count = size if isinstance(size, int) else UNKNOWN
    if not is_dynamic(*numbers):
        places = range(x.shape[axis])[numbers[0] : numbers[1] : step]
        if places == range(x.shape[axis]):
            return x
        count = len(places)
    lists = (*[0] * axis, start), (*[FAR] * axis, stop), (*[1] * axis, step)
    shape = (*x.shape[:axis], count, *x.shape[axis + 1 :])
    return b.op("strided_slice", [x, *map(b.sizes, lists)], shape)


def _cut(b: Emitter, x: Tensor, axis: int, sizes: Sizes) -> Tensors:
    require(len(sizes) == len(b.declared))
    axis, parts = range(x.rank)[axis], []
    start: Size = 0
    for size in sizes:
        stop = b.compute("add", start, size)
        parts.append(take(b, x, axis, start, stop, size=size))
        start = stop
    return tuple(parts)


@maps("SplitWithSize", "SplitWithSizeView")
def split_with_sizes(b: Emitter, x: Tensor, split_size: Sizes, dim: int = 0) -> Tensors:
    return _cut(b, x, dim, split_size)


@maps("Split")
def split(b: Emitter, x: Tensor, axis: int = 0, output_num: int = 1) -> Tensors:
    require(len(b.declared) == output_num)
    whole = b.shape_of(x)[axis]
    require(isinstance(whole, Tensor) or whole % output_num == 0)
    return _cut(b, x, axis, (b.compute("div", whole, output_num),) * output_num)


@maps("SplitTensor", "SplitTensorView", "Chunk", "ChunkView")
def split_as_declared(b: Emitter, x: Tensor, _: int, dim: int = 0) -> Tensors:
    require(isinstance(b.shape_of(x)[dim], int))
    return _cut(b, x, dim, tuple(part.shape[dim] for part in b.declared))


@maps("Unstack", "Unpack", "UnstackExtView")
def unstack(b: Emitter, x: Tensor, axis: int = 0) -> Tensors:
    axis = range(x.rank)[axis]
    return tuple(b.remove_axis(part, axis) for part in split(b, x, axis, x.shape[axis]))


@maps("Narrow", "NarrowView")
def narrow(b: Emitter, x: Tensor, dim: int, start: Sizes, length: Sizes) -> Tensor:
    (first,), (count,), axis = start, length, range(x.rank)[dim]
    first = b.position(first, b.shape_of(x)[axis])
    return take(b, x, axis, first, b.compute("add", first, count), size=count)


@maps("SelectExtView")
def select(b: Emitter, x: Tensor, dim: int, index: Sizes) -> Tensor:
    (place,), axis = index, range(x.rank)[dim]
    shape = (*x.shape[:axis], *x.shape[axis + 1 :])
    return b.op("gather", [x, b.reshape(b.tensor(place), ())], shape, axis=axis)


@maps("SliceExt", "SliceExtView")
def slice_axis(
    b: Emitter, x: Tensor, dim: int, start: Sizes, end: Sizes, step: int
) -> Tensor:
    (first,), (stop,) = start, end
    stop = min(stop, FAR) if isinstance(stop, int) else stop
    return take(b, x, range(x.rank)[dim], first, stop, step)


@maps("Roll")
def roll(b: Emitter, x: Tensor, shifts: Ints, dims: Ints) -> Tensor:
    for shift, dim in zip(shifts, dims, strict=True):
        axis = range(x.rank)[dim]
        require(isinstance(b.shape_of(x)[axis], int))
        if cut := -shift % max(x.shape[axis], 1):
            x = b.concat([take(b, x, axis, cut, FAR), take(b, x, axis, 0, cut)], axis)
    return x
