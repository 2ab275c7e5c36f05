"""Mappings from aten ops to the dialect. Importing a family registers it."""

from graph_opt.pytorch.aten import (
    activations,
    convolution,
    creation,
    elementwise,
    indexing,
    linear,
    losses,
    normalization,
    padding,
    pooling,
    random,
    reductions,
    shapes,
    subscripts,
    transformer,
)

__all__ = [
    "activations",
    "convolution",
    "creation",
    "elementwise",
    "indexing",
    "linear",
    "losses",
    "normalization",
    "padding",
    "pooling",
    "random",
    "reductions",
    "shapes",
    "subscripts",
    "transformer",
]
