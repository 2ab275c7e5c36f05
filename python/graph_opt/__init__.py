"""Imports, optimizes and runs training steps."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any

try:
    from graph_opt._native import Error, Module, __version__
except ImportError as error:
    if "libMLIR" not in str(error) and "libLLVM" not in str(error):
        raise
    raise ImportError(
        "graph-opt needs MLIR 22's shared libraries. On Debian, install the package "
        f"libmlir-22. ({error})"
    ) from None

from graph_opt import pickling as pickling
from graph_opt import sharding as sharding
from graph_opt.commands import plugin_path
from graph_opt.compiled import CompiledModule, compile
from graph_opt.ir.values import TensorType
from graph_opt.micro_batches import MicroBatches
from graph_opt.primitives.registry import clear_caches, primitive, write_registry
from graph_opt.report import explain

if TYPE_CHECKING:
    import torch

    from graph_opt.training.step import TrainStep

__all__ = [
    "CompiledModule",
    "Error",
    "Module",
    "TensorType",
    "TrainStep",
    "__version__",
    "clear_caches",
    "compile",
    "explain",
    "from_jax",
    "from_mindir",
    "from_stablehlo",
    "from_torch",
    "plugin_path",
    "primitive",
    "write_registry",
]


def __getattr__(name: str) -> object:
    """Only those who train in PyTorch need it installed."""
    if name == "TrainStep":
        from graph_opt.training.step import TrainStep

        return TrainStep
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def from_torch(
    model: torch.nn.Module,
    inputs: object,
    target: object = None,
    loss_fn: Callable[[Any, Any], torch.Tensor] | None = None,
    micro_batches: int = 1,
    dynamic_shapes: object = None,
    *,
    micro_loss: str | None = None,
    batch_dims: object = None,
) -> Module:
    """Traces `loss_fn(model(*inputs), target)` and its gradients.

    The module's `main` takes the parameters, the buffers and the tensors among
    `inputs` and `target`. A call returns the loss, a gradient for each parameter,
    or None for a frozen or unused one, and the new buffers. A mapping as `inputs`
    holds keywords. `loss_fn` defaults to cross-entropy or, without a target, to the
    output's own loss. The model is not changed. An op without a mapping is left to
    PyTorch, and listed in `module.fallbacks`.

    `micro_batches` leave the results the whole batch's, unless `micro_loss="mean"`
    asks for the means of the parts'. `batch_dims` says where tensors hold the batch.

    `dynamic_shapes` is as in torch.export.export. A last entry, or the key "target",
    may describe the target; otherwise its dimensions follow the inputs'.
    """
    from graph_opt.pytorch.batch import Batch
    from graph_opt.pytorch.objective import against_target
    from graph_opt.pytorch.step import StepImporter

    parts, batch = MicroBatches(micro_batches, micro_loss), Batch(inputs, target)
    importer = StepImporter(
        model, batch, against_target(loss_fn), dynamic_shapes, parts
    )
    if batch_dims is not None:
        batch.set_dims(model, batch_dims)
    module = importer.module()
    module.fallbacks = importer.findings.fallbacks
    return module


def from_mindir(
    path: str | PathLike[str],
    micro_batches: int = 1,
    devices: int | None = None,
    *,
    micro_loss: str | None = None,
    rank: int | None = None,
) -> Module:
    """Imports a graph that MindSpore exported. MindSpore need not be installed.

    The module's `main` takes the weights, whose stored values and names are
    `module.weights` and `module.weight_names`, and then the graph's inputs. It
    returns the graph's outputs, and then the new value of each weight whose
    position is in `module.updated_weights`.

    With `micro_batches`, the graph must return a loss and its gradients, and a static
    batch becomes that many times its own. `micro_loss` is as in `from_torch`.
    `devices` is the number of ranks that the graph's collectives are among, if the
    file does not tell it, and `rank` the one that exported it.

    A RuntimeWarning lists the ops that stay opaque, and another any attributes
    that the user set and that are not imported.
    """
    from graph_opt.mindspore.importer import import_file

    imported = import_file(path, MicroBatches(micro_batches, micro_loss), devices, rank)
    for warning in imported.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return imported.module


def from_stablehlo(text: str | bytes) -> Module:
    """Imports StableHLO. Any form but generic text needs JAX to be installed."""
    from graph_opt.stablehlo import import_source

    return import_source(text)


def from_jax(fn: Callable[..., Any], *args: Any) -> Module:
    """Traces `fn(*args)` with JAX.

    The module's `main` takes all the leaves of `args`, and returns the leaves of the
    result, in the order of `jax.tree.leaves`.
    """
    from graph_opt.stablehlo import import_function

    return import_function(fn, args)
