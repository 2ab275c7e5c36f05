"""Runs recorded graphs through the calling layers of torch.compile and TrainStep."""

import ctypes
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from torch import Tensor
from torch.optim import Optimizer
from training import Training

from graph_opt import _native
from graph_opt.compiled import CompiledModule
from graph_opt.pytorch import pytorch_op  # noqa: F401 (it registers itself)
from graph_opt.pytorch.backend.calling import CompiledGraph, Convention
from graph_opt.training.update import Update


class Replay:
    def __init__(self, runtime: ctypes.CDLL, folder: Path, name: str) -> None:
        plan = json.loads((folder / f"{name}.json").read_text())
        stand_in: Any = _native
        self._order: list[int] = plan["order"]
        self._forward, self._backward = (
            CompiledGraph(
                CompiledModule(stand_in.Program(runtime, folder / f"{name}-{role}.so")),
                Convention.from_json(plan[role]),
            )
            for role in ("forward", "backward")
        )

    def step(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The loss, and the gradient of each input."""
        loss, *saved = self._forward(*(inputs[i].detach() for i in self._order))
        gradients = self._backward(*saved, loss.new_ones(()))
        return [loss, *(gradients[self._order.index(i)] for i in range(len(inputs)))]


def replay_training(
    runtime: ctypes.CDLL, library: Path, work: Training, optimizer: Optimizer
) -> Callable[[], Tensor]:
    stand_in: Any = _native
    marks = json.loads(library.with_suffix(".json").read_text())
    parameters = list(work.model.parameters())
    plan = Update(optimizer, parameters, work.clip).attach(stand_in.Module(*marks))
    program = CompiledModule(stand_in.Program(runtime, library))
    arguments = [*parameters, *work.model.buffers(), work.inputs, work.labels]
    return lambda: plan.run(program, arguments)[0]
