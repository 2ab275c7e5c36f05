"""What a traced step computes from a model and a batch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import cross_entropy

from graph_opt._native import Error
from graph_opt.pytorch.batch import Call

LossFunction = Callable[[Any, Any], torch.Tensor]


@dataclass(frozen=True)
class Objective:
    # From the model, what runs its forward pass, and the call. It gives the loss, or
    # a tuple that starts with it.
    compute: Callable[[torch.nn.Module, Callable[..., Any], Call], Any]
    # The user's own function, which `compute` calls.
    loss_fn: Callable[..., Any] | None
    autocast: torch.dtype | None = None
    has_gradients: bool = True
    # Whether a scalar argument after the buffers multiplies the gradients.
    takes_scale: bool = False
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    # For a caller that keeps the model. Tensors from outside it are then arguments,
    # not constants, and a buffer that does not change has no result.
    is_live: bool = False


def own_loss(output: Any) -> Any:
    """The loss that a model has computed itself."""
    if isinstance(output, Mapping):
        loss = output.get("loss")
    else:
        loss = getattr(output, "loss", output)
    if loss is None:
        raise Error("the model's output has no loss; pass it labels, or give a loss_fn")
    return loss


def against_target(loss_fn: LossFunction | None) -> Objective:
    """`loss_fn(model(inputs), target)`."""

    def compute(_model: object, forward: Callable[..., Any], call: Call) -> Any:
        output = forward(*call.inputs, **call.keywords)
        if loss_fn is not None:
            return (loss_fn(output, call.target),)
        if call.target is None:
            return (own_loss(output),)
        is_named = isinstance(output, Mapping) and "logits" in output
        return cross_entropy(output["logits"] if is_named else output, call.target)

    return Objective(compute, loss_fn)
