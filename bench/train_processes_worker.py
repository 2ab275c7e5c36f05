"""One rank of one side of bench/train_processes.py. It serves as train_step_worker."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import fully_shard
from train_step_worker import Job, open_replies, serve

import graph_opt
from graph_opt import compiled

MICRO_BATCHES = 4


def pytorch(job: Job, mesh: DeviceMesh, side: str) -> Callable[..., Any]:
    model, is_sharded = job.model, side != "ddp"
    if is_sharded:
        for module in (*model.model.layers, model):
            fully_shard(
                module,
                mesh=mesh,
                reshard_after_forward=None if side == "fsdp-defaults" else False,
            )
    else:
        model = torch.nn.parallel.DistributedDataParallel(
            model, gradient_as_bucket_view=True
        )
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)

    def step(**batch: torch.Tensor) -> Any:
        total = 0
        for part in range(MICRO_BATCHES):
            is_last = part == MICRO_BATCHES - 1
            if side == "fsdp":
                model.set_requires_gradient_sync(is_last)
                model.set_reshard_after_backward(is_last)
            rows = {name: x.chunk(MICRO_BATCHES)[part] for name, x in batch.items()}
            with nullcontext() if is_sharded or is_last else model.no_sync():
                loss = model(**rows).loss / MICRO_BATCHES
                loss.backward()
            total += loss.detach()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return total

    return step


def main() -> None:
    work, side, store, rank, limit = sys.argv[1:]
    replies = open_replies()
    dist.init_process_group("gloo", store, world_size=2, rank=int(rank))
    mesh = init_device_mesh("cpu", (2,), mesh_dim_names=("dp",))
    job = Job(work, side)
    if side == "closed":
        compiled._OPTIMIZATION += "{skip=begin-end-overlap-inline}"
    if side in ("ddp", "fsdp", "fsdp-defaults"):
        step = pytorch(job, mesh, side)
    else:
        step = graph_opt.TrainStep(
            job.model,
            job.optimizer,
            micro_batches=MICRO_BATCHES,
            clip_grad_norm=1.0,
            mesh=mesh,
            shard_optimizer=side != "replicated",
            memory_limit=int(limit) or None,
        )
    serve(job, step, replies)


if __name__ == "__main__":
    main()
