"""Slices with masks, and the gradients of slices."""

from dataclasses import dataclass

from graph_opt.ir.builder import FAR
from graph_opt.ir.values import Tensor
from graph_opt.mindspore.emitter import Emitter, Size, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.model import UNKNOWN
from graph_opt.mindspore.ops.registry import Ints, Sizes, maps
from graph_opt.mindspore.ops.shapes import pad_with


@dataclass
class _Cut:
    """What a strided slice does to one axis."""

    begin: Size = 0
    end: Size = FAR
    step: int = 1
    is_dropped: bool = False

    def positions(self, size: int) -> range | None:
        begin, end, _ = numbers = known([self.begin, self.end, size])
        return None if UNKNOWN in numbers else range(size)[begin : end : self.step]


def _after(b: Emitter, index: Size) -> Size:
    """The end of a slice that holds one element. After -1 comes the end, not 0."""
    if isinstance(index, int):
        return index + 1 or FAR
    after = b.add(b.cast(index, "i64"), 1)
    return b.select(b.compare("eq", after, 0), FAR, after)


def _read_cuts(
    b: Emitter, rank: int, lists: tuple[Sizes, Sizes, Ints], masks: Ints
) -> list[_Cut | None]:
    """A cut for each axis, and None where an axis is added."""
    entries = list(zip(*lists, strict=True))
    flags = [[bool(mask >> n & 1) for mask in masks] for n in range(len(entries))]
    untouched = rank - sum(not (row[2] or row[3]) for row in flags)
    require(untouched >= 0)
    cuts: list[_Cut | None] = []
    for (begin, end, step), row in zip(entries, flags, strict=True):
        from_start, to_end, is_ellipsis, is_new, is_dropped = row
        if is_ellipsis:
            cuts += (_Cut() for _ in range(untouched))
            untouched = 0
        elif is_new:
            cuts.append(None)
        elif is_dropped:
            cuts.append(_Cut(begin, _after(b, begin), is_dropped=True))
        else:
            first, last = (0, FAR) if step > 0 else (-1, -FAR)
            cuts.append(
                _Cut(first if from_start else begin, last if to_end else end, step)
            )
    return cuts + [_Cut() for _ in range(untouched)]


@maps("StridedSlice")
def strided_slice(
    b: Emitter,
    x: Tensor,
    begin: Sizes,
    end: Sizes,
    strides: Ints,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    require(any(masks))  # The spelling takes a slice without masks.
    cuts = _read_cuts(b, x.rank, (begin, end, strides), masks)
    real = [cut for cut in cuts if cut]
    shape = []
    for cut, size in zip(real, x.shape, strict=True):
        span = cut.positions(size)
        shape.append(size if cut == _Cut() else UNKNOWN if span is None else len(span))
    lists = zip(*((cut.begin, cut.end, cut.step) for cut in real), strict=True)
    part = b.op("strided_slice", [x, *map(b.sizes, lists)], tuple(shape))
    if all(cut and not cut.is_dropped for cut in cuts):
        return part
    sizes = iter(b.shape_of(part))
    kept = [(cut, next(sizes) if cut else 1) for cut in cuts]
    return b.arrange(
        "reshape", part, [n for cut, n in kept if not (cut and cut.is_dropped)]
    )


@maps("StridedSliceGrad")
def strided_slice_grad(
    b: Emitter,
    dy: Tensor,
    shape: Sizes,
    begin: Sizes,
    end: Sizes,
    strides: Ints,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    cuts = _read_cuts(b, len(shape), (begin, end, strides), masks)
    given = iter(b.shape_of(dy))
    counts = [(cut, 1 if cut and cut.is_dropped else next(given, 1)) for cut in cuts]
    dx = b.arrange("reshape", dy, [count for cut, count in counts if cut])
    real = [cut for cut in cuts if cut]
    for axis, (cut, size) in enumerate(zip(real, shape, strict=True)):
        span = cut.positions(known([size])[0])
        if span is not None and isinstance(size, int):
            dx = b.reverse(dx, axis) if cut.step < 0 else dx
            dx = b.unslice(dx, axis, span[:: -1 if cut.step < 0 else 1], size)
        elif cut != _Cut():
            require(cut.step == 1)
            low = b.position(cut.begin, size)
            high = b.compute("sub", b.compute("sub", size, low), b.shape_of(dx)[axis])
            before, after = (0,) * axis, (0,) * (dx.rank - axis - 1)
            dx = pad_with(b, dx, (*before, low, *after), (*before, high, *after), 0)
    return dx


@maps("TensorCopySlices")
def replace_slice(
    b: Emitter, x: Tensor, value: Tensor, begin: Ints, end: Ints, strides: Ints
) -> Tensor:
    """What `x[begin:end] = value` becomes."""
    bounds = [slice(*each) for each in zip(begin, end, strides, strict=True)]
    require(UNKNOWN not in x.shape[: len(bounds)] and min(strides) > 0)
    counts = [len(range(n)[cut]) for n, cut in zip(x.shape, bounds, strict=False)]
    sizes = b.shape_of(x)
    block = b.arrange("reshape", value, (*counts, *sizes[len(counts) :]))
    mask = b.full(1, x.element, b.shape_of(block))
    placed, where = (
        strided_slice_grad(b, each, sizes, begin, end, strides)
        for each in (block, mask)
    )
    return b.select(b.compare("ne", where, 0), placed, x)


@maps("SliceGrad")
def slice_grad(b: Emitter, dy: Tensor, x: Tensor, begin: Sizes, size: Item) -> Tensor:
    rows = zip(b.shape_of(x), b.shape_of(dy), begin, strict=True)
    high = [b.compute("sub", b.compute("sub", n, m), low) for n, m, low in rows]
    return pad_with(b, dy, begin, tuple(high), 0)
