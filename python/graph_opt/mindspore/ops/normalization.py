"""Normalization over batches, groups and layers."""

from dataclasses import dataclass

from graph_opt.ir.values import Tensor, TensorType, widened
from graph_opt.mindspore.emitter import Emitter, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.arithmetic import axes_of
from graph_opt.mindspore.ops.registry import (
    Ints,
    Sizes,
    Tensors,
    as_tensor,
    element_of,
    maps,
)
from graph_opt.mindspore.ops.windows import read_format
from graph_opt.mindspore.state import Ref


@dataclass(eq=False)
class _Variance(Tensor):
    """MindSpore saves this for the gradient, where the dialect saves `inv_std`."""

    inv_std: Tensor | None = None


def _variance(b: Emitter, inv_std: Tensor, epsilon: float) -> Tensor:
    variance = _Variance(inv_std.type, inv_std=inv_std)
    operands = [b.div(1, b.mul(inv_std, inv_std)), b.constant(epsilon, inv_std.element)]
    b.append("sub", operands, [variance], "{operands} : {signature}")
    return variance


def _channel_axis(x: Tensor, format: Item) -> int:
    require(x.rank >= 2)
    return 1 if read_format(format) == "NCHW" else x.rank - 1


def _along(b: Emitter, x: Tensor, axis: int, numbers: Tensor) -> Tensor:
    """A number for each channel, ready to broadcast."""
    return b.arrange(
        "reshape", numbers, b.shape_of(numbers) + (1,) * (x.rank - axis - 1)
    )


def _statistic(b: Emitter, x: Tensor, numbers: Tensor) -> Tensor:
    return b.cast(numbers, "f64" if x.element == "f64" else "f32")


@maps("BatchNorm")
def batch_norm(
    b: Emitter,
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    moving_mean: Item,
    moving_variance: Item,
    is_training: bool = False,
    epsilon: float = 1e-5,
    momentum: float = 0.1,
    format: Item = "NCHW",
) -> Tensors:
    axis, moving = _channel_axis(x, format), (moving_mean, moving_variance)
    given = scale, bias, *(as_tensor(b, each) for each in moving)
    gamma, beta, mean, variance = (_statistic(b, x, each) for each in given)
    if not is_training:
        gain = b.mul(gamma, b.pointwise("rsqrt", b.add(variance, epsilon)))
        centered = b.sub(b.widen(x), _along(b, x, axis, mean))
        y = b.add(b.mul(centered, _along(b, x, axis, gain)), _along(b, x, axis, beta))
        return b.cast(y, x.element), *given
    y, mean, inv_std, *updated = b.multi_result_op(
        "batch_norm",
        [x, gamma, beta, mean, variance],
        [x.type, *[gamma.type] * 4],
        epsilon=epsilon,
        momentum=momentum,
        format=read_format(format),
    )
    for weight, value in zip(moving, updated, strict=True):
        if isinstance(weight, Ref):
            b.write(weight, value)
    saved = mean, _variance(b, inv_std, epsilon)
    return y, scale, bias, *(b.cast(each, scale.element) for each in saved)


@maps("BatchNormGrad")
def batch_norm_grad(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    scale: Tensor,
    mean: Tensor,
    variance: Tensor,
    reserve: Item = None,
    is_training: bool = False,
    epsilon: float = 1e-5,
    format: Item = "NCHW",
) -> Tensors:
    axis = _channel_axis(x, format)
    gamma, mean = _statistic(b, x, scale), _statistic(b, x, mean)
    inv_std = variance.inv_std if isinstance(variance, _Variance) else None
    inv_std = inv_std or b.pointwise(
        "rsqrt", b.add(_statistic(b, x, variance), epsilon)
    )
    if is_training:
        channels = TensorType(gamma.shape, gamma.element)
        dx, dscale, dbias = b.multi_result_op(
            "batch_norm_grad",
            [dy, x, gamma, mean, inv_std],
            [x.type, channels, channels],
            format=read_format(format),
        )
    else:
        others, slope = [n for n in range(x.rank) if n != axis], b.widen(dy)
        centered = b.sub(b.widen(x), _along(b, x, axis, mean))
        dx = b.mul(slope, _along(b, x, axis, b.mul(gamma, inv_std)))
        dscale = b.mul(b.reduce("sum", b.mul(slope, centered), others), inv_std)
        dbias = b.reduce("sum", slope, others)
    element = scale.element
    return b.cast(dx, x.element), b.cast(dscale, element), b.cast(dbias, element)


def _layer_norm(
    b: Emitter, x: Tensor, gamma: Tensor, beta: Tensor, axis: int, epsilon: float
) -> list[Tensor]:
    kept = TensorType(x.shape[:axis] + (1,) * (x.rank - axis), widened(x.element))
    return b.multi_result_op(
        "layer_norm",
        [x, gamma, beta],
        [x.type, kept, kept],
        begin_norm_axis=axis,
        epsilon=epsilon,
    )


def _layer_norm_grad(
    b: Emitter, dy: Tensor, x: Tensor, gamma: Tensor, saved: Tensors, axis: int
) -> list[Tensor]:
    kept = b.shape_of(x)[:axis] + (1,) * (x.rank - axis)
    statistics = (b.arrange("reshape", _statistic(b, x, each), kept) for each in saved)
    operands, types = [dy, x, gamma, *statistics], [x.type, gamma.type, gamma.type]
    return b.multi_result_op("layer_norm_grad", operands, types, begin_norm_axis=axis)


