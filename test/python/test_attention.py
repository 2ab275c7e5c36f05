"""Attention with dropout, with masks that are built up, and with repeated heads."""

import re
from functools import partial

import pytest
import stock_models
import torch
import torch.nn.functional as F
from awkward_cases import attend_with_dropout, gradients_with_dropout
from draws import RATE, random_at
from eager_step import eager_step
from op_batch import OpBatch
from torch import nn
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

import graph_opt
from graph_opt.pytorch.aten.attention_operators import operators

INF, LEAST = torch.inf, torch.finfo(torch.float64).min


def list_attentions(module):
    """For each, whether it is causal, and the sizes of its operands."""
    found = re.findall(r"graph\.\w*attention\w* ([^:]*): \(([^)]*)\)", str(module))
    return [
        ("causal" in clauses, re.findall(r"tensor<([\w?]*)>", types))
        for clauses, types in found
    ]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_the_kernel_draws_what_the_expansion_does(dtype):
    torch.manual_seed(0)
    q, dy = torch.randn(2, 2, 2, 70, 8, dtype=dtype)
    k, v = torch.randn(2, 2, 1, 75, 8, dtype=dtype)
    seeds, positions = torch.tensor([[0, 1], [-1, 2**62]]), torch.arange(75)
    mask = torch.stack([positions >= 9, positions < 40]).view(2, 1, 1, 75)
    forward = attend_with_dropout(q, k, v, seeds, mask, causal=True)
    backward = gradients_with_dropout(dy, q, k, v, *forward, seeds, mask, causal=True)
    ops = OpBatch(dtype)
    for name, operands, results in [
        ("dropout_attention", [q, k, v], forward),
        ("dropout_attention_grad", [dy, q, k, v, *forward], backward),
    ]:
        holes = ", ".join(["{}"] * (len(operands) + 2))
        op = f"{name} {holes} rate {RATE} causal"
        ops.add(op, [*operands, seeds, mask], lambda *_, results=results: results)
    text, inputs = ops.spell()
    for target in ("reference", "cpu"):
        run = graph_opt.compile(graph_opt.Module.parse(text), target=target)
        assert_close(list(run(*inputs)), [*forward, *backward])

    # These run where a graph is left to PyTorch.
    options = seeds, mask, RATE, True, None
    assert_close(operators.attention(q, k, v, *options), forward)
    assert_close(
        operators.attention_backward(dy, q, k, v, *forward, *options), backward
    )


def test_neighbouring_draws_are_unrelated():
    seeds, rows, columns = torch.arange(8), torch.arange(256), torch.arange(256)
    grid = seeds[:, None, None], rows[:, None], columns
    numbers = operators.random_at(*grid)
    assert numbers[:2, :9].equal(random_at(grid[0][:2], grid[1][:9], columns))
    standard, noise = (numbers - 0.5) * 12**0.5, numbers.numel() ** -0.5
    assert abs(standard.mean()) < 4 * noise
    assert abs((numbers < 0.1).double().mean() - 0.1) < 4 * 0.3 * noise
    for axis in range(3):
        for shift in (1, 2, 3):
            assert abs((standard * standard.roll(shift, axis)).mean()) < 4 * noise


class Layer(nn.Module):
    """Four heads, which share the keys and values of two as `transformers` has it."""

    def __init__(self, make_mask, rate=0.0, recomputes=None):
        super().__init__()
        self.project = nn.Linear(8, 32, dtype=torch.float64)
        self.bias = nn.Parameter(torch.randn(4, 1, 1, dtype=torch.float64))
        self.make_mask, self.rate, self.recomputes = make_mask, rate, recomputes

    def attend(self, x, unpadded):
        rows, length = unpadded.shape
        heads = self.project(x).view(rows, length, 8, 4).transpose(1, 2)
        q, k, v = heads.split([4, 2, 2], 1)
        k, v = (
            t[:, :, None].expand(rows, 2, 2, length, 4).flatten(1, 2) for t in (k, v)
        )
        positions = torch.arange(length)
        mask = self.make_mask(
            self, positions[:, None], positions, unpadded[:, None, None]
        )
        return F.scaled_dot_product_attention(q, k, v, mask, self.rate)

    def forward(self, x, unpadded):
        if self.recomputes is None:
            return self.attend(x, unpadded)
        return checkpoint(self.attend, x, unpadded, use_reentrant=self.recomputes)


