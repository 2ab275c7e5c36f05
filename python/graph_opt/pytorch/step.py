"""Builds the module of a training step from a model's trace."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy

from graph_opt._native import Error
from graph_opt.ir.builder import Builder
from graph_opt.ir.lazy_cell import LazyCell
from graph_opt.ir.printer import print_module
from graph_opt.ir.random import KEY_TYPE, call_key
from graph_opt.ir.size_reader import read_sizes
from graph_opt.ir.sizes import span
from graph_opt.ir.values import Function, Op, Tensor, TensorType, Value
from graph_opt.pytorch.aten.registry import Emitter
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.decomposer import tracing_lock
from graph_opt.pytorch.dynamic_shapes import DynamicShapes
from graph_opt.pytorch.tensors import UnsupportedError, tensor_type
from graph_opt.pytorch.tracer import LossFunction, Trace, trace
from graph_opt.pytorch.translator import Translator


@dataclass
class _Arguments:
    parameters: list[Tensor]
    buffers: list[Tensor]
    batch: list[Tensor]

    @property
    def all(self) -> list[Tensor]:
        return [*self.parameters, *self.buffers, *self.batch]


@dataclass
class _Body:
    """The ops and results of one micro-batch."""

    forward_ops: list[Op]
    backward_ops: list[Op]
    loss: Tensor
    gradients: list[Tensor | None]
    buffers: list[Tensor]


def _argument(name: str, tensor: torch.Tensor) -> Tensor:
    if torch.nn.parameter.is_lazy(tensor):
        raise Error(f"{name} has no shape yet; run the lazy module once first")
    try:
        return Tensor(tensor_type(tensor), name)
    except UnsupportedError as error:
        raise Error(f"cannot import {name}: {error}") from None


def _translate(traced: Trace, emitter: Emitter, arguments: Sequence[Tensor]) -> _Body:
    translator = Translator(emitter, traced.graph, arguments)
    translator.translate(traced.forward_nodes)
    boundary = len(emitter.ops)
    translator.translate(traced.backward_nodes)
    return _Body(emitter.ops[:boundary], emitter.ops[boundary:], *translator.results)


def _or_zeros(
    main: Builder, gradients: Sequence[Tensor | None], parameters: Sequence[Tensor]
) -> list[Tensor]:
    return [
        gradient or main.constant(0, parameter.element, parameter.shape)
        for gradient, parameter in zip(gradients, parameters, strict=True)
    ]


def _whole_batch(traced: Trace, arguments: _Arguments, sizes: DynamicShapes) -> str:
    main = Builder()
    emitter = Emitter(call_key(main))
    body = _translate(
        traced, emitter, [*arguments.all, emitter.constant(1, traced.loss_element)]
    )
    gradients = _or_zeros(emitter, body.gradients, arguments.parameters)
    results = [body.loss, *gradients, *body.buffers]
    entry = Function(
        "main", arguments.all, main.ops + emitter.ops, results, batch=arguments.batch
    )
    return print_module([read_sizes(entry, sizes.conditions(emitter.conditions))])


def _micro_batches(
    traced: Trace, arguments: _Arguments, sizes: DynamicShapes, count: int
) -> str:
    main = Builder()
    whole_key, key = call_key(main), Tensor(KEY_TYPE, "key")
    slope = Tensor(TensorType((), traced.loss_element), "dloss")
    parts = [
        Tensor(TensorType(shape, whole.element), whole.name)
        for whole, shape in zip(arguments.batch, sizes.traced_shapes()[1], strict=True)
    ]
    inputs = [*arguments.parameters, *arguments.buffers, *parts]
    emitter = Emitter(key)
    body = _translate(traced, emitter, [*inputs, slope])
    updates = {
        old: new
        for old, new in zip(arguments.buffers, body.buffers, strict=True)
        if new != old
    }
    backward_ops = set(body.backward_ops)
    for old, new in updates.items():
        if new.producer in backward_ops:
            raise Error(
                f"the backward pass updates the buffer {old.name}, as checkpointing "
                "does; micro-batches can pass on only the forward pass's updates"
            )
    cell = LazyCell(
        [*inputs, key],
        body.forward_ops,
        [body.loss, *updates.values()],
        slope,
        body.backward_ops,
        [gradient for gradient in body.gradients if gradient],
    )

    # What the next call passes for each of the cell's arguments.
    passed: dict[Value, Tensor] = {x: x for x in arguments.all}
    losses, gradients = [], []
    for micro in range(count):
        main.location = f"micro-batch {micro}"
        for whole, part in zip(arguments.batch, parts, strict=True):
            rows = whole.shape[0] // count if part.rank else 0
            positions = span(micro * rows, rows)
            passed[part] = main.slice(whole, 0, positions) if part.rank else whole
        passed[key] = main.add(whole_key, micro)
        (loss, *buffers), closure = cell.call(main, passed, micro)
        passed.update(zip(updates, buffers, strict=True))
        losses.append(main.widen(loss))
        gradients.append(
            cell.apply(main, closure, main.constant(1 / count, slope.element), micro)
        )

    main.location = "mean over micro-batches"
    loss = main.cast(main.div(main.add_n(losses), count), body.loss.element)
    sums = (main.add_n(addends) for addends in zip(*gradients, strict=True))
    totals = [gradient and next(sums) for gradient in body.gradients]
    results = [loss, *_or_zeros(main, totals, arguments.parameters)]
    results += (passed[buffer] for buffer in arguments.buffers)
    entry = Function("main", arguments.all, main.ops, results, batch=arguments.batch)
    entry = read_sizes(entry, sizes.conditions(emitter.conditions))
    return print_module([cell.backward, cell.forward, entry], cell.aliases)


def _step_text(
    model: torch.nn.Module, batch: Batch, loss_fn: LossFunction, dynamic_shapes: object
) -> str:
    groups = model.named_parameters(), model.named_buffers(), batch.tensors.items()
    arguments = _Arguments(
        *([_argument(*named) for named in group] for group in groups)
    )
    sizes = DynamicShapes(model, batch, dynamic_shapes)
    traced = trace(model, batch, loss_fn, sizes)
    for argument, shape in zip(arguments.batch, sizes.traced_shapes()[0], strict=True):
        argument.type = TensorType(shape, argument.element)
    if batch.micro_batches == 1:
        return _whole_batch(traced, arguments, sizes)
    return _micro_batches(traced, arguments, sizes, batch.micro_batches)


def step_text(
    model: torch.nn.Module,
    batch: Batch,
    loss_fn: LossFunction | None,
    dynamic_shapes: object = None,
) -> str:
    """The module whose `main` gives the loss, the gradients and the new buffers."""
    if isinstance(model, torch.jit.ScriptModule) or not isinstance(
        model, torch.nn.Module
    ):
        raise Error(
            f"the model must be an eager torch.nn.Module, not {type(model).__name__}"
        )
    with tracing_lock:
        return _step_text(model, batch, loss_fn or cross_entropy, dynamic_shapes)
