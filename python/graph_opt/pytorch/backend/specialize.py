"""Puts the sizes of one call in place of a graph's symbols."""

import copy
import operator
from collections.abc import Callable, Sequence
from typing import Any

import sympy
import torch
from torch._prims_common import compute_required_storage_length
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx import Graph, GraphModule, Node
from torch.fx.experimental.symbolic_shapes import free_symbols
from torch.fx.node import map_arg
from torch.utils._pytree import tree_leaves, tree_map

from graph_opt.pytorch.symbols import NUMBERS

_PYTHON_TYPES = {torch.SymInt: int, torch.SymFloat: float, torch.SymBool: bool}


Reader = Callable[[Sequence[Any]], Any]


def _reader(index: int, method: str = "", *axis: int) -> Reader:
    if not method:
        return operator.itemgetter(index)
    return lambda arguments: getattr(arguments[index], method)(*axis)


def find_symbols(graph: GraphModule) -> dict[Any, Reader]:
    """How to read each of the graph's symbols off the arguments of a call."""
    sizes: list[tuple[Any, Reader]] = []
    strides: list[tuple[Any, Reader]] = []
    for index, node in enumerate(graph.graph.find_nodes(op="placeholder")):
        traced = node.meta.get("val")
        if isinstance(traced, torch.Tensor):
            for axis in range(traced.dim()):
                sizes.append((traced.size(axis), _reader(index, "size", axis)))
                strides.append((traced.stride(axis), _reader(index, "stride", axis)))
            strides.append((traced.storage_offset(), _reader(index, "storage_offset")))
        else:
            sizes.append((traced, _reader(index)))
    # Sizes win: a saved activation need not have the strides that were traced.
    return {
        traced.node.expr: reader
        for traced, reader in strides + sizes
        if type(traced) in _PYTHON_TYPES and traced.node.expr.is_Symbol
    }


class _Substitution:
    def __init__(self, symbols: dict[Any, Any]) -> None:
        self._symbols = symbols
        self._numbers: dict[Any, Any] = {}
        self._storages: dict[object, torch.Tensor] = {}
        self._mode = FakeTensorMode()

    def __call__(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return self._tensor(value)
        if type(value) not in _PYTHON_TYPES:
            return value
        expression = value.node.expr
        if expression not in self._numbers:
            self._numbers[expression] = expression.xreplace(self._symbols)
        return _PYTHON_TYPES[type(value)](self._numbers[expression])

    def _tensor(self, traced: torch.Tensor) -> torch.Tensor:
        """Tensors that shared a storage still do."""
        storage = traced.untyped_storage()
        key = storage._cdata, traced.dtype
        sizes, strides = (list(map(self, n)) for n in (traced.shape, traced.stride()))
        offset = self(traced.storage_offset())
        # The storage of an argument that is a view has the sizes of an unknown base.
        if free_symbols(storage.nbytes()) <= self._symbols.keys():
            size = self(storage.nbytes()) // traced.element_size()
        else:
            size = compute_required_storage_length(sizes, strides, offset)
        with self._mode:
            if key not in self._storages:
                self._storages[key] = torch.empty(
                    size, dtype=traced.dtype, device=traced.device
                )
            elif size > len(self._storages[key]):
                self._storages[key].resize_(size)
            return self._storages[key].as_strided(sizes, strides, offset)


def _holds_tensor(node: Node) -> bool:
    return any(isinstance(v, torch.Tensor) for v in tree_leaves(node.meta.get("val")))


def specialize(graph: GraphModule, arguments: Sequence[Any]) -> GraphModule:
    """A copy in which sizes, and all that is computed from them, are constants."""
    symbols = {
        symbol: sympy.sympify(read(arguments))
        for symbol, read in find_symbols(graph).items()
    }
    substitute = _Substitution(symbols)
    static = Graph()
    copies: dict[Node, Any] = {}
    for node in graph.graph.nodes:
        value = node.meta.get("val")
        is_number = isinstance(value, NUMBERS)
        uses_only_numbers = value is None and not any(
            map(_holds_tensor, node.all_input_nodes)
        )
        if node.op != "call_function" or not (is_number or uses_only_numbers):
            args, kwargs = map_arg((node.args, node.kwargs), copies.__getitem__)
            made = static.create_node(node.op, node.target, args, kwargs, node.name)
            made.meta = copy.copy(node.meta)
            if symbols and value is not None:
                made.meta["val"] = tree_map(substitute, value)
            copies[node] = made
        if is_number or (uses_only_numbers and node.op == "call_function"):
            copies[node] = substitute(value)
    return GraphModule(graph, static)
