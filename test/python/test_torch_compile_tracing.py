"""Cases that PyTorch's tracing gets wrong, or leaves open, before a back end runs."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch._decomp import decompositions
from torch.testing import assert_close

import graph_opt


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()
    graph_opt.clear_caches()
    torch.manual_seed(0)


def compiled(function, **options):
    return torch.compile(function, backend="graph_opt", fullgraph=True, **options)


def targets():
    return [graph.target for graph in graph_opt.explain().graphs]


def with_gradient(function, x):
    y = function(x)
    return y, *torch.autograd.grad(y.square().sum(), x)


class Scaled(nn.Module):
    def __init__(self, weight, function):
        super().__init__()
        self.weight, self.function = nn.Parameter(weight), function

    def forward(self, x):
        return self.function(x * self.weight)


def squares(y, _target):
    return y.square().sum()


# At least one size stays, or doubles, although its factor is no integer.
RESIZINGS = [
    ("nearest", (1, 1, 3, 3), 1.3),
    ("nearest", (2, 2, 3, 5), (2.3, 1.7)),
    ("nearest-exact", (1, 2, 3, 3), 1.3),
    ("linear", (1, 2, 3), 1.3),
    ("bilinear", (1, 2, 3, 7), 1.3),
    ("trilinear", (1, 1, 2, 3, 4), 1.3),
]


@pytest.mark.parametrize("mode, shape, factor", RESIZINGS)
def test_interpolation_that_rounds_a_size(mode, shape, factor):
    def resize(x):
        return F.interpolate(x, scale_factor=factor, mode=mode)

    own = decompositions._upsample_nearest
    x = torch.randn(shape, requires_grad=True)
    y, gradient = with_gradient(resize, x)
    assert_close(with_gradient(compiled(resize), x), (y, gradient))

    model, ones = Scaled(x.detach(), resize), torch.ones(shape)
    step = graph_opt.compile(graph_opt.from_torch(model, (ones,), ones, squares))
    assert_close(step(x, ones, ones), (y.square().sum(), gradient))
    assert decompositions._upsample_nearest is own


def test_nearest_interpolation_follows_the_kernel_for_each_size_and_layout():
    def resize(x):
        return F.interpolate(x, scale_factor=1.3)

    run = compiled(resize)
    images = [torch.randn(2, 4, *size) for size in [(3, 3), (5, 6), (3, 6), (3, 120)]]
    for x in (*images, images[-1].to(memory_format=torch.channels_last)):
        assert torch.equal(run(x), resize(x))


class OptsOut(nn.Linear):
    def forward(self, x):
        with torch.autocast("cpu", enabled=False):
            return super().forward(x)


def test_a_layer_that_turns_autocast_off_has_a_full_gradient():
    # Beyond the range of f16.
    model, x = OptsOut(2, 1, bias=False), torch.tensor([[1e5, 7e5]])
    with torch.autocast("cpu", torch.float16):
        y = compiled(model)(x)
        module = graph_opt.from_torch(model, (x,), x, lambda y, _: y.sum())
    y.backward()
    assert torch.equal(model.weight.grad, x)
    assert torch.equal(graph_opt.compile(module)(model.weight, x, x)[1], x)


PAIRS = {
    "separate": lambda base: (base[:4].clone(), base[4:8].clone()),
    "disjoint": lambda base: (base[:4], base[6:10]),
    "shifted": lambda base: (base[:4], base[1:5]),
    "shifted back": lambda base: (base[3:7], base[1:5]),
    "equal": lambda base: (base[:4], base[:4]),
    "two storages": lambda base: (base[:4], torch.from_numpy(base.numpy()[1:5])),
    "interleaved": lambda base: (base[:8:2], base[1:8:2]),
}


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("first", ["separate", "disjoint", "shifted"])
def test_written_inputs_may_overlap_differently_in_each_call(first, dynamic):
    def update(a, b):
        a.mul_(3)
        return a - b

    run = compiled(update, dynamic=dynamic)
    for name in first, *PAIRS:
        ours, theirs = torch.arange(12.0), torch.arange(12.0)
        assert_close(run(*PAIRS[name](ours)), update(*PAIRS[name](theirs)))
        assert_close(ours, theirs)


def test_only_an_overlap_with_a_written_input_leaves_the_compiled_graph():
    run, base = compiled(lambda a, b, c: a.add_(b * c) * 2), torch.ones(9)
    run(*torch.ones(3, 3).clone().unbind())
    run(base[:3], base[3:6], base[4:7])
    assert targets() == ["cpu"]
    run(base[:3], base[3:6], base[:3])
    assert targets() == ["cpu", "eager"] and "overlap" in str(graph_opt.explain())


def test_gradients_through_overlapping_written_inputs():
    def update(a, b):
        return a.mul_(3).sin() * b

    run = compiled(update)
    for name in "separate", "shifted":
        x = torch.randn(12, requires_grad=True)
        actual, expected = (
            with_gradient(lambda x, f=f, n=name: f(*PAIRS[n](x * 1)), x)
            for f in (run, update)
        )
        assert_close(actual, expected)


VIEWS = {
    "all but a column": lambda x: x[:, :-1],
    "transposed": lambda x: x.t(),
    "inner, with steps": lambda x: x[1:, 1::2],
    "expanded": lambda x: x[:, :1].expand(-1, 5),
    "reshaped": lambda x: x.view(2, -1),
}


@pytest.mark.parametrize("name", VIEWS)
def test_views_of_other_sizes_reach_ops_that_need_static_sizes(name):
    def function(x):
        return x.cumprod(1) + x.roll(1, 1) + x.unfold(1, 2, 1).sum()

    run = compiled(function)
    for shape in (4, 6), (5, 8), (7, 10):
        x = torch.randn(shape, dtype=torch.float64, requires_grad=True)
        actual, expected = (
            with_gradient(lambda x, f=f: f(VIEWS[name](x)), x) for f in (run, function)
        )
        assert_close(actual, expected)
    assert "eager" not in targets()


def test_programs_for_single_shapes_do_not_pile_up(monkeypatch):
    monkeypatch.setattr("graph_opt.pytorch.backend.runner._KEPT_PROGRAMS", 2)

    def overlapping_pairs(x):
        return (x * 2).as_strided((x.shape[0] - 1, 2), (1, 1)) + 1

    run = compiled(overlapping_pairs, dynamic=True)
    for size in 3, 4, 5, 4, 5, 3:
        x = torch.randn(size)
        assert torch.equal(run(x), overlapping_pairs(x))
    assert len(targets()) == 4


def fixed_size(x):
    torch._check(x.shape[0] == 4)
    return torch.fft.rfft(torch.arange(5.0), x.shape[0] - 1)[0].real + x


def fixed_strides(x):
    gaps = (x * 2)[:, ::2]
    torch._check(x.shape[0] == 4)
    torch._check(x.shape[1] == 6)
    return torch.special.airy_ai(gaps)


def fixed_part(x):
    return (x * 2).flatten()[:3].as_strided((2, 2), (1, 2)) + 1


@pytest.mark.parametrize("function", [fixed_size, fixed_strides, fixed_part])
def test_an_op_that_falls_back_among_sizes_that_became_fixed(function):
    x = torch.randn(4, 6)
    assert_close(compiled(function, dynamic=True)(x), function(x))
    assert targets() == ["cpu"]


def test_a_kernel_that_gives_another_type_than_was_traced():
    def normalize(x, mean, variance):
        op = torch.ops.aten._batch_norm_with_update
        return op(x, variance * 2, mean + 1, mean, variance, 0.1, 1e-5)[0], mean

    x, mean, variance = torch.rand(3, 4).bfloat16()
    actual, expected = (
        run(x.outer(x), mean.clone(), variance.clone())
        for run in (compiled(normalize), normalize)
    )
    assert_close(actual, expected)
