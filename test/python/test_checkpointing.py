"""What a checkpoint recomputes stays recomputed, and gives eager results."""

import copy

import pytest
import torch
import torch.nn.functional as F
import torchvision
from decoder import Decoder
from eager_step import assert_matches_eager, run_step
from torch import nn
from torch.export import Dim
from torch.utils.checkpoint import checkpoint, create_selective_checkpoint_contexts

import graph_opt

each_kind = pytest.mark.parametrize("reentrant", [False, True])


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()
    graph_opt.clear_caches()
    torch.manual_seed(0)


class Checkpointed(nn.Sequential):
    def __init__(self, *layers, reentrant=False):
        super().__init__(*layers)
        self.reentrant = reentrant

    def forward(self, x):
        return checkpoint(super().forward, x, use_reentrant=self.reentrant)


def wide_blocks(block, *extra, activation=nn.Tanh):
    def layers():
        return nn.Linear(8, 256), *extra, activation(), nn.Linear(256, 8)

    return nn.Sequential(nn.Linear(8, 8), *(block(*layers()) for _ in range(6)))


def measure(module, model, x, y, **options):
    run = graph_opt.compile(module, **options)
    run.seed(0)
    results = run(*model.parameters(), *model.buffers(), x, y)
    return run.peak_bytes, results


@pytest.mark.parametrize(
    ("passes", "reentrant", "options"),
    [
        ("cse,canonicalize,cse", False, {}),
        ("graph-optimize", False, {}),
        ("graph-optimize", True, {}),
        ("graph-optimize", False, {"micro_batches": 2}),
        ("graph-optimize", False, {"dynamic_shapes": ({0: Dim("rows")},)}),
        ("graph-convert-closures,canonicalize,cse", False, {}),
    ],
)
def test_the_memory_stays_saved(passes, reentrant, options):
    x, y = torch.randn(256, 8), torch.randint(8, (256,))
    model = wide_blocks(lambda *a: Checkpointed(*a, reentrant=reentrant), nn.Dropout())
    module = graph_opt.from_torch(model, (x,), y, **options)
    before, expected = measure(module, model, x, y, optimize=False)
    module.run_passes(passes)
    after, actual = measure(module, model, x, y, optimize=False)
    torch.testing.assert_close(actual, expected)
    # Without checkpoints, each of the six blocks would keep two wide tensors.
    wide = 256 * 256 * 4 / options.get("micro_batches", 1)
    assert after < min(1.25 * before, 7 * wide)


def test_what_an_activation_shares_with_its_gradient_is_not_kept():
    x, y = torch.randn(256, 8), torch.randint(8, (256,))
    model = wide_blocks(Checkpointed, activation=nn.GELU)
    module = graph_opt.from_torch(model, (x,), y)
    before, expected = measure(module, model, x, y, optimize=False)
    after, actual = measure(module, model, x, y)
    torch.testing.assert_close(actual, expected)
    assert after < 1.1 * before


def test_upstream_passes_do_not_merge_after_the_conversion_to_linalg():
    x, y = torch.randn(4, 8), torch.randint(8, (4,))
    module = graph_opt.from_torch(wide_blocks(Checkpointed), (x,), y)
    module.run_passes("convert-graph-to-linalg,inline,canonicalize,cse")
    assert str(module).count("math.tanh") == 2 * 6


def test_the_memory_stays_saved_on_ranks():
    x, y = torch.randn(512, 8), torch.randint(8, (512,))
    peaks = []
    for block in Checkpointed, nn.Sequential:
        model = wide_blocks(block)
        module = graph_opt.from_torch(model, (x,), y)
        peaks.append(measure(module, model, x, y, ranks=2)[0])
    assert peaks[0] < 0.6 * peaks[1]


def test_a_step_without_checkpoints_has_no_barrier():
    x, y = torch.randn(4, 8), torch.randint(8, (4,))
    module = graph_opt.from_torch(wide_blocks(nn.Sequential), (x,), y)
    assert "graph.depend" not in str(module)


