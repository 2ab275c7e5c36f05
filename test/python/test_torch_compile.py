"""torch.compile(backend="graph_opt") against eager PyTorch, on small models."""

import copy
import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils._pytree import tree_leaves
from torch.utils.checkpoint import checkpoint

import graph_opt


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()
    graph_opt.clear_caches()
    torch.manual_seed(0)


def compiled(function, **options):
    return torch.compile(function, backend="graph_opt", fullgraph=True, **options)


def fallbacks():
    return {fallback.op for fallback in graph_opt.explain().fallbacks}


def draw(*shape):
    return torch.randn(shape, dtype=torch.float64)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.MaxPool2d(2))
        self.left, self.right = nn.Conv2d(4, 4, 3, padding=1), nn.Conv2d(4, 4, 1)
        self.norm, self.head = nn.BatchNorm2d(4), nn.Linear(36, 2)

    def forward(self, x):
        x = self.stem(x)
        y = self.norm(self.left(x))
        y += self.right(x)
        return self.head(y.relu_().flatten(1))


def compare_models(scenario, model=None, **options):
    """Plays `scenario(run, model)` eagerly and compiled, on copies of one model."""
    model, outcomes = model or Block().double(), []
    for wrap in (lambda m: m, lambda m: compiled(m, **options)):
        own = copy.deepcopy(model)
        torch.manual_seed(1)
        result = scenario(wrap(own), own)
        gradients = [parameter.grad for parameter in own.parameters()]
        outcomes.append([result, gradients, list(own.buffers())])
    torch.testing.assert_close(outcomes[1], outcomes[0], rtol=1e-9, atol=1e-10)
    assert all(graph.target != "eager" for graph in graph_opt.explain().graphs)


def compare_functions(function, *inputs, **options):
    """Compares outputs, their strides, gradients and what happens to the inputs."""
    outcomes = []
    for run in (function, compiled(function, **options)):
        leaves = [x.clone().requires_grad_(x.is_floating_point()) for x in inputs]
        arguments = [leaf.clone() for leaf in leaves]
        torch.manual_seed(1)
        outputs = tree_leaves(run(*arguments))
        if losses := [y.abs().square().sum() for y in outputs if y.requires_grad]:
            sum(losses).backward()
        strides = [y.stride() for y in outputs]
        outcomes.append([outputs, strides, arguments, [leaf.grad for leaf in leaves]])
    torch.testing.assert_close(outcomes[1], outcomes[0], rtol=1e-9, atol=1e-10)


def test_the_entry_point_needs_no_import():
    program = "import torch; torch._dynamo.lookup_backend('graph_opt')"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_both_graphs_are_optimized():
    compare_models(lambda run, _: run(draw(4, 3, 8, 8)).square().sum().backward())
    report = graph_opt.explain()
    assert [graph.role for graph in report.graphs] == ["forward", "backward"]
    assert not report.fallbacks
    forward, backward = (graph_opt.Module.parse(g.text) for g in report.graphs)
    for module in (forward, backward):
        module.run_passes("graph-optimize")
    assert "batch_norm_with_add_and_activation" in str(forward)
    assert "batch_norm_grad_with_add_and_activation" in str(backward)
    assert 'inplace_algo = "accumulation"' in str(backward)
    # Saved activations stay channels-last between the two.
    assert "graph.transpose" not in "".join(
        line for line in str(backward).splitlines() if "x6x6x" in line
    )
    assert "cudnn-inplace-aggregate: made 1" in str(report)
    assert any(r.applied and r.bytes and r.location == "norm" for r in report.remarks)


def test_two_forwards_accumulation_and_retain_graph():
    def scenario(run, model):
        run(draw(4, 3, 8, 8)).sum().backward()
        first, second = (run(draw(4, 3, 8, 8)).square().sum() for _ in range(2))
        first.backward(retain_graph=True)
        second.backward()
        first.backward()
        return first, second

    compare_models(scenario)


def test_frozen_parameters_eval_mode_and_inference():
    def scenario(run, model):
        model.stem.requires_grad_(False)
        model.norm.weight.requires_grad_(False)
        run(draw(4, 3, 8, 8)).square().sum().backward()
        model.eval()
        run(draw(4, 3, 8, 8)).square().sum().backward()
        with torch.inference_mode():
            return run(draw(4, 3, 8, 8))

    compare_models(scenario)
    assert not fallbacks()


def test_a_shorter_last_batch():
    def scenario(run, model):
        losses = [run(draw(n, 3, 8, 8)).square().mean() for n in (5, 3, 2, 5, 3)]
        sum(losses).backward()
        return losses

    compare_models(scenario)
    assert not fallbacks()


def test_channels_last_model():
    def scenario(run, model):
        x = draw(4, 3, 8, 8).to(memory_format=torch.channels_last).requires_grad_()
        y = run(x)
        y.square().sum().backward()
        return y, y.stride(), x.grad, model[0].weight.grad.stride()

    model = Block().double().stem.to(memory_format=torch.channels_last)
    compare_models(scenario, model)


