"""The table of mappings from aten ops to the dialect, and what a mapping is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch._ops import OpOverload, OpOverloadPacket

from graph_opt.ir.builder import Builder
from graph_opt.ir.random import Stream
from graph_opt.ir.values import Shape, Tensor, TensorType

aten: Any = torch.ops.aten
prims: Any = torch.ops.prims

# Marks, in its `meta`, a node of which no result may be Opaque.
ALL_RESULTS = "graph_opt_all_results"

_Mapping = TypeVar("_Mapping", bound=Callable[..., object])
_mappings: dict[OpOverload | str, Callable[..., object]] = {}


class Emitter(Builder):
    """A builder that knows the aten op being mapped, and hands out random numbers."""

    # The types that PyTorch gives the op's results; None for those it leaves out.
    result_types: list[TensorType | None]
    node: torch.fx.Node

    def __init__(self, key: Tensor) -> None:
        """Every random number is a function of `key`, an i64 scalar."""
        super().__init__()
        self.key = key
        # The draws of the op being mapped.
        self.stream = Stream(key, "")
        # What a mapping tells a later one about a tensor, so that they can fuse.
        self.notes: dict[Tensor, Any] = {}
        # What mappings have assumed of symbolic sizes.
        self.conditions: list[Any] = []

    @property
    def result(self) -> TensorType:
        first = self.result_types[0]
        assert first is not None
        return first

    def random_uniform(self, shape: Shape) -> Tensor:
        """f32 numbers in [0, 1) that no other call shares."""
        return self.stream.uniform(self, self.sizes(shape), TensorType(shape, "f32"))


@dataclass(frozen=True)
class Opaque:
    """A result that is never computed. Only the op's own gradient may take it."""

    description: str
    forward_result: Tensor


def maps(*ops: OpOverload | OpOverloadPacket | str) -> Callable[[_Mapping], _Mapping]:
    """Registers a mapping for overloads, or for all overloads of a packet.

    Another library's op, which may not be loaded, is given by its name.
    The mapping takes an Emitter and the op's arguments, with defaults filled
    in. Its results are cast to the op's types. If it raises UnsupportedError,
    PyTorch's decomposition of the op is tried.
    """

    def register(mapping: _Mapping) -> _Mapping:
        for op in ops:
            if isinstance(op, OpOverloadPacket):
                _mappings.update(
                    {getattr(op, name): mapping for name in op.overloads()}
                )
            else:
                _mappings[op] = mapping
        return mapping

    return register


def find_mapping(op: OpOverload) -> Callable[..., object] | None:
    if op._schema.is_mutable:
        return None
    return _mappings.get(op) or _mappings.get(op.name())


def axis_of(x: Tensor, dim: int) -> int:
    """Wraps a negative dimension. Like PyTorch, it takes a scalar to have one."""
    return dim % max(x.rank, 1)
