"""Imported and compiled PyTorch code refuses the indices that eager mode refuses."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import graph_opt

WEIGHTS = torch.arange(1.0, 6.0, dtype=torch.float64)
# Functions of a 4 by 5 matrix and four integers.
FUNCTIONS = {
    "embedding": lambda x, i: F.embedding(i, x.t(), padding_idx=1),
    "embedding of integers": lambda x, i: x.t() * F.embedding(i, x.t().long()).sum(),
    "index_select": lambda x, i: x.index_select(1, i),
    "index_add": lambda x, i: x.index_add(1, i, x[:, :4], alpha=2),
    "subscript": lambda x, i: x[:, i],
    "two subscripts": lambda x, i: x[i * 0 - 2, i],
    "a subscript for each row": lambda x, i: x[torch.arange(x.shape[0]), i],
    "gather": lambda x, i: x.gather(1, i.view(2, 2)),
    "scatter": lambda x, i: x.scatter(1, i.view(2, 2), 0.5),
    "scatter_add": lambda x, i: x.scatter_add(1, i.view(2, 2), x[:2, :2]),
    "one_hot": lambda x, i: x * F.one_hot(i, 5),
    "cross_entropy": F.cross_entropy,
    "smoothed": lambda x, i: F.cross_entropy(x, i, label_smoothing=0.1),
    "weighted": lambda x, i: F.cross_entropy(x, i, WEIGHTS, ignore_index=-1),
    "nll_loss": lambda x, i: F.nll_loss(x, i, reduction="none"),
    "nll_loss2d": lambda x, i: F.nll_loss(x.view(1, 5, 2, 2), i.view(1, 2, 2)),
}
DIVISIONS = {
    "trunc": lambda a, b: a.div(b, rounding_mode="trunc"),
    "floor": lambda a, b: a // b,
    "remainder": torch.remainder,
    "fmod": torch.fmod,
}


class Applied(nn.Module):
    def __init__(self, function):
        super().__init__()
        generator = torch.Generator().manual_seed(0)
        self.x = nn.Parameter(torch.randn(4, 5, generator=generator).double())
        self.function = function

    def forward(self, indices):
        return self.function(self.x, indices)


def with_gradient(model, x, indices):
    loss = model(indices).sin().sum()
    return loss.detach(), torch.autograd.grad(loss, x)[0]


def assert_follows_eager(model, step):
    refusals = 0
    for value in 5, -1, -6, -100, 2**40, 2:
        indices = torch.tensor([1, 4, 0, value])
        try:
            expected = with_gradient(model, model.x, indices)
        except (IndexError, RuntimeError):
            refusals += 1
            with pytest.raises(graph_opt.Error, match=f" op \\w+ {value} is out of"):
                step(indices)
        else:
            torch.testing.assert_close(step(indices), expected)
    assert 3 <= refusals <= 5


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_imported_step(name):
    model, example = Applied(FUNCTIONS[name]), torch.zeros(4, dtype=torch.int64)
    module = graph_opt.from_torch(model, (example,), (), lambda y, _: y.sin().sum())
    run = graph_opt.compile(module, "reference")
    assert_follows_eager(model, lambda indices: run(model.x, indices))


@pytest.mark.parametrize(
    "name, dynamic",
    [("one_hot", False), ("one_hot", True), ("weighted", True), ("gather", False)],
)
def test_torch_compile(name, dynamic):
    torch.compiler.reset()
    model = Applied(FUNCTIONS[name])
    fast = torch.compile(model, backend="graph_opt", fullgraph=True, dynamic=dynamic)
    assert_follows_eager(model, lambda indices: with_gradient(fast, model.x, indices))


def test_the_error_names_the_layer_in_any_micro_batch():
    model = nn.Sequential(nn.Embedding(10, 3), nn.Linear(3, 5))
    words, labels = torch.tensor([0, 9, 3, 3]), torch.tensor([0, 4, -100, 1])
    module = graph_opt.from_torch(model, (words,), labels, micro_batches=2)
    run = graph_opt.compile(module)
    with pytest.raises(graph_opt.Error, match=r"0: 'graph.embedding' op index 10 is"):
        run(*model.parameters(), words + 1, labels)
    with pytest.raises(graph_opt.Error, match=r"loss: '\S+' op label 7 is"):
        run(*model.parameters(), words, torch.tensor([0, 4, 1, 7]))
    assert run(*model.parameters(), words, labels)[0].isfinite()


@pytest.mark.parametrize("name", DIVISIONS)
def test_integer_division(name):
    torch.compiler.reset()
    graph_opt.clear_caches()
    function = DIVISIONS[name]
    fast = torch.compile(lambda a, b: function(a, b), backend="graph_opt")
    a, b = (
        torch.cartesian_prod(torch.arange(-7, 8), torch.tensor([-3, -1, 2]))
        .t()
        .contiguous()
    )
    with pytest.raises(graph_opt.Error, match="divides -7 by zero"):
        fast(a, b + 1)
    assert torch.equal(fast(a, b), function(a, b))
    assert not graph_opt.explain().fallbacks
