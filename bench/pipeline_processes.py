"""Trains a Llama as a pipeline, beside torch.distributed.pipelining.

Run it under `torchrun --nproc-per-node=2`. Each process takes one thread.
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist
import transformers
from pipeline_simulated import simulate
from torch.distributed import pipelining
from torch.distributed.device_mesh import init_device_mesh

import graph_opt

LAYERS, VOCABULARY, LENGTH, ROUNDS = 8, 4096, 128, 3
# Each schedule's class, and the stages of ranks 0 and 1.
PEERS: dict[str, tuple[Any, list[list[int]]]] = {
    "GPipe": (pipelining.ScheduleGPipe, [[0], [1]]),
    "1F1B": (pipelining.Schedule1F1B, [[0], [1]]),
    "Interleaved1F1B": (pipelining.ScheduleInterleaved1F1B, [[0, 2], [1, 3]]),
    "InterleavedZeroBubble": (
        pipelining.ScheduleInterleavedZeroBubble,
        [[0, 2], [1, 3]],
    ),
    "ZBVZeroBubble": (pipelining.ScheduleZBVZeroBubble, [[0, 3], [1, 2]]),
}


def make_model() -> Any:
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=384,
        intermediate_size=1024,
        num_hidden_layers=LAYERS,
        num_attention_heads=6,
        use_cache=False,
    )
    model_class: Any = transformers.LlamaForCausalLM
    return model_class(config).train()


class Stage(torch.nn.Module):
    def __init__(self, model: Any, number: int, count: int) -> None:
        super().__init__()
        inner, each = model.model, LAYERS // count
        nothing = torch.nn.Identity()
        self.first = inner.embed_tokens if number == 0 else nothing
        self.layers = inner.layers[number * each : (number + 1) * each]
        head = torch.nn.Sequential(inner.norm, model.lm_head)
        self.last = head if number == count - 1 else nothing
        self.rotation = inner.rotary_emb(torch.zeros(1), torch.arange(LENGTH)[None])

    def forward(self, x: torch.Tensor) -> Any:
        x = self.first(x)
        for layer in self.layers:
            x = layer(x, position_embeddings=self.rotation)
        return self.last(x)


def make_peer(name: str, tokens: torch.Tensor, parts: int) -> Callable[[], object]:
    kind, owned = PEERS[name]
    model, count, own = make_model(), 2 * len(owned[0]), owned[dist.get_rank()]
    modules = torch.nn.ModuleList(Stage(model, number, count) for number in own)
    stages = [
        pipelining.PipelineStage(module, number, count, torch.device("cpu"))
        for module, number in zip(modules, own, strict=True)
    ]

    def loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())

    schedule = kind(stages if count > 2 else stages[0], parts, loss_fn=loss)
    optimizer = torch.optim.AdamW(modules.parameters(), lr=1e-5, fused=True)
    labels = tokens.roll(-1, 1) if count - 1 in own else None

    def step() -> None:
        schedule.step(*[tokens][: 0 in own], target=labels, return_outputs=False)
        optimizer.step()
        optimizer.zero_grad()

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--micro-batches", type=int, default=4)
    parser.add_argument("--machine", help="the figures for the simulator")
    options = parser.parse_args()
    torch.set_num_threads(1)
    mesh = init_device_mesh("cpu", (2,), mesh_dim_names=("pp",))
    parts, model = options.micro_batches, make_model()
    tokens = torch.randint(VOCABULARY, (2 * parts, LENGTH))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
    ours = graph_opt.TrainStep(model, optimizer, micro_batches=parts, mesh=mesh)
    steps = {name: make_peer(name, tokens, parts) for name in PEERS}
    steps["graph-opt"] = lambda: ours(input_ids=tokens, labels=tokens)
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(1 + ROUNDS):
        for name, step in steps.items():
            dist.barrier()
            began = time.perf_counter()
            step()
            dist.barrier()
            times[name].append(time.perf_counter() - began)
    if dist.get_rank() == 0:
        for name, each in times.items():
            print(f"{name}: {statistics.median(each[1:]) * 1e3:.0f} ms")
        if options.machine and (module := copy.copy(ours.module)):
            module.run_passes("graph-optimize")
            figures = simulate(module, f"machine={options.machine}")["otherData"]
            print(f"simulated: {figures['step'] * 1e3:.0f} ms")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
