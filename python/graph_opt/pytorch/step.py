"""Builds the module of a training step from a model's trace."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch.fx import Node
from torch.utils._pytree import TreeSpec, tree_map_only

from graph_opt._native import Error, Module
from graph_opt.ir.builder import Builder
from graph_opt.ir.printer import print_module
from graph_opt.ir.random import call_key
from graph_opt.ir.size_reader import read_sizes
from graph_opt.ir.sizes import is_dynamic
from graph_opt.ir.values import Function, Op, Shape, Tensor, TensorType, live_ops
from graph_opt.micro_batches import SHORTER, MicroBatches
from graph_opt.progress import showing
from graph_opt.pytorch.aten.registry import Emitter
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.decomposer import tracing_lock
from graph_opt.pytorch.dynamic_shapes import DynamicShapes
from graph_opt.pytorch.fallback import FallbackTranslator, ResultNeededError
from graph_opt.pytorch.objective import Objective
from graph_opt.pytorch.tensors import UnsupportedError, tensor_type
from graph_opt.pytorch.tracer import Trace, trace
from graph_opt.report import Fallback, Remark


def _argument(name: str, tensor: torch.Tensor) -> Tensor:
    if torch.nn.parameter.is_lazy(tensor):
        raise Error(f"{name} has no shape yet; run the lazy module once first")
    try:
        return Tensor(tensor_type(tensor), name)
    except UnsupportedError as error:
        raise Error(f"cannot import {name}: {error}") from None


def _assert(b: Builder, loss: Tensor, holds: Tensor, message: str) -> Tensor:
    """The loss, or an error. The check gives 0, and lives as an addend of the loss."""
    fails = b.pointwise("logical_not", b.cast(b.reshape(holds, ()), "i1"))
    return b.add(loss, b.check_index(fails, 1, f"assertion failed: {message}: flag"))


def _mark_synchronized(model: torch.nn.Module, ops: Sequence[Op]) -> None:
    """The partitioner gives these all ranks' statistics, whatever it gives others."""
    places = {
        (path or type(module).__name__) + phase
        for path, module in model.named_modules()
        if isinstance(module, torch.nn.SyncBatchNorm)
        for phase in ("", " (backward)")
    }
    for op in ops:
        if op.location in places and op.name.startswith("batch_norm"):
            op.syntax = op.syntax.replace(" : ", " {{graph.synchronized}} : ")


def _translate(
    traced: Trace, arguments: Sequence[Tensor], scale: Tensor | None, key: Tensor
) -> tuple[Emitter, FallbackTranslator, Any]:
    """`arguments` end with those for the captured tensors."""
    forced: dict[Node, str] = {}
    own = len(arguments) - len(traced.captured)
    graph = traced.graph.graph
    while True:
        b = Emitter(key)
        slope = b.cast(scale or 1, traced.loss_element)
        values = [*arguments[:own], slope, *arguments[own:]]
        translator = FallbackTranslator(b, traced.graph, values, forced)
        try:
            translator.translate(node for node in graph.nodes if node.op != "output")
            outputs = graph.output_node().args[0]
            results = tree_map_only(Node, translator.tensor, outputs)
        except ResultNeededError as needed:
            needed.provide(forced)
        else:
            return b, translator, results


@dataclass
class Findings:
    """What an import has learned beside the module."""

    # As in `Trace`.
    returned: tuple[list[Any], TreeSpec]
    captured: list[torch.Tensor]
    # Positions among the arguments: the buffers that get new values, and the scale.
    updated: list[int]
    scale_argument: int | None
    fallbacks: list[Fallback]
    # The shapes of the batch's tensors, and what must hold of their symbols.
    shapes: list[Shape]
    conditions: list[Any]
    # Of the passes that split the batch.
    remarks: list[Remark] = field(default_factory=list)


