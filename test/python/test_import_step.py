"""What from_torch makes of a model, and what it refuses."""

import copy
import re
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from eager_step import assert_matches_eager, distance, eager_step, run_step
from printed import one_op_a_line
from torch import nn
from torch.utils.checkpoint import checkpoint

import graph_opt


class Lambda(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


class Assorted(nn.Module):
    """Has tied, frozen and unused parameters, and every way to update a buffer."""

    def __init__(self):
        super().__init__()
        self.first, self.second, self.unused, self.frozen = (
            nn.Linear(5, 5) for _ in range(4)
        )
        self.second.weight = self.first.weight
        self.frozen.requires_grad_(False)
        self.norm = nn.BatchNorm1d(5)
        for name in ("average", "history", "constant"):
            self.register_buffer(name, torch.randn(5))
        self.outputs = []

    def forward(self, x):
        x = self.norm(self.frozen(self.first(x)).relu()) * self.constant + self.average
        self.average = 0.5 * self.average + x.detach().square().mean(0)
        self.history[1:3].add_(x.detach()[0, :2])
        self.last = self.second(self.norm(x))
        self.outputs.append(self.last)
        return self.last


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def x():
    return torch.randn(12, 5, dtype=torch.float64)


@pytest.fixture
def labels():
    return torch.randint(5, (12,))


def linear_then(function):
    return nn.Sequential(nn.Linear(5, 5), Lambda(function)).double()


def test_parameters_and_buffers(x, labels):
    assert_matches_eager(Assorted().double(), (x,), labels)


@pytest.mark.parametrize("micro_batches", [2, 5])
def test_parameters_and_buffers_of_the_whole_batch(x, labels, micro_batches):
    model = Assorted().double()
    model.norm.eval()
    assert_matches_eager(model, (x,), labels, micro_batches=micro_batches)


@pytest.mark.parametrize("count", [2, 3])
def test_the_mean_of_parts_hands_every_buffer_on(x, labels, count):
    model = Assorted().double()
    step = graph_opt.from_torch(model, (x,), labels, None, count, micro_loss="mean")
    actual = run_step(step, model, (x,), labels)
    expected = eager_step(model, (x,), labels, micro_batches=count)
    torch.testing.assert_close(actual, expected, rtol=1e-10, atol=1e-11)


@pytest.mark.parametrize("micro_batches", [1, 2])
@pytest.mark.parametrize(
    "model", [nn.Identity(), nn.BatchNorm1d(5).requires_grad_(False)]
)
def test_nothing_to_train(model, x, labels, micro_batches):
    assert_matches_eager(model.double(), (x,), labels, micro_batches=micro_batches)


def test_several_inputs(x):
    class Pair(nn.Linear):
        def forward(self, a, b):
            return super().forward(a) * b

    model = Pair(5, 5).double()
    assert_matches_eager(model, (x, x.cos()), x.sin(), F.mse_loss, micro_batches=2)


def test_nested_inputs_keep_their_constants(x):
    class Nested(nn.Linear):
        def forward(self, items, power):
            return super().forward(items["x"]) ** power * items["scale"]

    model, scale = Nested(5, 5).double(), torch.tensor(3.0)
    inputs = ({"x": x, "scale": scale}, 2)
    module = graph_opt.from_torch(model, inputs, None, lambda y, _: y.mean(), 2)
    loss, *_ = graph_opt.compile(module, "reference")(*model.parameters(), x, scale)
    torch.testing.assert_close(loss, model(*inputs).mean())


def test_loss_may_read_the_parameters(x, labels):
    model = nn.Linear(5, 5).double()

    def decayed(y, target):
        return F.cross_entropy(y, target) + model.weight.square().sum()

    module = graph_opt.from_torch(model, (x,), labels, decayed)
    expected = torch.autograd.grad(decayed(model(x), labels), [*model.parameters()])
    torch.testing.assert_close(run_step(module, model, (x,), labels)[1:], expected)


def test_tracing_changes_nothing(x, labels):
    model = nn.Sequential(Assorted(), nn.Dropout()).double()
    state, random_state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    tensors = [*model.parameters(), *model.buffers()]
    with torch.no_grad():
        text = str(graph_opt.from_torch(model, (x,), labels))
    with pytest.raises(graph_opt.Error):
        graph_opt.from_torch(model, (x,), labels[:3])

    assert "graph.batch_norm_grad" in text
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
    assert list(map(id, tensors)) == list(
        map(id, [*model.parameters(), *model.buffers()])
    )
    assert torch.equal(torch.get_rng_state(), random_state)
    assert all(parameter.grad is None for parameter in model.parameters())
    assert not model[0].outputs
    assert not hasattr(model[0], "last")
    assert not model[0]._forward_hooks


def test_lazy_cell_form(x, labels):
    module = graph_opt.from_torch(Assorted().double(), (x,), labels, micro_batches=3)
    text = one_op_a_line(module)
    assert re.search(r"graph.func private @cell\(.*no_inline", text)
    assert text.count("graph.partial @cell_grad") == 1
    order = re.findall(r"graph\.(call|apply) .*graph.micro = (\d)", text)
    assert order == [(op, micro) for micro in "012" for op in ("call", "apply")]


@pytest.mark.parametrize("micro_batches", [1, 2])
def test_no_dead_code(x, labels, micro_batches):
    module = graph_opt.from_torch(
        Assorted().double(), (x,), labels, micro_batches=micro_batches
    )
    for function in str(module).split("graph.func")[1:]:
        for name in re.findall(r"^ +(%\w+) = ", function, re.MULTILINE):
            assert len(re.findall(rf"{name}\b", function)) > 1, name
    assert "next_seed" not in str(module)


def test_locations_are_module_paths(x, labels):
    model = nn.Sequential()
    model.add_module('odd "{name}\\\n\u00e9', nn.Linear(5, 5).double())
    text = graph_opt.from_torch(model, (x,), labels).to_text(locations=True)
    for location in ("odd \\22{name}\\\\\\0A\\C3\\A9", "loss"):
        assert f'loc("{location}")' in text
        assert f'loc("{location} (backward)")' in text


@pytest.mark.parametrize("label", [5, -1, 2**40])
@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_label_out_of_range_is_an_error(x, labels, label, smoothing):
    model, labels[7] = nn.Linear(5, 5).double(), label
    module = graph_opt.from_torch(
        model, (x,), labels, nn.CrossEntropyLoss(label_smoothing=smoothing)
    )
    with pytest.raises(graph_opt.Error, match=f"label {label} is out of range"):
        run_step(module, model, (x,), labels)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@pytest.mark.parametrize("micro_batches", [1, 2])
def test_narrow_floats(dtype, micro_batches):
    layers = (
        nn.Conv2d(3, 4, 3, bias=False),
        nn.BatchNorm2d(4),
        nn.SiLU(),
        nn.AvgPool2d(2),
    )
    model = nn.Sequential(*layers, nn.Flatten(), nn.LayerNorm(36), nn.Linear(36, 5)).to(
        dtype
    )
    images, labels = torch.randn(8, 3, 8, 8).to(dtype), torch.randint(5, (8,))
    module = graph_opt.from_torch(model, (images,), labels, micro_batches=micro_batches)
    actual = run_step(module, model, (images,), labels)
    assert {result.dtype for result in actual} == {dtype, torch.int64}
    exact = eager_step(
        model.double(), (images.double(),), labels, micro_batches=micro_batches
    )
    for result, expected in zip(actual, exact, strict=True):
        assert distance([result], [expected]) < max(8 * torch.finfo(dtype).eps, 1e-5)


class Masks(nn.Module):
    """The gradients of its rows are the dropout masks of the batch's rows."""

    def __init__(self, dropout):
        super().__init__()
        self.dropout = dropout
        self.first, self.second = (nn.Parameter(torch.ones(2, 4000)) for _ in range(2))

    def forward(self, rows):
        return sum(
            self.dropout((rows @ w)[..., None]) for w in (self.first, self.second)
        )


@pytest.mark.parametrize("dropout", [nn.Dropout(0.25), nn.Dropout1d(0.25)])
@pytest.mark.parametrize("micro_batches", [1, 2])
def test_dropout(dropout, micro_batches):
    model, rows = Masks(dropout), torch.eye(2)
    module = graph_opt.from_torch(
        model, (rows,), None, lambda y, _: y.sum(), micro_batches
    )
    assert str(module).count("graph.next_seed") == 1
    run = graph_opt.compile(module, "reference")
    run.seed(0)
    results = [run(*model.parameters(), rows) for _ in range(2)]
    for loss, *gradients in results:
        torch.testing.assert_close(loss, torch.cat(gradients).sum(), rtol=1e-4, atol=0)

    masks = torch.cat([*results[0][1:], *results[1][1:]])
    torch.testing.assert_close(masks.unique(), torch.tensor([0, 1 / 0.75]))
    assert (masks.mean(1) - 1).abs().max() < 0.05
    assert (masks.corrcoef() - torch.eye(8)).abs().max() < 0.08
    run.seed(0)
    torch.testing.assert_close(
        run(*model.parameters(), rows), results[0], rtol=0, atol=0
    )


def test_random_tensors():
    class Noise(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("uniform", torch.zeros(20000, dtype=torch.bfloat16))
            self.register_buffer("normal", torch.zeros(20000))

        def forward(self):
            self.uniform = torch.rand_like(self.uniform)
            return self.normal.normal_(3, 2).sum()

    model = Noise()
    module = graph_opt.from_torch(model, (), None, lambda y, _: y)
    _, uniform, normal = graph_opt.compile(module, "reference")(*model.buffers())
    assert 0 <= uniform.min() < uniform.max() < 1
    assert uniform.float().mean() == pytest.approx(0.5, abs=0.02)
    assert [normal.mean(), normal.std()] == pytest.approx([3, 2], abs=0.06)


@pytest.mark.parametrize(
    "function, message",
    [
        (
            lambda x: x * x.sum().item(),
            r"trace 1: .* reads the value .*test_import_step.py:\d+; torch.compile",
        ),
        (lambda x: x if len(x[x > 0]) else -x, "trace 1: it branches on a size that"),
        (lambda x: x * x.long().unique().sum(), "in 1: .* shape depends on a tensor's"),
        (lambda x: x @ x, "cannot trace 1: RuntimeError"),
    ],
)
def test_what_cannot_be_traced_is_named(x, labels, function, message):
    with pytest.raises(graph_opt.Error, match=message):
        graph_opt.from_torch(linear_then(function), (x,), labels)


def test_an_op_without_a_mapping_runs_through_pytorch(x, labels):
    model = linear_then(lambda x: torch.fft.fft(x).real)
    module = assert_matches_eager(model, (x,), labels)
    assert ("aten._fft_r2c.default", "1") in [
        (fallback.op, fallback.location) for fallback in module.fallbacks
    ]


def test_a_fallback_takes_any_size(x, labels):
    model = linear_then(lambda x: torch.fft.fft(x).real)
    shapes = ({0: torch.export.Dim.DYNAMIC},)
    module = graph_opt.from_torch(model, (x,), labels, dynamic_shapes=shapes)
    for rows in (12, 5, 1):
        batch = (x[:rows],), labels[:rows]
        actual = run_step(module, model, *batch, "cpu", optimize=True)
        torch.testing.assert_close(actual, eager_step(model, *batch))


@pytest.mark.parametrize(
    "loss_fn",
    [
        lambda y, t: F.cross_entropy(y[t > 0], t[t > 0], reduction="sum"),
        lambda y, t: y[y * t[:, None] > 0].square().sum(),
        lambda y, t: y.masked_select(t[:, None] > 1).exp().sum(),
        lambda y, t: y[:, y[0] * t.sum() > 0].sin().sum(),
        lambda y, t: y[t.nonzero()[:, 0]].sin().sum(),
    ],
)
def test_a_mask_picks_as_many_as_the_data_says(x, labels, loss_fn):
    model = nn.Linear(5, 5).double()
    module = graph_opt.from_torch(model, (x,), labels, loss_fn)
    assert not module.fallbacks
    for target in (labels, labels * 0, labels * 0 + 2):
        actual = run_step(module, model, (x,), target, "cpu", optimize=True)
        torch.testing.assert_close(actual, eager_step(model, (x,), target, loss_fn))


def test_a_result_that_the_mapping_leaves_out(x, labels):
    model = linear_then(lambda x: x * F.max_pool1d(x, 1, return_indices=True)[1])
    assert_matches_eager(model, (x,), labels)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"micro_batches": 0}, "must be a positive integer, not 0"),
        (
            {"micro_batches": 2, "target": torch.zeros(6)},
            r"batch_size \(12\) to match target batch_size \(6\)",
        ),
        (
            {"loss_fn": lambda y, _: y.sum(1)},
            r"must be a scalar, but it has shape \[12\]",
        ),
        ({"loss_fn": lambda y, _: 1.0}, "must be a tensor, not float"),
        (
            {"inputs": torch.zeros(12, 5, dtype=torch.uint8)},
            "inputs.* no type for torch.uint8",
        ),
        ({"inputs": torch.zeros(12, 5)}, "must have one element type"),
        ({"model": torch.relu}, "must be an eager torch.nn.Module"),
        ({"model": nn.LazyLinear(5)}, "weight has no shape yet"),
    ],
)
def test_bad_arguments(x, labels, change, message):
    arguments = {"model": nn.Linear(5, 5).double(), "inputs": (x,), "target": labels}
    with pytest.raises(graph_opt.Error, match=message):
        graph_opt.from_torch(**arguments | change)