def _or_filled(b: Emitter, given: Item, number: int, x: Tensor, sizes: Sizes) -> Tensor:
    return b.full(number, x.element, sizes) if given is None else as_tensor(b, given)


@maps("LayerNormExt")
def layer_norm(
    b: Emitter, x: Tensor, shape: Sizes, weight: Item, bias: Item, eps: float = 1e-5
) -> Tensors:
    gamma, beta = _or_filled(b, weight, 1, x, shape), _or_filled(b, bias, 0, x, shape)
    y, *saved = _layer_norm(b, x, gamma, beta, x.rank - len(shape), eps)
    return y, *(b.cast(each, element_of(b.declared[1])) for each in saved)


@maps("LayerNormGradExt")
def layer_norm_grad(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    shape: Sizes,
    mean: Tensor,
    inv_std: Tensor,
    weight: Item,
    *unread: Item,
) -> Tensors:
    gamma, axis = _or_filled(b, weight, 1, x, shape), x.rank - len(shape)
    return tuple(_layer_norm_grad(b, dy, x, gamma, (mean, inv_std), axis))


def _grouped(b: Emitter, x: Tensor, groups: int) -> Tensor:
    """Batch, group, channel within the group, and position."""
    batch, channels, *rest = b.shape_of(x)
    sizes = batch, groups, b.compute("div", channels, groups), b.product(rest)
    return b.arrange("reshape", x, sizes)


def _per_channel(
    b: Emitter, given: Item, number: int, x: Tensor, groups: int
) -> Tensor:
    channels = b.shape_of(x)[1]
    sizes = groups, b.compute("div", channels, groups), 1
    return b.arrange("reshape", _or_filled(b, given, number, x, (channels,)), sizes)


@maps("GroupNorm")
def group_norm(
    b: Emitter,
    x: Tensor,
    num_groups: int,
    weight: Item = None,
    bias: Item = None,
    eps: float = 1e-5,
) -> Tensors:
    gamma = _per_channel(b, weight, 1, x, num_groups)
    beta = _per_channel(b, bias, 0, x, num_groups)
    y, *saved = _layer_norm(b, _grouped(b, x, num_groups), gamma, beta, 2, eps)
    sizes, element = b.shape_of(x), element_of(b.declared[1])
    return b.arrange("reshape", y, sizes), *(
        b.cast(b.arrange("reshape", each, (sizes[0], num_groups)), element)
        for each in saved
    )


@maps("GroupNormGrad")
def group_norm_grad(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    mean: Tensor,
    inv_std: Tensor,
    weight: Item,
    num_groups: int,
    *wanted: Item,
) -> Tensors:
    slope, groups = (_grouped(b, each, num_groups) for each in (dy, x))
    gamma = _per_channel(b, weight, 1, x, num_groups)
    dx, *others = _layer_norm_grad(b, slope, groups, gamma, (mean, inv_std), 2)
    return b.arrange("reshape", dx, b.shape_of(x)), *map(b.flatten, others)


@maps("RmsNorm")
def rms_norm(b: Emitter, x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> Tensors:
    wide, axes = b.widen(x), [*range(x.rank - gamma.rank, x.rank)]
    mean_square = b.reduce("mean", b.mul(wide, wide), axes, keep_dims=True)
    scale = b.pointwise("rsqrt", b.add(mean_square, epsilon))
    y = b.mul(b.mul(wide, scale), gamma)
    return b.cast(y, x.element), b.cast(scale, element_of(b.declared[1]))


@maps("RmsNormGrad")
def rms_norm_grad(
    b: Emitter, dy: Tensor, x: Tensor, scale: Tensor, gamma: Tensor
) -> Tensors:
    axes, first = [*range(x.rank)], x.rank - gamma.rank
    normal, scaled = b.mul(b.widen(x), scale), b.mul(b.widen(dy), gamma)
    along = b.reduce("mean", b.mul(scaled, normal), axes[first:], keep_dims=True)
    dx = b.mul(b.sub(scaled, b.mul(normal, along)), scale)
    dgamma = b.reduce("sum", b.mul(normal, dy), axes[:first])
    return b.cast(dx, x.element), b.cast(dgamma, element_of(b.declared[1]))


def _squares(b: Emitter, x: Tensor, axes: list[int]) -> Tensor:
    wide = b.widen(x)
    return b.reduce("sum", b.mul(wide, wide), axes, keep_dims=True)


@maps("L2Normalize")
def unit_length(b: Emitter, x: Tensor, *, axis: Ints, epsilon: float) -> Tensor:
    squares = b.pointwise("maximum", _squares(b, x, axes_of(x, axis)), epsilon)
    return b.cast(b.div(b.widen(x), b.pointwise("sqrt", squares)), x.element)


@maps("L2NormalizeGrad")
def unit_length_grad(
    b: Emitter, x: Tensor, y: Tensor, dy: Tensor, *, axis: Ints, epsilon: float
) -> Tensor:
    """Here MindSpore bounds the length by epsilon, and not its square."""
    axes, slope = axes_of(x, axis), b.widen(dy)
    length = b.pointwise("maximum", b.pointwise("sqrt", _squares(b, x, axes)), epsilon)
    along = b.mul(b.reduce("sum", b.mul(slope, y), axes, keep_dims=True), y)
    return b.cast(b.div(b.sub(slope, along), length), x.element)
