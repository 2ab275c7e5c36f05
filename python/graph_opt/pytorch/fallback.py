"""Translates a graph, and binds to PyTorch each op that has no native form."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._ops import OpOverload
from torch.fx import GraphModule, Node
from torch.fx.node import map_arg
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from graph_opt._native import Error
from graph_opt.ir.printer import string_literal, verbatim
from graph_opt.ir.sizes import DynamicSizeError, Symbolic, is_dynamic
from graph_opt.ir.values import Op, Tensor, TensorType
from graph_opt.pytorch import pytorch_op
from graph_opt.pytorch.aten.registry import ALL_RESULTS, Emitter, Opaque, aten
from graph_opt.pytorch.symbols import plain
from graph_opt.pytorch.tensors import UnsupportedError, constant, tensor_type
from graph_opt.pytorch.transfers import InFlight, is_transfer, starts_transfer
from graph_opt.pytorch.translator import DRAW, Translator, is_random
from graph_opt.pytorch.views import (
    dense_order,
    find_base,
    inverse,
    storage_size,
    view_of,
)
from graph_opt.pytorch_runtime.generator import draw_key
from graph_opt.pytorch_runtime.packing import NATIVE_DTYPES, name_of, pack
from graph_opt.report import Fallback

_READS_STORAGE = (
    aten.as_strided.default,
    aten.as_strided_copy.default,
    aten.as_strided_scatter.default,
)
_CHECKED_BY_DYNAMO = (
    aten._assert_tensor_metadata.default,
    aten._assert_scalar.default,
    aten.sym_constrain_range.default,
    aten.sym_constrain_range_for_size.default,
)


def packed_type(tensor: torch.Tensor) -> TensorType:
    """The type of what `pack` makes of the tensor."""
    if tensor.dtype in NATIVE_DTYPES:
        return tensor_type(tensor)
    return TensorType((*map(plain, tensor.shape), tensor.element_size()), "i8")


def _has_symbols(node: Node) -> bool:
    values = tree_leaves([x.meta.get("val") for x in (node, *node.all_input_nodes)])
    numbers = [view_of(x) if isinstance(x, torch.Tensor) else x for x in values]
    return is_dynamic(*map(plain, tree_leaves(numbers)))


class _Sizes:
    """The symbolic sizes that PyTorch gets, as the dimensions of an empty operand."""

    def __init__(self) -> None:
        self.shape: list[Any] = [0]

    def refer(self, size: Any) -> Any:
        if not isinstance(size, Symbolic):
            return size
        if not (size.expr.is_integer and size.expr.is_nonnegative):
            raise DynamicSizeError(f"it takes the number {size}")
        if size not in self.shape:
            self.shape.append(size)
        return {"size": self.shape.index(size)}


class ResultNeededError(Exception):
    """An op's native form leaves out a result that turns out to be read."""

    def __init__(self, maker: Node, value: Opaque) -> None:
        self.maker, self.reason = maker, f"the graph reads {value.description}"

    def provide(self, forced: dict[Node, str]) -> None:
        """For the next translation, asks the mapping for it, or else PyTorch."""
        if ALL_RESULTS in self.maker.meta:
            forced[self.maker] = self.reason
        self.maker.meta[ALL_RESULTS] = True


@dataclass
class _Operand:
    value: Tensor
    form: dict[str, Any]


def _used_leaves(node: Node) -> list[int]:
    """Positions among the flattened results. Unused ones may differ from the trace."""
    value = node.meta.get("val")
    items = value if isinstance(value, list | tuple) else [value]
    used = {0} if items is not value else {user.args[1] for user in node.users}
    leaves = [(i, leaf) for i, item in enumerate(items) for leaf in tree_leaves(item)]
    return [
        position
        for position, (index, leaf) in enumerate(leaves)
        if index in used and isinstance(leaf, torch.Tensor)
    ]


def _check_results(node: Node, results: object) -> None:
    """Some decompositions give a placeholder for what only the gradient reads."""
    values, fakes = tree_leaves(results), tree_leaves(node.meta.get("val"))
    for index in _used_leaves(node):
        value, expected = values[index], tensor_type(fakes[index])
        if not isinstance(value, Opaque) and getattr(value, "type", None) != expected:
            raise UnsupportedError(f"its native form gives no {expected}")