def test_a_parameter_is_never_frozen_into_the_ir(x, labels):
    model = linear_then(lambda x: x @ weight)
    weight = model[0].weight
    with pytest.raises(
        graph_opt.Error, match=r"1 holds its own reference to 0\.weight"
    ):
        graph_opt.from_torch(model, (x,), labels)


def test_a_write_to_a_parameter_is_never_dropped(x, labels):
    def clip(x):
        with torch.no_grad():
            model[0].bias.clamp_(0, 1)
        return x

    model = linear_then(clip)
    with pytest.raises(graph_opt.Error, match=r"writes to its parameter 0\.bias"):
        graph_opt.from_torch(model, (x,), labels)


def test_checkpointed_batch_norm(x, labels):
    class Checkpointed(nn.Sequential):
        def forward(self, x):
            return checkpoint(super().forward, x, use_reentrant=False)

    model = Checkpointed(nn.Linear(5, 5), nn.BatchNorm1d(5), nn.Tanh()).double()
    assert_matches_eager(model, (x,), labels)


def test_f32_lstm_avoids_the_fused_kernel():
    model, x, y = nn.LSTM(3, 4), torch.randn(2, 2, 3), torch.randn(2, 2, 4)

    def loss(output, target):
        return F.mse_loss(output[0], target)

    actual = run_step(graph_opt.from_torch(model, (x,), y, loss), model, (x,), y)
    torch.testing.assert_close(actual, eager_step(model, (x,), y, loss))


