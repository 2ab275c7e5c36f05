"""Batch normalization with the statistics of several ranks' rows."""

from graph_opt.ir.values import Tensor
from graph_opt.mindspore.emitter import Emitter, mark
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.model import Token
from graph_opt.mindspore.ops.collectives import COLLECTIVES, average_over
from graph_opt.mindspore.ops.normalization import batch_norm, batch_norm_grad
from graph_opt.mindspore.ops.registry import Tensors, as_tensor, maps
from graph_opt.mindspore.state import Ref


def _mark_last(b: Emitter, name: str) -> None:
    """In a file without collectives, it is the partitioner that adds them."""
    mark(
        next(op for op in reversed(b.ops) if op.name == name),
        {"graph.synchronized": Token.UNIT},
    )


class _Channels:
    """For one rank's program."""

    def __init__(self, b: Emitter, x: Tensor, ranks: int) -> None:
        self._b, self._ranks = b, ranks
        self.wide = b.widen(x)
        self._others = [0, *range(2, x.rank)]
        sizes = b.shape_of(x)
        count = b.product([sizes[axis] for axis in self._others])
        self.own_count = b.cast(b.tensor(count), self.wide.element)

    def average(self, x: Tensor) -> Tensor:
        b = self._b
        return average_over(b, b.reduce("mean", x, self._others), self._ranks)

    def spread(self, vector: Tensor) -> Tensor:
        b, ones = self._b, [1] * (self.wide.rank - 2)
        wide = b.cast(vector, self.wide.element)
        return b.arrange("reshape", wide, (*b.shape_of(vector), *ones))

    def find_inv_std(self, variance: Tensor, epsilon: float) -> Tensor:
        return self._b.pointwise("rsqrt", self._b.add(self.spread(variance), epsilon))


@maps("SyncBatchNorm")
def sync_batch_norm(
    b: Emitter,
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    moving_mean: Item,
    moving_variance: Item,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.1,
    device_num: int = 2,
) -> Tensors:
    moving = moving_mean, moving_variance
    if COLLECTIVES.isdisjoint(b.primitives):
        results = batch_norm(b, x, scale, bias, *moving, True, epsilon, momentum)
        _mark_last(b, "batch_norm")
        return results
    channels = _Channels(b, x, device_num)
    mean = channels.average(channels.wide)
    centered = b.sub(channels.wide, channels.spread(mean))
    variance = channels.average(b.mul(centered, centered))
    gain = b.mul(channels.find_inv_std(variance, epsilon), channels.spread(scale))
    y = b.add(b.mul(centered, gain), channels.spread(bias))
    count = b.mul(channels.own_count, device_num)
    unbiased = b.mul(variance, b.div(count, b.sub(count, 1)))
    for weight, new in zip(moving, (mean, unbiased), strict=True):
        if isinstance(weight, Ref):
            old = b.cast(as_tensor(b, weight), new.element)
            b.write(weight, b.add(b.mul(old, 1 - momentum), b.mul(new, momentum)))
    saved = (b.cast(each, scale.element) for each in (mean, variance))
    return b.cast(y, x.element), scale, bias, *saved


@maps("SyncBatchNormGrad")
def sync_batch_norm_grad(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    scale: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    device_num: int = 2,
) -> Tensors:
    """In a rank's program, the parameters' gradients are the mean of the group's."""
    if COLLECTIVES.isdisjoint(b.primitives):
        results = batch_norm_grad(b, dy, x, scale, mean, variance, None, True, epsilon)
        _mark_last(b, "batch_norm_grad")
        return results
    channels, slope = _Channels(b, x, device_num), b.widen(dy)
    inv_std = channels.find_inv_std(variance, epsilon)
    normalized = b.mul(b.sub(channels.wide, channels.spread(mean)), inv_std)
    means = channels.average(b.mul(slope, normalized)), channels.average(slope)
    explained = b.add(
        b.mul(normalized, channels.spread(means[0])), channels.spread(means[1])
    )
    dx = b.mul(b.sub(slope, explained), b.mul(inv_std, channels.spread(scale)))
    sums = (b.cast(b.mul(each, channels.own_count), scale.element) for each in means)
    return b.cast(dx, x.element), *sums