def batch(rows, length):
    """The first row is padded on the left, so some of its queries see no key."""
    generator = torch.Generator().manual_seed(0)
    draw = partial(torch.randn, dtype=torch.float64, generator=generator)
    unpadded = torch.arange(length) < length - torch.arange(rows)[:, None]
    unpadded[0, :2] = False
    return (draw(rows, length, 8), unpadded), draw(rows, 4, length, 4)


def fill(hidden, number):
    return torch.zeros(hidden.shape, dtype=torch.float64).masked_fill(hidden, number)


def square(i):
    return torch.ones(i.shape[0], i.shape[0], dtype=torch.float64)


def padded_causal(_model, i, j, unpadded):
    return (j <= i) & unpadded


ROW, SQUARE = "3x1x1x1x6x", "6x6x"
# The mask, whether it is causal, and how the type of what is left of it ends.
MASKS = {
    "padded": (lambda _, i, j, p: ((i >= 0) & p).expand(3, 4, 6, 6), False, ROW + "i1"),
    "padded and causal": (padded_causal, True, ROW + "i1"),
    "negated": (lambda _, i, j, p: fill((j > i) | ~p, -INF), True, ROW + "i1"),
    "added": (lambda _, i, j, p: fill(j > i, -INF) + p * 1.5, True, ROW + "f64"),
    "lower triangle": (lambda _, i, j, p: square(i).tril() != 0, True, None),
    "upper triangle": (lambda _, i, j, p: (square(i) * -INF).triu(1), True, None),
    "wide window": (lambda _, i, j, p: (j <= i) & (j > i - 6), True, None),
    "window": (lambda _, i, j, p: (j <= i) & (j > i - 5), True, SQUARE + "i1"),
    "before the query": (lambda _, i, j, p: j < i, True, SQUARE + "i1"),
    "one ahead": (lambda _, i, j, p: j <= i + 1, False, SQUARE + "i1"),
    "reversed": (lambda _, i, j, p: i <= j, False, SQUARE + "i1"),
    "prefix": (lambda _, i, j, p: (j <= i) | p, False, SQUARE + "i1"),
    "least": (lambda _, i, j, p: fill(j > i, LEAST), True, None),
    "small": (lambda _, i, j, p: fill(j > i, -5), False, SQUARE + "f64"),
    "least, padded": (
        lambda _, i, j, p: fill((j > i) | ~p, LEAST),
        False,
        SQUARE + "f64",
    ),
    "least of a row": (
        lambda _, i, j, p: (1 - p.expand(3, 1, 6, 6).double()) * LEAST,
        False,
        ROW + "f64",
    ),
}


@pytest.mark.parametrize("name", MASKS)
def test_masks_and_heads_become_simpler(name):
    make_mask, is_causal, rest = MASKS[name]
    torch.manual_seed(0)
    model, (inputs, target) = Layer(make_mask), batch(3, 6)
    module = graph_opt.from_torch(model, inputs, target, F.mse_loss)
    module.run_passes("simplify-attention")
    forward, backward = list_attentions(module)
    for (causal, types), required in (forward, 3), (backward, 6):
        assert causal == is_causal
        assert types.count("3x2x1x6x4xf64") == 2
        assert len(types) == required + bool(rest)
        assert types[-1].endswith(rest or "")
    run = graph_opt.compile(module, target="reference", optimize=False)
    expected = eager_step(model, inputs, target, F.mse_loss)
    assert_close(run(*model.parameters(), *inputs, target), expected)


def run_seeded(model, inputs, target, device="cpu", **options):
    module = graph_opt.from_torch(model, inputs, target, F.mse_loss, **options)
    run = graph_opt.compile(module, target=device, optimize=device == "cpu")
    torch.manual_seed(1)
    return run(*model.parameters(), *inputs, target), run


def test_dropout_is_the_same_however_the_step_runs():
    torch.manual_seed(0)
    model, (inputs, target) = Layer(padded_causal, RATE), batch(3, 70)
    inputs[0].requires_grad_()
    expected, run = run_seeded(model, inputs, target, "reference")
    assert run(*model.parameters(), *inputs, target)[0] != expected[0]
    sizes = {0: torch.export.Dim("rows"), 1: torch.export.Dim("length")}
    for options in [
        {},
        {"micro_batches": 2},
        {"micro_batches": 2, "dynamic_shapes": (sizes, sizes)},
    ]:
        assert_close(run_seeded(model, inputs, target, **options)[0], expected)
    for model.recomputes in (False, True):
        assert_close(run_seeded(model, inputs, target)[0], expected)


