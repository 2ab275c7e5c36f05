"""torch.compile with symbolic sizes: each graph is compiled once."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import graph_opt


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()
    graph_opt.clear_caches()
    torch.manual_seed(0)


def compiled(function, dynamic=True):
    return torch.compile(function, backend="graph_opt", fullgraph=True, dynamic=dynamic)


def draw(*shape):
    return torch.randn(shape, dtype=torch.float64)


def roles():
    return [graph.role for graph in graph_opt.explain().graphs]


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 4, 3, 2), nn.ReLU(), nn.MaxPool2d(2))
        self.conv, self.norm = nn.Conv2d(4, 4, 3, padding=1), nn.BatchNorm2d(4)
        self.head = nn.Linear(4, 2)

    def forward(self, x):
        x = self.stem(x)
        x = F.relu(self.norm(self.conv(x)) + x)
        return self.head(F.adaptive_avg_pool2d(x, 1).flatten(1))


def train_both(shapes, dynamic):
    theirs = Residual().double()
    ours = copy.deepcopy(theirs)
    run = compiled(ours, dynamic)
    for batch, height, width in shapes:
        x, y = draw(batch, 3, height, width), torch.randint(2, (batch,))
        losses = [F.cross_entropy(model(x), y) for model in (run, theirs)]
        torch.testing.assert_close(*losses, rtol=1e-10, atol=1e-12)
        sum(losses).backward()
    states = ([*(p.grad for p in m.parameters()), *m.buffers()] for m in (ours, theirs))
    torch.testing.assert_close(*states, rtol=1e-9, atol=1e-11)


def test_a_network_is_compiled_once():
    train_both(
        [(batch, 16 + batch % 5, 30 - batch % 7) for batch in range(5, 33)], True
    )
    assert roles() == ["forward", "backward"]
    report = graph_opt.explain()
    assert not report.fallbacks
    passes = {remark.pass_name for remark in report.remarks if remark.applied}
    assert {"cudnn-inplace-aggregate", "graph-fuse-batch-norm"} <= passes


def test_dynamos_second_compilation_is_the_last():
    train_both([(batch, 16, 16) for batch in range(2, 8)], None)
    assert roles() == ["forward", "backward"] * 2
    assert ["?" in g.text for g in graph_opt.explain().graphs] == [False] * 2 + [
        True
    ] * 2


FUNCTIONS = {
    "numbers": lambda x, n: (x * n / x.shape[0], x.shape[1] + n, x.shape[0] / 2),
    "a size that no tensor has": lambda x, n: (x.sum() + torch.arange(n * n + 2),),
    "views": lambda x, n: ((y := x.sin())[1:], y.t(), x[:, 1], y.view(-1), y.sum()),
    "strides": lambda x, n: (x.t().exp(), x[1:, ::2].cos()),
    "decomposed": lambda x, n: (F.silu(x).var(1), F.normalize(x)),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    run = compiled(FUNCTIONS[name])
    for rows, columns, n in [(3, 7, 5), (6, 5, -3), (4, 9, 8)]:
        x = draw(rows, columns).requires_grad_()
        actual, expected = run(x, n), FUNCTIONS[name](x, n)
        torch.testing.assert_close(actual, expected, check_stride=True)
        gradients = (torch.autograd.grad(y[0].sum(), x) for y in (actual, expected))
        torch.testing.assert_close(*gradients)
    assert roles() == ["forward", "backward"]


def test_one_program_takes_any_strides():
    run = compiled(lambda x: x.sin() * 2)
    for rows in (3, 4, 5):
        x = draw(rows, 2 * rows + 3)[:, 1:-1]
        torch.testing.assert_close(run(x), x.sin() * 2)
    assert roles() == ["inference"]


def test_an_op_without_a_dynamic_form_specializes_its_graph():
    def function(x):
        return torch.nn.functional.adaptive_max_pool1d(x.t(), 2) * 2

    run = compiled(function)
    for rows in (3, 4, 3):
        x = draw(rows, 5)
        assert torch.equal(run(x), function(x))
    report = graph_opt.explain()
    assert len(report.graphs) == 2 and not report.fallbacks
    assert "one shape: cannot import aten.adaptive_max_pool2d" in str(report)


def test_a_decomposition_serves_only_the_sizes_that_take_its_branches():
    """That of adaptive pooling asks whether the windows are all alike."""

    def function(x):
        return torch.nn.functional.adaptive_avg_pool1d(x.t(), 2)

    run = compiled(function)
    for rows in (3, 4, 5, 6):
        x = draw(rows, 7)
        torch.testing.assert_close(run(x), function(x))
