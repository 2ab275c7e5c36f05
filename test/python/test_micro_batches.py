"""Micro-batches give the whole batch's loss and gradients, or say why they cannot."""

import copy
import warnings

import pytest
import torch
import torch.nn.functional as F
from eager_step import assert_matches_eager, eager_step, run_step
from torch import nn
from torch.export import Dim
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

import graph_opt

ROWS, CLASSES = 7, 5
WEIGHTS = torch.tensor([0.5, 2.0, 0.0, 1.0, 3.0], dtype=torch.float64)
EXACT = {"rtol": 1e-10, "atol": 1e-11}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Net(nn.Module):
    """Runs `function(self, *inputs)`."""

    def __init__(self, function, **layers):
        super().__init__()
        self.function = function
        for name, layer in layers.items():
            self.add_module(name, layer)
        self.double()

    def forward(self, *inputs):
        return self.function(self, *inputs)


def classifier():
    """Its output is the scores, and a weight for a loss to penalize."""
    return Net(
        lambda net, x: (net.b(net.a(x).tanh()), net.a.weight),
        a=nn.Linear(3, 4),
        b=nn.Linear(4, CLASSES),
    )


def padded(rows=ROWS):
    """The last rows have no label, so that a whole part has none."""
    labels = torch.randint(CLASSES, (rows,))
    labels[rows - rows // 2 :] = -100
    return torch.randn(rows, 3, dtype=torch.float64), labels


def each_loss(y, t):
    return F.cross_entropy(y, t, reduction="none")


def masked_mean(y, t):
    mask = (t >= 0).to(y.dtype)
    return (y.square().sum(1) * mask).sum() / mask.sum().clamp(min=1)


def confident_mean(y, t):
    is_sure = y.softmax(1).amax(1) > 0.28
    return (each_loss(y, t) * is_sure).sum() / (is_sure.sum() + 1)


LOSSES = {
    "ignored": lambda y, w, t: F.cross_entropy(y, t),
    "sum": lambda y, w, t: F.cross_entropy(y, t, reduction="sum"),
    "class_weights": lambda y, w, t: F.cross_entropy(y, t, WEIGHTS),
    "smoothing": lambda y, w, t: F.cross_entropy(y, t, label_smoothing=0.1),
    "nll": lambda y, w, t: F.nll_loss(y.log_softmax(1), t),
    "mean": lambda y, w, t: y.square().mean(),
    "linear": lambda y, w, t: y.mean(0).sum(),
    "mse": lambda y, w, t: F.mse_loss(y, torch.ones_like(y)),
    "batchmean": lambda y, w, t: F.kl_div(
        y.log_softmax(1), torch.full_like(y, 0.2), reduction="batchmean"
    ),
    "by_rows": lambda y, w, t: each_loss(y, t).sum() / y.shape[0],
    "each_by_rows": lambda y, w, t: (each_loss(y, t) / y.shape[0]).sum(),
    "masked": lambda y, w, t: masked_mean(y, t),
    "normalized_weights": lambda y, w, t: (
        y[:, 0] * ((t + 101) / (t + 101).sum())
    ).sum(),
    "model_mask": lambda y, w, t: confident_mean(y, t),
    "two_counts": lambda y, w, t: F.cross_entropy(y, t) + 0.3 * y.abs().mean(),
    "sum_and_penalty": lambda y, w, t: each_loss(y, t).sum() + w.square().sum(),
    "learned_scale": lambda y, w, t: F.cross_entropy(y, t) * w[0, 0].exp() - w[0, 0],
    "root": lambda y, w, t: masked_mean(y, t).sqrt(),
    "root_of_two": lambda y, w, t: (y.square().mean() + F.cross_entropy(y, t)).sqrt(),
    "root_in_two_steps": lambda y, w, t: y.square().mean(0).mean().sqrt(),
    "shifted_out": lambda y, w, t: (
        F.pad(torch.cat([y, y.sin()]), (0, 0, len(y), -len(y))).cos().sum()
    ),
    "two_roots": lambda y, w, t: y.square().mean().sqrt() + F.cross_entropy(y, t).log(),
    "subscripts": lambda y, w, t: -y[torch.arange(y.shape[0]), t.clamp(min=0)].mean(),
    "by_position": lambda y, w, t: (y[:, 0] * torch.arange(y.shape[0])).sum(),
    "reversed_labels": lambda y, w, t: F.cross_entropy(y, t.flip(0)),
}


def loss_named(name):
    return lambda output, target: LOSSES[name](*output, target)


@pytest.mark.parametrize("name", LOSSES)
def test_losses(name):
    x, labels = padded()
    module = assert_matches_eager(classifier(), (x,), labels, loss_named(name), 3)
    assert str(module).count("graph.apply") == 3


@pytest.mark.parametrize(
    "name", ["ignored", "by_rows", "sum_and_penalty", "root", "mse"]
)
def test_a_dynamic_batch_of_any_size(name):
    model, loss_fn, (x, labels) = classifier(), loss_named(name), padded()
    module = graph_opt.from_torch(model, (x,), labels, loss_fn, 4, ({0: Dim("n")},))
    run = graph_opt.compile(module)
    for rows in 1, 2, 3, 4, 9:
        x, labels = padded(rows)
        expected = eager_step(model, (x,), labels, loss_fn)
        assert_close(run(*model.parameters(), x, labels), expected, **EXACT)


@pytest.mark.parametrize("rows, calls", [(1, 0), (3, 3), (4, 4), (5, 4)])
def test_fewer_rows_than_micro_batches(rows, calls):
    x, labels = padded(rows)
    module = assert_matches_eager(classifier(), (x,), labels, loss_named("ignored"), 4)
    assert str(module).count("graph.apply") == calls


@pytest.mark.parametrize(
    "labels, expected", [([0, 0, 1, -100], 1.1629), ([0, 1, -100, -100], 1.2201)]
)
def test_parts_with_unequal_counts_of_labels(labels, expected):
    model, labels = nn.Linear(1, 2, bias=False), torch.tensor(labels)
    nn.init.eye_(model.weight)
    x = torch.arange(1.0, 5.0)[:, None]
    module = graph_opt.from_torch(model, (x,), labels, micro_batches=2)
    actual = run_step(module, model, (x,), labels, "cpu", optimize=True)
    assert actual[0].item() == pytest.approx(expected, abs=1e-4)
    assert_close(actual, eager_step(model, (x,), labels))


@pytest.mark.parametrize("rows, dynamic", [(16, False), (14, False), (14, True)])
@pytest.mark.parametrize("name", ["class_weights", "root"])
def test_several_ranks(name, rows, dynamic):
    model, loss_fn, (x, labels) = classifier(), loss_named(name), padded(rows)
    shapes = ({0: Dim("n")},) if dynamic else None
    module = graph_opt.from_torch(model, (x,), labels, loss_fn, 4, shapes)
    repeats = pytest.warns(RuntimeWarning, match="repeat the work")
    with repeats if dynamic else warnings.catch_warnings(action="error"):
        run = graph_opt.compile(module, ranks=2)
    actual = run(*model.parameters(), x, labels)
    assert_close(actual, eager_step(model, (x,), labels, loss_fn), **EXACT)


def dice(y, t):
    p, hot = y.softmax(1), (t[:, None] == torch.arange(CLASSES)).to(y.dtype)
    return 1 - 2 * (p * hot).sum() / (p.sum() + hot.sum())


def balance(y, _):
    chosen = (y == y.amax(1, keepdim=True)).to(y.dtype)
    return (y.softmax(1).mean(0) * chosen.mean(0)).sum()


COUPLED = {
    "contrastive": (
        lambda y, _: F.cross_entropy(y @ y.T, torch.arange(len(y))),
        "matmul",
    ),
    "dice": (dice, "div"),
    "balance": (balance, "div"),
    "centered": (lambda y, _: (y - y.mean()).square().mean(), "sub"),
    "worst": (lambda y, t: each_loss(y, t).max(), "reduce_max"),
    "neighbours": (lambda y, _: (y[1:] - y[:-1]).square().sum(), "strided_slice"),
}


@pytest.mark.parametrize("name", COUPLED)
@pytest.mark.parametrize("rows", [2, 6, ROWS])
def test_coupled_samples_need_the_mean(name, rows):
    model, (x, labels), (loss_fn, op) = (
        nn.Linear(3, 5).double(),
        padded(rows),
        COUPLED[name],
    )
    with pytest.raises(
        graph_opt.Error, match=rf"loss.*'graph.{op}' couples.*micro_loss"
    ):
        graph_opt.from_torch(model, (x,), labels, loss_fn, 3)
    module = graph_opt.from_torch(model, (x,), labels, loss_fn, 3, micro_loss="mean")
    expected = mean_of_parts(model, x, labels, loss_fn, 3)
    assert_close(run_step(module, model, (x,), labels), expected, **EXACT)


def mean_of_parts(model, x, labels, loss_fn, count):
    parts = zip(x.tensor_split(count), labels.tensor_split(count), strict=True)
    steps = [eager_step(model, (a,), b, loss_fn) for a, b in parts if len(a)]
    return tuple(sum(column) / len(steps) for column in zip(*steps, strict=True))


def test_the_mean_leaves_out_empty_parts():
    model, (x, labels) = nn.Linear(3, 5).double(), padded()
    loss_fn, shapes = COUPLED["worst"][0], ({0: Dim("n", min=2)},)
    run = graph_opt.compile(
        graph_opt.from_torch(model, (x,), labels, loss_fn, 4, shapes, micro_loss="mean")
    )
    for rows in 2, 4, 7:
        x, labels = padded(rows)
        expected = mean_of_parts(model, x, labels, loss_fn, 4)
        assert_close(run(*model.parameters(), x, labels), expected, **EXACT)


def siamese(net, x):
    a, b = net.layer(torch.cat([x, x.sin()])).chunk(2)
    return a * b


def halves(net, x):
    both = net.layer(torch.cat([x, x.sin()]))
    return both[: x.shape[0]] * both[x.shape[0] :]


MODELS = {
    "time_major": lambda: Net(
        lambda net, x: net.layer(x.transpose(0, 1)).transpose(0, 1),
        layer=nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0),
    ),
    "lstm": lambda: Net(
        lambda net, x: net.layer(x)[0], layer=nn.LSTM(4, 4, batch_first=True)
    ),
    "class_token": lambda: Net(
        lambda net, x: torch.cat(
            [net.layer.bias.expand(len(x), 1, 4), net.layer(x)], 1
        ),
        layer=nn.Linear(4, 4),
    ),
    "norms": lambda: Net(
        lambda net, x: net.b(net.a(x)),
        a=nn.InstanceNorm1d(6, affine=True, track_running_stats=True),
        b=nn.GroupNorm(2, 6),
    ),
    "spectral_norm": lambda: Net(
        lambda net, x: net.layer(x),
        layer=nn.utils.parametrizations.spectral_norm(nn.Linear(4, 4)),
    ),
    "checkpoint": lambda: Net(
        lambda net, x: checkpoint(
            lambda x: net.layer(x).tanh(), x, use_reentrant=False
        ),
        layer=nn.Linear(4, 4),
    ),
    "siamese": lambda: Net(siamese, layer=nn.Linear(4, 4)),
    "halves": lambda: Net(halves, layer=nn.Linear(4, 4)),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_batch_is_followed_through_a_model(name):
    # The batch is as long as the sequence, so sizes alone cannot tell them apart.
    x = torch.randn(6, 6, 4, dtype=torch.float64)
    module = assert_matches_eager(
        MODELS[name](), (x,), x[0, 0, 0], lambda y, t: (y + t).sin().mean(), 4
    )
    assert str(module).count("graph.apply") == 4


def test_tensors_of_another_size_go_whole():
    model = Net(lambda net, x, table: net.layer(x) @ table, layer=nn.Linear(3, 4))
    (x, labels), table = padded(), torch.randn(4, CLASSES, dtype=torch.float64)
    assert_matches_eager(model, (x, table), labels, micro_batches=3)


@pytest.mark.parametrize("batch_dims", [(1, None), (-2, None, 0)])
@pytest.mark.parametrize("micro_loss", [None, "mean"])
def test_batch_dims(batch_dims, micro_loss):
    model = Net(lambda net, x, table: net.layer(x)[0][-1] @ table, layer=nn.GRU(3, 6))
    inputs = torch.randn(2, 6, 3).double(), torch.randn(6, CLASSES).double()
    labels = torch.randint(CLASSES, (6,))
    module = graph_opt.from_torch(
        model,
        inputs,
        labels,
        micro_batches=3,
        micro_loss=micro_loss,
        batch_dims=batch_dims,
    )
    assert "tensor<2x2x3xf64>" in str(module)
    expected = eager_step(model, inputs, labels)
    assert_close(run_step(module, model, inputs, labels), expected, **EXACT)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"micro_loss": "sum"}, 'micro_loss must be None or "mean"'),
        ({"batch_dims": (2,)}, r"gives inputs\[0\], of rank 2, 2"),
        ({"batch_dims": (1, 0)}, r"inputs\[0\] 3 rows, but target 7"),
        ({"batch_dims": {"x": 0}}, "batch_dims names 'x'; expected 'input', 'target'"),
        ({"batch_dims": (None, None)}, "need an input or a target that holds a batch"),
        ({"micro_batches": 5000}, "the limit is 4096"),
    ],
)
def test_bad_options(options, message):
    x, labels = padded()
    with pytest.raises(graph_opt.Error, match=message):
        graph_opt.from_torch(
            nn.Linear(3, 5).double(), (x,), labels, **{"micro_batches": 2} | options
        )


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("recomputed", [False, True])
def test_batch_norm_keeps_statistics_per_part(dynamic, recomputed):
    def forward(net, x):
        return (
            checkpoint(net.body, x, use_reentrant=False) if recomputed else net.body(x)
        )

    body = nn.Sequential(nn.Linear(3, CLASSES), nn.BatchNorm1d(CLASSES), nn.Tanh())
    model, shapes = Net(forward, body=body), ({0: Dim("n")},) if dynamic else None
    # No part gets a single row, and an empty one counts for nothing.
    for rows, parts in (9, 4), (5, 2):
        x, labels = padded(rows)
        module = graph_opt.from_torch(model, (x,), labels, None, 4, shapes)
        actual = run_step(module, model, (x,), labels, "cpu", optimize=True)
        expected = eager_step(model, (x,), labels, micro_batches=parts)
        assert_close(actual[:-3], expected[:-3], **EXACT)
        twin = copy.deepcopy(model)
        for part in x.tensor_split(parts):
            twin(part).sum().backward()
        assert_close(actual[-3:], tuple(twin.buffers()), **EXACT)


