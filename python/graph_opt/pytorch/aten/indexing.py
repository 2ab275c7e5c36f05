"""Lookups and updates along one dimension, whose indices cannot be negative."""

from typing import Any

from graph_opt.ir.builder import FAR, Operand
from graph_opt.ir.sizes import span
from graph_opt.ir.values import Number, Shape, Tensor, widened
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps


def insert_axis(b: Emitter, x: Tensor, axis: int) -> Tensor:
    return b.reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


def with_size(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def along_axis(b: Emitter, line: Tensor, axis: int, shape: Shape) -> Tensor:
    """Repeats a list, which runs along `axis`, to fill the shape."""
    aligned = with_size((1,) * len(shape), axis, line.size)
    return b.broadcast_to(b.reshape(line, aligned), shape)


def take_along(b: Emitter, x: Tensor, axis: int, indices: Tensor) -> Tensor:
    return b.op("gather_elements", [x, indices], indices.shape, axis=axis)


def holds_positions(x: Tensor) -> bool:
    """Whether it comes from counting or sorting, and so has no negative element."""
    while view := x.made_by("reshape"):
        x = view.tensor(0)
    return bool(x.made_by("iota") or x.made_by("argsort"))


def subject(b: Emitter, noun: str = "index") -> str:
    """What an error calls an index of the op being mapped."""
    op: Any = b.node.target
    return f"'{op.overloadpacket}' op {noun}"


def summable(b: Emitter, x: Tensor) -> Tensor:
    """In a type whose sums are rounded only at the end."""
    return b.cast(x, "i64" if x.element == "i1" else widened(x.element))


def at_least_1d(b: Emitter, x: Tensor) -> Tensor:
    return b.reshape(x, x.shape or (1,))


def _checked(
    b: Emitter, x: Tensor, dim: int, indices: Tensor
) -> tuple[Tensor, int, Tensor]:
    """PyTorch takes a scalar for a list of one element."""
    x, indices = at_least_1d(b, x), at_least_1d(b, indices)
    axis = axis_of(x, dim)
    return x, axis, b.check_index(indices, x.shape[axis], subject(b))


def _crop_like(
    b: Emitter, x: Tensor, indices: Tensor, skipped_axis: int = -1
) -> Tensor:
    for axis, size in enumerate(indices.shape):
        if axis != skipped_axis:
            x = b.slice(x, axis, span(0, size))
    return x


@maps(aten.one_hot.default)
def one_hot(b: Emitter, classes: Tensor, count: int) -> Tensor:
    classes = b.check_index(classes, count, subject(b, "class"))
    return b.compare("eq", insert_axis(b, classes, classes.rank), b.iota((count,), 0))


@maps(aten.gather.default)
def gather(
    b: Emitter, x: Tensor, dim: int, indices: Tensor, sparse_grad: bool
) -> Tensor:
    if 0 in indices.shape:  # PyTorch then asks nothing of their shape.
        return b.constant(0, x.element, b.result.shape)
    x, axis, indices = _checked(b, x, dim, indices)
    picked = take_along(b, _crop_like(b, x, indices, axis), axis, indices)
    return b.reshape(picked, b.result.shape)


def scatter_operands(
    b: Emitter, x: Tensor, dim: int, indices: Tensor, source: Operand
) -> tuple[Tensor, int, Tensor, Tensor]:
    """The tensor, axis, indices and updates, as scatter_elements takes them."""
    x, axis, indices = _checked(b, x, dim, indices)
    if isinstance(source, Tensor):
        updates = _crop_like(b, at_least_1d(b, b.cast(source, x.element)), indices)
    else:
        updates = b.constant(source, x.element, indices.shape)
    # Where x reaches further than the indices, the updates go nowhere.
    low, high = (
        [0] * x.rank,
        [
            0 if each == axis else x.shape[each] - indices.shape[each]
            for each in range(x.rank)
        ],
    )
    return x, axis, b.pad(indices, low, high, FAR), b.pad(updates, low, high)


@maps(aten.scatter.src, aten.scatter.value)
def scatter(
    b: Emitter, x: Tensor, dim: int, indices: Tensor, source: Operand, add: bool = False
) -> Tensor:
    if 0 in indices.shape:
        return x
    x, axis, *updates = scatter_operands(b, x, dim, indices, source)
    written = b.op("scatter_elements", [x, *updates], x.shape, axis=axis, add=add)
    return b.reshape(written, b.result.shape)


@maps(aten.scatter_add.default)
def scatter_add(
    b: Emitter, x: Tensor, dim: int, indices: Tensor, source: Tensor
) -> Tensor:
    return scatter(b, summable(b, x), dim, indices, source, add=True)


def _slices(x: Tensor, axis: int, indices: Tensor) -> tuple[int, ...]:
    return (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])


@maps(aten.index_select.default)
def index_select(b: Emitter, x: Tensor, dim: int, indices: Tensor) -> Tensor:
    x, axis, indices = _checked(b, x, dim, indices)
    picked = b.op("gather", [x, indices], _slices(x, axis, indices), axis=axis)
    return b.reshape(picked, b.result.shape)


@maps(aten.index_add.default)
def index_add(
    b: Emitter, x: Tensor, dim: int, indices: Tensor, source: Tensor, alpha: Number
) -> Tensor:
    x, axis, indices = _checked(b, summable(b, x), dim, indices)
    updates = b.reshape(b.cast(source, x.element), _slices(x, axis, indices))
    if alpha != 1:
        updates = b.mul(updates, alpha)
    sums = b.op("scatter_add", [x, indices, updates], x.shape, axis=axis)
    return b.reshape(sums, b.result.shape)


@maps(aten.index_copy.default)
def index_copy(
    b: Emitter, x: Tensor, dim: int, indices: Tensor, source: Tensor
) -> Tensor:
    x, axis, indices = _checked(b, x, dim, indices)
    updates = b.reshape(source, _slices(x, axis, indices))
    operands = [x, along_axis(b, indices, axis, updates.shape), updates]
    written = b.op("scatter_elements", operands, x.shape, axis=axis)
    return b.reshape(written, b.result.shape)
