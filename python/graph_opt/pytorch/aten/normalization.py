"""Batch normalization in training mode, and group normalization."""

from collections.abc import Sequence
from functools import partial

from graph_opt.ir.sizes import expression, is_dynamic
from graph_opt.ir.values import Tensor, widened
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError


def _per_channel(b: Emitter, x: Tensor, given: Tensor | None, default: int) -> Tensor:
    element = widened(x.element)
    if given is None:
        return b.constant(default, element, (x.shape[1],))
    return b.cast(given, element)


def unrounded(statistic: Tensor) -> Tensor:
    """Undoes the cast to half precision that PyTorch's result types ask for."""
    cast = statistic.made_by("cast")
    return cast.tensor(0) if cast else statistic


@maps(aten._native_batch_norm_legit_functional)
def batch_norm(
    b: Emitter,
    x: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_variance: Tensor | None,
    training: bool,
    momentum: float,
    epsilon: float,
) -> list[Tensor]:
    if not training:
        raise UnsupportedError("graph.batch_norm is for training mode")
    vectors = [
        _per_channel(b, x, given, default)
        for given, default in (
            (scale, 1),
            (bias, 0),
            (running_mean, 0),
            (running_variance, 1),
        )
    ]
    results = b.multi_result_op(
        "batch_norm",
        [x, *vectors],
        [x.type, *(vector.type for vector in vectors)],
        epsilon=epsilon != 1e-5 and float(epsilon),
        momentum=momentum != 0.1 and float(momentum),
    )
    if is_dynamic(x.size) and not expression(x.size).is_positive:
        # PyTorch leaves the running statistics alone if there is nothing to average.
        has_samples = b.constant(x.size, "i1")
        kept = map(partial(b.select, has_samples), results[3:], vectors[2:])
        return [*results[:3], *kept]
    return results


@maps(aten._native_batch_norm_legit.no_stats)
def untracked_batch_norm(
    b: Emitter,
    x: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    epsilon: float,
) -> list[Tensor]:
    return batch_norm(b, x, scale, bias, None, None, training, momentum, epsilon)[:3]


@maps(aten.native_batch_norm_backward)
def batch_norm_backward(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    scale: Tensor | None,
    _running_mean: Tensor | None,
    _running_variance: Tensor | None,
    mean: Tensor,
    inv_std: Tensor,
    training: bool,
    _epsilon: float,
    wanted: Sequence[bool],
) -> list[Tensor | None]:
    if not training:
        raise UnsupportedError("graph.batch_norm_grad is for training mode")
    vectors = [
        _per_channel(b, x, v, 1) for v in (scale, unrounded(mean), unrounded(inv_std))
    ]
    types = [x.type, vectors[0].type, vectors[0].type]
    gradients = b.multi_result_op("batch_norm_grad", [dy, x, *vectors], types)
    return [g if keep else None for g, keep in zip(gradients, wanted, strict=True)]


class _Groups:
    """An image as batch, group, channel of the group and pixel, in at least f32.

    PyTorch's decompositions multiply before they center, so a large mean cancels.
    """

    def __init__(
        self, b: Emitter, batch: int, channels: int, pixels: int, groups: int
    ) -> None:
        self._b, self._shape = b, (batch, groups, channels // groups, pixels)

    def image(self, x: Tensor) -> Tensor:
        return self._b.reshape(self._b.widen(x), self._shape)

    def per_channel(self, x: Tensor) -> Tensor:
        return self._b.reshape(self._b.widen(x), (*self._shape[1:3], 1))

    def per_group(self, x: Tensor) -> Tensor:
        return self._b.reshape(self._b.widen(x), (*self._shape[:2], 1, 1))

    def mean(self, x: Tensor) -> Tensor:
        return self._b.reduce("mean", x, [2, 3], keep_dims=True)


@maps(aten.native_group_norm.default)
def group_norm(
    b: Emitter,
    x: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    batch: int,
    channels: int,
    pixels: int,
    groups: int,
    epsilon: float,
) -> list[Tensor]:
    view = _Groups(b, batch, channels, pixels, groups)
    image = view.image(x)
    mean = view.mean(image)
    centered = b.sub(image, mean)
    variance = view.mean(b.mul(centered, centered))
    inv_std = b.pointwise("rsqrt", b.add(variance, epsilon))
    y = b.mul(centered, b.mul(inv_std, view.per_channel(scale)) if scale else inv_std)
    y = b.add(y, view.per_channel(bias)) if bias else y
    statistics = (b.reshape(each, (batch, groups)) for each in (mean, inv_std))
    return [b.reshape(y, x.shape), *statistics]


@maps(aten.native_group_norm_backward.default)
def group_norm_backward(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    mean: Tensor,
    inv_std: Tensor,
    scale: Tensor | None,
    batch: int,
    channels: int,
    pixels: int,
    groups: int,
    wanted: Sequence[bool],
) -> list[Tensor | None]:
    view = _Groups(b, batch, channels, pixels, groups)
    mean, inv_std = view.per_group(unrounded(mean)), view.per_group(unrounded(inv_std))
    dy, normal = view.image(dy), b.mul(b.sub(view.image(x), mean), inv_std)
    sums = [b.reduce("sum", t, [3], keep_dims=True) for t in (b.mul(dy, normal), dy)]

    def scaled(term: Tensor) -> Tensor:
        return b.mul(term, view.per_channel(scale)) if scale else term

    slope, offset = (b.div(view.mean(scaled(total)), pixels) for total in sums)
    dx = b.mul(b.sub(b.sub(scaled(dy), offset), b.mul(normal, slope)), inv_std)
    gradients = [
        b.reshape(dx, x.shape),
        *(b.reshape(b.reduce("sum", total, [0]), (channels,)) for total in sums),
    ]
    return [g if keep else None for g, keep in zip(gradients, wanted, strict=True)]