def test_sizes_as_numbers():
    run = compiled(
        lambda x, n: (x.view(-1)[:n] * x.shape[0], x.shape[1] + n), dynamic=True
    )
    for rows, columns, n in [(2, 3, 4), (5, 4, 7)]:
        x = draw(rows, columns).requires_grad_()
        y, total = run(x, n)
        y.sum().backward()
        assert total == columns + n and torch.equal(y, x.flatten()[:n] * rows)
        assert x.grad.sum() == n * rows


def update_in_place(x, y):
    x[1:, ::2].mul_(y[1:, ::2])
    x.t()[0] += 1
    return x.sin()


def pool_twice(x, y):
    """The backward graph reads the indices of one pool, and not of the other."""

    def pick(x):
        indices = F.max_pool2d(x, 2, return_indices=True)[1]
        return x.flatten().gather(0, indices.flatten())

    z = (x * y)[None]
    return checkpoint(pick, z, use_reentrant=False), F.max_pool2d(z.sin(), 2)


FUNCTIONS = {
    "views of inputs": lambda x, y: (x.t(), y[1:, 2], x, (x * y).sum()),
    "views of one result": lambda x, y: ((z := x * y)[1:], z.t(), z[0].expand(2, 4)),
    "strides follow operands": lambda x, y: x.t().exp() * 2,
    "in place": update_in_place,
    "equal gradients": lambda x, y: (x + y).sin(),
    "as_strided": lambda x, y: (x * y)[1:].as_strided((2, 3), (1, 2), 1).cos(),
    "diagonal": lambda x, y: x.diagonal().mul_(2) + y.unfold(1, 2, 1).sum(),
    "no inputs used": lambda x, y: torch.arange(3.0) + torch.tensor([1.0, 5, 2]),
    "sort": lambda x, y: (x * y).sort(1),
    "one of two results": lambda x, y: torch.frexp(x).mantissa * y,
    "complex": lambda x, y: (torch.complex(x, y).t().conj() * (1 + 2j), x + y),
    "uint8": lambda x, y: ((x.abs() * 50).to(torch.uint8) + 200, x * y),
    "pool indices": lambda x, y: F.max_pool2d(x[None] * y, 2, return_indices=True),
    "dilated pool": lambda x, y: F.max_pool2d(x[None] * y, 2, 1, dilation=2),
    "solvers read strides": lambda x, y: (
        torch.linalg.solve(x[:, :3], y),
        torch.linalg.det((x @ y.t()).t()),
    ),
    "expanded operand": lambda x, y: torch.special.zeta(
        x.detach()[:1].exp().expand(3, 4) + 1, y.exp()
    ),
    "checkpoint": lambda x, y: checkpoint(
        lambda x: F.max_pool2d((x * y).sin()[None], 2), x, use_reentrant=False
    ),
    "indices that are computed again": pool_twice,
    "numbers wider than the tensor": lambda x, y: (
        (x * 9).to(torch.int8) * 1001 + 300,
        (y * 9).int() * 6364136223846793005,
    ),
    "integer images": lambda x, y: (
        F.max_pool2d(z := (x * 9).long()[None], 2),
        F.avg_pool2d(z, 2),
        F.conv2d(z, z[None, :, :2, :2]),
    ),
    "masks": lambda x, y: (
        (x > 0).scatter(1, y.argmax(1, True), y > 0),
        (x > 0).scatter_add(1, (y > 0).long(), y < 1),
        (x > 0).clamp(min=y > 0),
        x.sigmoid().detach().sum(dtype=torch.bool),
    ),
    "as_strided_copy": lambda x, y: torch.as_strided_copy((x * y).t(), (4, 3), (3, 1)),
    "linalg": lambda x, y: torch.linalg.inv(x @ y.t()),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    compare_functions(FUNCTIONS[name], draw(3, 4), draw(3, 4))
    assert all(graph.target == "cpu" for graph in graph_opt.explain().graphs)


def test_outputs_alias_what_they_do_in_eager():
    x = draw(4, 6)[1:, ::2]
    view, whole, part, twin = compiled(lambda x: (x[0], (y := x + 1), y[1], y.clone()))(
        x
    )
    expected = twin.clone()
    view.zero_()
    part.zero_()
    assert not x[0].any() and not whole[1].any() and torch.equal(twin, expected)


def test_gradients_share_no_memory():
    a, b = draw(6).requires_grad_(), draw(6).requires_grad_()
    compiled(lambda a, b: (a + b).sin())(a, b).sum().backward()
    assert a.grad.data_ptr() != b.grad.data_ptr()


class Clipped(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.round()

    @staticmethod
    def backward(ctx, dy):
        return dy * (ctx.saved_tensors[0].abs() < 1)


class Spectral(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(8, 8, dtype=torch.float64)
        self.filter = nn.Parameter(torch.randn(5, dtype=torch.complex128))

    def forward(self, x):
        spectrum = torch.fft.rfft(Clipped.apply(self.linear(x))) * self.filter
        return torch.fft.irfft(spectrum).tanh()


def test_fft_and_a_custom_autograd_function():
    compare_models(lambda run, _: run(draw(3, 8)).sum().backward(), Spectral())
    assert {"aten._fft_r2c.default", "aten._fft_c2r.default"} <= fallbacks()
    assert "aten.tanh.default" not in fallbacks()
    assert "fell back: aten._fft_r2c.default" in str(graph_opt.explain())


def test_an_op_that_only_checks_still_raises():
    with pytest.raises(torch.linalg.LinAlgError, match="singular"):
        compiled(lambda x: torch.linalg.inv(x * 0))(draw(2, 2))


def test_a_custom_op_and_its_exception():
    @torch.library.custom_op("graph_opt_test::root", mutates_args=())
    def root(x: torch.Tensor, label: str) -> torch.Tensor:
        if (x < 0).any():
            raise ValueError(label)
        return x.sqrt()

    root.register_fake(lambda x, label: torch.empty_like(x))
    run = compiled(lambda x: root(x + 1, '{a} "b"') * 2)
    assert run(torch.tensor([3.0])).item() == 4
    with pytest.raises(ValueError, match=r'\{a} "b"'):
        run(torch.tensor([-3.0]))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,)),
        lambda x: x[x > 0].sum() * x,
    ],
)
def test_pytorch_runs_a_graph_that_cannot_be_bound(function):
    compare_functions(function, draw(3, 4))
    assert graph_opt.explain().graphs[0].target == "eager" and fallbacks()


