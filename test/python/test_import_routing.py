"""Indexing, sorting, experts and bags against eager, at static and symbolic sizes."""

import pytest
import torch
import torch.nn.functional as F
from eager_step import assert_matches_eager, eager_step
from test_import_dynamic import BOTH, Scaled, Step, draw, wavy_sum
from torch import nn
from torch.export import Dim

import graph_opt


def rows_of(x):
    return torch.arange(x.shape[0])[:, None, None]


def looked_up_mask(x):
    """As transformers spreads a padding mask over queries and keys."""
    keys = torch.arange(x.shape[1])[None, None, :] + 0
    counts, is_real = (x[..., 0] > 0).cumsum(1), x[..., 1] > 0
    queries = torch.arange(x.shape[1])[None, :, None]
    is_same = counts[rows_of(x), queries] == counts[rows_of(x), keys]
    return (is_real[rows_of(x), keys] & is_same).double() @ x


def assigned(*subscripts, value):
    def assign(x):
        y = x.clone()
        y[tuple(s(x) if callable(s) else s for s in subscripts)] = value(x)
        return y

    return assign


def last_place(x):
    return (x[..., 0] > 0).sum(1) - 1


ALL, PAIR = slice(None), torch.tensor([3, -4])
# None of these couples the samples.
FUNCTIONS = {
    "mask_lookup": looked_up_mask,
    "put_slices": assigned(..., PAIR, value=lambda x: x[..., :2].sin()),
    "put_in_each_row": assigned(
        lambda x: torch.arange(x.shape[0]), last_place, value=lambda x: x[:, 0] * 3
    ),
    "put_where": assigned(lambda x: x > 0.5, value=lambda _: -2),
    "put_rows_where": assigned(
        lambda x: x[..., 0] > 0, value=lambda _: PAIR.repeat(2).double()
    ),
    "add_where": lambda x: x.index_put((x > 0,), torch.tensor(2.0).double(), True),
    "index_copy": lambda x: x.index_copy(2, PAIR % 4, x[..., 1:3].cos()),
    "topk": lambda x: (
        torch.cat(x.topk(2), -1) * x.topk(2, largest=False).values.sum(-1, True)
    ),
    "sort": lambda x: torch.cat(x.sort(1, descending=True), -1),
    "ties": lambda x: x.gather(1, x.round().argsort(dim=1, stable=True)),
    "median": lambda x: x.median(1).values + x.nanmedian(1).values,
    "mode": lambda x: x.gather(1, x.round().mode(1, True).indices),
    "remainders": lambda x: x % 0.7 + x.fmod(x[..., :1]) + x.detach() // -0.3,
    "integers": lambda x: x * ((x * 9).long() // -4 + (x * 9).long() % 3),
    "roll": lambda x: x.roll((-2, 5), (1, 2)),
    "diagonal": lambda x: x.unflatten(2, (2, 2)).diagonal(-1, 3, 2),
    "unfold": lambda x: x.unfold(2, 3, 1),
    "reflection": lambda x: F.pad(x[:, None], (-1, 2, 0, 0), "reflect"),
    "replication": lambda x: F.pad(x[:, None], (0, 1, 2, 1), "replicate"),
    "distances": lambda x: torch.cdist(x, x.sin(), p=3),
    "scatter_max": lambda x: x.scatter_reduce(
        1, (x > 0).long() * (x.shape[1] - 1), x.sin(), "amax", include_self=False
    ),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_in_micro_batches_of_any_size(name):
    step = Step(Scaled(FUNCTIONS[name]), draw(4, 6, 4), None, BOTH, by_row, parts=2)
    assert not step.module.fallbacks
    for batch, length in [(5, 7), (1, 1), (2, 3)]:
        step.check(draw(batch, length, 4))


def by_row(y, _target):
    """Tells the positions within a row apart."""
    y = y.flatten(1)
    return (y * torch.arange(1, y.shape[1] + 1)).sin().sum()


def test_functions_of_static_sizes():
    model = Scaled(lambda x: torch.cat([f(x).flatten() for f in FUNCTIONS.values()]))
    module = assert_matches_eager(model, (draw(3, 5, 4),), torch.zeros(()), wavy_sum)
    assert not module.fallbacks


def test_values_under_a_mask_must_be_as_many_as_its_places():
    values = torch.tensor([7.0, 8, 9]).double()
    model = Scaled(assigned(lambda x: x > 0, value=lambda _: values))
    x = torch.tensor([[1.0, -1, 2, -1], [-1, -1, -1, 3]]).double()
    step = Step(model, x, None, None)
    step.check(x)
    for wrong in (x.abs(), x - 1.5):
        with pytest.raises(graph_opt.Error, match="count of values left over"):
            step(wrong)


@pytest.mark.parametrize("bounds", [(4, 0, 3), (7, -1.5, 2), (5, 0, 0)])
def test_histograms(bounds):
    model = Scaled(lambda x: x.sum() * x.detach().round().histc(*bounds))
    step = Step(model, draw(4, 6, 4), None, BOTH)
    for x in draw(9, 20, 4), torch.zeros(1, 1, 4).double():
        step.check(x)


class Bags(nn.Module):
    def __init__(self, is_weighted, **options):
        super().__init__()
        self.bag = nn.EmbeddingBag(6, 3, dtype=torch.float64, **options)
        self.weights = nn.Parameter(draw(6)) if is_weighted else None
        with torch.no_grad():
            self.bag.weight.normal_()[4] = self.bag.weight[5]

    def forward(self, indices, offsets=None):
        weights = None if self.weights is None else self.weights[indices]
        return self.bag(indices, offsets, weights)


each_kind_of_bag = pytest.mark.parametrize(
    "mode, is_weighted, padding",
    [("sum", True, 2), ("sum", False, None), ("mean", False, 2), ("max", False, 2)],
)


@each_kind_of_bag
def test_bags_that_are_rows(mode, is_weighted, padding):
    model = Bags(is_weighted, mode=mode, padding_idx=padding)
    step = Step(model, torch.randint(6, (4, 3)), None, BOTH, by_row, parts=2)
    step.check(torch.tensor([[2, 2, 2], [5, 4, 2], [1, 1, 0]]))
    step.check(torch.tensor([[3]]))


@each_kind_of_bag
@pytest.mark.parametrize("has_last", [False, True])
def test_bags_at_offsets(mode, is_weighted, padding, has_last):
    model = Bags(
        is_weighted, mode=mode, padding_idx=padding, include_last_offset=has_last
    )
    indices = torch.tensor([2, 2, 5, 4, 0, 2, 1, 1, 3])
    offsets = torch.tensor([0, 0, 2, 6, 6, 9, 9])
    shapes = {0: Dim("entries")}, {0: Dim("bags", min=2)}
    module = graph_opt.from_torch(model, (indices, offsets), None, wavy_sum, 1, shapes)
    run = graph_opt.compile(module, "reference")
    for inputs in (indices, offsets), (indices[2:6], torch.tensor([0, 3, 4])):
        expected = eager_step(model, inputs, None, wavy_sum)
        torch.testing.assert_close(run(*model.parameters(), *inputs), expected)
    with pytest.raises(graph_opt.Error, match="offset 10 is out of range"):
        run(*model.parameters(), indices, torch.tensor([0, 10]))


def test_grouped_products_of_every_layout():
    def products(x, w, ends):
        return (
            F.grouped_mm(x, w, offs=ends),
            F.grouped_mm(x, w.mT, offs=ends),
            F.grouped_mm(w, x.T, offs=ends),
        )

    # Small whole numbers keep the sums exact in bf16.
    x, w = (
        torch.randint(-2, 3, s).bfloat16().requires_grad_()
        for s in [(24, 8), (4, 8, 8)]
    )
    ends = torch.tensor([8, 8, 16, 24], dtype=torch.int32)
    graph_opt.clear_caches()
    outcomes = []
    for function in products, torch.compile(products, backend="graph_opt"):
        ys = function(x, w, ends)
        slopes = [y.detach().sign() for y in ys]
        outcomes.append([ys, torch.autograd.grad(ys, (x, w), slopes)])
    torch.testing.assert_close(*outcomes, rtol=0, atol=0)
    assert not graph_opt.explain().fallbacks


def through_experts(x):
    """Sorts each token's two choices by expert, and puts the results back."""
    tokens = x.flatten(0, 1)
    shares, experts = tokens.softmax(1).topk(2)
    experts, order = experts.flatten().sort()
    rows = (tokens[order // 2] * (experts[:, None] + 1)).sin()
    rows = torch.empty_like(rows).index_copy_(0, order, rows)
    return (rows.view(-1, 2, 4) * shares[..., None]).sum(1).view(x.shape)


@pytest.mark.parametrize("shapes", [None, BOTH])
def test_a_sort_that_is_undone_lets_the_batch_be_split(shapes):
    step = Step(Scaled(through_experts), draw(4, 3, 4), None, shapes, by_row, parts=2)
    step.check(draw(5, 7, 4) if shapes else draw(4, 3, 4))
    assert "scatter_add" not in str(step.module)


def test_a_sort_whose_order_counts_couples_the_samples():
    model = Scaled(lambda x: x.flatten().sort().values.view(x.shape))
    with pytest.raises(graph_opt.Error, match=r"'graph\.argsort' couples the samples"):
        Step(model, draw(4, 3, 4), None, None, by_row, parts=2)