@dataclass
class StepImporter:
    """Makes the module whose `main` gives the loss, the gradients and new buffers.

    It takes the parameters, the buffers, any loss scale and captured tensors, and
    the batch. The objective's further tensors are its last results.
    """

    model: torch.nn.Module
    batch: Batch
    objective: Objective
    dynamic_shapes: object
    parts: MicroBatches
    findings: Findings = field(init=False)

    def __post_init__(self) -> None:
        is_script = isinstance(self.model, torch.jit.ScriptModule)
        if is_script or not isinstance(self.model, torch.nn.Module):
            kind = type(self.model).__name__
            raise Error(f"the model must be an eager torch.nn.Module, not {kind}")

    def _sizes(self) -> DynamicShapes:
        sizes = DynamicShapes(self.model, self.batch, self.dynamic_shapes)
        if self.parts.are_several:
            sizes.tie_rows()
        return sizes

    def _function(self, sizes: DynamicShapes) -> Function:
        model = self.model
        groups = model.named_parameters(), model.named_buffers()
        parameters, buffers, batch = (
            [_argument(*named) for named in group]
            for group in (*groups, self.batch.tensors.items())
        )
        objective = self.objective
        with showing(f"tracing {type(model).__name__}"):
            traced = trace(model, self.batch, objective, sizes)
        for argument, shape in zip(batch, sizes.traced_shapes(), strict=True):
            argument.type = TensorType(shape, argument.element)
        scale = [Tensor(TensorType((), "f32"), "loss_scale")] * objective.takes_scale
        captured = [_argument("captured", tensor) for tensor in traced.captured]

        start = Builder()
        b, translator, (loss, gradients, buffers_after, further, checks) = _translate(
            traced,
            [*parameters, *buffers, *batch, *captured],
            next(iter(scale), None),
            call_key(start),
        )
        for holds, (place, message) in zip(checks, traced.assertions, strict=True):
            b.location = place
            loss = _assert(b, loss, holds, message)
        self._check_further(further)
        _mark_synchronized(model, b.ops)
        trained = [number for number, found in enumerate(gradients) if found]
        updated = {
            len(parameters) + number: new
            for number, new in enumerate(buffers_after)
            if new is not buffers[number] or not objective.is_live
        }
        main = Function(
            "main",
            [*parameters, *buffers, *scale, *captured, *batch],
            start.ops + b.ops,
            [loss, *(gradients[n] for n in trained), *updated.values(), *further],
            batch=[x for x, dim in zip(batch, sizes.dims(), strict=True) if dim == 0],
            planned={x: sizes.planned(x.shape) for x in batch if is_dynamic(*x.shape)},
            parameters=len(parameters),
            gradient_of=dict(enumerate(trained, 1)),
            updates=dict(enumerate(updated, 1 + len(trained))),
        )
        fallbacks = translator.fallbacks_among(live_ops(main.ops, main.results))
        conditions = sizes.conditions(b.conditions)
        self.findings = Findings(
            traced.returned,
            traced.captured,
            list(updated),
            len(parameters) + len(buffers) if scale else None,
            fallbacks,
            sizes.traced_shapes(),
            conditions,
        )
        # They are about the rows of all ranks, which only the caller knows.
        return read_sizes(main, conditions if self.parts.ranks == 1 else ())

    def _check_further(self, further: Sequence[Tensor]) -> None:
        is_mean = self.parts.loss == "mean" and self.parts.are_several
        if is_mean and any(result.rank for result in further):
            raise Error(
                'micro_loss="mean" gives the means of what the parts return, so '
                "loss_fn may return only scalars"
            )

    def _split(
        self, functions: Sequence[Function], sizes: DynamicShapes, from_part: bool
    ) -> Module:
        module = Module.parse(print_module(functions))
        self.parts.split(
            module, sizes.dims(), from_part=from_part, rows=self.batch.rows
        )
        self.findings.remarks = list(map(Remark.from_fields, module._last_remarks()))
        return module

    def _from_parts(self) -> Module:
        """Traces each size of micro-batch, in place of the whole batch."""
        rows, sizes = self.batch.rows, self._sizes()
        least, longer = divmod(rows, min(self.parts.count, max(rows, 1)))
        is_static = sizes.shorten(least + bool(longer))
        functions = [self._function(sizes)]
        if longer and is_static:
            shorter = self._sizes()
            shorter.shorten(least)
            function = self._function(shorter)
            functions.append(replace(function, name=SHORTER, private=True))
        return self._split(functions, sizes, from_part=True)

    def _in_micro_batches(self) -> Module:
        if all(dim is None for dim in self.batch.dims.values()):
            raise Error("micro-batches need an input or a target that holds a batch")
        if self.parts.loss == "mean" and (self.batch.rows or self.parts.ranks > 1):
            return self._from_parts()
        sizes = self._sizes()
        try:
            main = self._function(sizes)
        except Error:
            # An exported model may take only one micro-batch's size.
            if isinstance(self.model, torch.fx.GraphModule) and self.batch.rows:
                with suppress(Error):
                    return self._from_parts()
            raise
        return self._split([main], sizes, from_part=False)

    def module(self) -> Module:
        if not self.parts.are_several:
            return Module.parse(self.text())
        with tracing_lock:
            return self._in_micro_batches()

    def text(self) -> str:
        """With locations. Unless a pass has run, values have readable names too."""
        if self.parts.are_several:
            return self.module().to_text(locations=True)
        with tracing_lock:
            return print_module([self._function(self._sizes())])