def test_other_buffers_are_updated_once():
    def forward(net, x):
        y = net.layer(x) + net.spread
        net.spread = 0.9 * net.spread + y.detach().var(0)
        net.peak = torch.maximum(net.peak, y.detach().max())
        net.seen += len(x)
        return y

    model, (x, labels) = Net(forward, layer=nn.Linear(3, CLASSES)), padded()
    for name, shape in ("spread", CLASSES), ("peak", ()), ("seen", ()):
        model.register_buffer(name, torch.zeros(shape, dtype=torch.float64))
    assert_matches_eager(model, (x,), labels, micro_batches=3)


def test_a_hook_sees_the_whole_gradient():
    model, (x, labels) = nn.Linear(3, CLASSES).double(), padded()
    model.weight.register_hook(lambda gradient: gradient / gradient.norm())
    module = graph_opt.from_torch(model, (x,), labels, micro_batches=3)
    expected = torch.autograd.grad(F.cross_entropy(model(x), labels), model.weight)
    assert_close(run_step(module, model, (x,), labels)[1], expected[0], **EXACT)


def test_dropout_draws_the_whole_batchs_masks():
    model = nn.Sequential(nn.Linear(3, 40), nn.Dropout(), nn.Linear(40, 5)).double()
    (x, labels), results = padded(), []
    for count in 1, 3:
        run = graph_opt.compile(graph_opt.from_torch(model, (x,), labels, None, count))
        run.seed(3)
        results.append(run(*model.parameters(), x, labels))
    assert_close(*results, **EXACT)


