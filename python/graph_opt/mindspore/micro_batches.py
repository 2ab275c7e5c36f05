"""Checks that a graph is a plain training step, which micro-batches can split."""

from collections.abc import Sequence
from dataclasses import replace

from graph_opt._native import Error
from graph_opt.ir.printer import type_list
from graph_opt.ir.values import FLOATS, Function, Tensor, Value, live_ops
from graph_opt.mindspore.translator import Program


def _tensors(values: Sequence[Value]) -> list[Tensor]:
    tensors = [value for value in values if isinstance(value, Tensor)]
    if len(tensors) < len(values):
        raise Error("micro-batches need inputs and results of known rank")
    return tensors


def _check(outputs: Sequence[Tensor], weights: Sequence[Tensor]) -> None:
    types = {weight.type for weight in weights}
    if (
        len(outputs) < 2
        or outputs[0].shape not in ((), (1,))
        or any(x.element not in FLOATS for x in outputs)
        or any(gradient.type not in types for gradient in outputs[1:])
    ):
        raise Error(
            "micro-batches need a graph that returns a scalar loss and then gradients "
            f"of weights, but this one returns ({type_list(outputs):.200})"
        )


def as_step(program: Program, weight_count: int) -> Function:
    """The program's `main`, with the marks that --split-micro-batches reads."""
    main = program.main
    arguments, results = _tensors(main.arguments), _tensors(main.results)
    boundary = len(results) - len(program.updated)
    _check(results[:boundary], arguments[:weight_count])
    (loss, *gradients), updates = results[:boundary], results[boundary:]
    pure = [replace(op, has_effects=False) for op in main.ops]
    forward = {x for op in live_ops(pure, [loss, *updates]) for x in op.results}
    if not forward.isdisjoint(gradients):
        raise Error(
            "its loss or its updates depend on its gradients, so it cannot be split "
            "into micro-batches; export it without the optimizer"
        )
    inputs = [x for x in arguments[weight_count:] if x.rank]
    return replace(
        main,
        batch=[x for x in inputs if x.shape[0] == inputs[0].shape[0]],
        updates=dict(enumerate(program.updated, boundary)),
    )
