"""The processes that train one model together, and how they stay in step."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from graph_opt._native import Communicator, Error
from graph_opt.interrupts import deferred_interrupts
from graph_opt.training.shards import held_here, is_sharded, splits_of

# Ranks are numbered in this order, so that tensor-parallel peers are neighbours.
_AXES = "pp", "dp", "tp"


class _KnownToAllError(Error):
    """Another rank's failure, of which this one need not tell."""


def _describe_failure(error: BaseException) -> str:
    return str(error) if isinstance(error, Error) else repr(error)


class Job:
    """Of one process."""

    ranks = pp = dp = tp = 1
    rank = 0
    communicator: Communicator | None = None
    # Why the ranks' states may differ.
    damage: str | None = None

    def __init__(self, mesh: Any) -> None:
        self.mesh = mesh

    @property
    def pipeline_rank(self) -> int:
        return self.rank // (self.dp * self.tp)

    def first_with_batch_of(self, rank: int) -> int:
        """Ranks that differ only in pp and tp share their batch."""
        return rank % (self.dp * self.tp) - rank % self.tp

    def share(self, tensor: torch.Tensor, holder: int) -> None:
        """Overwrites it with that of this rank's twin in pipeline rank `holder`."""

    def gather(
        self, doing: str, value: Any, same: Mapping[str, Any] | None = None
    ) -> list[Any]:
        """Each rank's JSON value. All must be `doing` one thing, and have `same`."""
        return [value]

    def compare(self, tensors: Mapping[str, Any]) -> set[str]:
        """All ranks must have such tensors. Names those that rank 0 has no value of."""
        for name, x in tensors.items():
            if is_sharded(x) and (
                x.device_mesh != self.mesh
                or any(place.is_partial() for place in x.placements)
            ):
                raise Error(f"{name} is a DTensor, but no shard over the step's mesh")
        types = {
            name: f"{x.dtype} {list(x.shape)} {splits_of(x) or ''}".strip()
            for name, x in tensors.items()
        }
        places = {f"tensor number {n}": name for n, name in enumerate(tensors)}
        lacking = [name for name, x in tensors.items() if x.is_meta]
        return set(self.gather("taking rank 0's weights", lacking, types | places)[0])

    def adopt(self, tensor: torch.Tensor) -> torch.Tensor:
        """Gives each part the value on its first rank. A meta tensor is replaced."""
        return tensor

    @contextmanager
    def agreeing(self) -> Iterator[None]:
        """For a block that ends with a gather. If it fails, it does on all ranks."""
        yield

    @contextmanager
    def running(self, changes_state: bool) -> Iterator[None]:
        """For a run of the program, likewise."""
        yield


class ProcessJob(Job):
    def __init__(self, mesh: Any, sizes: Mapping[str, int]) -> None:
        from graph_opt.training.wire import connect

        super().__init__(mesh)
        self.pp, self.dp, self.tp = (sizes.get(axis, 1) for axis in _AXES)
        dims = [list(sizes).index(axis) for axis in _AXES if axis in sizes]
        members = mesh.mesh.movedim(dims, list(range(len(dims)))).flatten().tolist()
        self._wire = wire = connect(torch.distributed.group.WORLD, tuple(members))
        self.rank, self.ranks, self.communicator = (
            wire.rank,
            wire.size,
            wire.communicator,
        )

    def _exchange(self, **fields: Any) -> list[dict[str, Any]]:
        try:
            return list(map(json.loads, self._wire.gather(json.dumps(fields).encode())))
        except Error as error:
            raise _KnownToAllError(str(error)) from None

    def gather(
        self, doing: str, value: Any, same: Mapping[str, Any] | None = None
    ) -> list[Any]:
        agreed = {"what they do": doing, **(same or {})}
        replies = self._exchange(value=value, same=agreed)
        for rank, reply in enumerate(replies):
            if "failure" in reply:
                raise _KnownToAllError(f"rank {rank}: {reply['failure']}")
        first = replies[0]["same"]
        for rank, other in enumerate(reply["same"] for reply in replies):
            for key in first | other:
                ours, theirs = (str(x.get(key, "none")) for x in (first, other))
                if ours != theirs:
                    raise _KnownToAllError(
                        f"the ranks differ in {key}: {ours} on rank 0, but {theirs} "
                        f"on rank {rank}"
                    )
        return [reply["value"] for reply in replies]

    def adopt(self, tensor: torch.Tensor) -> torch.Tensor:
        if tensor.is_meta:
            tensor = torch.empty_like(tensor, device=self.mesh.device_type)
        splits, tp = splits_of(tensor), self.tp
        sources = [
            self.first_with_batch_of(rank) * ("dp" in splits)
            + rank % tp * ("tp" in splits)
            for rank in range(self.ranks)
        ]
        self._wire.broadcast(held_here(tensor), sources)
        return tensor

    def share(self, tensor: torch.Tensor, holder: int) -> None:
        inner = self.dp * self.tp
        sources = [holder * inner + rank % inner for rank in range(self.ranks)]
        self._wire.broadcast(tensor, sources)

    @contextmanager
    def agreeing(self) -> Iterator[None]:
        try:
            yield
        except _KnownToAllError as error:
            raise Error(str(error)) from None
        except Exception as error:
            # This meets the others' next gather.
            self._exchange(failure=_describe_failure(error))
            raise
        except BaseException:
            self._wire.break_off(f"rank {self._wire.rank} was interrupted")
            raise

    @contextmanager
    def running(self, changes_state: bool) -> Iterator[None]:
        finish = self._wire.communicator.finish
        with deferred_interrupts():
            try:
                yield
            except BaseException as error:
                finish(_describe_failure(error))
                raise
            try:
                finish(None)
            except Error as error:
                # Another rank has failed after the last collective.
                self.damage = str(error) if changes_state else None
                raise


def join(mesh: Any) -> Job:
    """All processes of the mesh must call it."""
    if mesh is None:
        return Job(None)
    from torch.distributed.device_mesh import DeviceMesh

    if not isinstance(mesh, DeviceMesh):
        raise Error(f"mesh must be a DeviceMesh, not {type(mesh).__name__}")
    sizes = dict(zip(mesh.mesh_dim_names or (), mesh.shape, strict=False))
    if math.prod(sizes.get(axis, 1) for axis in _AXES) != mesh.size() or not sizes:
        raise Error(
            'the mesh must have all its ranks in dimensions named "dp", "tp" and "pp", '
            f"but it has {sizes or 'no names'}"
        )
    if mesh.get_coordinate() is None:
        raise Error("this process is not in the mesh")
    return Job(mesh) if mesh.size() == 1 else ProcessJob(mesh, sizes)
