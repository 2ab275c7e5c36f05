"""Runs a step that ends with the optimizer's update."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.optim import Optimizer

from graph_opt._native import Module
from graph_opt.compiled import CompiledModule
from graph_opt.interrupts import deferred_interrupts
from graph_opt.training.hyperparameters import Hyperparameters
from graph_opt.training.loss_scale import LossScale
from graph_opt.training.rules import Rule
from graph_opt.training.shards import (
    device_before_cut,
    from_part,
    mixing_whole_tensors,
    own_part,
)


@dataclass
class Settings:
    """What all plans for one optimizer share."""

    optimizer: Any
    parameters: Sequence[torch.Tensor]
    max_norm: float | None
    scaling: LossScale | None
    grad_norm: torch.Tensor | None = None

    @property
    def device(self) -> torch.device:
        return device_before_cut(self.parameters[0]) or self.parameters[0].device


@dataclass(frozen=True)
class TrainedGroup:
    """The parameters of one of the optimizer's groups that have a gradient."""

    index: int
    rule: Rule
    numbers: Sequence[int]

    def __str__(self) -> str:
        return ":".join(map(str, (self.rule, *self.numbers)))


@dataclass
class _Results:
    # The loss and the step's further outputs.
    outputs: list[torch.Tensor]
    gradients: dict[int, torch.Tensor]
    is_finite: torch.Tensor | None

    def has_stepped(self, program: CompiledModule) -> bool:
        """Waits for a GPU, and raises if the call met bad data there."""
        program.wait()
        return self.is_finite is None or bool(self.is_finite)


class Plan(ABC):
    """`module` is the whole step. `run` takes its compiled form."""

    def __init__(
        self,
        settings: Settings,
        step: Module,
        groups: Sequence[TrainedGroup],
        options: Sequence[str],
    ) -> None:
        self._settings, self._groups = settings, groups
        self._table: Hyperparameters | None = None
        if groups:
            options = [*options, f"groups={','.join(map(str, groups))}"]
        self.module = copy.copy(step)
        self.module.run_passes(f"attach-optimizer{{{' '.join(options)}}}")
        marks = zip(*self.module._result_marks(), strict=True)
        self._gradient_of = [of for of, updates in marks if updates is None]
        # Of the gradients that the program returns, and so does not count itself.
        self.result_bytes = sum(
            own_part(settings.parameters[of]).nbytes
            for of in self._gradient_of
            if of is not None and not settings.parameters[of].is_meta
        )

    def run(
        self, program: CompiledModule, arguments: Sequence[torch.Tensor]
    ) -> list[torch.Tensor]:
        """Updates in place, and returns the loss and the step's further outputs."""
        with deferred_interrupts():
            outputs = self._step(program, list(arguments))
            # A scheduler warns if it is stepped before this is set.
            self._settings.optimizer._opt_called = True
        return outputs

    @abstractmethod
    def _step(
        self, program: CompiledModule, inputs: list[torch.Tensor]
    ) -> list[torch.Tensor]: ...

    def _store(
        self, rows: Sequence[Sequence[float | torch.Tensor]]
    ) -> tuple[Hyperparameters, list[torch.Tensor], list[torch.Tensor]]:
        """The table, the rows in it, and the arguments that follow all groups'."""
        settings, device = self._settings, self._settings.device
        if self._table is None or self._table.device != device:
            self._table = Hyperparameters(len(rows) + 1, device)
        *stored, limit = self._table.store([*rows, [settings.max_norm or 0]])
        last = [] if settings.max_norm is None else [limit[0]]
        if settings.scaling:
            last.append(settings.scaling.streak)
        return self._table, stored, last

    def _call(self, program: CompiledModule, inputs: list[torch.Tensor]) -> _Results:
        settings = self._settings
        marked = list(zip(self._gradient_of, program.in_place(*inputs), strict=True))
        outputs = [value for of, value in marked if of is None]
        is_finite = outputs.pop() if settings.scaling else None
        if settings.max_norm is not None:
            settings.grad_norm = outputs.pop()
        gradients = {of: value for of, value in marked if of is not None}
        return _Results(outputs, gradients, is_finite)


