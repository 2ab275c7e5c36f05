"""Pooling that the dialect's ops lack: over volumes, dilated, or with its indices.

It goes along one axis after another, and gathers the elements of each window.
"""

import math
from collections.abc import Sequence
from operator import index
from typing import Any

from graph_opt.ir.values import FLOATS, Shape, Tensor, TensorType
from graph_opt.pytorch.aten.indexing import insert_axis, take_along, with_size
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError

Numbers = Sequence[int]


class _Windows:
    """Those of one axis, each as the positions in it that are not padding."""

    def __init__(self, axis: int, size: int, windows: Sequence[Numbers]) -> None:
        self.axis, self.size, self.count = axis, size, len(windows)
        self._inside = [[at for at in each if 0 <= at < size] for each in windows]
        self.lengths = list(map(len, self._inside))
        if not self.lengths or 0 in self.lengths:
            raise UnsupportedError("a window holds no element")
        self.width = max(self.lengths)

    def positions(self, b: Emitter) -> Tensor:
        """A short window repeats its last element."""
        rows = [row + row[-1:] * (self.width - len(row)) for row in self._inside]
        return b.dense(str(rows), TensorType((self.count, self.width), "i64"))

    def shape_for(self, shape: Shape) -> Shape:
        return (*shape[: self.axis], self.count, self.width, *shape[self.axis + 1 :])

    def gather(self, b: Emitter, x: Tensor) -> Tensor:
        operands = [x, self.positions(b)]
        return b.op("gather", operands, self.shape_for(x.shape), axis=self.axis)

    def per_window(self, b: Emitter, numbers: Numbers, rank: int) -> Tensor:
        """For a tensor of this rank, whose axis counts the windows."""
        listed = b.dense(str(list(numbers)), TensorType((self.count,), "i64"))
        return b.reshape(listed, (self.count, *[1] * (rank - self.axis - 1)))

    def without_repeats(self, b: Emitter, elements: Tensor) -> Tensor:
        places = b.iota((self.width, *[1] * (elements.rank - self.axis - 2)), 0)
        lengths = self.per_window(b, self.lengths, elements.rank)
        return b.select(b.compare("lt", places, lengths), elements, 0)


def _side(numbers: Numbers, side: int) -> int:
    """One number may stand for all sides."""
    return numbers[side] if len(numbers) > 1 else numbers[0]


def _sliding(
    y: Shape, sides: int, kernel: Numbers, stride: Numbers, pads: Numbers, gaps: Numbers
) -> list[list[range]]:
    def window(side: int, number: int) -> range:
        start = number * _side(stride or kernel, side) - _side(pads, side)
        gap = _side(gaps, side)
        return range(start, start + _side(kernel, side) * gap, gap)

    return [[window(side, n) for n in range(y[side])] for side in range(-sides, 0)]