@pytest.mark.parametrize("recomputed", [False, True])
@pytest.mark.parametrize("trained", ["weight", "bias"])
def test_dropout_with_the_batch_second_has_one_mask(recomputed, trained):
    def forward(net, x):
        def block(x):
            return F.dropout(net.layer(x))

        return checkpoint(block, x, use_reentrant=False) if recomputed else block(x)

    model, x = Net(forward, layer=nn.Linear(3, 8)), torch.randn(4, 6, 3).double()
    for name, parameter in model.layer.named_parameters():
        parameter.requires_grad_(name == trained).data *= name == trained
    module = graph_opt.from_torch(
        model, (x,), None, lambda y, _: y.mean(), 3, batch_dims=1
    )
    loss, *gradients = graph_opt.compile(module)(*model.parameters(), x)
    # The loss is linear in the one parameter that is not zero.
    (gradient,) = (each for each in gradients if each is not None)
    assert_close(loss, (gradient * getattr(model.layer, trained)).sum(), **EXACT)


@pytest.mark.parametrize("shapes", [None, ({0: Dim("n")},)])
@pytest.mark.parametrize("micro_loss", [None, "mean"])
def test_a_batch_without_rows(shapes, micro_loss):
    model, (x, labels) = nn.Linear(3, 5).double(), padded(4 if shapes else 0)
    module = graph_opt.from_torch(
        model, (x,), labels, None, 2, shapes, micro_loss=micro_loss
    )
    x, labels = padded(0)
    expected = eager_step(model, (x,), labels)
    assert_close(run_step(module, model, (x,), labels), expected, equal_nan=True)


