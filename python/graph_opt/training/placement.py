"""Decides which part of each weight a rank keeps, and puts the model on its mesh."""

from collections.abc import Collection, Mapping
from fnmatch import filter as match_glob
from typing import Any

import torch

from graph_opt._native import Error
from graph_opt.sharding import is_strategy
from graph_opt.training.job import Job
from graph_opt.training.shards import (
    Splits,
    device_before_cut,
    held_here,
    is_sharded,
    like,
    mark_foreign,
    split,
    splits_of,
    whole,
    without_data,
)

# Below this, a gather's latency outweighs the memory.
_LEAST_SHARD_BYTES = 64 << 10
# Until it gets a value, a tensor that has left the meta device is NaN, or these bytes.
_NO_VALUE = 0xFE


def _read_layout(
    key: str, layout: Any, name: str, tensor: torch.Tensor, job: Job
) -> Splits:
    def refuse(reason: str) -> Error:
        return Error(f"the layout {layout!r} of {key!r} {reason}")

    if len(layout) != tensor.dim():
        raise refuse(f"is for {len(layout)} dimensions, but {name} has {tensor.dim()}")
    splits: dict[str, int] = {}
    for dim, entry in enumerate(layout):
        axes = entry if isinstance(entry, list | tuple) else [entry]
        for axis in (x for x in axes if x not in (None, "None")):
            if axis not in job.mesh.mesh_dim_names:
                raise refuse(f"names {axis!r}, which the mesh does not have")
            if axis == "pp":
                raise refuse("names 'pp', whose ranks each hold whole layers")
            if axis in splits or dim in splits.values():
                raise refuse("must give each axis a dimension of its own")
            if axis == "dp" and tensor.shape[dim] % job.dp:
                raise refuse(f"splits a size of {tensor.shape[dim]} unevenly over dp")
            splits[axis] = dim
    sizes = {"dp": job.dp, "tp": job.tp}
    return {
        axis: dim
        for axis, dim in splits.items()
        if sizes.get(axis, 1) > 1 and tensor.shape[dim] > 1
    }


def _read_annotations(
    annotations: Mapping[str, Any], model: torch.nn.Module, job: Job
) -> dict[torch.Tensor, Splits]:
    named = dict(model.named_parameters(remove_duplicate=False))
    found: dict[torch.Tensor, Splits] = {}
    for key, layout in annotations.items():
        if not isinstance(layout, list | tuple):
            raise Error(f"the annotation of {key!r} must be a tuple or a list")
        if is_strategy(layout):
            continue
        names = (
            [key]
            if key in named
            else match_glob(named, key) or match_glob(named, f"{key}.weight")
        )
        if not names:
            raise Error(f"shard names {key!r}, but no parameter or layer is named so")
        for name in names:
            found[named[name]] = _read_layout(key, layout, name, named[name], job)
    return found


def _add_data_split(tensor: torch.Tensor, splits: Splits, job: Job) -> Splits:
    """Along the first free dimension that divides, if the tensor is large."""
    free = (
        dim
        for dim, size in enumerate(tensor.shape)
        if size % job.dp == 0 and dim not in splits.values()
    )
    dim, parts = next(free, None), job.dp * (job.tp if "tp" in splits else 1)
    if dim is None or job.dp == 1 or tensor.nbytes < parts * _LEAST_SHARD_BYTES:
        return splits
    return {"dp": dim, **splits}


def _as_parameter(value: torch.Tensor, old: torch.Tensor) -> torch.nn.Parameter:
    new = torch.nn.Parameter(value, old.requires_grad)
    vars(new).update(vars(old))
    for hook in (old._backward_hooks or {}).values():
        new.register_hook(hook)
    for hook in (old._post_accumulate_grad_hooks or {}).values():
        new.register_post_accumulate_grad_hook(hook)
    return new


def _erase(tensor: torch.Tensor) -> None:
    part = held_here(tensor).detach()
    if part.is_floating_point():
        part.fill_(torch.nan)
    else:
        part.view(-1).view(torch.uint8).fill_(_NO_VALUE)


def _lacks_value(tensor: torch.Tensor) -> bool:
    part = held_here(tensor).detach()
    if part.is_meta or part.numel() == 0:
        return part.is_meta
    if part.is_floating_point():
        return bool(part.isnan().all())
    return bool((part.reshape(-1).view(torch.uint8) == _NO_VALUE).all())


