"""Seeded random losses in micro-batches: eager's answer, or else a refusal.

GRAPH_RANDOM_SEEDS=N tries N programs instead of a quick few.
"""

import os
import random

import pytest
import torch
from eager_step import eager_step, run_step
from torch import nn
from torch.export import Dim

import graph_opt

COUNT = int(os.environ.get("GRAPH_RANDOM_SEEDS", "24"))


def along(function):
    return lambda x, dim: function(x, dim % x.dim())


def merge(x, dim):
    return x.flatten(dim - 1, dim) if dim else x[None]


# Each takes a tensor and any number. Some of them mix the rows, on some numbers.
MOVES = [
    lambda x, _: x.sin(),
    lambda x, _: x * torch.ones(x.shape, dtype=x.dtype).cumsum(-1).sqrt(),
    along(lambda x, dim: x.movedim(dim, 0)),
    along(lambda x, dim: x.movedim(0, dim)),
    along(lambda x, dim: merge(x, dim).cos().reshape(x.shape)),
    along(merge),
    along(lambda x, dim: x.softmax(dim) + x),
    along(lambda x, dim: x + x.mean(dim, keepdim=True)),
    along(lambda x, dim: x.sum(dim, keepdim=True) / x.shape[dim]),
    along(lambda x, dim: torch.cat([x, x.cos()], dim)),
    along(lambda x, dim: torch.stack([x, x * x], dim)),
    along(lambda x, dim: torch.cat([x.cos(), x], dim).narrow(dim, 1, x.shape[dim])),
    along(lambda x, dim: x.flip(dim) * x),
    along(lambda x, dim: x * (x > 0).sum(dim, keepdim=True)),
]
ENDS = [
    lambda x: x.sum(),
    lambda x: x.square().mean(),
    lambda x: (x.square().mean() + 1).log(),
    lambda x: x.relu().sum() / ((x > 0).sum() + 1),
    lambda x: x.sum() / x.numel() + x.cos().sum(),
]


@pytest.mark.parametrize("seed", range(COUNT))
def test_a_split_is_exact_or_refused(seed):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    moves = [(rng.choice(MOVES), rng.randrange(60)) for _ in range(rng.randint(1, 4))]
    end, rows = rng.choice(ENDS), rng.choice([2, 4, 5, 6])

    def loss_fn(y, target):
        y = y * target
        for move, number in moves:
            y = move(y, number)
        return end(y)

    model, x = nn.Linear(3, 4).double(), torch.randn(rows, 4, 3).double()
    target = torch.randn(rows, 4, 1).double().relu()
    shapes = rng.choice([None, None, ({0: Dim.AUTO},), ({1: Dim.AUTO},)])
    try:
        module = graph_opt.from_torch(model, (x,), target, loss_fn, 3, shapes)
    except graph_opt.Error as error:
        assert "micro_loss" in str(error)
        assert mixes_rows(moves, rows)
        return
    torch.testing.assert_close(
        run_step(module, model, (x,), target),
        eager_step(model, (x,), target, loss_fn),
        rtol=1e-9,
        atol=1e-10,
    )


def mixes_rows(moves, rows):
    """Whether some element depends on two rows, or one row's is moved to another's."""

    def trail(x):
        for move, number in moves:
            x = move(x, number)
            yield x

    def reached(row):
        x = torch.ones(rows, 4, 4)
        x[row] = torch.nan
        return [y.isnan() for y in trail(x)]

    counts = [sum(step) for step in zip(*map(reached, range(rows)), strict=True)]
    # NaN does not pass a comparison, and a shift leaves each element one row.
    is_unseen = any(move in (MOVES[-3], MOVES[-2], MOVES[-1]) for move, _ in moves)
    return is_unseen or any((count > 1).any() for count in counts)
