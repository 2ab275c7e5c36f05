"""Makes functional collectives our ops, and has their own process groups run them.

Another rank may run another graph, or none. So it is PyTorch's own op that moves the
bytes, and unless the user vouches for the ranks, each in its turn and by itself.
"""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from torch._ops import OpOverload
from torch.fx import Node

from graph_opt.ir.values import Tensor, TensorType
from graph_opt.primitives.registry import primitive
from graph_opt.pytorch.fallback import FallbackTranslator
from graph_opt.pytorch.tensors import UnsupportedError, tensor_type
from graph_opt.pytorch.transfers import is_transfer, is_wait

_OPS: Any = torch.ops._c10d_functional
_KINDS = {
    "all_reduce": "all_reduce",
    "all_gather_into_tensor": "all_gather",
    "reduce_scatter_tensor": "reduce_scatter",
    "all_to_all_single": "all_to_all",
    "broadcast": "broadcast",
}
# Groups may have the same processes, so in the IR each has ranks of its own. These
# are the groups' names by their first such rank.
_group_names: dict[int, str] = {}
_started = threading.local()


def build_pipeline(optimize: bool, same_on_all_ranks: bool) -> str:
    delegate = "delegate-collectives,bind-python-prims"
    if not optimize:
        return delegate
    # Pulling down takes the arguments for equal on all ranks.
    skipped = "allreduce-pull-down,link-custom-op"
    if same_on_all_ranks:
        return f"graph-optimize{{skip={skipped}}},{delegate},link-custom-op"
    skipped += ",cast-before-gather,fuse-collectives,overlap-collectives"
    overlap = "overlap-collectives{keep-order}"
    return f"graph-optimize{{skip={skipped}}},{overlap},{delegate},link-custom-op"


def _number_ranks(name: str) -> list[int]:
    find_size = torch.distributed.distributed_c10d._get_group_size_by_name
    step = torch.distributed.get_world_size()
    first = next(
        (n for n, known in _group_names.items() if known == name),
        len(_group_names) * step,
    )
    _group_names[first] = name
    return list(range(first, first + find_size(name)))  # type: ignore[arg-type]


def _is_awaited_next(node: Node) -> bool:
    """Transfers that the user has interleaved stay just as they are."""
    later = node.next
    while later.op != "output" and not is_transfer(later):
        later = later.next
    return is_wait(later) and list(node.users) == [later] and later.args == (node,)


def _read_clauses(
    kind: str, given: dict[str, Any], x: Tensor, parts: int
) -> dict[str, Any] | None:
    if kind == "broadcast":
        return {"root": given["src"]}
    if kind != "all_reduce" and x.rank == 0:
        return None
    if kind == "all_to_all":
        splits = [*given["output_split_sizes"], *given["input_split_sizes"]]
        is_even = all(isinstance(n, int) and n * parts == x.shape[0] for n in splits)
        return {"split_axis": 0, "concat_axis": 0} if is_even else None
    if kind == "all_gather":
        return {}
    is_known = given["reduce_op"] in ("sum", "max", "min") and x.element != "i1"
    return {"reduction": given["reduce_op"]} if is_known else None


class CollectiveTranslator(FallbackTranslator):
    has_collectives = False

    def _translate_op(self, node: Node, op: OpOverload) -> Any:
        if (
            is_wait(node)
            and isinstance(source := node.args[0], Node)
            and isinstance(done := self.value(source), Tensor)
        ):
            return done
        if (
            op.namespace == "_c10d_functional"
            and op._opname in _KINDS
            and _is_awaited_next(node)
        ):
            try:
                return self._map_collective(node, op)
            except UnsupportedError:
                pass
        return super()._translate_op(node, op)

    def _map_collective(self, node: Node, op: OpOverload) -> Tensor:
        self._check_native(node)
        given: dict[str, Any] = (
            dict(zip((x.name for x in op._schema.arguments), node.args, strict=False))
            | node.kwargs
        )
        name, kind = given["group_name"], _KINDS[op._opname]
        if not isinstance(name, str) or given.get("config") is not None:
            raise UnsupportedError("its group has no name")
        x, ranks = self.tensor(given["input"]), _number_ranks(name)
        if (clauses := _read_clauses(kind, given, x, len(ranks))) is None:
            raise UnsupportedError("the dialect has no such collective")
        b, result = self._emitter, tensor_type(node.meta["val"])
        (y,) = b.multi_result_op(kind, [x], [result], groups=str([ranks]), **clauses)
        b.ops[-1].has_effects = self.has_collectives = True
        return y


@primitive("StartCollective", required=["kind", "ranks", "ticket"])
def _start(
    x: torch.Tensor,
    *,
    kind: str,
    ranks: Sequence[int],
    ticket: int,
    reduction: str = "sum",
    root: int = 0,
    **_axes: int,
) -> list[torch.Tensor]:
    name, parts = _group_names[ranks[0]], len(ranks)
    # The program may use the memory again while the transfer still reads it.
    own = x.clone()
    if kind == "all_reduce":
        result = _OPS.all_reduce_(own, reduction, name)
    elif kind == "broadcast":
        result = _OPS.broadcast_(own, root, name)
    elif kind == "all_gather":
        result = _OPS.all_gather_into_tensor(own, parts, name)
    elif kind == "reduce_scatter":
        result = _OPS.reduce_scatter_tensor(own, reduction, parts, name)
    else:
        splits = [len(own) // parts] * parts
        result = _OPS.all_to_all_single(own, splits, splits, name)
    vars(_started)[str(ticket)] = result, own
    return []


def _infer(*operands: TensorType, kind: str, ranks: Sequence[int]) -> TensorType:
    (x,) = operands
    if kind not in ("all_gather", "reduce_scatter"):
        return x
    rows = x.shape[0] * len(ranks) if kind == "all_gather" else x.shape[0] // len(ranks)
    return TensorType((rows, *x.shape[1:]), x.element)


def _wait(*_operands: torch.Tensor, ticket: int, **_others: object) -> torch.Tensor:
    result: torch.Tensor = _OPS.wait_tensor(vars(_started).pop(str(ticket))[0])
    return result


primitive("WaitCollective", required=["ticket"])(_wait)
primitive("WaitDynamicCollective", required=["ticket"], infer=_infer)(_wait)
