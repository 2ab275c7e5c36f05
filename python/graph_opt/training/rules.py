"""Which of --attach-optimizer's rules an optimizer's groups follow."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.optim import SGD, Adam, Optimizer, SparseAdam

from graph_opt._native import Error

Group = Mapping[str, Any]

_TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep
_SETTINGS = {
    "sgd": ("lr", "weight_decay"),
    "momentum": ("lr", "momentum", "dampening", "weight_decay"),
}
MOST_HYPERPARAMETERS = 5


@dataclass(frozen=True)
class Rule:
    name: str
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "+".join((self.name, *self.flags))

    @property
    def state_keys(self) -> tuple[str, ...]:
        """Of `optimizer.state`, in the order of the program's arguments."""
        if self.name == "adam":
            maximum = ("max_exp_avg_sq",) if "amsgrad" in self.flags else ()
            return "step", "exp_avg", "exp_avg_sq", *maximum
        return ("momentum_buffer",) if self.name == "momentum" else ()

    def read_hyperparameters(self, group: Group) -> list[float | torch.Tensor]:
        if self.name == "adam":
            return [group["lr"], *group["betas"], group["eps"], group["weight_decay"]]
        return [group[key] for key in _SETTINGS[self.name]]


def check_supported(optimizer: object) -> None:
    name = type(optimizer).__name__
    if not isinstance(optimizer, Optimizer):
        raise Error(f"the optimizer must be a torch.optim.Optimizer, not {name}")
    if not hasattr(optimizer, "_optimizer_step_pre_hooks"):
        raise Error(f"{name} only wraps an optimizer; pass the one inside it")
    if isinstance(optimizer, SparseAdam):
        raise Error(f"{name} needs sparse gradients, but a step's are dense")
    try:
        inspect.signature(type(optimizer).step).bind(optimizer)
    except TypeError:
        raise Error(
            f"{name} needs a closure, but a step evaluates the model once"
        ) from None


def _is_pytorchs(method: Any, original: Any) -> bool:
    """Whether only PyTorch's own hooks and schedulers have wrapped the original."""
    while (code := getattr(method, "__code__", None)) and code.co_filename.startswith(
        _TORCH_FOLDER
    ):
        if not hasattr(method, "__wrapped__"):
            return code is inspect.unwrap(original).__code__
        method = method.__wrapped__
    return False


def _choose_rule(group: Group, is_adam: bool) -> Rule:
    def flags(*keys: str) -> tuple[str, ...]:
        return tuple(key for key in keys if group[key])

    if is_adam:
        decoupled = ("decoupled",) if group["decoupled_weight_decay"] else ()
        return Rule("adam", decoupled + flags("amsgrad", "maximize"))
    if group["momentum"] != 0:
        return Rule("momentum", flags("nesterov", "maximize"))
    return Rule("sgd", flags("maximize"))


def choose_rules(optimizer: Any) -> tuple[Rule, ...] | None:
    """One for each group, or None if only the optimizer's own `step` will do."""
    groups = optimizer.param_groups
    for kind in Adam, SGD:
        if (
            _is_pytorchs(optimizer.step, kind.step)
            and _is_pytorchs(optimizer._init_group, kind._init_group)
            and not any(group["differentiable"] for group in groups)
        ):
            return tuple(_choose_rule(group, kind is Adam) for group in groups)
    return None