@pytest.mark.parametrize("micro_batches", [1, 2])
def test_checkpointed_dropout_keeps_its_masks(micro_batches):
    def block(x):
        return F.dropout(F.dropout(x * model.weight, 0.25), 0.25)

    run = partial(checkpoint, block, use_reentrant=False)
    model = Lambda(lambda x: run(x) + run(x))
    model.weight = nn.Parameter(torch.ones(200, dtype=torch.float64))
    x, c = torch.ones(2, 200).double(), torch.randn(2, 200).double()
    step = graph_opt.from_torch(
        model, (x,), c, lambda y, c: (y * c).sum(), micro_batches
    )
    loss, gradient = run_step(step, model, (x,), c, "cpu", optimize=True)
    # The loss is linear in the weight, which is 1.
    torch.testing.assert_close(gradient.sum(), loss)
    # The two blocks have masks of their own: 0, 1 or 2 of them keep an element.
    c[0], c[1] = 1, 0
    _, gradient = run_step(step, model, (x,), c)
    assert len(gradient.unique()) == 3


def test_an_assignment_to_data_is_never_dropped(x, labels):
    def binarize(x):
        x.data = x.data.sign()
        return x

    def halve(x):
        x.data *= 0.5
        return x

    with pytest.raises(graph_opt.Error, match=r"trace 1: .* assigns to .*\.data"):
        graph_opt.from_torch(linear_then(binarize), (x,), labels)
    assert_matches_eager(linear_then(halve), (x,), labels)


