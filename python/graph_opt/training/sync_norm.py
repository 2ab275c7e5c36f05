"""Traces `SyncBatchNorm` as plain sums over the rows, which become all ranks'."""

import math
from functools import partial
from typing import Any

import torch

from graph_opt._native import Error
from graph_opt.micro_batches import MicroBatches


def _track(norm: Any, mean: torch.Tensor, unbiased: torch.Tensor) -> None:
    norm.num_batches_tracked.add_(1)
    share = norm.momentum
    if share is None:
        share = 1 / norm.num_batches_tracked.to(mean.dtype)
    for running, new in (norm.running_mean, mean), (norm.running_var, unbiased):
        running.copy_(running * (1 - share) + new.detach().flatten() * share)


def _normalize(norm: Any, x: torch.Tensor) -> torch.Tensor:
    axes = [0, *range(2, x.dim())]
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    mean = wide.mean(axes, keepdim=True)
    centered = wide - mean
    variance = (centered * centered).mean(axes, keepdim=True)
    if norm.track_running_stats:
        count = wide.new_ones(()) * math.prod(x.shape[axis] for axis in axes)
        _track(norm, mean, variance * count / (count - 1))
    y = centered * torch.rsqrt(variance + norm.eps)
    if norm.weight is not None:
        y = y * norm.weight.view(mean.shape)
    if norm.bias is not None:
        y = y + norm.bias.view(mean.shape)
    return y.to(x.dtype)


def synchronize_norms(model: torch.nn.Module, parts: MicroBatches) -> None:
    """For a model that is lent to a trace, which takes the change back."""
    for name, norm in model.named_modules():
        if not (isinstance(norm, torch.nn.SyncBatchNorm) and norm.training):
            continue
        if parts.ranks == 1:
            vars(norm)["forward"] = partial(torch.nn.BatchNorm2d.forward, norm)
            continue
        if parts.count > 1 or parts.loss:
            raise Error(
                f"{name} is a SyncBatchNorm, which takes neither micro_batches nor "
                "micro_loss on a mesh"
            )
        if norm.process_group is not None and norm.process_group.size() != parts.ranks:
            raise Error(f"the process group of {name} must be the mesh's dp")
        vars(norm)["forward"] = partial(_normalize, norm)
