"""An optimizer's state by the parameters' names, with the same keys at any time.

`torch.distributed.checkpoint` loads only into tensors that exist already. So a
parameter that has no state yet gets zeros in its place, and is listed as such.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import torch
from torch.optim import Optimizer

from graph_opt._native import Error
from graph_opt.training.shards import like


def _probe(optimizer: Optimizer, group: Mapping[str, Any], parameter: Any) -> Any:
    """The state that a first step would make, without touching anything."""
    twin = torch.zeros_like(parameter, requires_grad=True)
    twin.grad = torch.zeros_like(twin)
    probe = object.__new__(type(optimizer))
    # A scheduler binds the real optimizer into `step`.
    vars(probe).update(
        (key, type(value)() if key.endswith("_hooks") else value)
        for key, value in vars(optimizer).items()
        if key != "step"
    )
    probe.param_groups, probe.state = [{**group, "params": [twin]}], defaultdict(dict)
    # Without zeros, such an optimizer's state can still be saved.
    with suppress(Exception):
        probe.step()
    return {
        key: torch.zeros_like(value) if torch.is_tensor(value) else value
        for key, value in probe.state[twin].items()
    }


def save_optimizer(
    model: torch.nn.Module, optimizer: Optimizer
) -> tuple[dict[str, Any], list[str]]:
    """As `get_optimizer_state_dict` gives it, and the names whose state is made up."""
    names = {parameter: name for name, parameter in model.named_parameters()}
    saved, states, unstepped = optimizer.state_dict(), {}, []
    for packed, group in zip(
        saved["param_groups"], optimizer.param_groups, strict=True
    ):
        for number, parameter in zip(packed["params"], group["params"], strict=True):
            if state := saved["state"].get(number):
                states[names[parameter]] = dict(state)
            elif parameter.requires_grad and (
                state := _probe(optimizer, group, parameter)
            ):
                states[names[parameter]] = state
                unstepped.append(names[parameter])
        packed["params"] = [names[parameter] for parameter in group["params"]]
    return saved | {"state": states}, unstepped


def load_optimizer(
    model: torch.nn.Module,
    optimizer: Optimizer,
    saved: Mapping[str, Any],
    unstepped: list[str],
) -> None:
    parameters = dict(model.named_parameters())
    names = {parameter: name for name, parameter in parameters.items()}
    groups = [[names[p] for p in group["params"]] for group in optimizer.param_groups]
    if groups != [list(group["params"]) for group in saved["param_groups"]]:
        raise Error("the saved optimizer has other parameters or groups than this one")
    skipped = set(unstepped)
    states = {
        name: {key: like(value, parameters[name]) for key, value in state.items()}
        for name, state in saved["state"].items()
        if name not in skipped
    }
    optimizer.load_state_dict({**saved, "state": states})
