"""Has the passes cut a step into stages, and write this rank's part of it."""

import copy
import json
from collections.abc import Collection, Sequence

import torch
from torch.optim.optimizer import _global_optimizer_pre_hooks

from graph_opt._native import Error, Module
from graph_opt.compiled import BEFORE_PARTITIONING, BINDING, CompiledModule
from graph_opt.pytorch.batch import Batch
from graph_opt.training.job import Job

Stages = int | Sequence[str] | None


def check_call(batch: Batch, optimizer: torch.optim.Optimizer | None) -> None:
    for name in (name for name, x in batch.tensors.items() if x.is_meta):
        raise Error(
            f"{name} is on the meta device, where a pipeline puts other ranks' "
            "parameters; move the batch to the mesh's device, not the model's"
        )
    if optimizer is None:
        return
    has_hooks = optimizer._optimizer_step_pre_hooks or _global_optimizer_pre_hooks
    if has_hooks or not type(optimizer).step.__module__.startswith("torch.optim"):
        raise Error(
            f"{'a hook before ' * bool(has_hooks)}{type(optimizer).__name__}.step "
            "would see only one rank's gradients; a pipeline takes the optimizers of "
            "torch.optim, and clips with clip_grad_norm"
        )


class Pipeline:
    """The first cut decides which stage holds each parameter. Later ones keep that."""

    def __init__(self, job: Job, stages: Stages, schedule: str | None) -> None:
        is_names = isinstance(stages, list | tuple) and all(
            isinstance(name, str) for name in stages
        )
        if not (stages is None or is_names or (type(stages) is int and stages > 0)):
            raise Error(
                f"stages must be a count or a list of modules' names, not {stages!r}"
            )
        if not isinstance(schedule, str | None):
            raise Error(f"schedule must be a name, not {schedule!r}")
        if job.pp == 1 and (stages is not None or schedule is not None):
            raise Error('stages and schedule need a mesh with several ranks in "pp"')
        marks = {"pipeline": job.pp, "cut": stages, "schedule": schedule}
        self._marks = {key: x for key, x in marks.items() if x is not None}
        self._job = job
        self._holders: list[int] = []

    def mark(self, step: Module) -> Module:
        """Before it is partitioned."""
        if self._job.pp == 1:
            return step
        module = copy.copy(step)
        module.set_strategies(json.dumps({"version": 1, **self._marks}).encode())
        return module

    def cut(self, module: Module, parameters: int, memory_limit: int | None) -> Module:
        """Changes what has come of a marked step."""
        if self._job.pp == 1:
            return module
        holders = (self._holders + [-1] * parameters)[:parameters]
        limit = "" if memory_limit is None else f" memory-limit={memory_limit}"
        module.run_passes(
            f"{BINDING},{BEFORE_PARTITIONING},"
            f"split-stages{{holders={','.join(map(str, holders))}{limit}}}"
        )
        self._holders = module._list_mark("graph.holders")[:parameters]
        return module

    def select(self, cut: Module) -> tuple[Module, set[int]]:
        """This rank's program, and the arguments that other ranks hold."""
        if self._job.pp == 1:
            return cut, set()
        module = copy.copy(cut)
        module.run_passes(f"schedule-pipeline{{rank={self._job.pipeline_rank}}}")
        return module, set(module._list_mark("graph.foreign"))


class StageProgram(CompiledModule):
    """Takes an empty tensor in place of each argument that another rank holds."""

    def __init__(
        self, whole: CompiledModule, foreign: Collection[int], device: torch.device
    ) -> None:
        vars(self).update(vars(whole))
        self._foreign, self._device = foreign, device

    def _leave_out(self, inputs: Sequence[object]) -> list[object]:
        return [
            torch.empty(0, dtype=x.dtype, device=self._device)
            if number in self._foreign and isinstance(x, torch.Tensor)
            else x
            for number, x in enumerate(inputs)
        ]

    def __call__(self, *inputs: object) -> tuple[torch.Tensor, ...]:
        return super().__call__(*self._leave_out(inputs))

    def in_place(self, *inputs: object) -> tuple[torch.Tensor, ...]:
        return super().in_place(*self._leave_out(inputs))
