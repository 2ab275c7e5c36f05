"""Gradients of piecewise functions, as eager mode gives them at NaN and at kinks.

PyTorch's decompositions of these take other branches than its kernels do.
"""

from graph_opt.ir.values import Number, Tensor
from graph_opt.pytorch.aten.registry import Emitter, aten, maps

_MEAN = 1


@maps(aten.hardtanh_backward.default)
def hardtanh_backward(
    b: Emitter, dy: Tensor, x: Tensor, low: Number, high: Number
) -> Tensor:
    x = b.widen(x)
    is_sloped = b.pointwise(
        "logical_and", b.compare("gt", x, low), b.compare("lt", x, high)
    )
    return b.select(is_sloped, dy, 0)


@maps(aten.hardswish_backward.default)
def hardswish_backward(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    dy, x = b.widen(dy), b.widen(x)
    curved = b.mul(dy, b.add(b.div(x, 3), 0.5))
    rising = b.select(b.compare("ge", x, 3), dy, curved)
    return b.select(b.compare("le", x, -3), 0, rising)


@maps(aten.hardshrink_backward.default)
def hardshrink_backward(b: Emitter, dy: Tensor, x: Tensor, bound: Number) -> Tensor:
    return b.select(b.compare("gt", b.pointwise("abs", x), bound), dy, 0)


@maps(aten.elu_backward.default)
def elu_backward(
    b: Emitter,
    dy: Tensor,
    alpha: Number,
    scale: Number,
    input_scale: Number,
    is_result: bool,
    x: Tensor,
) -> Tensor:
    dy, x = b.widen(dy), b.widen(x)
    if is_result:
        slope = b.add(x, alpha * scale)
    else:
        slope = b.mul(b.pointwise("exp", b.mul(x, input_scale)), alpha * scale)
    curved = b.mul(b.mul(dy, input_scale), slope)
    return b.select(b.compare("gt", x, 0), b.mul(dy, scale), curved)


@maps(aten.smooth_l1_loss_backward.default)
def smooth_l1_loss_backward(
    b: Emitter, dy: Tensor, x: Tensor, target: Tensor, reduction: int, beta: float
) -> Tensor:
    error = b.sub(b.widen(x), b.widen(target))
    slope = b.select(b.compare("le", error, -beta), -1, b.div(error, beta))
    slope = b.select(b.compare("ge", error, beta), 1, slope)
    dy = b.div(b.widen(dy), error.size) if reduction == _MEAN else b.widen(dy)
    return b.mul(slope, dy)