def _to_channels_last(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.detach().permute(0, 2, 3, 1)


class CompiledUpdatePlan(Plan):
    """For PyTorch's SGD and Adam, whose update is in the program."""

    def __init__(
        self,
        settings: Settings,
        step: Module,
        groups: Sequence[TrainedGroup],
        options: Sequence[str],
    ) -> None:
        # As row-major tensors, these would be copied there and back on each call.
        self._channels_last = {
            number
            for group in groups
            for number in group.numbers
            if not (parameter := own_part(settings.parameters[number])).is_contiguous()
            and parameter.is_contiguous(memory_format=torch.channels_last)
        }
        if self._channels_last:
            listed = ",".join(map(str, sorted(self._channels_last)))
            options = [*options, f"channels-last={listed}"]
        super().__init__(settings, step, groups, options)

    def _step(
        self, program: CompiledModule, inputs: list[torch.Tensor]
    ) -> list[torch.Tensor]:
        def step(*_: object, **__: object) -> list[torch.Tensor]:
            return self._update(program, inputs)

        hooked: Callable[[Any], list[torch.Tensor]] = Optimizer.profile_hook_step(step)
        return hooked(self._settings.optimizer)

    def _update(
        self, program: CompiledModule, inputs: list[torch.Tensor]
    ) -> list[torch.Tensor]:
        # `load_state_dict` replaces the optimizer's groups and its state.
        optimizer, parameters = self._settings.optimizer, self._settings.parameters
        table, rows, last = self._store(
            [
                group.rule.read_hyperparameters(optimizer.param_groups[group.index])
                for group in self._groups
            ]
        )
        # The optimizer gets new state only once the step has happened.
        fresh: list[tuple[torch.Tensor, str, torch.Tensor]] = []
        for group, row in zip(self._groups, rows, strict=True):
            inputs.append(row)
            keys = group.rule.state_keys
            for number in group.numbers:
                parameter, made = parameters[number], len(fresh)
                state = optimizer.state.get(parameter, {})
                is_permuted = number in self._channels_last
                for key in keys:
                    value = state.get(key)
                    if key == "step":
                        usable = _as_step(value, table.device)
                    else:
                        usable = torch.zeros_like(parameter) if value is None else value
                    if usable is not value:
                        fresh.append((parameter, key, usable))
                    if is_permuted and key != "step":
                        usable = _to_channels_last(usable)
                    inputs.append(own_part(usable))
                if group.rule.name == "momentum":
                    inputs.append(table.yes if len(fresh) > made else table.no)
                if is_permuted:
                    inputs[number] = _to_channels_last(inputs[number])
        results = self._call(program, inputs + last)
        if fresh and results.has_stepped(program):
            for parameter, key, value in fresh:
                optimizer.state[parameter][key] = value
        return results.outputs


def _as_step(count: Any, device: torch.device) -> torch.Tensor:
    """Only on the device can a count follow an update that is skipped there."""
    if isinstance(count, torch.Tensor):
        # Another rank of a pipeline counts for that parameter.
        if count.is_meta:
            return _as_step(None, device)
        if count.dtype is torch.float32 and count.device == device:
            return count
        return count.to(device, torch.float32)
    return torch.tensor(count or 0, dtype=torch.float32, device=device)


class OwnStepPlan(Plan):
    """For any other optimizer, which is lent the gradients for its own `step`."""

    def _step(
        self, program: CompiledModule, inputs: list[torch.Tensor]
    ) -> list[torch.Tensor]:
        results = self._call(program, inputs + self._store([])[2])
        if not results.has_stepped(program):
            return results.outputs
        parameters = self._settings.parameters
        own = [parameter.grad for parameter in parameters]
        try:
            for number, parameter in enumerate(parameters):
                gradient = None if parameter.is_meta else results.gradients.get(number)
                # Fused optimizers need the parameter's layout, as autograd gives it.
                if gradient is not None and not own_part(parameter).is_contiguous():
                    gradient = torch.empty_like(own_part(parameter)).copy_(gradient)
                parameter.grad = (
                    None if gradient is None else from_part(gradient, parameter)
                )
            with mixing_whole_tensors(parameters):
                self._settings.optimizer.step()
        finally:
            for parameter, gradient in zip(parameters, own, strict=True):
                parameter.grad = gradient
        return results.outputs
