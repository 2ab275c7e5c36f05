"""Builds the module of a training step from a model's trace."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import torch
from torch.nn.functional import cross_entropy

from graph_opt._native import Error, Module
from graph_opt.ir.builder import Builder
from graph_opt.ir.printer import print_module
from graph_opt.ir.random import call_key
from graph_opt.ir.size_reader import read_sizes
from graph_opt.ir.values import Function, Tensor, TensorType
from graph_opt.micro_batches import SHORTER, MicroBatches
from graph_opt.pytorch.aten.registry import Emitter
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.decomposer import tracing_lock
from graph_opt.pytorch.dynamic_shapes import DynamicShapes
from graph_opt.pytorch.tensors import UnsupportedError, tensor_type
from graph_opt.pytorch.tracer import LossFunction, trace
from graph_opt.pytorch.translator import Translator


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


@dataclass
class StepImporter:
    """Makes the module whose `main` gives the loss, the gradients and new buffers."""

    model: torch.nn.Module
    batch: Batch
    loss_fn: LossFunction | None
    dynamic_shapes: object
    parts: MicroBatches

    def __post_init__(self) -> None:
        is_script = isinstance(self.model, torch.jit.ScriptModule)
        if is_script or not isinstance(self.model, torch.nn.Module):
            kind = type(self.model).__name__
            raise Error(f"the model must be an eager torch.nn.Module, not {kind}")

    def _sizes(self) -> DynamicShapes:
        sizes = DynamicShapes(self.model, self.batch, self.dynamic_shapes)
        if self.parts.count > 1:
            sizes.tie_rows()
        return sizes

    def _function(self, sizes: DynamicShapes) -> Function:
        model = self.model
        groups = model.named_parameters(), model.named_buffers()
        parameters, buffers, batch = (
            [_argument(*named) for named in group]
            for group in (*groups, self.batch.tensors.items())
        )
        traced = trace(model, self.batch, self.loss_fn or cross_entropy, sizes)
        for argument, shape in zip(batch, sizes.traced_shapes(), strict=True):
            argument.type = TensorType(shape, argument.element)

        arguments, start = [*parameters, *buffers, *batch], Builder()
        emitter = Emitter(call_key(start))
        slope = emitter.constant(1, traced.loss_element)
        translator = Translator(emitter, traced.graph, [*arguments, slope])
        translator.translate(traced.graph.graph.nodes)
        loss, gradients, updates, conditions = translator.results
        for holds, (place, message) in zip(conditions, traced.assertions, strict=True):
            emitter.location = place
            loss = _assert(emitter, loss, holds, message)
        trained = [number for number, found in enumerate(gradients) if found]
        main = Function(
            "main",
            arguments,
            start.ops + emitter.ops,
            [loss, *(gradients[number] for number in trained), *updates],
            batch=[x for x, dim in zip(batch, sizes.dims(), strict=True) if dim == 0],
            parameters=len(parameters),
            gradient_of=dict(enumerate(trained, 1)),
            updates={
                1 + len(trained) + number: len(parameters) + number
                for number in range(len(buffers))
            },
        )
        return read_sizes(main, sizes.conditions(emitter.conditions))

    def _split(
        self, functions: Sequence[Function], sizes: DynamicShapes, from_part: bool
    ) -> Module:
        module = Module.parse(print_module(functions))
        self.parts.split(
            module, sizes.dims(), from_part=from_part, rows=self.batch.rows
        )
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
        if self.parts.loss == "mean" and self.batch.rows:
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
        if self.parts.count == 1:
            return Module.parse(self.text())
        with tracing_lock:
            return self._in_micro_batches()

    def text(self) -> str:
        """With locations. Unless a pass has run, values have readable names too."""
        if self.parts.count > 1:
            return self.module().to_text(locations=True)
        with tracing_lock:
            return print_module([self._function(self._sizes())])
