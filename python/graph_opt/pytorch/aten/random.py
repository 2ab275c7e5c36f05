"""Dropout and random tensors. Their numbers are the runtime's, not PyTorch's."""

import torch

from graph_opt.ir.builder import Operand
from graph_opt.ir.values import Tensor, TensorType, widened
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch_runtime.tensors import DTYPES


@maps(aten.native_dropout)
def dropout(b: Emitter, x: Tensor, rate: float, training: bool | None) -> list[Tensor]:
    if training is False:
        return [x, b.constant(True, "i1", x.shape)]
    is_kept = b.compare("ge", b.random_uniform(x.shape), rate)
    return [dropout_backward(b, x, is_kept, 1 / (1 - rate) if rate < 1 else 0), is_kept]


@maps(aten.native_dropout_backward)
def dropout_backward(b: Emitter, dy: Tensor, is_kept: Tensor, scale: float) -> Tensor:
    dy = b.cast(dy, widened(b.result.element))
    return b.mul(dy, b.select(is_kept, b.constant(scale, dy.element), 0))


@maps(aten.bernoulli.default, aten.bernoulli.p, aten.bernoulli.Tensor)
def bernoulli(b: Emitter, x: Tensor, probability: Operand | None = None) -> Tensor:
    return b.compare(
        "lt", b.random_uniform(x.shape), x if probability is None else probability
    )


@maps(aten.rand, aten.rand_like)
def rand(b: Emitter, *_: object) -> Tensor:
    numbers, element = b.random_uniform(b.result.shape), b.result.element
    if widened(element) == element:
        return b.cast(numbers, element)
    # Rounding to the nearest half-precision number could give 1.
    step = torch.finfo(DTYPES[element]).eps / 2
    return b.mul(b.pointwise("floor", b.div(numbers, step)), step)


@maps(aten.uniform.default)
def uniform(b: Emitter, _like: Tensor, low: float, high: float) -> Tensor:
    return b.add(b.mul(rand(b), high - low), low)


@maps(aten.randn, aten.randn_like)
def randn(b: Emitter, *_: object) -> Tensor:
    shape = b.result.shape
    return b.stream.normal(b, b.sizes(shape), TensorType(shape, "f32"))


@maps(aten.normal_functional)
def normal(b: Emitter, _like: Tensor, mean: float, deviation: float) -> Tensor:
    numbers = b.cast(randn(b), widened(b.result.element))
    return b.add(b.mul(numbers, deviation), mean)
