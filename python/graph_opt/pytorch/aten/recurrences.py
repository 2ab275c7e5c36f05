"""The steps of a recurrent layer as one operator, whatever their number."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F

from graph_opt.ir.values import Tensor
from graph_opt.pytorch.aten.own_operators import define, operators
from graph_opt.pytorch.aten.registry import Emitter, maps

_OPTIONS = "str cell, bool batch_first, bool reverse"
_Tensors = Sequence[torch.Tensor]


def _fake_steps(
    driven: torch.Tensor, w: torch.Tensor, initial: _Tensors, *_: object
) -> list[torch.Tensor]:
    sequence = (*driven.shape[:2], w.shape[1])
    shapes = [sequence, driven.shape, *(sequence for _ in initial)]
    return [driven.new_empty(s) for s in (*shapes, *(x.shape for x in initial))]


def _fake_gradients(
    gates: torch.Tensor, _w: object, _dy: object, _earlier: object, *rest: Any
) -> list[torch.Tensor]:
    return [x.new_empty(x.shape) for x in (gates, *rest[0])]


define(
    f"recurrence(Tensor driven, Tensor w, Tensor[] initial, {_OPTIONS}) -> Tensor[]",
    None,
    _fake_steps,
)
define(
    "recurrence_grad(Tensor gates, Tensor w, Tensor dy, Tensor[] earlier, "
    f"Tensor[] dlast, {_OPTIONS}) -> Tensor[]",
    None,
    _fake_gradients,
)


def _emit(b: Emitter, name: str, arguments: Sequence[Any]) -> list[Tensor]:
    *groups, cell, batch_first, reverse = arguments
    operands = [x for g in groups for x in ([g] if isinstance(g, Tensor) else g)]
    types = [found for found in b.result_types if found]
    return b.multi_result_op(
        name, operands, types, cell=cell, batch_first=batch_first, reverse=reverse
    )


@maps(operators.recurrence)
def recurrence(b: Emitter, *arguments: Any) -> list[Tensor]:
    return _emit(b, "recurrence", arguments)


@maps(operators.recurrence_grad)
def recurrence_grad(b: Emitter, *arguments: Any) -> list[Tensor]:
    return _emit(b, "recurrence_grad", arguments)


def _advance(cell: str, gates: torch.Tensor, states: _Tensors) -> _Tensors:
    if cell == "lstm":
        admit, keep, fresh, show = gates.chunk(4, 1)
        c = keep.sigmoid() * states[1] + admit.sigmoid() * fresh.tanh()
        return show.sigmoid() * c.tanh(), c
    if cell == "gru":
        reset, keep, recalled, fresh = gates.chunk(4, 1)
        fresh = (fresh + reset.sigmoid() * recalled).tanh()
        return [torch.lerp(fresh, states[0], keep.sigmoid())]
    return [gates.tanh() if cell == "tanh" else gates.relu()]


def _unroll(options: tuple[str, bool, bool], *operands: torch.Tensor) -> _Tensors:
    """The same results from ops that have derivatives of any order."""
    (cell, batch_first, reverse), (driven, w, *initial) = options, operands
    states: _Tensors = initial
    order, outputs = -1 if reverse else 1, []
    for now in driven.unbind(int(batch_first))[::order]:
        product = F.pad(states[0] @ w.T, (0, now.shape[1] - w.shape[0]))
        states = _advance(cell, now + product, states)
        outputs.append(states[0])
    return torch.stack(outputs[::order], int(batch_first)), *states


class Recurrence(torch.autograd.Function):
    """Gives the sequence of outputs, and then the last states."""

    @staticmethod
    def forward(
        ctx: Any,
        options: tuple[str, bool, bool],
        driven: torch.Tensor,
        w: torch.Tensor,
        *initial: torch.Tensor,
    ) -> Any:
        y, gates, *states = operators.recurrence(driven, w, initial, *options)
        ctx.options = options
        ctx.save_for_backward(gates, driven, w, *initial, *states[: len(initial)])
        return y, *states[len(initial) :]

    @staticmethod
    def backward(ctx: Any, *slopes: torch.Tensor) -> Any:
        (dy, *dlast), (gates, *saved) = slopes, ctx.saved_tensors
        operands, earlier = saved[: -len(dlast)], saved[-len(dlast) :]
        if torch.is_grad_enabled():  # The gradient will be differentiated in its turn.
            # A view of its own keeps one operand's gradient from reaching another.
            own = [
                x.view_as(x) if x.requires_grad else x.detach().requires_grad_()
                for x in operands
            ]
            results = _unroll(ctx.options, *own)
            return None, *torch.autograd.grad(results, own, slopes, create_graph=True)
        w = operands[1]
        ddriven, *dinitial = operators.recurrence_grad(
            gates, w, dy, earlier, dlast, *ctx.options
        )
        dproducts = ddriven.flatten(0, 1)[:, : w.shape[0]]
        return None, ddriven, dproducts.T @ earlier[0].flatten(0, 1), *dinitial
