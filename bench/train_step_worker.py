"""Takes one side's whole steps for bench/train_step.py, in a process of its own.

Each line of input asks for a step, and gets a line of JSON in reply.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from typing import Any, TextIO

import torch
from step_worker import read_memory, start_watching_memory

import graph_opt

Batch = dict[str, torch.Tensor]
CHECKPOINTS = {
    "distilgpt2": "distilbert/distilgpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}


def own_loss(model: Any, **batch: torch.Tensor) -> Any:
    if "images" in batch:
        scores = model(batch["images"])
        return torch.nn.functional.cross_entropy(scores, batch["labels"])
    return model(**batch).loss


class Job:
    """`work` is a model's name, its rows, and its length or image size."""

    def __init__(self, work: str, side: str) -> None:
        name, rows, size = re.split("[:x](?=[0-9])", work)
        torch.manual_seed(0)
        self.clip = 1.0 if name in CHECKPOINTS else None
        self.model, self.batch = (self._text if self.clip else self._images)(
            name, int(rows), int(size)
        )
        if side in ("eager", "inductor") and not self.clip:
            self.model.to(memory_format=torch.channels_last)
            images = self.batch["images"]
            self.batch["images"] = images.to(memory_format=torch.channels_last)
        parameters, fused = self.model.train().parameters(), side != "inductor"
        self.optimizer: Any = (
            torch.optim.AdamW(parameters, lr=1e-5, fused=fused)
            if self.clip
            else torch.optim.SGD(parameters, lr=1e-3, momentum=0.9, fused=fused)
        )

    @staticmethod
    def _text(name: str, rows: int, length: int) -> tuple[Any, Batch]:
        from transformers import AutoModelForCausalLM

        model = AutoModelForCausalLM.from_pretrained(CHECKPOINTS[name], dtype="float32")
        # Each row is a tenth shorter than the one before.
        mask = torch.arange(length) < length * (1 - torch.arange(rows)[:, None] / 10)
        tokens = torch.randint(model.config.vocab_size, mask.shape) * mask
        labels = tokens.masked_fill(~mask, -100)
        batch = {"input_ids": tokens, "attention_mask": mask.long(), "labels": labels}
        # Weights that are still mapped from their file would count as growth.
        for parameter in model.parameters():
            parameter.data = parameter.data.clone()
        return model, batch

    @staticmethod
    def _images(name: str, rows: int, size: int) -> tuple[Any, Batch]:
        import torchvision

        images = torch.randn(rows, 3, size, size)
        batch = {"images": images, "labels": torch.randint(1000, (rows,))}
        return torchvision.models.get_model(name), batch

    def ours(self, memory_limit: int | None) -> graph_opt.TrainStep:
        return graph_opt.TrainStep(
            self.model,
            self.optimizer,
            own_loss,
            clip_grad_norm=self.clip,
            memory_limit=memory_limit,
        )

    def pytorch(self, is_compiled: bool) -> Callable[..., Any]:
        def update() -> None:
            if self.clip:
                torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.clip)
            self.optimizer.step()

        forward = torch.compile(own_loss) if is_compiled else own_loss
        finish = torch.compile(update) if is_compiled else update

        def step(**batch: torch.Tensor) -> Any:
            loss = forward(self.model, **batch)
            loss.backward()
            finish()
            self.optimizer.zero_grad()
            return loss.detach()

        return step

    def least_limit(self) -> int:
        try:
            self.ours(0)(**self.batch)
        except graph_opt.Error as error:
            return max(map(int, re.findall(r"\b\d+\b", str(error))))
        return 0

    def count_state(self) -> int:
        states = self.optimizer.state.values()
        return sum(x.nbytes for state in states for x in state.values())


def open_replies() -> TextIO:
    # Whatever a library prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    return replies


def serve(job: Job, step: Callable[..., Any], replies: TextIO) -> None:
    baseline = start_watching_memory()
    for number, _ in enumerate(sys.stdin):
        before, start = read_memory("VmRSS"), time.perf_counter()
        loss = float(step(**job.batch))
        reply = {
            "seconds": time.perf_counter() - start,
            "loss": loss,
            "resident": read_memory("VmHWM") - baseline - job.count_state(),
            "peak": read_memory("VmHWM"),
            "before": before,
            "planned": getattr(step, "peak_bytes", 0),
            "gradients": sum(x.nbytes for x in job.model.parameters()),
        }
        if number == 0 and "MALLOC_MMAP_MAX_" not in os.environ:
            start_watching_memory()
        print(json.dumps(reply), file=replies)


def main() -> None:
    work, side, limit = sys.argv[1:]
    replies = open_replies()
    job = Job(work, side)
    if side == "least":
        print(json.dumps({"planned": job.least_limit()}), file=replies)
        return
    if side == "checkpointed":
        job.model.gradient_checkpointing_enable()
    is_ours = side not in ("eager", "inductor")
    step = job.ours(int(limit) or None) if is_ours else job.pytorch(side == "inductor")
    serve(job, step, replies)


if __name__ == "__main__":
    main()