def test_each_head_and_each_layer_drops_other_weights():
    def twice(q, v):
        return [F.scaled_dot_product_attention(q, q, v, dropout_p=0.25) for _ in "ab"]

    q, v = torch.zeros(2, 3, 64, 1), torch.eye(64).expand(2, 3, 64, 64)
    torch.manual_seed(0)
    weights = torch.stack(torch.compile(twice, backend="graph_opt")(q, v))
    assert_close(weights.unique(), torch.tensor([0, 1 / 64 / 0.75]))
    assert abs((weights == 0).double().mean() - 0.25) < 0.01
    assert len(weights.view(-1, 64).unique(dim=0)) == weights.numel() // 64


@pytest.mark.parametrize("recomputes", [None, True])
def test_a_mask_gets_its_gradient_under_dropout(recomputes):
    def biased(model, i, j, unpadded):
        return (model.bias * (i - j)).where((j <= i) & unpadded, -INF)

    torch.manual_seed(0)
    model, (inputs, target) = Layer(biased, RATE, recomputes), batch(2, 5)
    inputs[0].requires_grad_()
    (_, *gradients), run = run_seeded(model, inputs, target, "reference")

    def loss_at(step, directions):
        torch.manual_seed(1)
        moved = [
            p + step * d for p, d in zip(model.parameters(), directions, strict=True)
        ]
        return run(*moved, *inputs, target)[0]

    directions = list(map(torch.randn_like, gradients))
    for index, gradient in enumerate(gradients):
        one = [d * (i == index) for i, d in enumerate(directions)]
        slope = (loss_at(1e-6, one) - loss_at(-1e-6, one)) / 2e-6
        assert_close((gradient * one[index]).sum(), slope, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("rate", [0.0, RATE])
def test_a_backward_graph_is_given_no_scores(rate, dynamic):
    torch.manual_seed(0)
    model, ((x, unpadded), dy) = Layer(padded_causal, rate), batch(3, 70)
    torch.compiler.reset()
    graph_opt.clear_caches()
    run = torch.compile(model, backend="graph_opt", dynamic=dynamic)
    y = run(x.requires_grad_(), unpadded)
    assert all(saved.shape[-2:] != (70, 70) for saved in y.grad_fn.saved_tensors)
    unpadded.fill_(True)  # Eager mode has saved no view of it.
    (dx,) = torch.autograd.grad(y, x, dy)
    assert not graph_opt.explain().fallbacks
    for graph in graph_opt.explain().graphs:
        module = graph_opt.Module.parse(graph.text)
        module.run_passes("simplify-attention")
        ((causal, types),) = list_attentions(module)
        assert causal and re.fullmatch(r"(3|\?)x1x1x1x(70|\?)xi1", types[-1])

    # With the same seeds, the gradient is the slope of the result.
    def loss_at(step):
        torch.manual_seed(1)
        return (run(x + step * dx, batch(3, 70)[0][1]) * dy).sum()

    (dx,) = torch.autograd.grad(loss_at(0), x)
    slope = (loss_at(1e-6) - loss_at(-1e-6)) / 2e-6
    assert_close(dx.square().sum(), slope.detach(), rtol=1e-6, atol=0)


@pytest.mark.parametrize(
    "build, is_causal, dynamic",
    [
        (partial(stock_models.gpt2, 0.1), True, False),
        (partial(stock_models.llama, attention_dropout=0.1), True, True),
        (stock_models.bert, False, False),
    ],
    ids=["gpt2", "llama", "bert"],
)
def test_nothing_in_a_stock_model_is_quadratic(build, is_causal, dynamic):
    inputs = stock_models.text(3, 65)
    length = {1: torch.export.Dim("length")}
    sizes = dict.fromkeys(inputs, length) if dynamic else None
    module = graph_opt.from_torch(
        build(), inputs, micro_batches=2, dynamic_shapes=sizes
    )
    attentions = list_attentions(module)
    assert attentions and all(causal == is_causal for causal, _ in attentions)
    assert not re.search(r"65x65x|\?x\?x", str(module))
    if dynamic:
        assert all("x2x1x?x8xf32" in " ".join(types) for _, types in attentions)
