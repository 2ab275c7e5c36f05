"""Expands single aten ops into simpler ones, by PyTorch's own decompositions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch._decomp import decomposition_table
from torch._dispatch.python import enable_python_dispatcher
from torch._ops import OpOverload
from torch._subclasses.functional_tensor import (
    FunctionalTensorMode,
    dispatch_functionalize,
)
from torch.fx import GraphModule, Node
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.node import map_arg

from graph_opt.ir.sizes import DynamicSizeError
from graph_opt.pytorch.eager_rules import eager_rules
from graph_opt.pytorch.symbols import Symbols, example_of, plain

# Tracing changes PyTorch's global state, and borrows the model.
tracing_lock = threading.RLock()


def remove_unused_nodes(graph: GraphModule) -> None:
    """Removes unused random numbers and assertions too, unlike FX's default."""
    graph.graph.eliminate_dead_code(lambda node: node.op in ("placeholder", "output"))


@dataclass
class Decomposition:
    """A graph over an op's distinct inputs, and what it assumes of their sizes."""

    graph: GraphModule
    conditions: list[Any]


def _describe(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"{list(map(plain, value.shape))} {value.dtype}"
    return str(plain(value))


def _trace(node: Node) -> Decomposition:
    inputs, symbols = node.all_input_nodes, Symbols()

    def stand_in(size: Any) -> Any:
        if isinstance(size, torch.SymFloat | torch.SymBool):
            raise DynamicSizeError(f"it has no mapping for the number {plain(size)}")
        return symbols.stand_in(plain(size), example_of(size))

    def body(*tensors: torch.Tensor) -> Any:
        bound = dict(zip(inputs, tensors, strict=True))
        args, kwargs = map_arg((node.args, node.kwargs), bound.__getitem__)
        results = decomposition_table[cast(OpOverload, node.target)](*args, **kwargs)
        # FX would record the making of a named tuple as a call.
        return list(results) if isinstance(results, tuple) else results

    # Fresh tensors, because two operands may be one value that the cached graph
    # must keep apart, and because strides mean nothing in the dialect.
    values = [operand.meta["val"] for operand in inputs]
    sizes = [
        list(map(stand_in, x.shape)) if torch.is_tensor(x) else stand_in(x)
        for x in values
    ]
    with (
        torch.no_grad(),
        enable_python_dispatcher(),
        eager_rules(),
        symbols.tracing(),
    ):
        fakes = [
            torch.empty(size, dtype=x.dtype) if torch.is_tensor(x) else size
            for x, size in zip(values, sizes, strict=True)
        ]
        functional = dispatch_functionalize(body, FunctionalTensorMode())
        graph: GraphModule = make_fx(functional)(*fakes)
    remove_unused_nodes(graph)
    return Decomposition(graph, symbols.conditions)


class Decomposer:
    """Traces each decomposition once for each set of operand types."""

    def __init__(self) -> None:
        self._graphs: dict[str, Decomposition] = {}
        self._open: set[object] = set()

    @contextmanager
    def decompose(self, node: Node) -> Iterator[Decomposition | None]:
        """Gives the node's decomposition, or None.

        Inside the block the same op has none: some decompositions call
        themselves for the cases that they do not cover.
        """
        if node.target not in decomposition_table or node.target in self._open:
            yield None
            return
        order = {operand: index for index, operand in enumerate(node.all_input_nodes)}

        def describe(operand: Node) -> str:
            return f"{order[operand]} {_describe(operand.meta['val'])}"

        key = f"{node.target} {map_arg((node.args, node.kwargs), describe)}"
        if key not in self._graphs:
            self._graphs[key] = _trace(node)
        self._open.add(node.target)
        try:
            yield self._graphs[key]
        finally:
            self._open.remove(node.target)
