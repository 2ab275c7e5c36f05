"""An optimizer's state by the parameters' names, with the same keys at any time.

`torch.distributed.checkpoint` loads only into tensors that exist already. So a
parameter that has no state yet gets zeros in its place, and is listed as such.
"""

import copy
import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import torch
from torch.optim import Optimizer
from torch.utils import _pytree as pytree

from graph_opt._native import Error
from graph_opt.training.shards import like


def _probe(optimizer: Optimizer, group: Mapping[str, Any], parameter: Any) -> Any:
    """The state that a first step would make, without touching anything."""
    # A scheduler binds the real optimizer into `step`.
    fields = {key: x for key, x in vars(optimizer).items() if key != "step"}
    # A wrapper would step the real optimizer inside it.
    if any(isinstance(x, Optimizer) for x in fields.values()):
        return {}
    twin = torch.zeros_like(parameter, requires_grad=True)
    twin.grad = torch.zeros_like(twin)
    for key, value in fields.items():
        if torch.is_tensor(value):
            fields[key] = value.clone()
        elif isinstance(value, dict | list | set):
            fields[key] = {} if key.endswith("_hooks") else copy.copy(value)
    fields |= {
        "param_groups": [{**group, "params": [twin]}],
        "state": defaultdict(dict),
    }
    probe = object.__new__(type(optimizer))
    vars(probe).update(fields)
    # Without zeros, such an optimizer's state can still be saved.
    with suppress(Exception):
        probe.step()
    return {
        key: torch.zeros_like(value) if torch.is_tensor(value) else value
        for key, value in probe.state[twin].items()
    }


def _list_entries(saved: Mapping[str, Any], unstepped: set[str]) -> set[str]:
    states = {k: x for k, x in saved["state"].items() if k not in unstepped}
    paths = pytree.tree_leaves_with_path({**saved, "state": states})
    return {pytree.keystr(path[:3]) for path, _ in paths}


def save_optimizer(
    model: torch.nn.Module, optimizer: Optimizer, gather: Callable[[Any], list[Any]]
) -> tuple[dict[str, Any], str]:
    """As `get_optimizer_state_dict` gives it, and a text that says what it holds.

    Each rank of a pipeline leaves out the others' state, but `gather`s their texts.
    """
    names = {parameter: name for name, parameter in model.named_parameters()}
    saved, unstepped = optimizer.state_dict(), []
    states = dict(saved["state"])
    for packed, group in zip(
        saved["param_groups"], optimizer.param_groups, strict=True
    ):
        for number, parameter in zip(packed["params"], group["params"], strict=True):
            name = names[parameter]
            if parameter.is_meta:
                states.pop(number, None)
            elif state := states.pop(number, None):
                states[name] = dict(state)
            elif parameter.requires_grad and name not in states:
                states[name] = _probe(optimizer, group, parameter)
                unstepped.append(name)
        packed["params"] = [names[parameter] for parameter in group["params"]]
    saved = saved | {"state": states}
    entries = sorted(_list_entries(saved, set(unstepped)))
    each = gather({"unstepped": unstepped, "entries": entries})
    lists = {key: sorted({x for own in each for x in own[key]}) for key in each[0]}
    return saved, json.dumps(lists)


def load_optimizer(
    model: torch.nn.Module,
    optimizer: Optimizer,
    saved: Mapping[str, Any],
    contents: str,
) -> None:
    parameters, listed = dict(model.named_parameters()), json.loads(contents)
    names = {parameter: name for name, parameter in parameters.items()}
    groups = [[names[p] for p in group["params"]] for group in optimizer.param_groups]
    if groups != [list(group["params"]) for group in saved["param_groups"]]:
        raise Error("the saved optimizer has other parameters or groups than this one")
    unstepped = set(listed["unstepped"])
    foreign = tuple(
        f"['state'][{name!r}]" for name, x in parameters.items() if x.is_meta
    )
    wanted = {entry for entry in listed["entries"] if not entry.startswith(foreign)}
    if lost := wanted - _list_entries(saved, unstepped):
        raise Error(
            f"the optimizer's {min(lost)} was saved, but has not been read, since "
            "dcp.load fills only what exists. Make schedulers and unfreeze weights "
            "first, or convert the checkpoint with dcp_to_torch_save"
        )
    states = {key: x for key, x in saved["state"].items() if key not in unstepped}
    for name in [key for key in states if key in parameters]:
        states[name] = {k: like(x, parameters[name]) for k, x in states[name].items()}
    optimizer.load_state_dict({**saved, "state": states})