def _adaptive(x: Shape, y: Shape, sides: int) -> list[list[range]]:
    return [
        [range(n * old // new, -(-(n + 1) * old // new)) for n in range(new)]
        for old, new in zip(x[-sides:], y[-sides:], strict=True)
    ]


def _on_last_axes(x: Shape, sides: Sequence[Sequence[Numbers]]) -> list[_Windows]:
    first = len(x) - len(sides)
    return [
        _Windows(axis, index(x[axis]), windows)
        for axis, windows in enumerate(sides, first)
    ]


def _max_with_indices(b: Emitter, x: Tensor, axes: Sequence[_Windows]) -> list[Tensor]:
    """As in eager mode the last NaN wins, or else the first of the largest."""
    image = x.shape[axes[0].axis :]
    indices = b.reshape(b.iota((math.prod(image),), 0), image)
    indices = b.broadcast_to(indices, x.shape)
    for windows in reversed(axes):
        inner, shape = windows.axis + 1, with_size(x.shape, windows.axis, windows.count)
        x, indices = windows.gather(b, x), windows.gather(b, indices)
        places, width = b.iota(x.shape, inner), windows.width
        is_largest = b.compare("eq", x, b.reduce("max", x, [inner], keep_dims=True))
        merit = b.select(is_largest, b.sub(-1, places), -width)
        merit = b.select(b.compare("ne", x, x), places, merit)
        best = b.reduce("max", merit, [inner], keep_dims=True)
        best = b.pointwise("maximum", best, b.sub(-1, best))
        x, indices = (
            b.reshape(take_along(b, each, inner, best), shape) for each in (x, indices)
        )
    return [x, indices]


@maps(aten.max_pool3d_with_indices.default)
def sliding_max(
    b: Emitter,
    x: Tensor,
    kernel: Numbers,
    stride: Numbers,
    padding: Numbers,
    dilation: Numbers,
    _ceil_mode: bool,
    sides: int = 3,
) -> list[Tensor]:
    windows = _sliding(b.result.shape, sides, kernel, stride, padding, dilation)
    return _max_with_indices(b, x, _on_last_axes(x.shape, windows))


@maps(aten.adaptive_max_pool3d.default)
def adaptive_max(b: Emitter, x: Tensor, sizes: Numbers) -> list[Tensor]:
    windows = _adaptive(x.shape, b.result.shape, len(sizes))
    return _max_with_indices(b, x, _on_last_axes(x.shape, windows))


def add_at_indices(b: Emitter, dy: Tensor, indices: Tensor, sides: int) -> Tensor:
    """The gradient of a max pool."""

    def flat(shape: Shape) -> Shape:
        return (*shape[:-sides], math.prod(shape[-sides:]))

    dy, indices = (b.reshape(x, flat(x.shape)) for x in (b.widen(dy), indices))
    zeros = b.constant(0, dy.element, flat(b.result.shape))
    operands = [zeros, indices, dy]
    dx = b.op("scatter_elements", operands, zeros.shape, axis=dy.rank - 1, add=True)
    return b.reshape(dx, b.result.shape)


@maps(aten.max_pool3d_with_indices_backward.default)
@maps(aten.adaptive_max_pool3d_backward.default)
def max_backward(b: Emitter, dy: Tensor, *others: Tensor) -> Tensor:
    return add_at_indices(b, dy, others[-1], 3)


class _Mean:
    """`divisors` has, for each axis, each window's factor of its divisor."""

    def __init__(self, axes: Sequence[_Windows], divisors: Sequence[Numbers]) -> None:
        self._axes, self._divisors = axes, divisors

    def _divide(self, b: Emitter, y: Tensor) -> Tensor:
        for windows, numbers in zip(self._axes, self._divisors, strict=True):
            y = b.div(y, windows.per_window(b, numbers, y.rank))
        return y

    def forward(self, b: Emitter, x: Tensor) -> Tensor:
        if x.element not in FLOATS:
            raise UnsupportedError("only floats can be averaged")
        x = b.widen(x)
        for windows in self._axes:
            elements = windows.without_repeats(b, windows.gather(b, x))
            x = b.reduce("sum", elements, [windows.axis + 1])
        return self._divide(b, x)

    def backward(self, b: Emitter, dy: Tensor) -> Tensor:
        dy = self._divide(b, b.widen(dy))
        for windows in self._axes:
            axis, shape = windows.axis, with_size(dy.shape, windows.axis, windows.size)
            terms = windows.without_repeats(b, insert_axis(b, dy, axis + 1))
            operands = [b.constant(0, dy.element, shape), windows.positions(b), terms]
            dy = b.op("scatter_add", operands, shape, axis=axis)
        return dy


def _sliding_mean(
    x: Shape,
    y: Shape,
    kernel: Numbers,
    stride: Numbers,
    padding: Numbers,
    _ceil_mode: bool,
    count_padding: bool,
    divisor: int | None,
) -> _Mean:
    sides = _sliding(y, 3, kernel, stride, padding, [1])
    axes = _on_last_axes(x, sides)
    divisors = [windows.lengths for windows in axes]
    for side, windows in enumerate(axes):
        if divisor is not None:
            divisors[side] = [1 if side else divisor] * windows.count
        elif count_padding:  # But not what ceil_mode adds beyond it.
            end = windows.size + _side(padding, side)
            divisors[side] = [min(each.stop, end) - each.start for each in sides[side]]
    return _Mean(axes, divisors)


def _adaptive_mean(x: Shape, y: Shape) -> _Mean:
    axes = _on_last_axes(x, _adaptive(x, y, 3))
    return _Mean(axes, [windows.lengths for windows in axes])


@maps(aten.avg_pool3d.default)
def avg_pool(b: Emitter, x: Tensor, *options: Any) -> Tensor:
    return _sliding_mean(x.shape, b.result.shape, *options).forward(b, x)


@maps(aten.avg_pool3d_backward.default)
def avg_pool_backward(b: Emitter, dy: Tensor, x: Tensor, *options: Any) -> Tensor:
    return _sliding_mean(x.shape, dy.shape, *options).backward(b, dy)


@maps(aten._adaptive_avg_pool3d.default)
def adaptive_avg_pool(b: Emitter, x: Tensor, _sizes: object) -> Tensor:
    return _adaptive_mean(x.shape, b.result.shape).forward(b, x)


@maps(aten._adaptive_avg_pool3d_backward.default)
def adaptive_avg_pool_backward(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    return _adaptive_mean(x.shape, dy.shape).backward(b, dy)
