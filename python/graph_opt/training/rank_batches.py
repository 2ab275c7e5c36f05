"""Gathers the shapes of all ranks' batches, and checks that they go together."""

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


def gather_shapes(
    job: Job, batch: Batch, doing: str, same: Mapping[str, str], is_mean: bool
) -> tuple[Shapes, ...]:
    """`doing` and `same` are as for `Job.gather`."""
    types = {
        f"the batch's {name}": f"{x.dtype} of rank {x.dim()}"
        for name, x in batch.tensors.items()
    }
    types["the order of the batch"] = ", ".join(batch.tensors)
    replies = job.gather(doing, [shapes_of(batch), batch.dims], {**types, **same})
    each = tuple(tuple(map(tuple, shapes)) for shapes, _ in replies)
    # On one rank, another size may equal that of its rows by chance.
    for name, dim in batch.dims.items():
        if any(dims[name] != dim for _, dims in replies):
            batch.dims[name] = None
    if None in batch.dims.values() and not is_mean:
        _check_rowless(job, batch, each)
    return each
