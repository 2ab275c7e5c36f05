"""Shapes and scalars that are computed at run time, and the ops that take them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from graph_opt.ir.values import FLOATS, Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, Size, Unfit, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.model import UNKNOWN, Functor, Unranked
from graph_opt.mindspore.ops.arithmetic import axes_of, floor_divide, remainder
from graph_opt.mindspore.ops.indexing import positions
from graph_opt.mindspore.ops.registry import (
    Sizes,
    as_ints,
    as_sizes,
    as_tensor,
    element_of,
    maps,
)


@maps("Shape")
def shape(b: Emitter, x: Tensor) -> Sizes:
    return b.shape_of(x)


@maps("Size")
def size(b: Emitter, x: Tensor) -> Size:
    return b.product(b.shape_of(x))


@maps("Rank")
def rank(b: Emitter, x: Tensor) -> int:
    return x.rank


@maps("TupleToTensor", "ListToTensor")
def sequence_to_tensor(b: Emitter, sequence: Item, dtype: Item = None) -> Tensor:
    element = element_of(b.declared)
    if not isinstance(sequence, tuple):
        return b.cast(as_tensor(b, sequence), element)
    scalars = (b.cast(b.tensor(x, element), element) for x in sequence)
    return b.concat([b.reshape(x, (1,)) for x in scalars], 0)


@maps("TensorToTuple", "TensorToList")
def tensor_to_sequence(b: Emitter, x: Tensor) -> Item:
    return x if UNKNOWN in x.shape else as_sizes(b, x)


@maps("ScalarToTensor", "TensorToScalar", "ScalarCast", "ScalarBool")
def convert_scalar(b: Emitter, x: Item, dtype: Item = None) -> Tensor:
    element = element_of(b.declared)
    return b.cast(b.arrange("reshape", b.tensor(x, element), ()), element)


def _scalar(name: str, formula: Callable[[Emitter, Tensor, Tensor], Tensor]) -> None:
    def rule(b: Emitter, x: Item, y: Item = 0) -> Tensor:
        result = element_of(b.declared)
        elements = [as_tensor(b, each).element for each in (x, y)] + [result]
        is_real = any(element in FLOATS for element in elements)
        element = "f64" if is_real else "i64"
        # The host works out integer arithmetic on lists, so each is a list of one.
        lists = (b.reshape(b.cast(b.tensor(n, element), element), (1,)) for n in (x, y))
        return b.cast(b.reshape(formula(b, *lists), ()), result)

    maps(f"Scalar{name}", f"scalar_{name.lower()}")(rule)


def _comparison(predicate: str) -> Any:
    return lambda b, x, y: b.compare(predicate, x, y)


for _name in "Add", "Sub", "Mul", "Div":
    _scalar(_name, getattr(Emitter, _name.lower()))
for _name in "Eq", "Lt", "Le", "Gt", "Ge":
    _scalar(_name, _comparison(_name.lower()))
_scalar("FloorDiv", floor_divide)
_scalar("Mod", remainder)
_scalar("Usub", lambda b, x, zero: b.sub(zero, x))


@maps("BoolNot")
def bool_not(b: Emitter, x: Tensor) -> Tensor:
    return b.pointwise("logical_not", b.cast(x, "i1"))


@dataclass(frozen=True, eq=False)
class _BroadcastAxes:
    """The axes along which one shape is repeated to meet another.

    Not even their number is known ahead, so only ReduceSum can take them.
    """

    own: Sizes
    other: Sizes
    # So many last axes are a matrix, which is not broadcast.
    ignored: int


def _broadcast_axes(b: Emitter, x: Item, y: Item, ignored: int = 0) -> Item:
    first, second = (b.shape_of(as_tensor(b, each)) for each in (x, y))
    return _BroadcastAxes(first, second, ignored), _BroadcastAxes(
        second, first, ignored
    )


def _reduced_shape(b: Emitter, x: Item, axis: Item, skip_mode: int = 0) -> Item:
    """The shape of a reduction with kept axes, and the multiples that undo it."""
    tensor, listed = as_tensor(b, x), as_ints(b, axis)
    axes = axes_of(tensor, listed) if listed or not skip_mode else []
    sizes = list(enumerate(b.shape_of(tensor)))
    return (
        tuple(1 if n in axes else size for n, size in sizes),
        tuple(size if n in axes else 1 for n, size in sizes),
    )


def _concat_offsets(b: Emitter, parts: Item, axis: Item) -> Item:
    offsets: list[Sizes] = []
    start: Size = 0
    for part in (as_tensor(b, each) for each in parts):
        along = range(part.rank)[as_ints(b, axis)[0]]
        offsets.append(tuple(start if n == along else 0 for n in range(part.rank)))
        start = b.compute("add", start, b.shape_of(part)[along])
    return tuple(offsets) if offsets[1:] else offsets[0]


_FUNCTORS: dict[str, Callable[..., Item]] = {
    "BroadcastGradientArgs": _broadcast_axes,
    "ReduceShape": _reduced_shape,
    "g_concat": _concat_offsets,
    "g_dyn_size": lambda b, x: (size(b, as_tensor(b, x)),),
    "g_calc_num_segment": lambda b, x, axis: (
        b.shape_of(as_tensor(b, x))[as_ints(b, axis)[0]],
    ),
}


@maps("ShapeCalc")
def shape_calc(b: Emitter, *operands: Item, functor: Item) -> Item:
    """Gradient rules compute their shapes in C++ functions, known here by name."""
    require(isinstance(functor, Functor))
    settings = [value for value in functor.values if value is not None]
    return _FUNCTORS[functor.name.removeprefix("ShapeCalc_")](b, *operands, *settings)


@maps("ReduceSum")
def sum_broadcast_axes(
    b: Emitter, x: Tensor, axes: Item, keep_dims: bool = False, skip_mode: bool = False
) -> Tensor:
    if not isinstance(axes, _BroadcastAxes):
        raise Unfit  # The spelling takes constant axes.
    # Without kept axes, a reshape follows to give the result a rank.
    require(skip_mode and (keep_dims or isinstance(b.declared, Unranked)))
    pairs = zip_longest(axes.own[::-1], axes.other[::-1], fillvalue=1)
    for back, (own, other) in list(enumerate(pairs))[axes.ignored :]:
        axis = range(x.rank)[-1 - back]
        if own == 1:
            x = b.reduce("sum", x, [axis], keep_dims=True)
        elif isinstance(own, Tensor) and other != 1:
            # Every slice goes to its own place, or all to the only one.
            sizes = b.shape_of(x)
            places = b.pointwise("minimum", positions(b, sizes[axis], 0), b.sub(own, 1))
            zeros = b.full(0, x.element, (*sizes[:axis], own, *sizes[axis + 1 :]))
            x = b.op("scatter_add", [zeros, places, x], zeros.shape, axis=axis)
    return x


def _require_computed(sizes: Sizes) -> None:
    """The spellings take constants."""
    require(UNKNOWN in known(sizes))


@maps("Tile")
def tile(b: Emitter, x: Tensor, dims: Sizes) -> Tensor:
    _require_computed(dims)
    rows = list(zip_longest(dims[::-1], b.shape_of(x)[::-1], fillvalue=1))[::-1]
    spread = b.arrange("reshape", x, [n for _, size in rows for n in (1, size)])
    repeated = b.arrange("broadcast_to", spread, [n for row in rows for n in row])
    return b.arrange("reshape", repeated, [b.product(row) for row in rows])


@maps("Slice")
def slice_block(b: Emitter, x: Tensor, begin: Sizes, size: Sizes) -> Tensor:
    _require_computed(begin + size)
    require(isinstance(b.declared, TensorType))
    rows = zip(begin, size, b.shape_of(x), strict=True)
    end = [whole if n == -1 else b.compute("add", first, n) for first, n, whole in rows]
    lists = map(b.sizes, (begin, end, [1] * x.rank))
    return b.op("strided_slice", [x, *lists], b.declared.shape)