@pytest.mark.parametrize("micro_batches", [1, 2])
def test_a_parameters_hook_changes_its_gradient(x, labels, micro_batches):
    model = nn.Linear(5, 5).double()
    model.weight.register_hook(torch.tril)
    step = graph_opt.from_torch(model, (x,), labels, micro_batches=micro_batches)
    expected = torch.autograd.grad(F.cross_entropy(model(x), labels), model.weight)
    torch.testing.assert_close(run_step(step, model, (x,), labels)[1], expected[0])


@pytest.mark.parametrize("write", [lambda t: t.add_(1), lambda t: t.__setitem__(0, 5)])
def test_a_write_to_an_unregistered_tensor_is_refused(x, labels, write):
    scale = torch.ones(5, dtype=torch.float64)
    model = linear_then(lambda x: (write(scale), x * scale)[1])
    with pytest.raises(graph_opt.Error, match="register_buffer"):
        graph_opt.from_torch(model, (x,), labels)
    assert scale.eq(1).all()


def test_a_buffer_that_the_backward_pass_replaces_is_refused(x, labels):
    def remember(x):
        x.register_hook(lambda gradient: setattr(model, "last", gradient.sum()))
        return x

    model = linear_then(remember)
    model.register_buffer("last", torch.zeros((), dtype=torch.float64))
    with pytest.raises(graph_opt.Error, match="replaces the buffer last"):
        graph_opt.from_torch(model, (x,), labels)


