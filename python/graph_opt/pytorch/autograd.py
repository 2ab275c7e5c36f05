"""Runs the backward pass of a loss that is being traced."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd.function import BackwardCFunction


def list_steps(loss: torch.Tensor) -> list[Any]:
    """The nodes of autograd's graph."""
    steps, seen = [loss.grad_fn], {None, loss.grad_fn}
    for step in filter(None, steps):  # The list grows.
        for following, _ in step.next_functions:
            if following not in seen:
                seen.add(following)
                steps.append(following)
    return list(filter(None, steps))


def differentiate(
    loss: torch.Tensor, parameters: Sequence[torch.Tensor], slope: torch.Tensor
) -> Sequence[torch.Tensor | None]:
    """The parameters' gradients, with None for those that the loss does not use."""
    # Autocast would narrow even the gradient of a layer that has turned it off.
    with torch.autocast("cpu", enabled=False):
        return _run_backward(loss, parameters, slope)


def _run_backward(
    loss: torch.Tensor, parameters: Sequence[torch.Tensor], slope: torch.Tensor
) -> Sequence[torch.Tensor | None]:
    steps = list_steps(loss)
    if not any(isinstance(step, BackwardCFunction) for step in steps):
        return torch.autograd.grad(loss, parameters, slope, allow_unused=True)
    # A custom function may run a backward pass of its own, as reentrant checkpointing
    # does. The gradients of the parameters inside it arrive only in `.grad`.
    leaves = {step.variable: step.variable.grad for step in steps if _is_leaf(step)}
    try:
        for leaf in leaves:
            leaf.grad = None
        torch.autograd.backward(loss, slope)
        return [parameter.grad for parameter in parameters]
    finally:
        for leaf, earlier in leaves.items():
            leaf.grad = earlier


def _is_leaf(step: Any) -> bool:
    return bool(step.name() == "torch::autograd::AccumulateGrad")
