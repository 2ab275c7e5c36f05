"""Ops that make tensors or move their elements."""

from typing import Any

from graph_opt.ir.values import Tensor
from graph_opt.mindspore.emitter import Emitter, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.model import UNKNOWN
from graph_opt.mindspore.ops.registry import (
    Ints,
    Sizes,
    Tensors,
    constant_value,
    element_of,
    maps,
)
from graph_opt.mindspore.ops.resampling import pad_from_within


@maps(
    "TensorMove",
    "StopGradient",
    "Contiguous",
    "Clone",
    "Copy",
    "ToTensor",
    "Identity",
    "Reshard",
)
def identity(b: Emitter, x: Item) -> Item:
    return x if isinstance(x, tuple) else b.tensor(x)


@maps("_VirtualDataset", "VirtualDataset")
def virtual_dataset(b: Emitter, *inputs: Item) -> Item:
    return tuple(identity(b, x) for x in inputs)


@maps("Meshgrid")
def meshgrid(b: Emitter, inputs: Tensors, indexing: Item = "xy") -> Tensors:
    require(indexing in ("ij", "xy", 0, 1) and all(x.rank <= 1 for x in inputs))
    axes = list(range(len(inputs)))
    if indexing in ("xy", 1):
        axes[:2] = reversed(axes[:2])
    sizes = [b.product(b.shape_of(inputs[axis])) for axis in axes]
    lines = (
        b.arrange("reshape", x, (sizes[axis], *[1] * (len(axes) - axis - 1)))
        for x, axis in zip(inputs, axes, strict=True)
    )
    return tuple(b.arrange("broadcast_to", line, sizes) for line in lines)


@maps("Flatten")
def flatten(b: Emitter, x: Tensor) -> Tensor:
    first, *rest = b.shape_of(x)
    return b.arrange("reshape", x, (first, b.product(rest)))


def _filled(name: str, number: int) -> None:
    def of_shape(b: Emitter, shape: Sizes, dtype: Item = None) -> Tensor:
        return b.full(number, element_of(b.declared), shape)

    def like(b: Emitter, x: Tensor, dtype: Item = None) -> Tensor:
        return of_shape(b, b.shape_of(x))

    maps(name)(of_shape)
    maps(f"{name}LikeExt")(like)


_filled("Zeros", 0)
_filled("Ones", 1)


@maps("FillV2")
def fill(b: Emitter, shape: Sizes, value: Tensor) -> Tensor:
    return b.full(value, value.element, shape)


@maps("Stack", "StackExt", "Pack")
def stack(b: Emitter, parts: Tensors, axis: int = 0) -> Tensor:
    axis = range(parts[0].rank + 1)[axis]
    return b.concat([b.insert_axis(part, axis) for part in parts], axis)


@maps("TransposeView")
def permute(b: Emitter, x: Tensor, order: Ints) -> Tensor:
    axes = [range(x.rank)[axis] for axis in order]
    require(sorted(axes) == [*range(x.rank)])
    return b.transpose(x, axes)


@maps("TransposeExtView")
def swap_axes(b: Emitter, x: Tensor, first: int, second: int) -> Tensor:
    order = list(range(x.rank))
    order[first], order[second] = order[second], order[first]
    return b.transpose(x, order)


@maps("ExpandDimsView")
def insert_axis(b: Emitter, x: Tensor, dim: int) -> Tensor:
    return b.insert_axis(x, range(x.rank + 1)[dim])


@maps("View")
def view(b: Emitter, x: Tensor, shape: Sizes) -> Tensor:
    return b.op("reshape", [x, b.sizes(shape)], b.declared.shape)


@maps("BroadcastToView")
def broadcast(b: Emitter, x: Tensor, shape: Sizes) -> Tensor:
    """A size of -1 keeps the operand's."""
    own, places = b.shape_of(x), range(-len(shape), 0)
    sizes = [own[n] if shape[n] == -1 else shape[n] for n in places]
    return b.arrange("broadcast_to", x, sizes)


@maps("ReverseV2")
def reverse(b: Emitter, x: Tensor, axis: Ints) -> Tensor:
    for each in axis:
        x = b.reverse(x, range(x.rank)[each])
    return x


def pad_with(b: Emitter, x: Tensor, low: Sizes, high: Sizes, value: float) -> Tensor:
    require(len(low) == len(high) == x.rank)
    rows = zip(x.shape, known(low), known(high), strict=True)
    shape = tuple(UNKNOWN if UNKNOWN in row else sum(row) for row in rows)
    operands = [x, b.sizes(low), b.sizes(high)]
    return b.op("pad", operands, shape, value=value != 0 and float(value))


@maps("Pad")
def pad(b: Emitter, x: Tensor, paddings: Item) -> Tensor:
    low, high = zip(*paddings, strict=True)
    require(all(isinstance(count, int) for count in low + high))
    return pad_with(b, x, low, high, 0)


def _from_last_axis(b: Emitter, x: Tensor, paddings: Sizes) -> tuple[Sizes, Sizes]:
    require(b.attributes.get("paddings_contiguous", True))
    counts = paddings + (0,) * (2 * x.rank - len(paddings))
    return counts[-2::-2], counts[::-2]


@maps("PadV3")
def pad_last_axes(
    b: Emitter,
    x: Tensor,
    paddings: Sizes,
    value: Item = None,
    *,
    mode: Item = "constant",
) -> Tensor:
    low, high = _from_last_axis(b, x, paddings)
    if mode != "constant":
        return pad_from_within(b, x, mode, low, high)
    number = constant_value(value) or 0
    require(isinstance(number, int | float))
    return pad_with(b, x, low, high, number)


@maps("PadV3Grad")
def pad_last_axes_grad(
    b: Emitter, dy: Tensor, paddings: Sizes, *, mode: Item
) -> Tensor:
    return pad_from_within(b, dy, mode, *_from_last_axis(b, dy, paddings), is_grad=True)


def _mirror(is_grad: bool) -> Any:
    def rule(b: Emitter, x: Tensor, paddings: Item, *, mode: Item) -> Tensor:
        low, high = zip(*constant_value(paddings), strict=True)
        require(all(isinstance(count, int) for count in low + high))
        return pad_from_within(b, x, mode, low, high, is_grad)

    return rule


maps("MirrorPad")(_mirror(is_grad=False))
maps("MirrorPadGrad")(_mirror(is_grad=True))
