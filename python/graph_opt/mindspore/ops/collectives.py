"""Collectives. A file holds one rank's program, and names only that rank's groups."""

from collections.abc import Mapping
from typing import Any

from graph_opt.ir.builder import Clause
from graph_opt.ir.values import Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, Unfit, mark, require
from graph_opt.mindspore.items import Form, Item
from graph_opt.mindspore.ops.registry import Ints, Tensors, maps

COLLECTIVES = {"AllReduce", "AllGather", "ReduceScatter", "AlltoAll", "Broadcast"}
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


def _groups(b: Emitter) -> list[list[int]]:
    """Every rank's group: the file's own, shifted until all devices are covered."""
    devices, own = b.devices, listed_ranks(b.attributes)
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
    b: Emitter, name: str, x: Tensor, result: Form, **clauses: Clause
) -> Tensor:
    if not isinstance(result, TensorType):
        raise Unfit
    (y,) = b.multi_result_op(name, [x], [result], groups=str(_groups(b)), **clauses)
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


@maps("AllGather")
def all_gather(b: Emitter, x: Tensor) -> Tensor:
    return _collective(b, "all_gather", x, b.declared)


@maps("ReduceScatter")
def reduce_scatter(b: Emitter, x: Tensor, *, op: Item = "sum") -> Tensor:
    return _collective(b, "reduce_scatter", x, b.declared, reduction=_reduction(op))


@maps("AlltoAll")
def all_to_all(b: Emitter, x: Tensor, *, split_dim: int, concat_dim: int) -> Tensor:
    axes = {"split_axis": split_dim % x.rank, "concat_axis": concat_dim % x.rank}
    return _collective(b, "all_to_all", x, b.declared, **axes)


@maps("Broadcast")
def broadcast(b: Emitter, tensors: Tensors, *, root_rank: int) -> Tensors:
    return tuple(
        _collective(b, "broadcast", x, x.type, root=root_rank) for x in tensors
    )