def test_a_subscript_out_of_range_reads_no_other_row(x):
    """Column 5 of row 0 lies where column 0 of row 1 does."""
    model = linear_then(lambda x: x)
    columns = torch.tensor([5])
    step = graph_opt.from_torch(model, (x,), columns, lambda y, c: y[c * 0, c].sum())
    with pytest.raises(graph_opt.Error, match="index 5 is out of range"):
        run_step(step, model, (x,), columns)
    assert run_step(step, model, (x,), -columns)[0].isfinite()


def test_dilated_pooling(x, labels):
    pooled = linear_then(lambda x: F.max_pool2d(x[None], 3, 1, 1, 2)[0].repeat(2, 2))
    assert_matches_eager(pooled, (x,), x[0, 0], lambda y, t: (y * t).sin().sum())


@pytest.mark.parametrize("micro_batches", [1, 3])
def test_an_assertion_is_kept(x, labels, micro_batches):
    def checked(y):
        torch._assert_async(y.isfinite().all(), "no {NaN}")
        return y

    model = linear_then(checked)
    module = assert_matches_eager(model, (x,), labels, micro_batches=micro_batches)
    x[7, 0] = torch.nan
    with pytest.raises(graph_opt.Error, match=r"assertion failed: no \{NaN\}"):
        run_step(module, model, (x,), labels, "cpu", optimize=True)
