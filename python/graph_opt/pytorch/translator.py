"""Translates functional FX graphs of aten ops to the dialect."""

import contextlib
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, cast

import torch
from torch._ops import OpOverload
from torch.fx import Node
from torch.fx.node import map_arg
from torch.utils._pytree import tree_leaves

from graph_opt._native import Error
from graph_opt.ir.formulas import check_computable
from graph_opt.ir.random import Stream
from graph_opt.ir.sizes import DynamicSizeError, Symbolic, is_dynamic
from graph_opt.ir.values import Tensor, TensorType
from graph_opt.pytorch.aten.registry import Emitter, Opaque, find_mapping
from graph_opt.pytorch.decomposer import Decomposer
from graph_opt.pytorch.recomputation import Barriers
from graph_opt.pytorch.symbols import NUMBERS, plain
from graph_opt.pytorch.tensors import UnsupportedError, constant, tensor_type

# The key in a node's `meta` of the text that becomes its ops' location.
LOCATION = "graph_opt_location"
# The key of a node's `Draw`. Without one, its name is its label.
DRAW = "graph_opt_draw"

_REFUSALS = (UnsupportedError, DynamicSizeError)

# Keywords that change no value, or whose effect shows in the result's type.
_IGNORED_KEYWORDS = frozenset(
    [
        "dtype",
        "output_dtype",
        "layout",
        "device",
        "pin_memory",
        "memory_format",
        "non_blocking",
        "requires_grad",
        "generator",
        "implicit",
    ]
)


class Draw(NamedTuple):
    """Equal in nodes that must draw the same random numbers."""

    label: str
    # Whether the model has seeded the generator, so that the call's key has no say.
    is_fixed: bool = False


def is_random(op: object) -> bool:
    return isinstance(op, OpOverload) and torch.Tag.nondeterministic_seeded in op.tags


def _with_defaults(
    op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    positional, keywords = list(args), {}
    for argument in op._schema.arguments[len(args) :]:
        value = kwargs.get(argument.name, argument.default_value)
        if not argument.kwarg_only:
            positional.append(value)
        elif argument.name not in _IGNORED_KEYWORDS:
            keywords[argument.name] = value
    return positional, keywords


def _reject_opaque(values: object) -> None:
    for value in tree_leaves(values):
        if isinstance(value, Opaque):
            raise UnsupportedError(f"it uses {value.description}")


class Translator:
    """Appends the ops of one graph, whose nodes hold fake tensors, to an Emitter."""

    def __init__(
        self,
        emitter: Emitter,
        graph: torch.fx.GraphModule,
        arguments: Sequence[Tensor],
        decomposer: Decomposer | None = None,
    ) -> None:
        self._emitter = emitter
        self._graph = graph
        self._decomposer = decomposer or Decomposer()
        placeholders = graph.graph.find_nodes(op="placeholder")
        self._values: dict[Node, Any] = dict(zip(placeholders, arguments, strict=True))

    def translate(self, nodes: Iterable[Node]) -> None:
        """Translates some or all of the graph's nodes, which must come in order."""
        barriers = Barriers(self._emitter, self._values)
        for node in nodes:
            start = len(self._emitter.ops)
            location = self._emitter.location = node.meta.get(LOCATION, "")
            self._emitter.stream = self._stream(node)
            try:
                self._translate_node(node)
            except _REFUSALS as error:
                what = {"get_attr": "a constant", "output": "the results"}
                where = f" in {location}" if location else ""
                raise Error(
                    f"cannot import {what.get(node.op, node.target)}{where}: {error}"
                ) from None
            barriers.note(node, self._emitter.ops[start:])
        barriers.insert()

    def _stream(self, node: Node) -> Stream:
        draw = node.meta.get(DRAW) or Draw(node.name)
        key = self._emitter.constant(0, "i64") if draw.is_fixed else self._emitter.key
        return Stream(key, draw.label)

    @property
    def results(self) -> Any:
        """What the graph returns, with values of the dialect for its tensors."""
        return self._values[self._graph.graph.output_node()]

    def _translate_node(self, node: Node) -> None:
        args: Any = map_arg(node.args, self._values.__getitem__)
        if node.op == "get_attr":
            tensor = operator.attrgetter(str(node.target))(self._graph)
            if not isinstance(tensor, torch.Tensor):
                raise UnsupportedError("subgraphs, as of torch.cond, have no mapping")
            self._values[node] = self._constant(tensor)
        elif node.op == "output":
            _reject_opaque(args)
            self._values[node] = args[0]
        elif node.op != "placeholder" and isinstance(node.meta.get("val"), NUMBERS):
            self._values[node] = plain(node.meta["val"])
        elif node.target is operator.getitem:
            self._values[node] = args[0][args[1]]
        elif isinstance(node.target, OpOverload):
            self._values[node] = self._translate_op(node, node.target)
        elif node.op != "placeholder":
            raise UnsupportedError("it is not an aten op")

    def _constant(self, tensor: torch.Tensor) -> Tensor:
        return constant(self._emitter, tensor)

    def _translate_op(self, node: Node, op: OpOverload) -> Any:
        args, kwargs = cast(
            Any, map_arg((node.args, node.kwargs), self._values.__getitem__)
        )
        if "backward" not in op.name() and op is not torch.ops.aten.detach.default:
            _reject_opaque([args, kwargs])
        mapping = find_mapping(op)
        if mapping is None:
            return self._decompose(node)
        try:
            return self._map(node, mapping, *_with_defaults(op, args, kwargs))
        except _REFUSALS:
            # A decomposition is traced without the strides that this op reads.
            if op is torch.ops.aten.as_strided_copy.default:
                raise
            # If this fails too, the mapping's reason is the more telling one.
            with contextlib.suppress(*_REFUSALS):
                return self._decompose(node)
            raise

    def _map(
        self,
        node: Node,
        mapping: Callable[..., Any],
        args: Sequence[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        expected: Any = node.meta.get("val")
        is_list = isinstance(expected, list | tuple)
        types = [
            tensor_type(value) if isinstance(value, torch.Tensor) else None
            for value in (expected if is_list else [expected])
        ]
        self._emitter.node, self._emitter.result_types = node, types
        for number in tree_leaves((args, kwargs)):
            if isinstance(number, Symbolic):
                check_computable(number.expr)
        mapped = mapping(self._emitter, *args, **kwargs)
        results = list(map(self._conform, mapped if is_list else [mapped], types))
        return results if is_list else results[0]

    def _decompose(self, node: Node) -> Any:
        operands = [self._values[operand] for operand in node.all_input_nodes]
        _reject_opaque(operands)
        with self._decomposer.decompose(node) as body:
            if body is None:
                raise UnsupportedError("it has no mapping to the graph dialect")
            inner = Translator(self._emitter, body.graph, operands, self._decomposer)
            for part in body.graph.graph.nodes:
                try:
                    inner._translate_node(part)
                except _REFUSALS as error:
                    raise type(error)(f"it needs {part.target}: {error}") from None
            self._emitter.conditions += body.conditions
            return inner.results

    def _conform(self, value: object, expected: TensorType | None) -> object:
        if expected is None or not isinstance(value, Tensor):
            return value
        if is_dynamic(*value.shape, *expected.shape):
            # One size may have several expressions.
            value = self._emitter.reshape(value, expected.shape)
        assert value.shape == expected.shape, (self._emitter.node.target, value.type)
        return self._emitter.cast(value, expected.element)