def _list_tensors(
    model: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> dict[str, torch.Tensor]:
    parameters = dict(model.named_parameters())
    kept = {
        f"{key} of {name}": value
        for name, parameter in parameters.items()
        for key, value in sorted(optimizer.state.get(parameter, {}).items())
        if torch.is_tensor(value)
    }
    return parameters | dict(model.named_buffers()) | kept


def _replace(
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    new: Mapping[torch.Tensor, Any],
) -> None:
    """Ties hold, and the optimizer's state is split like its parameters."""
    for module in model.modules():
        for name, old in (module._parameters | module._buffers).items():
            if old is not None and old in new:
                setattr(module, name, new[old])
    for group in optimizer.param_groups:
        group["params"][:] = [new.get(old, old) for old in group["params"]]
    for old, state in list(optimizer.state.items()):
        del optimizer.state[old]
        values = {
            k: new.get(x, x) if torch.is_tensor(x) else x for k, x in state.items()
        }
        parameter = new.get(old, old)
        optimizer.state[parameter] = {k: like(x, parameter) for k, x in values.items()}


class Placement:
    """All ranks must call its methods."""

    def __init__(
        self, job: Job, annotations: Mapping[str, Any] | None, shards_all: bool
    ) -> None:
        if not isinstance(annotations, Mapping | None):
            raise Error(f"shard must be a dict, not {type(annotations).__name__}")
        self._job, self._shards_all = job, shards_all
        self._annotations = dict(annotations or {})
        self._awaits_values = False
        self.is_cut = False

    @property
    def strategies(self) -> dict[str, Any]:
        """The annotations that are for ops."""
        return {
            key: x
            for key, x in self._annotations.items()
            if isinstance(x, list | tuple) and is_strategy(x)
        }

    def place(self, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
        """Gives every rank its part of rank 0's tensors."""
        if self.is_cut or any(map(device_before_cut, model.parameters())):
            raise Error(
                "a pipeline has cut this model, so it can get neither another step "
                "nor other parameters; load that step's full_state_dict() into a new "
                "model"
            )
        job, tensors = self._job, _list_tensors(model, optimizer)
        lacking = job.compare(tensors)
        if job.mesh is None:
            return
        wanted = _read_annotations(self._annotations, model, job)
        parameters = dict(model.named_parameters())
        for name, x in parameters.items():
            if is_sharded(x) and not wanted.get(x, {}).items() <= splits_of(x).items():
                raise Error(f"{name} is split already, and not as shard asks")
        if self._shards_all:
            wanted |= {
                x: _add_data_split(x, wanted.get(x, {}), job)
                for x in parameters.values()
            }
        new: dict[torch.Tensor, torch.Tensor] = {}
        # One at a time, since the whole model may not fit.
        for name, old in tensors.items():
            value = old.to("meta") if name in lacking else job.adopt(old)
            splits = {} if is_sharded(old) else wanted.get(old, {})
            if splits or value.is_meta:
                value = split(value, job.mesh, splits)
            if name in lacking:
                _erase(value)
            if value is not old:
                new[old] = _as_parameter(value, old) if name in parameters else value
        _replace(model, optimizer, new)
        self._awaits_values |= bool(lacking)

    def drop_foreign(
        self,
        model: torch.nn.Module,
        optimizer: torch.optim.Optimizer,
        foreign: Collection[int],
    ) -> None:
        """These parameters and their state go to the meta device."""
        self._job.gather("cutting the model", None)
        parameters = list(model.parameters())
        olds = (parameters[number] for number in foreign)
        new: dict[torch.Tensor, Any] = {
            x: _as_parameter(without_data(x), x) for x in olds
        }
        for old, parameter in new.items():
            mark_foreign(parameter, old.device)
        _replace(model, optimizer, new)
        self.is_cut = True

    def copy_whole(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of a model's state, with every rank's parts and stages."""
        job = self._job
        tensors = {name: x for name, x in state.items() if torch.is_tensor(x)}
        lacking = [name for name, x in tensors.items() if x.is_meta and self.is_cut]
        with job.agreeing():
            each = job.gather("gathering the weights", lacking)
        stages = list(map(set, each[:: job.dp * job.tp]))
        # Tied weights stay one tensor.
        copies: dict[int, torch.Tensor] = {}
        for name, x in tensors.items():
            if id(x) in copies:
                continue
            holders = [rank for rank, own in enumerate(stages) if name not in own]
            if not holders:
                raise Error(f"no rank of the pipeline has all that makes {name}")
            if name in stages[job.pipeline_rank]:
                copy = torch.empty(x.shape, dtype=x.dtype, device=job.mesh.device_type)
            else:
                copy = whole(x.detach()) if is_sharded(x) else x.detach().clone()
            if len(holders) < len(stages):
                job.share(copy, holders[0])
            copies[id(x)] = copy
        return {name: copies.get(id(x), x) for name, x in state.items()}

    def check_values(
        self, model: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> None:
        """Before the first call of a model that has started on the meta device."""
        if not self._awaits_values:
            return
        tensors = _list_tensors(model, optimizer)
        for name, tensor in tensors.items():
            if _lacks_value(tensor):
                is_saved = name in model.state_dict() or " of " in name
                raise Error(
                    f"{name} has started on the meta device, and has no value yet; "
                    + (
                        "call load_state_dict"
                        if is_saved
                        else "no checkpoint has it, so assign it"
                    )
                )
        self._job.compare(tensors)
        for tensor in tensors.values():
            self._job.adopt(tensor)
        self._awaits_values = False