class FallbackTranslator(Translator):
    """`forced` gives the reason for each node that must fall back."""

    def __init__(
        self,
        emitter: Emitter,
        graph: GraphModule,
        arguments: Sequence[Any],
        forced: dict[Node, str],
    ) -> None:
        super().__init__(emitter, graph, arguments)
        self._forced = forced
        self._makers: dict[Opaque, Node] = {}
        self._fallbacks: dict[Op, Fallback] = {}

    def value(self, node: Node) -> Any:
        return self._values[node]

    def tensor(self, node: Node) -> Tensor:
        value = self._values[node]
        if isinstance(value, Opaque):
            raise ResultNeededError(self._makers[value], value)
        assert isinstance(value, Tensor), node
        return value

    def fallbacks_among(self, ops: Collection[Op]) -> list[Fallback]:
        return [self._fallbacks[op] for op in ops if op in self._fallbacks]

    def _translate_node(self, node: Node) -> None:
        if node.target is draw_key:
            self._values[node] = self._emitter.key
        else:
            super()._translate_node(node)

    def _constant(self, tensor: torch.Tensor) -> Tensor:
        return constant(self._emitter, pack(tensor))

    def _translate_op(self, node: Node, op: OpOverload) -> Any:
        if op in _CHECKED_BY_DYNAMO:
            return None
        emitter = self._emitter
        mark = len(emitter.ops)
        try:
            self._check_native(node)
            results = super()._translate_op(node, op)
            _check_results(node, results)
        # PyTorch's decompositions raise whatever they like for what they refuse.
        except Exception as error:
            del emitter.ops[mark:]
            # For one size the op may be native; a transfer has no result to size.
            is_unmapped = isinstance(error, UnsupportedError) and not is_transfer(node)
            reason = str(error) if isinstance(error, Error) else repr(error)
            if not is_unmapped and _has_symbols(node):
                raise DynamicSizeError(reason) from None
        else:
            for value in tree_leaves(results):
                if isinstance(value, Opaque):
                    self._makers.setdefault(value, node)
            return results
        return self._bind(node, op, reason)

    def _check_native(self, node: Node) -> None:
        if node in self._forced:
            raise UnsupportedError(self._forced[node])
        values = [each.meta.get("val") for each in (node, *node.all_input_nodes)]
        for value in tree_leaves(values):
            if isinstance(value, torch.Tensor):
                tensor_type(value)

    def _operand(self, node: Node, op: OpOverload, source: Node) -> _Operand:
        fake = source.meta["val"]
        form: dict[str, Any] = {
            "dtype": name_of(fake.dtype),
            "device": str(fake.device),
        }
        if op in _READS_STORAGE and source is node.args[0]:
            source = find_base(source)
            base = source.meta["val"]
            form["storage"] = storage_size(base), view_of(base), view_of(fake)
            if is_dynamic(*tree_leaves(form["storage"])):
                raise DynamicSizeError("it reads a storage of symbolic size")
        elif not fake.is_contiguous():
            # Strides decide the order of random numbers, and whether a solver
            # factors a matrix or its transpose, on which the traced gradient relies.
            order = dense_order(fake)
            if order and fake.dtype in NATIVE_DTYPES:
                form["axes"] = inverse(order)
                return _Operand(
                    self._emitter.transpose(self.tensor(source), order), form
                )
            if not is_dynamic(*(strides := view_of(fake)[1])):
                form["strides"] = strides
        return _Operand(self.tensor(source), form)

    def _bind(self, node: Node, op: OpOverload, reason: str) -> Any:
        if node.meta.get("unbacked_bindings"):
            raise DynamicSizeError(
                f"{reason}, and its shape depends on a tensor's values"
            )
        sources: dict[Node, Any] = {}
        operands: list[_Operand] = []
        sizes = _Sizes()
        for source in node.all_input_nodes:
            if isinstance(value := self.value(source), InFlight):
                sources[source] = {"in_flight": value.name}
            elif isinstance(value, int | float | Symbolic):
                sources[source] = sizes.refer(value)
            else:
                sources[source] = {"operand": len(operands)}
                operands.append(self._operand(node, op, source))
        args, kwargs = (map_arg(x, sources.get) for x in (node.args, node.kwargs))
        assert isinstance(kwargs, dict)
        fakes, structure = tree_flatten(node.meta.get("val"))
        used = [] if starts_transfer(node) else _used_leaves(node)
        results = {index: Tensor(packed_type(fakes[index])) for index in used}
        leaves: list[Any] = list(map(results.get, range(len(fakes))))
        call: dict[str, Any] = {
            "args": pytorch_op.encode(args),
            "kwargs": {key: pytorch_op.encode(v) for key, v in kwargs.items()},
            "results": [(index, name_of(fakes[index].dtype)) for index in used],
        }
        if draw := node.meta.get(DRAW):
            key = self._emitter.stream.key
            call["draw"] = {"key": len(operands), "label": draw.label}
            operands.append(_Operand(key, {"dtype": "int64", "device": None}))
        if starts_transfer(node):
            leaves = [InFlight(f"{node.name}.{index}") for index in range(len(fakes))]
            call["in_flight"] = [leaf.name for leaf in leaves]
        types = [(list(map(sizes.refer, r.shape)), r.element) for r in results.values()]
        name = pytorch_op.NAME
        if is_dynamic(*sizes.shape):
            name, call["types"] = pytorch_op.DYNAMIC_NAME, types
            carrier = self._emitter.constant(0, "i8", tuple(sizes.shape))
            operands.append(_Operand(carrier, {"dtype": "int8", "device": None}))
        call["operands"] = [operand.form for operand in operands]

        # Only PyTorch's own ops are known to do nothing but compute their results.
        is_pure = op.namespace in ("aten", "prims") and op._schema.returns
        has_effects = is_random(op) or not is_pure
        text = f"{{op = {string_literal(str(op))}, "
        text += f"call = {string_literal(json.dumps(call))}}}"
        text = verbatim(text) + (" side_effects" if has_effects else "")
        prim = self._emitter.append(
            "prim",
            [operand.value for operand in operands],
            list(results.values()),
            f'"{name}"({{operands}}) attrs {text} : {{signature}}',
        )
        prim.has_effects = has_effects
        self._fallbacks[prim] = Fallback(str(op), prim.location, reason)
        for index, result in results.items():
            if is_dynamic(*result.shape):
                # This tells the compiler which sizes the result has.
                sized = [result, self._emitter.sizes(result.shape)]
                leaves[index] = self._emitter.op("reshape", sized, result.shape)
        return tree_unflatten(leaves, structure)
