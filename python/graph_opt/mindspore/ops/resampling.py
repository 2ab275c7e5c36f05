"""Resizing, uneven pooling, and padding with an image's own elements.

Along each axis, an element of the result is a weighted sum of a few taps. The op
gathers them and its gradient scatters them, so a NaN reaches only its own readers.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from graph_opt.ir.spans import is_dynamic
from graph_opt.ir.values import FLOATS, Tensor
from graph_opt.mindspore.emitter import Emitter, Size, Unfit, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.indexing import positions
from graph_opt.mindspore.ops.registry import Sizes, as_sizes, maps

_MAX_TAPS = 256

# For each element of the result, where it reads and, unless that is 1, the weight.
Tap = tuple[Tensor, Tensor | None]
# Gives the taps of an axis, from its sizes in the operand and in the result.
Sampler = Callable[[int, Size, Size], Sequence[Tap]]


def _weighted(b: Emitter, x: Tensor, axis: int, weights: Tensor | None) -> Tensor:
    if weights is None:
        return x
    sizes = b.shape_of(weights) + (1,) * (x.rank - axis - 1)
    return b.mul(x, b.arrange("reshape", weights, sizes))


def resample(b: Emitter, x: Tensor, sizes: Sizes, sampler: Sampler) -> Tensor:
    """`sizes` are the result's last ones."""
    y, old = b.widen(x), b.shape_of(x)
    for axis, size in reversed(list(enumerate(sizes, x.rank - len(sizes)))):
        terms = []
        for places, weights in sampler(axis, old[axis], size):
            shape = (*y.shape[:axis], *places.shape, *y.shape[axis + 1 :])
            taken = b.op("gather", [y, places], shape, axis=axis)
            terms.append(_weighted(b, taken, axis, weights))
        y = reduce(b.add, terms) if terms else y
    return b.cast(y, x.element)


def resample_grad(b: Emitter, dy: Tensor, sizes: Sizes, sampler: Sampler) -> Tensor:
    """`sizes` are the operand's last ones."""
    dx, new = b.widen(dy), list(b.shape_of(dy))
    for axis, size in enumerate(sizes, dy.rank - len(sizes)):
        if taps := sampler(axis, size, new[axis]):
            new[axis] = size
            slope, dx = dx, b.full(0, dx.element, new)
            for places, weights in taps:
                operands = [dx, places, _weighted(b, slope, axis, weights)]
                dx = b.op("scatter_add", operands, dx.shape, axis=axis)
    return b.cast(dx, dy.element)


def _inside(b: Emitter, places: Tensor, size: Size) -> Tensor:
    above = b.pointwise("maximum", b.cast(places, "i64"), 0)
    return b.pointwise("minimum", above, b.compute("sub", size, 1))


def _coordinates(
    b: Emitter,
    old: Size,
    new: Size,
    aligns_corners: bool,
    offset: float,
    scale: float | None,
) -> Tensor:
    """Computed in f32, as MindSpore does, since rounding picks the pixel."""
    spans: Sequence[Size] = old, new
    if aligns_corners:
        steps = b.compute("maximum", b.compute("sub", new, 1), 1)
        spans = b.compute("sub", old, 1), steps
    ratio = scale or b.div(*(b.cast(span, "f32") for span in spans))
    return b.mul(b.add(b.cast(positions(b, new, 0), "f32"), offset), ratio)


def _linear(
    b: Emitter,
    corners: bool,
    centers: bool,
    _: int,
    old: Size,
    new: Size,
    scale: float | None = None,
) -> list[Tap]:
    offset = 0.5 if centers else 0
    at = b.sub(_coordinates(b, old, new, corners, offset, scale), offset)
    low = b.pointwise("floor", at)
    share = b.sub(at, low)
    high = b.select(b.compare("gt", share, 0), b.add(low, 1), low)
    return [(_inside(b, low, old), b.sub(1, share)), (_inside(b, high, old), share)]


def _nearest(
    b: Emitter,
    corners: bool,
    centers: bool,
    _: int,
    old: Size,
    new: Size,
    scale: float | None = None,
) -> list[Tap]:
    at = _coordinates(b, old, new, corners, 0.5 if centers else 0, scale)
    below = b.pointwise("floor", b.add(at, 0.5) if corners else at)
    return [(_inside(b, below, old), None)]


def _resize(b: Emitter, x: Tensor, size: Sizes, sampler: Sampler) -> Tensor:
    require(x.element in FLOATS and x.rank == 2 + len(size))
    return resample(b, x, size, sampler)


