"""Distances between the rows of matrices, in any p-norm."""

import math

from graph_opt.ir.builder import FAR
from graph_opt.ir.values import Tensor
from graph_opt.pytorch.aten.indexing import insert_axis
from graph_opt.pytorch.aten.registry import Emitter, aten, maps


def _differences(b: Emitter, x: Tensor, y: Tensor) -> Tensor:
    """By row of x, row of y and feature. They fuse into the sum that reads them."""
    x, y = b.widen(x), b.widen(y)
    return b.sub(insert_axis(b, x, x.rank - 1), insert_axis(b, y, y.rank - 2))


@maps(aten._cdist_forward.default)
def cdist(b: Emitter, x: Tensor, y: Tensor, p: float, _mode: object = None) -> Tensor:
    sizes = b.pointwise("abs", _differences(b, x, y))
    features = [sizes.rank - 1]
    if p == math.inf:
        return b.pointwise("maximum", b.reduce("max", sizes, features), 0)
    if p in (0, 1):
        terms = sizes if p else b.cast(b.compare("ne", sizes, 0), sizes.element)
        return b.reduce("sum", terms, features)
    if p == 2:
        return b.pointwise("sqrt", b.reduce("sum", b.mul(sizes, sizes), features))
    total = b.reduce("sum", b.pointwise("pow", sizes, p), features)
    return b.pointwise("pow", total, 1 / p)


@maps(aten._cdist_backward.default)
def cdist_backward(
    b: Emitter, dy: Tensor, x: Tensor, y: Tensor, p: float, distances: Tensor
) -> Tensor:
    if p == 0:
        return b.constant(0, x.element, b.result.shape)
    gaps = _differences(b, x, y)
    dy, distances = (insert_axis(b, b.widen(t), t.rank) for t in (dy, distances))
    sizes = b.pointwise("abs", gaps)
    if p == math.inf:
        slopes = b.select(b.compare("eq", sizes, distances), dy, 0)
    elif p == 2:
        slopes = b.mul(dy, b.div(sizes, distances))
    else:
        slopes = b.mul(dy, b.pointwise("pow", b.div(sizes, distances), p - 1))
    slopes = b.select(b.compare("lt", gaps, 0), b.pointwise("neg", slopes), slopes)
    is_flat = b.compare("eq", b.pointwise("minimum", sizes, distances), 0)
    return b.reduce("sum", b.select(is_flat, 0, slopes), [gaps.rank - 2])


def _pair_numbers(b: Emitter, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Rows and columns of a square, and their pair's place in the upper triangle."""
    rows, columns = b.iota((count, count), 0), b.iota((count, count), 1)
    first, second = (b.pointwise(n, rows, columns) for n in ("minimum", "maximum"))
    above = b.div(b.mul(first, b.sub(2 * count - 3, first)), 2)
    return rows, columns, b.sub(b.add(above, second), 1)


@maps(aten._pdist_forward.default)
def pdist(b: Emitter, x: Tensor, p: float) -> Tensor:
    rows, columns, places = _pair_numbers(b, x.shape[0])
    places = b.select(b.compare("lt", rows, columns), places, FAR)
    distances = cdist(b, x, x, p)
    operands = [b.constant(0, distances.element, b.result.shape), places, distances]
    return b.op("scatter_add", operands, b.result.shape, axis=0)


@maps(aten._pdist_backward.default)
def pdist_backward(
    b: Emitter, dy: Tensor, x: Tensor, p: float, distances: Tensor
) -> Tensor:
    rows, columns, places = _pair_numbers(b, x.shape[0])
    places = b.select(b.compare("eq", rows, columns), -1, places)
    dy, distances = (
        b.op("gather", [b.pad(line, [0], [1]), places], places.shape, axis=0)
        for line in (dy, distances)
    )
    return cdist_backward(b, dy, x, x, p, distances)
