"""Parameters of which each rank keeps a part. They are DTensors."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from graph_opt._native import Error

# For each of the mesh's names that splits a tensor, the dimension that it splits.
Splits = Mapping[str, int]


def is_sharded(tensor: object) -> bool:
    return hasattr(tensor, "_local_tensor")


def splits_of(tensor: Any) -> Splits:
    if not is_sharded(tensor):
        return {}
    places = zip(tensor.device_mesh.mesh_dim_names, tensor.placements, strict=True)
    return {name: place.dim for name, place in places if place.is_shard()}


def _block_shape(shape: torch.Size, mesh: Any, splits: Splits) -> list[int]:
    block = list(shape)
    for name, dim in splits.items():
        block[dim] = -(-block[dim] // mesh.size(mesh.mesh_dim_names.index(name)))
    return block


def _cut(tensor: torch.Tensor, mesh: Any, splits: Splits) -> torch.Tensor:
    """A view of this rank's part. The last ranks' may be short, or empty."""
    block, part = _block_shape(tensor.shape, mesh, splits), tensor.detach()
    for name, dim in splits.items():
        begin = min(mesh.get_local_rank(name) * block[dim], part.shape[dim])
        part = part.narrow(dim, begin, min(block[dim], part.shape[dim] - begin))
    return part


def held_here(tensor: Any) -> torch.Tensor:
    """The elements that this rank has."""
    part: torch.Tensor = getattr(tensor, "_local_tensor", tensor)
    return part


def own_part(tensor: Any) -> torch.Tensor:
    """As `held_here`, and the padding that makes all ranks' parts one size."""
    part = held_here(tensor)
    if (
        part is tensor
        or part.is_meta
        or part.numel() * tensor.device_mesh.size() == tensor.numel()
    ):
        return part
    shape = _block_shape(tensor.shape, tensor.device_mesh, splits_of(tensor))
    if list(part.shape) == shape:
        return part
    block = torch.empty(shape, dtype=part.dtype, device="meta")
    if (
        part.stride() == block.stride()
        and part.untyped_storage().nbytes() == block.nbytes
    ):
        return part.detach().as_strided(shape, block.stride(), 0)
    block = torch.zeros_like(block, device=part.device)
    tensor._local_tensor = block[tuple(map(slice, part.shape))].copy_(part.detach())
    return block


def mixing_whole_tensors(
    tensors: Iterable[torch.Tensor],
) -> AbstractContextManager[None]:
    """Lets one op take both DTensors and others, as `foreach` optimizers do."""
    if not any(map(is_sharded, tensors)):
        return nullcontext()
    from torch.distributed.tensor.experimental import implicit_replication

    return implicit_replication()


def whole(value: Any) -> Any:
    """All ranks must call it."""
    return value.full_tensor() if is_sharded(value) else value


def _assemble(
    part: torch.Tensor, shape: torch.Size, mesh: Any, splits: Splits
) -> torch.Tensor:
    from torch.distributed.tensor import DTensor, Replicate, Shard

    places = [
        Shard(splits[name]) if name in splits else Replicate()
        for name in mesh.mesh_dim_names
    ]
    outline = torch.empty(shape, device="meta")
    part = part[tuple(map(slice, _cut(outline, mesh, splits).shape))]
    return DTensor.from_local(part, mesh, places, shape=shape, stride=outline.stride())


def from_part(part: torch.Tensor, parameter: Any) -> torch.Tensor:
    """The tensor that is laid out like `parameter`, and has this part here."""
    if not is_sharded(parameter):
        return part
    return _assemble(part, parameter.shape, parameter.device_mesh, splits_of(parameter))


def device_before_cut(tensor: torch.Tensor) -> torch.device | None:
    """Of a parameter that another rank of a pipeline holds."""
    return getattr(tensor, "_device_before_cut", None) if tensor.is_meta else None


def mark_foreign(parameter: Any, device: torch.device) -> None:
    parameter._device_before_cut = device


def without_data(tensor: torch.Tensor) -> torch.Tensor:
    """On the meta device, and laid out as it was."""
    return from_part(held_here(tensor).detach().to("meta"), tensor)


def split(tensor: torch.Tensor, mesh: Any, splits: Splits) -> torch.Tensor:
    """A copy of this rank's part, on the mesh's device. A meta tensor's is empty."""
    view = _cut(tensor, mesh, splits)
    part = torch.empty(view.shape, dtype=view.dtype, device=mesh.device_type)
    if not view.is_meta:
        part.copy_(view)
    return _assemble(part, tensor.shape, mesh, splits) if splits else part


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
    if getattr(parameter, "is_meta", False) and torch.is_tensor(value):
        return without_data(parameter) if value.shape == parameter.shape else value
    if not is_sharded(parameter):
        return whole(value)
    if is_sharded(value) or getattr(value, "shape", None) != parameter.shape:
        return value
    return split(value, parameter.device_mesh, splits_of(parameter))
