"""A model with its batch and its optimizer, and PyTorch's whole step on them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import decoder
import torch
from torch import Tensor, nn

# The program that check.py trains with.
NAME = "training"


@dataclass(frozen=True)
class Training:
    title: str
    model: nn.Module
    inputs: Tensor
    labels: Tensor
    loss: Callable[[Tensor, Tensor], Tensor]
    # With it the optimizer is AdamW, and otherwise SGD with momentum.
    clip: float | None
    # The least time of torch.compile over ours.
    target: float = 1.0

    def copy_to(self, device: str, dtype: torch.dtype | None = None) -> Self:
        model: Any = copy.deepcopy(self.model)
        model.to(device, dtype, memory_format=torch.channels_last)
        inputs = self.inputs.to(
            device, dtype if self.inputs.is_floating_point() else None
        )
        return replace(self, model=model, inputs=inputs, labels=self.labels.to(device))

    def make_optimizer(self, fused: bool = True) -> torch.optim.Optimizer:
        parameters = self.model.parameters()
        if self.clip:
            return torch.optim.AdamW(parameters, lr=1e-4, eps=1e-6, fused=fused)
        return torch.optim.SGD(parameters, lr=1e-3, momentum=0.9, fused=fused)

    def step_in_torch(
        self, optimizer: torch.optim.Optimizer, **compiling: Any
    ) -> Callable[[], Tensor]:
        def find_loss(inputs: Tensor, labels: Tensor) -> Tensor:
            return self.loss(self.model(inputs), labels)

        forward = torch.compile(find_loss, **compiling) if compiling else find_loss

        def step() -> Tensor:
            loss = forward(self.inputs, self.labels)
            torch.autograd.backward(loss)
            if self.clip:
                nn.utils.clip_grad_norm_(self.model.parameters(), self.clip)
            optimizer.step()
            optimizer.zero_grad()
            return loss.detach()

        return step


def list_moments(optimizer: torch.optim.Optimizer) -> list[Tensor]:
    """After one step, each is a multiple of its parameter's gradient."""
    states = (optimizer.state[x] for x in optimizer.param_groups[0]["params"])
    return [s.get("exp_avg", s.get("momentum_buffer")).clone() for s in states]


def make_small() -> Training:
    torch.manual_seed(0)
    model = decoder.Decoder(layers=1, width=32, heads=2, vocabulary=97, context=16)
    (tokens,), labels = decoder.token_batch(model, 3, 16)
    labels[1:, 11:] = -100
    loss = decoder.next_token_loss
    return Training("A decoder", model.double(), tokens, labels, loss, clip=0.1)