@maps("ResizeBilinear", "ResizeBilinearV2")
def bilinear(
    b: Emitter,
    x: Tensor,
    size: Sizes,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    return _resize(b, x, size, partial(_linear, b, align_corners, half_pixel_centers))


@maps("ResizeBilinearGrad")
def bilinear_grad(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    sampler = partial(_linear, b, align_corners, half_pixel_centers)
    return resample_grad(b, dy, b.shape_of(x)[2:], sampler)


def _aligns_corners(mode: Item) -> bool:
    require(mode in (1, 2, "align_corners", "half_pixel"))
    return mode in (1, "align_corners")


@maps("ResizeLinear1D")
def linear(
    b: Emitter, x: Tensor, size: Sizes, coordinate_transformation_mode: Item
) -> Tensor:
    corners = _aligns_corners(coordinate_transformation_mode)
    return bilinear(b, x, size, corners, not corners)


@maps("ResizeLinear1DGrad")
def linear_grad(
    b: Emitter, dy: Tensor, x: Tensor, coordinate_transformation_mode: Item
) -> Tensor:
    corners = _aligns_corners(coordinate_transformation_mode)
    return bilinear_grad(b, dy, x, corners, not corners)


@maps("ResizeNearestNeighbor", "ResizeNearestNeighborV2")
def nearest(
    b: Emitter,
    x: Tensor,
    size: Sizes,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    require(b.attributes.get("format", "NCHW") == "NCHW")
    return _resize(b, x, size, partial(_nearest, b, align_corners, half_pixel_centers))


@maps("ResizeNearestNeighborGrad", "ResizeNearestNeighborV2Grad")
def nearest_grad(
    b: Emitter,
    dy: Tensor,
    size: Sizes,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    require(b.attributes.get("format", "NCHW") == "NCHW")
    sampler = partial(_nearest, b, align_corners, half_pixel_centers)
    return resample_grad(b, dy, size, sampler)


def _upsampling(name: str, taps: Callable[..., list[Tap]]) -> None:
    """`mint` has these. Given scales take the place of the sizes' ratios."""

    def sampler(b: Emitter, scales: Item, corners: bool) -> Sampler:
        def sample(axis: int, old: Size, new: Size) -> list[Tap]:
            scale = 1 / scales[axis - 2] if scales and not corners else None
            centers = taps is _linear and not corners
            return taps(b, corners, centers, axis, old, new, scale)

        return sample

    def forward(
        b: Emitter, x: Tensor, size: Item, scales: Item, align_corners: bool = False
    ) -> Tensor:
        sizes = b.declared.shape[2:] if size is None else as_sizes(b, size)
        require(not is_dynamic(*(n for n in sizes if not isinstance(n, Tensor))))
        return _resize(b, x, sizes, sampler(b, scales, align_corners))

    def backward(
        b: Emitter,
        dy: Tensor,
        shape: Sizes,
        size: Item,
        scales: Item,
        align_corners: bool = False,
    ) -> Tensor:
        return resample_grad(b, dy, shape[2:], sampler(b, scales, align_corners))

    maps(f"Upsample{name}")(forward)
    maps(f"Upsample{name}Grad")(backward)


_upsampling("Bilinear2D", _linear)
_upsampling("Nearest2D", _nearest)


def adaptive_average(b: Emitter, _: int, old: Size, new: Size) -> list[Tap]:
    """A window that is short of the longest repeats its last tap."""
    if not isinstance(old, int) or not isinstance(new, int):
        raise Unfit
    longest = -(-old // new) + (old % new != 0)
    require(longest <= _MAX_TAPS)
    edges = b.mul(positions(b, new, 0), old)
    first, last = b.div(edges, new), b.div(b.add(edges, old - 1), new)
    length = b.cast(b.add(b.sub(last, first), 1), "f64")
    share = b.div(1, length)
    repeated = b.div(share, b.sub(longest + 1, length))
    places = (b.pointwise("minimum", b.add(first, n), last) for n in range(longest))
    return [(at, b.select(b.compare("eq", at, last), repeated, share)) for at in places]


def _border(
    b: Emitter, mode: str, low: Sizes, axis: int, old: Size, new: Size
) -> list[Tap]:
    require(mode in ("edge", "reflect", "symmetric", "circular"))
    if isinstance(old, int) and old == new and low[axis] == 0:
        return []
    at = b.sub(positions(b, new, 0), low[axis])
    if mode == "edge":
        return [(_inside(b, at, old), None)]
    if mode == "circular":
        before, after = b.add(at, old), b.sub(at, old)
    else:
        repeats_edge = int(mode == "symmetric")
        last = b.compute("sub", b.compute("mul", old, 2), 2 - repeats_edge)
        before, after = b.sub(-repeats_edge, at), b.sub(last, at)
    rest = b.select(b.compare("lt", at, old), at, after)
    return [(b.select(b.compare("lt", at, 0), before, rest), None)]


def pad_from_within(
    b: Emitter, x: Tensor, mode: str, low: Sizes, high: Sizes, is_grad: bool = False
) -> Tensor:
    require(len(low) == len(high) == x.rank)
    first = next((n for n in range(x.rank) if low[n] != 0 or high[n] != 0), x.rank)
    change = "sub" if is_grad else "add"
    rows = list(zip(b.shape_of(x), low, high, strict=True))[first:]
    sizes = tuple(b.compute(change, n, b.compute("add", *pads)) for n, *pads in rows)
    sampler = partial(_border, b, mode.lower(), low)
    return (resample_grad if is_grad else resample)(b, x, sizes, sampler)