def image_blocks(block):
    def layers():
        return nn.Conv2d(4, 4, 3, padding=1), nn.BatchNorm2d(4)

    return nn.Sequential(
        nn.Conv2d(3, 4, 1),
        block(*layers(), nn.ReLU(), *layers()),
        nn.ReLU(),
        block(nn.BatchNorm2d(4), nn.ReLU(), nn.Conv2d(4, 4, 1)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
    ).double()


@each_kind
def test_images_keep_their_layout_and_fused_batch_norms(reentrant):
    x, y = torch.randn(2, 3, 6, 6).double(), torch.tensor([0, 3])
    model = image_blocks(lambda *layers: Checkpointed(*layers, reentrant=reentrant))
    texts = []
    for each in model, image_blocks(nn.Sequential):
        module = graph_opt.from_torch(each, (x,), y)
        module.run_passes("graph-optimize,graph-fuse-batch-norm")
        texts.append(str(module))
    checkpointed, plain = texts
    assert checkpointed.count("graph.conv2d ") >= plain.count("graph.conv2d ") + 2
    for op in "graph.transpose", "graph.batch_norm_grad_with":
        assert checkpointed.count(op) == plain.count(op) > 0

    run = graph_opt.compile(graph_opt.from_torch(model, (x,), y))
    _, *results = run(*model.parameters(), *model.buffers(), x, y)
    F.cross_entropy(model(x), y).backward()
    expected = [*(p.grad for p in model.parameters()), *model.buffers()]
    torch.testing.assert_close(results, expected, rtol=1e-9, atol=1e-10)


def test_a_reentrant_checkpoint_may_come_first():
    model = Checkpointed(nn.Linear(3, 4), nn.Tanh(), reentrant=True).double()
    x, y = torch.randn(2, 3).double().requires_grad_(), torch.tensor([0, 3])
    _, *actual = run_step(graph_opt.from_torch(model, (x,), y), model, (x,), y)
    assert x.grad is None and model[0].weight.grad is None
    F.cross_entropy(model(x), y).backward()
    torch.testing.assert_close(actual, [p.grad for p in model.parameters()])


def test_a_selective_checkpoint_recomputes_what_its_policy_says():
    class Selective(nn.Sequential):
        def forward(self, x):
            def contexts():
                return create_selective_checkpoint_contexts(
                    [torch.ops.aten.addmm.default]
                )

            return checkpoint(
                super().forward, x, use_reentrant=False, context_fn=contexts
            )

    x, y = torch.randn(4, 8).double(), torch.randint(8, (4,))
    texts = []
    for block in nn.Sequential, Selective:
        model = wide_blocks(block).double()
        module = graph_opt.from_torch(model, (x,), y)
        module.run_passes("graph-optimize")
        texts.append(str(module))
    plain, selective = texts
    assert selective.count("graph.tanh ") == 2 * plain.count("graph.tanh ") > 0
    assert selective.count("graph.matmul") == plain.count("graph.matmul")
    assert_matches_eager(model, (x,), y)


def test_checkpoints_leave_a_decoders_masks_and_gradients_as_they_are():
    model, tokens = Decoder(layers=2, dropout=0.2).double(), torch.randint(48, (2, 8))
    outcomes = []
    for _ in range(2):
        module = graph_opt.from_torch(
            model, (tokens,), None, lambda y, _: y.sin().sum()
        )
        run = graph_opt.compile(module, "reference")
        run.seed(1)
        outcomes.append(run(*model.parameters(), *model.buffers(), tokens))
        model.blocks = nn.Sequential(*map(Checkpointed, model.blocks))
    assert "graph.recompute" in str(module)
    torch.testing.assert_close(*outcomes, rtol=1e-9, atol=1e-10)


def test_nested_checkpoints():
    inner = Checkpointed(nn.Linear(4, 4), nn.Tanh())
    model = Checkpointed(nn.Linear(3, 4), nn.Tanh(), inner, nn.Softplus()).double()
    assert_matches_eager(model, (torch.randn(2, 3).double(),), torch.tensor([0, 3]))


def compiled(function, **options):
    return torch.compile(function, backend="graph_opt", fullgraph=True, **options)


def targets():
    return {graph.target for graph in graph_opt.explain().graphs}


def assert_trains_alike(model, plain, x):
    """torch.compile updates a checkpoint's buffers once, as if there were none."""
    outcomes = []
    for each, run in (model, compiled(model)), (plain, plain):
        own = x.clone().requires_grad_()
        # The second forward pass comes before the first one's backward pass.
        (run(own).tanh().sum() + run(2 * own).sin().sum()).backward()
        outcomes.append([own.grad, *(p.grad for p in each.parameters())])
        outcomes[-1] += each.buffers()
    torch.testing.assert_close(*outcomes, rtol=1e-9, atol=1e-10)
    assert targets() == {"cpu"} and not graph_opt.explain().fallbacks


@each_kind
def test_compiled_batch_norm(reentrant):
    plain = nn.BatchNorm1d(3).double()
    model = Checkpointed(copy.deepcopy(plain), reentrant=reentrant)
    assert_trains_alike(model, plain, torch.randn(4, 3).double())


def test_compiled_recomputation_reads_the_buffer_that_the_forward_pass_did():
    class Scale(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("scale", torch.ones(3).double())

        def forward(self, x):
            y = (x * self.scale.clone()).sin()
            self.scale.add_(1)
            return y

    assert_trains_alike(Checkpointed(Scale()), Scale(), torch.randn(4, 3).double())


def test_compiled_memory_efficient_densenet():
    model, plain = (
        torchvision.models.DenseNet(
            2, (2,), 4, 1, num_classes=3, memory_efficient=saves
        )
        for saves in (True, False)
    )
    plain.load_state_dict(model.state_dict())
    x = torch.randn(2, 3, 16, 16).double()
    assert_trains_alike(model.double(), plain.double(), x)


def two_dropouts(x):
    return F.dropout(F.dropout(x, 0.25), 0.25)


def two_blocks(block, reentrant=False):
    return lambda x: sum(checkpoint(block, x, use_reentrant=reentrant) for _ in "ab")


def assert_masks_are_kept(run, rows=4):
    """The function is linear, so at 1 it equals its gradient."""
    xs = [torch.ones(rows, 200, requires_grad=True) for _ in range(2)]
    ys = list(map(run, xs))
    state = torch.get_rng_state()
    for x, y in zip(xs, ys, strict=True):
        y.sum().backward()
        torch.testing.assert_close(x.grad, y)
        assert len(y.unique()) >= 3
    assert not torch.equal(*ys)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("dynamic", [False, True])
@each_kind
def test_compiled_dropout(reentrant, dynamic):
    run = compiled(two_blocks(two_dropouts, reentrant), dynamic=dynamic)
    for rows in 4, 5:
        assert_masks_are_kept(run, rows)
    assert targets() == {"cpu"} and not graph_opt.explain().fallbacks
    # The backward graph draws the masks again, and is given none.
    backward = next(g for g in graph_opt.explain().graphs if g.role == "backward")
    assert backward.text.count("graph.random_uniform") == 4


def test_compiled_draw_that_falls_back():
    assert_masks_are_kept(compiled(two_blocks(lambda x: x * torch.poisson(x.detach()))))
    assert targets() == {"cpu"}
    assert {each.op for each in graph_opt.explain().fallbacks} == {
        "aten.poisson.default"
    }


def test_compiled_dropout_with_only_one_graph_compiled():
    def function(x):
        one = torch.cond(x.sum() > 0, torch.ones_like, torch.zeros_like, (x.detach(),))
        return two_blocks(two_dropouts)(x) * one

    assert_masks_are_kept(compiled(function))
    assert targets() == {"cpu", "eager"}


def test_compiled_dropout_with_eager_numbers():
    function, x = two_blocks(two_dropouts), torch.ones(4, 200, requires_grad=True)
    run = compiled(function, options={"eager_random": True})
    assert_masks_are_kept(run)
    torch.manual_seed(1)
    actual = run(x)
    torch.manual_seed(1)
    torch.testing.assert_close(actual, function(x))
