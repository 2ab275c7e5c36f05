"""The processes that train one model together, and how they stay in step."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from graph_opt._native import Communicator, Error
from graph_opt.interrupts import deferred_interrupts
from graph_opt.training.shards import is_sharded


class _KnownToAllError(Error):
    """Another rank's failure, of which this one need not tell."""


def _describe_failure(error: BaseException) -> str:
    return str(error) if isinstance(error, Error) else repr(error)


class Job:
    """Of one process."""

    ranks = 1
    mesh: Any = None
    communicator: Communicator | None = None
    # Why the ranks' states may differ.
    damage: str | None = None

    def gather(
        self, doing: str, value: Any, same: Mapping[str, Any] | None = None
    ) -> list[Any]:
        """Each rank's JSON value. All must be `doing` one thing, and have `same`."""
        return [value]

    def adopt(self, tensors: Mapping[str, torch.Tensor]) -> None:
        """Gives them rank 0's values."""

    @contextmanager
    def agreeing(self) -> Iterator[None]:
        """For a block that ends with a gather. If it fails, it does on all ranks."""
        yield

    @contextmanager
    def running(self, changes_state: bool) -> Iterator[None]:
        """For a run of the program, likewise."""
        yield


class ProcessJob(Job):
    def __init__(self, mesh: Any) -> None:
        from graph_opt.training.wire import connect

        self._wire = wire = connect(mesh.get_group())
        self.mesh, self.ranks, self.communicator = mesh, wire.size, wire.communicator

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

    def adopt(self, tensors: Mapping[str, torch.Tensor]) -> None:
        for name, x in tensors.items():
            if not x.is_cpu:
                raise Error(f"a mesh runs only on the CPU, but {name} is on {x.device}")
        types = {
            name: f"{x.dtype} {list(x.shape)}{' in parts' * is_sharded(x)}"
            for name, x in tensors.items()
        }
        places = {f"tensor number {n}": name for n, name in enumerate(tensors)}
        self.gather("taking rank 0's weights", None, types | places)
        for tensor in tensors.values():
            if not is_sharded(tensor):
                self._wire.broadcast(tensor)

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
        return Job()
    from torch.distributed.device_mesh import DeviceMesh

    if not isinstance(mesh, DeviceMesh):
        raise Error(f"mesh must be a DeviceMesh, not {type(mesh).__name__}")
    sizes = dict(zip(mesh.mesh_dim_names or (), mesh.shape, strict=False))
    if sizes.get("dp") != mesh.size():
        raise Error(
            "only data parallelism is supported, so the mesh must have all its ranks "
            f'in a dimension named "dp", but it has {sizes or "no names"}'
        )
    return Job() if mesh.size() == 1 else ProcessJob(mesh["dp"])