def test_dropout_follows_manual_seed():
    x = torch.ones(100, 100, requires_grad=True)
    run = compiled(lambda x: F.dropout(x, 0.25))
    torch.manual_seed(5)
    first, second = run(x), run(x)
    first.sum().backward()
    assert torch.equal(x.grad, first) and not torch.equal(first, second)
    assert abs((first == 0).float().mean() - 0.25) < 0.02 and not fallbacks()
    torch.manual_seed(5)
    assert torch.equal(run(x), first)


def test_eager_random_gives_pytorchs_numbers():
    def function(x):
        return F.dropout(x.t() * 2) + F.dropout(x.t() * 2) + torch.randn(6, 5)

    compare_functions(function, draw(5, 6), options={"eager_random": True})


def test_autocast():
    model, x, outcomes = Block(), torch.randn(8, 3, 8, 8), []
    for run in (model, compiled(model)):
        model.zero_grad()
        with torch.autocast("cpu", torch.bfloat16):
            y = run(x)
        y.float().square().sum().backward()
        outcomes.append([y, model.head.weight.grad])
    assert outcomes[1][0].dtype == torch.bfloat16 and not fallbacks()
    for ours, theirs in zip(*outcomes[::-1], strict=True):
        assert ours.dtype == theirs.dtype
        assert (ours - theirs).float().norm() < 2**-6 * theirs.float().norm()


def test_clear_caches_between_forward_and_backward():
    def scenario(run, model):
        loss = run(draw(4, 3, 8, 8)).square().sum()
        graph_opt.clear_caches()
        assert not graph_opt.explain().graphs
        loss.backward()
        return run(draw(4, 3, 8, 8))

    compare_models(scenario)
    assert [g.role for g in graph_opt.explain().graphs] == ["backward", "forward"]


def test_an_unknown_option_is_refused():
    with pytest.raises(Exception, match="unknown option 'fast'"):
        compiled(torch.sin, options={"fast": True})(draw(2))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_logarithms_of_powers_are_exact(dtype):
    k = torch.arange(-15, 16, dtype=dtype)
    twos, tens = compiled(lambda a, b: (a.log2(), b.log10()))(2**k, 10**k)
    assert torch.equal(twos, k) and torch.equal(tens, k)
    edges = torch.tensor([0, -1, torch.inf, torch.nan], dtype=dtype)
    ours = compiled(lambda x: x.log2())(edges)
    torch.testing.assert_close(ours, edges.log2(), equal_nan=True)


def test_a_gradient_that_has_no_memory():
    x = draw(3).requires_grad_()
    compiled(lambda x: x.sin())(x).sgn().sum().backward()
    assert not x.grad.any()


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("low, high", [(0.0, 6.0), (-0.7, 0.7)])
def test_a_clamp_has_eager_modes_gradient_at_its_bounds(low, high, in_place):
    def function(x):
        return F.hardtanh(x * 1, low, high, in_place) * x

    edges = [low, high, low - 1, high + 1, (low + high) / 2, high - 0.04, 0.0]
    x = torch.tensor(edges, dtype=torch.bfloat16, requires_grad=True)
    ours, theirs = (
        torch.autograd.grad(f(x).sum(), x) for f in (compiled(function), function)
    )
    torch.testing.assert_close(ours, theirs)


def test_relu6_saves_only_its_result():
    saved = []
    x = draw(5, 3).requires_grad_()
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        y = compiled(lambda x: F.relu6(x + 1))(x)
    assert [each.data_ptr() for each in saved if each.numel() == 15] == [y.data_ptr()]
