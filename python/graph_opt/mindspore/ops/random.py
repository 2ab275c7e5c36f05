"""Dropout and the common generators, with the program's own random numbers."""

from graph_opt.ir.random import Stream
from graph_opt.ir.values import FLOATS, Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.registry import (
    Sizes,
    Tensors,
    constant_value,
    element_of,
    maps,
)


def _stream(b: Emitter, *seeds: Item) -> Stream:
    """The op's own seeds, which `set_seed` decides, choose among its streams."""
    assert b.stream is not None
    numbers = [seed for seed in map(constant_value, seeds) if isinstance(seed, int)]
    return Stream(b.stream.key, f"{b.stream.label} {numbers}")


@maps("Dropout")
def dropout(
    b: Emitter, x: Tensor, keep_prob: float = 0.5, Seed0: Item = 0, Seed1: Item = 0
) -> Tensors:
    """The spelling's composite draws in Python, which graph-run cannot call."""
    require(x.element in FLOATS)
    sizes, numbers = b.sizes(b.shape_of(x)), TensorType(x.shape, "f32")
    drawn = _stream(b, Seed0, Seed1).uniform(b, sizes, numbers)
    mask = b.cast(b.compare("lt", drawn, keep_prob), x.element)
    return b.op("dropout_grad", [x, mask], x.shape, keep_prob=keep_prob), mask


@maps("UniformReal")
def uniform(b: Emitter, shape: Sizes, seed: Item = 0, seed2: Item = 0) -> Tensor:
    require(element_of(b.declared) == "f32")
    numbers = TensorType(known(shape), "f32")
    return _stream(b, seed, seed2).uniform(b, b.sizes(shape), numbers)


@maps("StandardNormal")
def normal(b: Emitter, shape: Sizes, seed: Item = 0, seed2: Item = 0) -> Tensor:
    require(element_of(b.declared) == "f32")
    numbers = TensorType(known(shape), "f32")
    return _stream(b, seed, seed2).normal(b, b.sizes(shape), numbers)
