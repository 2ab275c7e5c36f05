"""Has the passes split a step's weights as the model's parameters are split."""

import copy
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import torch

from graph_opt._native import Module
from graph_opt.compiled import BEFORE_PARTITIONING, BINDING
from graph_opt.training.job import Job
from graph_opt.training.shards import own_part, splits_of


class Splitting:
    def __init__(
        self,
        parameters: Sequence[torch.Tensor],
        job: Job,
        strategies: Mapping[str, Any],
    ) -> None:
        self._parameters, self._job, self._strategies = parameters, job, strategies
        self._splits = list(map(splits_of, parameters))
        # The largest come last: they are whole at the peak in any case.
        self._gathered = sorted(
            (number for number, splits in enumerate(self._splits) if "dp" in splits),
            key=lambda number: parameters[number].numel(),
        )

    def count_brief(self, present: int, excess: int) -> int:
        """How many brief weights hold `excess` bytes less than `present` ones."""
        others = (self._parameters[number] for number in self._gathered[present:])
        # The sum of a weight's gradients is whole too.
        savings = (
            own_part(x).nbytes
            * (self._job.dp * (1 + x.requires_grad) - x.requires_grad)
            for x in others
        )
        too_few = sum(saved < excess for saved in accumulate(savings))
        left = len(self._gathered) - present
        # Beside brief weights, a whole one costs about twice this estimate.
        most = left - left // 4 if present else left
        return present + min(too_few + 1, most)

    def apply(self, whole: Module, brief: int) -> Module:
        """`brief` of the gathered weights are whole only while an op reads them."""
        if not self._gathered and self._job.tp == 1:
            return whole
        module = copy.copy(whole)
        if self._gathered:
            dims = ",".join(str(splits.get("dp", -1)) for splits in self._splits)
            listed = ",".join(map(str, self._gathered[:brief]))
            module.run_passes(
                f"shard-weights{{dims={dims} {f'brief={listed}' * bool(brief)}}}"
            )
        if self._job.tp > 1:
            self._partition(module)
        return module

    def _partition(self, module: Module) -> None:
        layouts = {
            f"@main/argument/{number}": [
                "tp" if dim == splits["tp"] else None
                for dim in range(self._parameters[number].dim())
            ]
            for number, splits in enumerate(self._splits)
            if "tp" in splits
        }
        job = self._job
        module.run_passes(f"{BINDING},{BEFORE_PARTITIONING}")
        module.shard(
            {**layouts, **self._strategies}, devices=job.dp, mesh={"tp": job.tp}
        )
        module.run_passes(f"step-parallel{{within-ranks devices={job.tp}}}")
