"""Turns one FX graph into a module and its calling convention."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from torch.fx import GraphModule, Node

from graph_opt.ir.printer import print_module
from graph_opt.ir.random import KEY_TYPE
from graph_opt.ir.size_reader import read_sizes
from graph_opt.ir.sizes import Symbolic
from graph_opt.ir.values import Function, Tensor, free_values, live_ops
from graph_opt.pytorch.aten.registry import Emitter, Opaque
from graph_opt.pytorch.backend.boundary import Outputs, receive, receive_number
from graph_opt.pytorch.backend.calling import Argument, Convention, Output
from graph_opt.pytorch.backend.checkpoints import (
    SAVED_KEY,
    label_recomputation,
    unwrap_draws,
)
from graph_opt.pytorch.backend.collectives import CollectiveTranslator
from graph_opt.pytorch.backend.effects import unwrap_effects
from graph_opt.pytorch.backend.obstacles import find_device
from graph_opt.pytorch.fallback import FallbackTranslator, ResultNeededError
from graph_opt.pytorch.one_hot import restore_one_hot
from graph_opt.pytorch.symbols import plain
from graph_opt.pytorch.translator import DRAW, LOCATION, is_random
from graph_opt.report import Fallback

Role = Literal["forward", "backward", "inference"]


@dataclass
class Residuals:
    """What a forward graph and its backward one agree on about the saved tensors."""

    # The index of the first output that only the backward graph reads. None if
    # all must be as PyTorch would make them.
    first: int | None = None
    # By name, the results that are never computed. The op's other result is saved.
    opaque: dict[str, str] = field(default_factory=dict)
    # If PyTorch runs either graph, it must make the draws that both have.
    are_both_compiled: bool = True


@dataclass
class Lowered:
    text: str
    convention: Convention
    fallbacks: list[Fallback]
    # What the module assumes of symbolic sizes, beyond Dynamo's guards.
    conditions: list[Any]
    has_collectives: bool


def locate(node: Node, role: Role) -> str:
    """The path of the innermost module that the node comes from."""
    stack = node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack")
    path = list(stack.values())[-1][0] if stack else ""
    path = re.sub(r"\._modules\['([^']*)'\]", r".\1", path)
    path = re.sub(r"^[LG]\['(?:(?:self|fn)'\]\.?|([^']*)'\])", r"\1", path)
    return f"{path} (backward)" if path and role == "backward" else path


class _Lowering:
    def __init__(self, graph: GraphModule, role: Role, residuals: Residuals) -> None:
        self._graph, self._role, self._residuals = graph, role, residuals
        self._placeholders = graph.graph.find_nodes(op="placeholder")
        self._seed = Tensor(KEY_TYPE, "seed")
        self._emitter = Emitter(self._seed)
        self._formals: dict[Tensor, Argument] = {}
        self._number_formals: dict[Tensor, Argument] = {}
        self._scalars: dict[Any, Tensor] = {}

    def _receive(self, index: int, node: Node, actual: Any) -> Any:
        traced = node.meta.get("val")
        if isinstance(number := plain(traced), Symbolic):
            argument, formal = receive_number(node.name, index, number)
            self._number_formals[formal] = argument
            if argument.form == "number":
                self._scalars[number.expr] = formal
            return number
        if not isinstance(actual, torch.Tensor):
            return actual
        argument, formal, value = receive(
            self._emitter, node.name, index, actual, traced
        )
        self._formals[formal] = argument
        if node.name == SAVED_KEY:
            self._emitter.key = value
        if self._role == "backward" and node.name in self._residuals.opaque:
            return Opaque(self._residuals.opaque[node.name], value)
        return value

    def _send(
        self, outputs: Outputs, translator: FallbackTranslator, index: int, node: Any
    ) -> Output:
        if not isinstance(node, Node):
            return Output("constant", node)
        if not isinstance(translator.value(node), Tensor | Opaque):
            return Output("constant", translator.value(node))
        if self._role == "backward":
            return outputs.separate(node)
        if self._residuals.first is None or index < self._residuals.first:
            return outputs.traced(node)
        if isinstance(value := translator.value(node), Opaque):
            self._residuals.opaque[node.name] = value.description
        return outputs.saved(node)

    def run(self, actuals: Sequence[Any], forced: dict[Node, str]) -> Lowered:
        graph, emitter = self._graph, self._emitter
        values = [
            self._receive(index, *pair)
            for index, pair in enumerate(zip(self._placeholders, actuals, strict=True))
        ]
        translator = CollectiveTranslator(emitter, graph, values, forced)
        translator.translate(n for n in graph.graph.nodes if n.op != "output")

        emitter.location = ""
        convention = Convention(str(find_device(graph)))
        indices = {node: index for index, node in enumerate(self._placeholders)}
        outputs = Outputs(emitter, translator, convention, indices)
        returned: Any = graph.graph.output_node().args[0]
        for index, node in enumerate(returned):
            convention.outputs.append(self._send(outputs, translator, index, node))

        # Sizes are read off the first argument that has them, so tensors come first.
        offered = self._formals | self._number_formals
        main = Function("main", list(offered), emitter.ops, outputs.results)
        main = read_sizes(main, numbers=self._scalars)
        ops = live_ops(main.ops, main.results)
        used = set(free_values(ops, main.results))
        formals = [formal for formal in offered if formal in used]
        convention.arguments = [offered[formal] for formal in formals]
        convention.draws_numbers = self._seed in used
        main.arguments = [self._seed, *formals]
        return Lowered(
            print_module([main]),
            convention,
            translator.fallbacks_among(ops),
            emitter.conditions,
            translator.has_collectives,
        )


def lower(
    graph: GraphModule,
    actuals: Sequence[Any],
    role: Role,
    residuals: Residuals,
    eager_random: bool,
) -> Lowered:
    """Changes `graph`. The module fits the strides of `actuals`, or copies them."""
    unwrap_effects(graph.graph)
    restore_one_hot(graph.graph)
    unwrap_draws(graph.graph)
    forced = {}
    for node in graph.graph.nodes:
        node.meta[LOCATION] = locate(node, role)
        if role == "backward":
            label_recomputation(node)
        if DRAW in node.meta and not residuals.are_both_compiled:
            forced[node] = "PyTorch runs the other graph that draws these numbers"
        if eager_random and is_random(node.target):
            forced[node] = "eager_random asks for PyTorch's random numbers"
    while True:
        try:
            return _Lowering(graph, role, residuals).run(actuals, forced)
        except ResultNeededError as needed:
            needed.provide(forced)
            if role == "forward":
                residuals.opaque.clear()
