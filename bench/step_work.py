"""The training step that every side of the benchmark takes."""

import sys
from dataclasses import dataclass
from pathlib import Path

import torch
import torchvision

from graph_opt.pytorch.sources import Example, load_example

Results = list[torch.Tensor]


@dataclass(frozen=True)
class Work:
    model: str
    batch_size: int
    # An image's height and width, or a text's length.
    size: int
    micro_batches: int = 1
    autocast: bool = False
    # Whether a step goes on to the optimizer's update.
    updates: bool = False

    @property
    def clip(self) -> float | None:
        return 1.0 if self.model == "gpt2" else None

    def make_optimizer(self, model: torch.nn.Module) -> torch.optim.Optimizer:
        if self.model == "gpt2":
            return torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)
        return torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9, fused=True)

    def load(self) -> Example:
        """The same values in every process."""
        if self.model == "gpt2":
            return self._load_decoder()
        source = f"torchvision:{self.model}"
        example = load_example(source, self.batch_size, self.size, None, None)
        # Without randomness, and with damped residual branches, results can be
        # compared. Neither changes the work.
        for module in example.model.modules():
            if isinstance(module, torch.nn.Dropout | torchvision.ops.StochasticDepth):
                module.p = 0.0
            elif isinstance(module, torchvision.models.resnet.Bottleneck):
                torch.nn.init.constant_(module.bn3.weight, 0.1)
        return example

    def _load_decoder(self) -> Example:
        sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "python"))
        import decoder

        torch.manual_seed(0)
        model = decoder.Decoder(**decoder.GPT2_SMALL)
        batch = decoder.token_batch(model, self.batch_size, self.size)
        return Example(model, batch[0], batch[1], decoder.next_token_loss)

    def take_step(self, example: Example) -> Results:
        """The loss and the gradients, as a training loop gets them."""
        model, parts = example.model, self.micro_batches
        loss_fn = example.loss_fn or torch.nn.functional.cross_entropy
        losses = []
        model.zero_grad()
        for x, y in zip(
            example.inputs[0].chunk(parts), example.target.chunk(parts), strict=True
        ):
            with torch.autocast("cpu", enabled=self.autocast):
                loss = loss_fn(model(x), y) / parts
            loss.backward()
            losses.append(loss.detach())
        gradients = (
            torch.zeros_like(p) if p.grad is None else p.grad
            for p in model.parameters()
        )
        return [torch.stack(losses).sum(), *gradients]


def list_moments(optimizer: torch.optim.Optimizer) -> Results:
    """After one step, each is a multiple of its parameter's gradient."""
    states = (optimizer.state[x] for x in optimizer.param_groups[0]["params"])
    return [state.get("exp_avg", state.get("momentum_buffer")) for state in states]
