"""Traces `nn.LSTM`, `nn.GRU` and `nn.RNN` without unrolling their steps."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch._C import DispatchKey
from torch._guards import TracingContext

from graph_opt.pytorch.aten.own_operators import is_transformed
from graph_opt.pytorch.aten.recurrences import Recurrence
from graph_opt.pytorch.aten.registry import aten

_CELLS = {
    aten.lstm.input: "lstm",
    aten.gru.input: "gru",
    aten.rnn_tanh.input: "tanh",
    aten.rnn_relu.input: "relu",
}


def _drive(cell: str, x: Tensor, weights: Sequence[Tensor]) -> Tensor:
    """The part of the gates that does not depend on the states."""
    w, recurrent, *biases = weights
    if cell != "gru":
        return F.linear(x, w, biases[0] + biases[1] if biases else None)
    # The reset gate scales the last block of the recurrent bias, but not the input's.
    two = 2 * recurrent.shape[1]
    own, other = biases or [w.new_zeros(w.shape[0])] * 2
    early = F.linear(x, w[:two], own[:two] + other[:two])
    late = F.linear(x, w[two:], own[two:])
    return torch.cat([early, other[two:].to(late.dtype).expand_as(late), late], -1)


def _run_layers(
    cell: str,
    x: Tensor,
    states: Sequence[Tensor],
    parameters: Sequence[Tensor],
    has_biases: bool,
    layers: int,
    dropout: float,
    trains: bool,
    is_bidirectional: bool,
    batch_first: bool,
) -> tuple[Tensor, ...]:
    count, directions = 4 if has_biases else 2, 1 + is_bidirectional
    lasts = []
    for layer in range(layers):
        if layer and dropout and trains:
            x = F.dropout(x, dropout)
        outputs = []
        for direction in range(directions):
            number = layer * directions + direction
            weights = parameters[count * number : count * (number + 1)]
            driven = _drive(cell, x, weights)
            # Autocast has chosen the type, but on the CPU a GRU keeps its state's.
            if cell == "gru" and x.is_cpu:
                driven = driven.to(torch.promote_types(driven.dtype, states[0].dtype))
            rest = (
                t.to(driven.dtype) for t in (weights[1], *(s[number] for s in states))
            )
            options = cell, batch_first, bool(direction)
            y, *last = Recurrence.apply(options, driven, *rest)
            outputs.append(y)
            lasts.append(last)
        x = torch.cat(outputs, -1) if is_bidirectional else outputs[0]
    if batch_first:  # A view may rely on eager mode's layout.
        x = x.transpose(0, 1).contiguous().transpose(0, 1)
    return x, *map(torch.stack, zip(*lasts, strict=True))


def _kernel(cell: str, unroll: Any, x: Tensor, hx: Any, *rest: Any) -> Any:
    states = list(hx) if cell == "lstm" else [hx]
    is_projected = states[0].shape[-1] != states[-1].shape[-1]
    # Dynamo's graph may be left to PyTorch, which cannot run a recurrence.
    is_ours = not (TracingContext.try_get() or is_transformed())
    if is_projected or not (x.is_floating_point() and is_ours):
        return unroll(x, hx, *rest)
    return _run_layers(cell, x, states, *rest)


KERNELS = {
    (op, key): partial(_kernel, cell, op.py_kernels[key])
    for op, cell in _CELLS.items()
    for key in (DispatchKey.Autograd, DispatchKey.CompositeImplicitAutograd)
}
