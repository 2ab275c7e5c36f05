"""Recurrences as ops, and PyTorch's recurrent layers at any length."""

import copy

import pytest
import torch
from op_batch import FLOATS, OpBatch, in_types, on_host_targets
from torch import nn
from torch.export import Dim
from torch.utils._pytree import tree_leaves
from torch.utils.checkpoint import checkpoint

import graph_opt

# The blocks of the gates, those that the weight feeds, and the states.
CELLS = {"lstm": (4, 4, 2), "gru": (4, 3, 1), "tanh": (1, 1, 1), "relu": (1, 1, 1)}


def advance(cell, gates, states):
    if cell == "lstm":
        i, f, g, o = gates.chunk(4, 1)
        c = f.sigmoid() * states[1] + i.sigmoid() * g.tanh()
        return [o.sigmoid() * c.tanh(), c]
    if cell == "gru":
        r, z, u, v = gates.chunk(4, 1)
        return [torch.lerp((v + r.sigmoid() * u).tanh(), states[0], z.sigmoid())]
    return [getattr(gates, cell)()]


def add_recurrence(ops, cell, steps, rows, width, flags=""):
    blocks, fed, count = CELLS[cell]
    axis, fed = int("batch_first" in flags), fed * width
    times = range(steps)[:: -1 if "reverse" in flags else 1]

    def sequence(columns):
        return ops.random(steps, rows, columns).movedim(0, axis)

    def forward(driven, w, *states):
        gates = driven.clone()
        y, *earlier = (driven[..., :width].clone() for _ in range(count + 1))
        for time in times:
            gates.select(axis, time)[:, :fed] += states[0] @ w.T
            for kept, state in zip(earlier, states, strict=True):
                kept.select(axis, time).copy_(state)
            states = advance(cell, gates.select(axis, time), states)
            y.select(axis, time).copy_(states[0])
        return y, gates, *earlier, *states

    def backward(gates, w, dy, *rest):
        ddriven, slopes = gates.clone(), list(rest[count:])
        for time in reversed(times):
            now, *states = (x.select(axis, time) for x in (gates, *rest[:count]))
            _, pull = torch.func.vjp(lambda *v: advance(cell, *v), now, states)
            dgates, slopes = pull([slopes[0] + dy.select(axis, time), *slopes[1:]])
            ddriven.select(axis, time).copy_(dgates)
            slopes[0] = slopes[0] + dgates[:, :fed] @ w
        return ddriven, *slopes

    gates, w = sequence(blocks * width), ops.random(fed, width) / 4
    states = [ops.random(rows, width) for _ in range(count)]
    saved = [sequence(width) for _ in range(count + 1)]
    for name, operands, function in [
        ("recurrence", [gates, w, *states], forward),
        ("recurrence_grad", [gates, w, *saved, *states], backward),
    ]:
        holes = ", ".join(["{}"] * len(operands))
        ops.add(f"{name} {holes} cell {cell} {flags}", operands, function)


@on_host_targets
@in_types(FLOATS)
def test_each_cell_in_each_direction(target, dtype):
    ops = OpBatch(dtype)
    forms = ["", "reverse", "batch_first reverse", "batch_first"]
    for cell, flags in zip(CELLS, forms, strict=True):
        add_recurrence(ops, cell, 4, 3, 5, flags)
    add_recurrence(ops, "lstm", 0, 3, 5)
    # The weight's shape is static.
    ops._check(target, dynamic=False, lists_as_inputs=False)


class Reader(nn.Module):
    def __init__(self, layer, is_checkpointed=False):
        super().__init__()
        self.layer, self.is_checkpointed = layer, is_checkpointed

    def forward(self, x):
        run = self.layer
        results = (
            checkpoint(run, x, use_reentrant=False) if self.is_checkpointed else run(x)
        )
        return sum(result.sin().sum() for result in tree_leaves(results))


@pytest.mark.parametrize(
    "make, micro_batches",
    [
        (lambda: Reader(nn.LSTM(3, 4, 2, bidirectional=True)), 1),
        (lambda: Reader(nn.LSTM(3, 4, bias=False, batch_first=True), True), 1),
        (lambda: Reader(nn.GRU(3, 4, 2, bidirectional=True, batch_first=True)), 2),
        (lambda: Reader(nn.GRU(3, 4, bias=False)), 1),
        (lambda: Reader(nn.RNN(3, 4, nonlinearity="relu", batch_first=True)), 3),
    ],
)
def test_one_program_serves_every_length(make, micro_batches):
    torch.manual_seed(0)
    model, shapes = make().double(), ({0: Dim("first"), 1: Dim("second")},)
    example = torch.randn(5, 6, 3).double()
    module = graph_opt.from_torch(model, (example,), None, None, micro_batches, shapes)
    run, parameters = graph_opt.compile(module), list(model.parameters())
    for shape in (5, 6), (1, 9), (7, 1):
        x = torch.randn(*shape, 3).double()
        x[1:, 3:] = 0
        loss = model(x)
        expected = loss, *torch.autograd.grad(loss, parameters)
        torch.testing.assert_close(run(*parameters, x), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.filterwarnings("ignore:LSTM with projections")
def test_a_projection_is_unrolled():
    model, x = (
        Reader(nn.LSTM(3, 4, proj_size=2)).double(),
        torch.randn(2, 2, 3).double(),
    )
    run, parameters = (
        graph_opt.compile(graph_opt.from_torch(model, (x,))),
        model.parameters,
    )
    expected = model(x), *torch.autograd.grad(model(x), list(parameters()))
    torch.testing.assert_close(run(*parameters(), x), expected, rtol=1e-9, atol=1e-12)


def penalize_slope(layer, x):
    x = x.clone().requires_grad_()
    (slope,) = torch.autograd.grad(layer(x)[0].sum(), x, create_graph=True)
    return slope.square().sum()


def penalize_by_transform(layer, x):
    return torch.func.grad(lambda x: layer(x)[0].sum())(x).square().sum()


def view_by_time(layer, x):
    return layer(x)[0].transpose(0, 1).view(6, -1)[1].sum()


@pytest.mark.parametrize(
    "kind, use",
    [
        (nn.LSTM, penalize_slope),
        (nn.GRU, penalize_slope),
        (nn.RNN, penalize_slope),
        (nn.GRU, penalize_by_transform),
        (nn.LSTM, view_by_time),
    ],
)
def test_what_eager_mode_allows_around_a_layer(kind, use):
    torch.manual_seed(0)
    layer = kind(3, 4, batch_first=True, bidirectional=kind is nn.RNN).double()
    x, before = torch.randn(2, 3, 3).double(), copy.deepcopy(layer)
    loss = graph_opt.TrainStep(layer, torch.optim.SGD(layer.parameters(), 1), use)(x)
    expected = use(before, x)
    expected.backward()
    torch.testing.assert_close(loss, expected)
    for new, old in zip(layer.parameters(), before.parameters(), strict=True):
        torch.testing.assert_close(old - new, old.grad, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("kind", [nn.GRU, nn.RNN])
def test_autocast_gives_eager_modes_types(kind):
    def run(layer, x):
        y, h = layer(x)
        return y.float().sum(), y, h

    layer, x = kind(3, 4), torch.randn(2, 2, 3)
    optimizer = torch.optim.SGD(layer.parameters())
    step = graph_opt.TrainStep(layer, optimizer, run, autocast=torch.bfloat16)
    with torch.autocast("cpu", torch.bfloat16):
        expected = run(layer, x)
    torch.testing.assert_close(step(x)[1:], expected[1:], rtol=0, atol=2**-6)
