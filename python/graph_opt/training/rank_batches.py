"""Gathers the shapes of all ranks' batches, and checks that they go together."""

import base64
import hashlib
from collections.abc import Mapping, Sequence

import torch

from graph_opt._native import Error
from graph_opt.pytorch.batch import Batch
from graph_opt.training.job import Job
from graph_opt.training.shape_history import Shapes, shapes_of


def _digest(tensor: torch.Tensor) -> str:
    data = tensor.detach().cpu().flatten().contiguous().view(torch.uint8)
    return hashlib.sha256(data.numpy().data).hexdigest()


def _follows_lengths(batch: Batch, each: Sequence[Shapes], number: int) -> bool:
    """Whether its shape differs, and only as the lengths of the ranks' rows do."""
    lengths = {
        sizes
        for place, rows in enumerate(batch.dims.values())
        for dim, sizes in enumerate(zip(*(x[place] for x in each), strict=True))
        if rows is not None and dim != rows
    }
    own = zip(*(x[number] for x in each), strict=True)
    varying = {sizes for sizes in own if len(set(sizes)) > 1}
    return bool(varying) and varying <= lengths


def _check_rowless(job: Job, batch: Batch, each: Sequence[Shapes]) -> None:
    """One process on all the rows would have only one of each such tensor."""
    digests = {
        name: f"{list(x.shape)} {_digest(x)}"
        for number, (name, x) in enumerate(batch.tensors.items())
        if batch.dims[name] is None and not _follows_lengths(batch, each, number)
    }
    replies = job.gather("comparing batches", digests)
    for rank, other in enumerate(replies):
        for name, digest in replies[0].items():
            if other[name] != digest:
                raise Error(
                    f"{name} does not have the batch's rows, so it must be the same "
                    f"on all ranks, but ranks 0 and {rank} differ in it. Give it a "
                    'row for each sample, or pass micro_loss="mean" for the mean of '
                    "the ranks' losses"
                )


def _check_peers(job: Job, digests: Sequence[Mapping[str, str]]) -> None:
    axes = " and ".join(axis for axis in ("pp", "tp") if getattr(job, axis) > 1)
    for rank, own in enumerate(digests):
        first = job.first_with_batch_of(rank)
        for name in (name for name in own if own[name] != digests[first][name]):
            raise Error(
                f"ranks {first} and {rank} differ only in {axes}, so they must pass "
                f"the same batch, but they differ in {name}"
            )


def borrow_random_state(job: Job) -> torch.Tensor | None:
    """That of the first rank with this batch, unless this rank has it already."""
    if job.dp == job.ranks:
        return None
    state, first = torch.get_rng_state(), job.first_with_batch_of(job.rank)
    digests = job.gather("comparing generators", _digest(state))
    if all(x == digests[job.first_with_batch_of(n)] for n, x in enumerate(digests)):
        return None
    text = base64.b64encode(state.numpy().data).decode() if first == job.rank else ""
    shared = base64.b64decode(job.gather("sharing generators", text)[first])
    if digests[job.rank] == digests[first]:
        return None
    return torch.frombuffer(bytearray(shared), dtype=torch.uint8)


def gather_shapes(
    job: Job, batch: Batch, doing: str, same: Mapping[str, str], is_mean: bool
) -> tuple[Shapes, ...]:
    """Of each data-parallel rank. `doing` and `same` are as for `Job.gather`."""
    types = {
        f"the batch's {name}": f"{x.dtype} of rank {x.dim()}"
        for name, x in batch.tensors.items()
    }
    types["the order of the batch"] = ", ".join(batch.tensors)
    digests = {
        name: f"{list(x.shape)} {_digest(x)}"
        for name, x in batch.tensors.items()
        if job.dp < job.ranks
    }
    replies = job.gather(
        doing, [shapes_of(batch), batch.dims, digests], {**types, **same}
    )
    _check_peers(job, [reply[2] for reply in replies])
    each = tuple(
        tuple(map(tuple, reply[0])) for reply in replies[: job.dp * job.tp : job.tp]
    )
    # On one rank, another size may equal that of its rows by chance.
    for name, dim in batch.dims.items():
        if any(dims[name] != dim for _, dims, _ in replies):
            batch.dims[name] = None
    if None in batch.dims.values() and not is_mean and job.dp > 1:
        _check_rowless(job, batch, each)
    return each
