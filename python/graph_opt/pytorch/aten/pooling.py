"""Max and average pooling. PyTorch hands signals over as images one row high."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graph_opt.ir.builder import Clause
from graph_opt.ir.sizes import Positions, is_dynamic, length, span
from graph_opt.ir.values import FLOATS, Shape, Tensor
from graph_opt.pytorch.aten.gathered_pooling import (
    adaptive_max,
    add_at_indices,
    sliding_max,
)
from graph_opt.pytorch.aten.registry import ALL_RESULTS, Emitter, Opaque, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError

_INDICES = "the indices of a max pool, which are not computed"


@dataclass(frozen=True)
class _Windows:
    """Evenly spaced windows along one axis, which take `inputs` to `outputs`."""

    inputs: Positions
    outputs: Positions
    kernel: int
    stride: int
    low: int = 0
    high: int = 0


# The runs of windows down the rows, and those along the columns.
_Grid = Sequence[Sequence[_Windows]]


def _regular_grid(
    x: Shape,
    y: Shape,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    ceil_mode: bool,
) -> _Grid:
    grid = []
    for axis, index in ((-2, 0), (-1, -1)):
        size, step, low = kernel[index], (stride or kernel)[index], padding[index]
        # With ceil_mode the last window may reach past the padding.
        if not is_dynamic(x[axis]):
            high = max(low, (y[axis] - 1) * step + size - low - x[axis])
        elif (high := low + (step - 1) * ceil_mode) >= size:
            raise UnsupportedError("with this ceil_mode it has no dynamic mapping")
        whole = span(0, x[axis]), span(0, y[axis])
        grid.append([_Windows(*whole, size, step, low, high)])
    return grid


def _adaptive_runs(inputs: int, outputs: int) -> list[_Windows]:
    runs: list[_Windows] = []
    for index in range(outputs):
        start, stop = index * inputs // outputs, -(-(index + 1) * inputs // outputs)
        if runs and (last := runs[-1]).kernel == stop - start:
            step = stop - last.inputs.stop
            if step > 0 and (length(last.outputs) == 1 or step == last.stride):
                covered = (
                    range(last.inputs.start, stop),
                    range(last.outputs.start, index + 1),
                )
                runs[-1] = _Windows(*covered, last.kernel, step)
                continue
        runs.append(
            _Windows(range(start, stop), range(index, index + 1), stop - start, 1)
        )
    return runs


def _adaptive_grid(x: Shape, y: Shape) -> _Grid:
    return [_adaptive_runs(x[axis], y[axis]) for axis in (-2, -1)]


def _batched(shape: Shape) -> Shape:
    return shape if len(shape) == 4 else (1, *shape)


@dataclass
class _Tile:
    """The part of an image that one pooling op covers; usually all of it."""

    b: Emitter
    rows: _Windows
    columns: _Windows

    def clauses(self) -> dict[str, Clause]:
        rows, columns = self.rows, self.columns
        pads = [rows.low, rows.high, columns.low, columns.high]
        return {
            "kernel": [rows.kernel, columns.kernel],
            "strides": [rows.stride, columns.stride],
            "pads": any(pads) and pads,
        }

    def _cut(self, image: Tensor, rows: Positions, columns: Positions) -> Tensor:
        image = self.b.reshape(image, _batched(image.shape))
        return self.b.slice(self.b.slice(image, 2, rows), 3, columns)

    def of_input(self, x: Tensor) -> Tensor:
        return self._cut(x, self.rows.inputs, self.columns.inputs)

    def of_output(self, y: Tensor) -> Tensor:
        return self._cut(y, self.rows.outputs, self.columns.outputs)


def _pool(
    b: Emitter, name: str, x: Tensor, grid: _Grid, include_pad: bool = False
) -> Tensor:
    if x.element not in FLOATS:
        raise UnsupportedError("only floats can be pooled")

    def pool_tile(tile: _Tile) -> Tensor:
        part = tile.of_input(x)
        shape = (
            *part.shape[:2],
            length(tile.rows.outputs),
            length(tile.columns.outputs),
        )
        return b.op(name, [part], shape, **tile.clauses(), include_pad=include_pad)

    bands = [
        b.concat([pool_tile(_Tile(b, rows, columns)) for columns in grid[1]], 3)
        for rows in grid[0]
    ]
    return b.reshape(b.concat(bands, 2), b.result.shape)


def _sum_tiles(
    b: Emitter, shape: Shape, grid: _Grid, gradient: Callable[[_Tile], Tensor]
) -> Tensor:
    parts = []
    for tile in (_Tile(b, rows, columns) for rows in grid[0] for columns in grid[1]):
        part = b.unslice(gradient(tile), 2, tile.rows.inputs, shape[-2])
        parts.append(b.unslice(part, 3, tile.columns.inputs, shape[-1]))
    return b.reshape(b.add_n(parts), shape)


def _max_pool_grad(b: Emitter, dy: Tensor, x: Tensor, y: Tensor, grid: _Grid) -> Tensor:
    def gradient(tile: _Tile) -> Tensor:
        operands = [tile.of_input(x), tile.of_output(y), tile.of_output(dy)]
        return b.op("max_pool_grad", operands, operands[0].shape, **tile.clauses())

    return _sum_tiles(b, x.shape, grid, gradient)


def _avg_pool_grad(
    b: Emitter, dy: Tensor, shape: Shape, grid: _Grid, include_pad: bool = False
) -> Tensor:
    def gradient(tile: _Tile) -> Tensor:
        part = tile.of_output(dy)
        sizes = (*part.shape[:2], length(tile.rows.inputs), length(tile.columns.inputs))
        clauses = {**tile.clauses(), "include_pad": include_pad}
        return b.op("avg_pool_grad", [part, b.sizes(sizes)], sizes, **clauses)

    return _sum_tiles(b, shape, grid, gradient)


@maps(aten.max_pool2d_with_indices)
def max_pool(
    b: Emitter,
    x: Tensor,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    ceil_mode: bool,
) -> Sequence[Tensor | Opaque]:
    if set(dilation) != {1} or ALL_RESULTS in b.node.meta:
        return sliding_max(b, x, kernel, stride, padding, dilation, ceil_mode, sides=2)
    y = _pool(
        b,
        "max_pool",
        x,
        _regular_grid(x.shape, b.result.shape, kernel, stride, padding, ceil_mode),
    )
    return y, Opaque(_INDICES, y)


@maps(aten.max_pool2d_with_indices_backward)
def max_pool_backward(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    _dilation: Sequence[int],
    ceil_mode: bool,
    indices: Opaque | Tensor,
) -> Tensor:
    if isinstance(indices, Tensor):
        return add_at_indices(b, dy, indices, 2)
    grid = _regular_grid(x.shape, dy.shape, kernel, stride, padding, ceil_mode)
    return _max_pool_grad(b, dy, x, indices.forward_result, grid)


@maps(aten.adaptive_max_pool2d)
def adaptive_max_pool(
    b: Emitter, x: Tensor, sizes: Sequence[int]
) -> Sequence[Tensor | Opaque]:
    if ALL_RESULTS in b.node.meta:
        return adaptive_max(b, x, sizes)
    y = _pool(b, "max_pool", x, _adaptive_grid(x.shape, b.result.shape))
    return y, Opaque(_INDICES, y)


@maps(aten.adaptive_max_pool2d_backward)
def adaptive_max_pool_backward(
    b: Emitter, dy: Tensor, x: Tensor, indices: Opaque | Tensor
) -> Tensor:
    if isinstance(indices, Tensor):
        return add_at_indices(b, dy, indices, 2)
    grid = _adaptive_grid(x.shape, dy.shape)
    return _max_pool_grad(b, dy, x, indices.forward_result, grid)


@maps(aten._adaptive_avg_pool2d)
def adaptive_avg_pool(b: Emitter, x: Tensor, _size: object) -> Tensor:
    if x.shape == b.result.shape:
        return x
    return _pool(b, "avg_pool", x, _adaptive_grid(x.shape, b.result.shape))


@maps(aten._adaptive_avg_pool2d_backward)
def adaptive_avg_pool_backward(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    if x.shape == dy.shape:
        return dy
    # Tiles overlap, and half precision is rounded after their sum.
    return _avg_pool_grad(b, b.widen(dy), x.shape, _adaptive_grid(x.shape, dy.shape))


@dataclass
class _Average:
    """avg_pool2d as a padding by `border`, a pooling op and a scaling."""

    grid: _Grid
    border: list[int]
    include_pad: bool
    scale: float = 1


def _plan_average(
    x: Shape,
    y: Shape,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    ceil_mode: bool,
    count_padding: bool,
    divisor: int | None,
) -> _Average:
    grid = _regular_grid(x, y, kernel, stride, padding, ceil_mode)
    axes = [runs[0] for runs in grid]
    border = [0] * len(x)
    if divisor is not None:
        return _Average(grid, border, True, math.prod(a.kernel for a in axes) / divisor)
    if not count_padding or all(a.low == a.high for a in axes):
        return _Average(grid, border, count_padding)
    # The padding counts, but not what ceil_mode adds beyond it.
    border[-2:] = (a.low for a in axes)
    grid = [
        [
            replace(
                a,
                inputs=span(0, length(a.inputs) + 2 * a.low),
                low=0,
                high=a.high - a.low,
            )
        ]
        for a in axes
    ]
    return _Average(grid, border, False)


@maps(aten.avg_pool2d)
def avg_pool(b: Emitter, x: Tensor, *options: Any) -> Tensor:
    plan = _plan_average(x.shape, b.result.shape, *options)
    x = x if plan.scale == 1 else b.widen(x)
    y = _pool(
        b, "avg_pool", b.pad(x, plan.border, plan.border), plan.grid, plan.include_pad
    )
    return y if plan.scale == 1 else b.mul(y, plan.scale)


@maps(aten.avg_pool2d_backward)
def avg_pool_backward(b: Emitter, dy: Tensor, x: Tensor, *options: Any) -> Tensor:
    plan = _plan_average(x.shape, dy.shape, *options)
    shape = tuple(
        size + 2 * edge for size, edge in zip(x.shape, plan.border, strict=True)
    )
    dy = dy if plan.scale == 1 else b.widen(dy)
    crop = [-edge for edge in plan.border]
    dx = b.pad(_avg_pool_grad(b, dy, shape, plan.grid, plan.include_pad), crop, crop)
    return dx if plan.scale == 1 else b.mul(dx, plan.scale)