@pytest.mark.parametrize("dtype, count", [(torch.bfloat16, 300), (torch.float16, 40)])
@pytest.mark.parametrize("micro_loss", [None, "mean"])
def test_sums_are_rounded_once(dtype, count, micro_loss):
    # Each addend is exact. In bf16 their sum would stall at 256, in f16 at 2,048.
    model, x = (
        nn.Linear(1, 1, bias=False, dtype=dtype),
        torch.ones(count, 1, dtype=dtype),
    )
    nn.init.ones_(model.weight)
    x[0] = 2048 if dtype == torch.float16 else 1
    module = graph_opt.from_torch(
        model, (x,), None, lambda y, _: y.sum(), count, micro_loss=micro_loss
    )
    exact = x.double().sum() / (count if micro_loss else 1)
    for result in graph_opt.compile(module)(model.weight, x):
        assert result.item() == exact.to(dtype).item()


class LanguageModel(nn.Module):
    def __init__(self, words=50, width=16):
        super().__init__()
        self.words = nn.Embedding(words, width, padding_idx=0).requires_grad_(False)
        self.places, self.unused = nn.Embedding(12, width), nn.Linear(2, 2)
        self.layer = nn.TransformerEncoderLayer(
            width, 2, 32, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.head = nn.Linear(width, words)

    def forward(self, tokens):
        places = torch.arange(tokens.shape[1])
        future = places[None] > places[:, None]
        x = self.words(tokens) + self.places(places)
        return self.head(self.layer(x, future, tokens == 0))


def next_word_loss(scores, labels):
    return F.cross_entropy(scores[:, :-1].flatten(0, 1), labels[:, 1:].flatten())


def sentences(rows, length):
    tokens = torch.randint(1, 50, (rows, length))
    lengths = torch.randint(1, length + 1, (rows, 1))
    lengths[0], lengths[-2:] = length, 1
    is_padding = torch.arange(length) >= lengths
    return tokens.masked_fill(is_padding, 0), tokens.masked_fill(is_padding, -100)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_language_model_follows_eager_through_adamw(dynamic):
    model = LanguageModel().double()
    twin, start = copy.deepcopy(model), copy.deepcopy(model)
    tokens, labels = sentences(10, 9)
    shapes = ({0: Dim("n"), 1: Dim("length", min=3, max=12)},) if dynamic else None
    run = graph_opt.compile(
        graph_opt.from_torch(model, (tokens,), labels, next_word_loss, 4, shapes)
    )
    optimizers = [torch.optim.AdamW(each.parameters(), 1e-2) for each in (model, twin)]
    for update in range(20):
        if dynamic:
            tokens, labels = sentences(3 + update % 8, 3 + update % 7)
        else:
            tokens, labels = sentences(10, 9)
        loss, *gradients = run(*model.parameters(), tokens, labels)
        for parameter, gradient in zip(model.parameters(), gradients, strict=True):
            parameter.grad = gradient
        twin.zero_grad()
        expected = next_word_loss(twin(tokens), labels)
        expected.backward()
        assert_close(loss, expected.detach(), rtol=1e-9, atol=0)
        for optimizer in optimizers:
            optimizer.step()
    assert_close(model.state_dict(), twin.state_dict(), rtol=0, atol=1e-8)
    for name in "words", "unused":
        assert torch.equal(getattr(model, name).weight, getattr(start, name).weight)


def test_frozen_parameters_cost_nothing():
    def measure(frozen):
        model = nn.Sequential(*(nn.Linear(256, 256) for _ in range(4)))
        model[:frozen].requires_grad_(False)
        x, labels = torch.randn(64, 256), torch.randint(256, (64,))
        module = graph_opt.from_torch(model, (x,), labels, micro_batches=2)
        run = graph_opt.compile(module)
        _, *gradients = run(*model.parameters(), x, labels)
        assert [g is None for g in gradients] == [n < 2 * frozen for n in range(8)]
        return str(module), run.peak_bytes

    (_, most), (text, least) = measure(0), measure(3)
    assert text.count("graph.matmul") == 5
    assert text.count("graph.gradient_of") == 2
    assert least < most
