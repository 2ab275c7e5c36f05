"""Parameters of which each rank keeps a part. They are DTensors."""

from typing import Any

import torch

from graph_opt._native import Error

# Below this, a gather's latency outweighs the memory.
_LEAST_SHARD_BYTES = 64 << 10


def is_sharded(tensor: object) -> bool:
    return hasattr(tensor, "_local_tensor")


def own_part(tensor: Any) -> torch.Tensor:
    """The memory that this rank holds."""
    part: torch.Tensor = getattr(tensor, "_local_tensor", tensor)
    return part


def whole(value: Any) -> Any:
    """All ranks must call it."""
    return value.full_tensor() if is_sharded(value) else value


def from_part(part: torch.Tensor, parameter: Any) -> torch.Tensor:
    """The tensor that is laid out like `parameter`, and has this part here."""
    if not is_sharded(parameter):
        return part
    laid_out: torch.Tensor = parameter.from_local(
        part, parameter.device_mesh, parameter.placements
    )
    return laid_out


def _cut(tensor: torch.Tensor, mesh: Any, dim: int) -> torch.Tensor:
    part: torch.Tensor = tensor.detach().chunk(mesh.size(), dim)[mesh.get_local_rank()]
    return part.clone(memory_format=torch.contiguous_format)


def _is_held_here(tensor: Any) -> bool:
    """A pickled mesh keeps the place of the rank that saved it."""
    mesh = tensor.device_mesh
    holder = int(mesh.mesh[tuple(mesh.get_coordinate())])
    return torch.distributed.is_initialized() and holder == torch.distributed.get_rank()


def like(value: Any, parameter: Any) -> Any:
    """A value of the parameter's shape, in its layout; any other as it is."""
    if is_sharded(value) and not _is_held_here(value):
        raise Error(
            "this state has another rank's shards; save a sharded step with "
            "torch.distributed.checkpoint"
        )
    if not is_sharded(parameter):
        return whole(value)
    if is_sharded(value) or getattr(value, "shape", None) != parameter.shape:
        return value
    dim = parameter.placements[0].dim
    return from_part(_cut(value, parameter.device_mesh, dim), parameter)


def find_dim(name: str, tensor: Any, mesh: Any) -> int | None:
    """The dimension along which it is sharded."""
    if not is_sharded(tensor):
        return None
    first, *others = tensor.placements
    if others or not first.is_shard() or tensor.device_mesh != mesh:
        raise Error(f"{name} is a DTensor, but no shard over the step's mesh")
    return int(first.dim)


def _split(parameter: torch.nn.Parameter, mesh: Any) -> torch.nn.Parameter:
    """Along the first axis that divides, if it is large and has one."""
    from torch.distributed.tensor import DTensor, Shard

    ranks = mesh.size()
    dims = [dim for dim, size in enumerate(parameter.shape) if size % ranks == 0]
    is_small = parameter.nbytes < ranks * _LEAST_SHARD_BYTES
    if is_sharded(parameter) or is_small or not dims:
        return parameter
    part = DTensor.from_local(_cut(parameter, mesh, dims[0]), mesh, [Shard(dims[0])])
    new = torch.nn.Parameter(part, parameter.requires_grad)
    vars(new).update(vars(parameter))
    for hook in (parameter._backward_hooks or {}).values():
        new.register_hook(hook)
    for hook in (parameter._post_accumulate_grad_hooks or {}).values():
        new.register_post_accumulate_grad_hook(hook)
    return new


def shard(model: torch.nn.Module, optimizer: torch.optim.Optimizer, mesh: Any) -> None:
    """Replaces the parameters in both, and splits their state. Ties hold."""
    new = {parameter: _split(parameter, mesh) for parameter in model.parameters()}
    for module in model.modules():
        for name, old in list(module._parameters.items()):
            if old is not None:
                setattr(module, name, new[old])
    for group in optimizer.param_groups:
        group["params"][:] = [new[old] for old in group["params"]]
    for old, parameter in new.items():
        if state := optimizer.state.pop(old, None):
            optimizer.state[parameter] = {
                k: like(x, parameter) for k, x in state.items()
            }
