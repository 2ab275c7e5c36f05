"""Loads the model and example batch that graph-import's SOURCE names."""

import difflib
import os
import pkgutil
import sys
import zipfile
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from graph_opt._native import Error
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.objective import LossFunction
from graph_opt.pytorch.tracer import output_shape, silenced
from graph_opt.pytorch_runtime.tensors import DTYPES

_WITHOUT_AUXILIARY_HEADS = {"aux_logits": False, "init_weights": True}
_TORCHVISION_OPTIONS = {
    "googlenet": _WITHOUT_AUXILIARY_HEADS,
    "inception_v3": _WITHOUT_AUXILIARY_HEADS,
}


@dataclass
class Example:
    model: torch.nn.Module
    inputs: Any
    target: Any = None
    loss_fn: LossFunction | None = None


def _from_torchvision(
    name: str, batch_size: int, image_size: int, classes: int
) -> Example:
    from torchvision import models

    known = models.list_models(module=models)
    if name not in known:
        close = ", ".join(difflib.get_close_matches(name, known))
        hint = f"; the closest are {close}" if close else ""
        raise Error(f"torchvision has no classification model {name!r}{hint}")
    options: dict[str, object] = {**_TORCHVISION_OPTIONS.get(name, {})}
    if name.startswith("vit_"):
        options["image_size"] = image_size
    model = models.get_model(name, weights=None, num_classes=classes, **options)
    images = torch.randn(batch_size, 3, image_size, image_size)
    return Example(model, (images,), torch.randint(classes, (batch_size,)))


def _from_export(path: str) -> Example:
    with open(path, "rb") as file, silenced("torch.export"):
        try:
            program = torch.export.load(file)
        except (AssertionError, RuntimeError, zipfile.BadZipFile) as error:
            raise Error(
                f"{path} was not written by torch.export.save, is damaged, "
                f"or does not suit PyTorch {torch.__version__}"
            ) from error
    if program.example_inputs is None:
        raise Error(f"{path} holds no example inputs")
    args, kwargs = program.example_inputs
    return Example(program.module(), (*args, *kwargs.values()))


def _from_function(name: str) -> Example:
    sys.path.insert(0, os.getcwd())
    returned = pkgutil.resolve_name(name)()
    if not (
        isinstance(returned, tuple | list)
        and 2 <= len(returned) <= 4
        and isinstance(returned[0], torch.nn.Module)
    ):
        raise Error(f"{name} must return (model, inputs[, target[, loss_fn]])")
    return Example(*returned)


def _load(
    source: str, batch_size: int | None, image_size: int | None, classes: int | None
) -> Example:
    prefix, colon, name = source.partition(":")
    if colon and prefix == "torchvision":
        return _from_torchvision(
            name, batch_size or 16, image_size or 224, classes or 1000
        )
    if image_size or classes:
        raise Error("--image-size and --num-classes are only for torchvision models")
    if source.endswith(".pt2"):
        return _from_export(source)
    if colon:
        return _from_function(source)
    raise Error(f"{source} is not torchvision:NAME, FILE.pt2 or module:function")


def _random_labels(example: Example) -> torch.Tensor:
    shape = output_shape(example.model, Batch(example.inputs, None))
    if len(shape) < 2:
        raise Error(
            "without a target, the model must return (batch, classes, ...) scores"
        )
    return torch.randint(shape[1], (shape[0], *shape[2:]))


def _resize(example: Example, batch_size: int) -> None:
    """Drops or repeats the example's rows."""
    leaves = tree_leaves((example.inputs, example.target))
    if any(torch.is_tensor(x) and x.dim() and not len(x) for x in leaves):
        raise Error("the example batch is empty")
    example.inputs, example.target = tree_map_only(
        torch.Tensor,
        lambda x: x[torch.arange(batch_size) % len(x)] if x.dim() else x,
        (example.inputs, example.target),
    )


def _convert(example: Example, dtype: torch.dtype) -> None:
    example.model.to(dtype)
    if isinstance(example.loss_fn, torch.nn.Module):
        example.loss_fn.to(dtype)
    example.inputs, example.target = tree_map_only(
        torch.Tensor,
        lambda x: x.to(dtype) if x.is_floating_point() else x,
        (example.inputs, example.target),
    )


def load_example(
    source: str,
    batch_size: int | None,
    image_size: int | None,
    classes: int | None,
    element: str | None,
) -> Example:
    """The same arguments give the same initial values."""
    torch.manual_seed(0)
    try:
        example = _load(source, batch_size, image_size, classes)
    except Error:
        raise
    except Exception as error:
        raise Error(f"cannot load {source}: {type(error).__name__}: {error}") from error
    if example.target is None and example.loss_fn is None:
        example.target = _random_labels(example)
    if batch_size:
        _resize(example, batch_size)
    if element:
        _convert(example, DTYPES[element])
    return example


def serialize_arguments(model: torch.nn.Module, batch: Batch) -> bytes:
    """The step's arguments as a safetensors file, named by position."""
    from safetensors.torch import save

    arguments = [*model.parameters(), *model.buffers(), *batch.tensors.values()]
    # The format refuses tensors that share memory.
    return save(
        {
            str(index): tensor.detach().clone(memory_format=torch.contiguous_format)
            for index, tensor in enumerate(arguments)
        }
    )
