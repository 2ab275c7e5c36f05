"""Collectives. A file holds one rank's program, and names only that rank's groups."""

from collections.abc import Mapping
from typing import Any

from graph_opt.ir.builder import Clause
from graph_opt.ir.values import Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, Unfit, mark, require
from graph_opt.mindspore.items import Form, Item
from graph_opt.mindspore.ops.registry import Ints, Tensors, maps

COLLECTIVES = {
    "AllReduce",
    "AllGather",
    "ReduceScatter",
    "AlltoAll",
    "Broadcast",
    "BatchISendIRecv",
}
_MAX_DEVICES = 2**14
_FUSIBLE = "all_reduce", "all_gather", "reduce_scatter"
_RANK_LISTS = "group_rank_ids", "group_ranks", "rank_list"


def listed_ranks(attributes: Mapping[str, Any]) -> Ints:
    """The ranks of a primitive's group, if it tells them."""
    for name in _RANK_LISTS:
        ranks = attributes.get(name)
        if isinstance(ranks, str) and ranks.replace("-", "").isdecimal():
            ranks = tuple(int(rank[:9]) for rank in ranks.split("-") if rank)
        if ranks and isinstance(ranks, tuple) and all(type(n) is int for n in ranks):
            return ranks
    size = attributes.get("rank_size")
    is_world = str(attributes.get("group")).endswith("world_group")
    fits = is_world and isinstance(size, int) and size <= _MAX_DEVICES
    return tuple(range(size or 0)) if fits else ()


def _groups(b: Emitter, own: Ints = ()) -> list[list[int]]:
    """Every rank's group: the file's own, shifted until all devices are covered."""
    devices, own = b.devices, own or listed_ranks(b.attributes)
    require(0 < devices <= _MAX_DEVICES)
    if not own and str(b.attributes.get("group")).endswith("world_group"):
        own = tuple(range(devices))
    require(own and len(set(own)) == len(own))
    lowest = min(own)
    offsets = [rank - lowest for rank in own]
    rows, free = [], set(range(devices))
    for first in range(devices):
        if first in free:
            rows.append([first + offset for offset in offsets])
            require(free.issuperset(rows[-1]))
            free.difference_update(rows[-1])
    require(list(own) in rows)
    return rows


def _collective(
    b: Emitter,
    name: str,
    x: Tensor,
    result: Form,
    groups: list[list[int]] | None = None,
    **clauses: Clause,
) -> Tensor:
    if not isinstance(result, TensorType):
        raise Unfit
    (y,) = b.multi_result_op(
        name, [x], [result], groups=str(groups or _groups(b)), **clauses
    )
    b.ops[-1].has_effects = True
    label = b.attributes.get("fusion")
    if name in _FUSIBLE and isinstance(label, int) and label > 0:
        mark(b.ops[-1], {"graph.fusion": int(label)})
    return y


def _reduction(op: Item) -> str:
    require(op in ("sum", "max", "min"))
    return str(op)


@maps("AllReduce")
def all_reduce(b: Emitter, x: Tensor, *, op: Item = "sum") -> Tensor:
    return _collective(b, "all_reduce", x, x.type, reduction=_reduction(op))


def average_over(b: Emitter, x: Tensor, ranks: int) -> Tensor:
    """Unless the file lists them, groups are of that many neighbours."""
    groups = _groups(b, listed_ranks(b.attributes) or tuple(range(ranks)))
    return b.div(_collective(b, "all_reduce", x, x.type, groups), len(groups[0]))


@maps("AllGather")
def all_gather(b: Emitter, x: Tensor) -> Tensor:
    return _collective(b, "all_gather", x, b.declared)


@maps("ReduceScatter")
def reduce_scatter(b: Emitter, x: Tensor, *, op: Item = "sum") -> Tensor:
    return _collective(b, "reduce_scatter", x, b.declared, reduction=_reduction(op))


@maps("AlltoAll")
def all_to_all(b: Emitter, x: Tensor, *, split_dim: int, concat_dim: int) -> Tensor:
    axes = {"split_axis": split_dim % x.rank, "concat_axis": concat_dim % x.rank}
    return _collective(b, "all_to_all", x, b.declared, None, **axes)


@maps("Broadcast")
def broadcast(b: Emitter, tensors: Tensors, *, root_rank: int) -> Tensors:
    return tuple(
        _collective(b, "broadcast", x, x.type, root=root_rank) for x in tensors
    )


def _match_transfers(
    size: int, own: int, targets: Ints, sources: Ints
) -> list[tuple[int, Ints]] | None:
    """For each receive of position `own`: its send, and every position's target.

    Other positions send as far ahead, or else swap as `own` does with its peer.
    """
    ahead = [tuple((n + to - own) % size for n in range(size)) for to in targets]
    swapped = [tuple(n ^ own ^ to for n in range(size)) for to in targets]
    for routes in ahead, swapped:
        waiting, matched = dict(enumerate(routes)), []
        for source in sources:
            sends = [
                n for n, to in waiting.items() if to[source] == own and max(to) < size
            ]
            matched += [(send, waiting.pop(send)) for send in sends[:1]]
        if len(matched) == len(sources):
            return matched
    return None


@maps("BatchISendIRecv")
def exchange(
    b: Emitter, sent: Tensors, *, op_types: Item, remote_ranks: Ints
) -> Tensors:
    groups = _groups(b)
    row = list(listed_ranks(b.attributes)) or groups[0]
    require(isinstance(op_types, tuple))
    transfers = list(zip(op_types, map(row.index, remote_ranks), strict=True))
    targets, sources = (
        tuple(at for kind, at in transfers if kind == wanted)
        for wanted in ("isend", "irecv")
    )
    require(len(targets) == len(sources) == len(sent) == len(transfers) / 2)
    candidates = (
        set(range(len(row))) - {*targets, *sources}
        if b.rank is None
        else {row.index(b.rank)}
    )
    # The file does not say whose it is, so all that it may be must agree.
    readings = (_match_transfers(len(row), n, targets, sources) for n in candidates)
    found = next(filter(None, readings), None)
    require(found and all(other in (None, found) for other in readings))
    assert found
    received = iter(found)

    def receive(send: int, route: Ints) -> Tensor:
        pairs = [[g[n], g[to]] for g in groups for n, to in enumerate(route)]
        return _collective(b, "collective_permute", sent[send], sent[send].type, pairs)

    return tuple(
        receive(*next(received)) if kind == "irecv" else b.constant(0, sent[0].element)
        for kind in op_types
    )
