"""Each family of aten mappings, forward and backward, against PyTorch in f64."""

import pytest
import torch
import torch.nn.functional as F
from eager_step import assert_matches_eager
from torch import nn


class Applied(nn.Module):
    """Applies a function to parameters, so that every operand gets a gradient."""

    def __init__(self, function, shapes):
        super().__init__()
        self.function = function
        self.operands = nn.ParameterList(torch.randn(shape) for shape in shapes)

    def forward(self):
        results = self.function(*self.operands)
        results = results if isinstance(results, tuple | list) else [results]
        return torch.cat([result.flatten() for result in results])


def check(function, *shapes):
    torch.manual_seed(0)
    model = Applied(function, shapes).double()
    if isinstance(function, nn.Module):
        with torch.no_grad():
            for tensor in function.state_dict().values():
                if tensor.is_floating_point():
                    tensor.uniform_(0.5, 1.5)
    buffers = {name: buffer.clone() for name, buffer in model.named_buffers()}
    weights = torch.randn_like(torch.func.functional_call(model, buffers, ()))
    return str(assert_matches_eager(model, (), weights, lambda y, w: (y * w).sum()))


IMAGE, SIGNAL, MATRIX = (2, 4, 7, 8), (2, 4, 9), (4, 5)
VOLUME = (2, 4, 4, 5, 6)
LABELS = torch.tensor([3, 0, 4, 3])
INDICES = torch.tensor([[0, 2], [4, 4], [1, 0]])


@pytest.mark.parametrize(
    "layer, shape",
    [
        (nn.Conv2d(4, 3, 3), IMAGE),
        (nn.Conv2d(4, 6, (3, 2), (2, 3), (1, 2), (2, 1), groups=2), IMAGE),
        (nn.Conv2d(4, 4, 3, 2, 1, groups=4, bias=False), IMAGE[1:]),
        (nn.Conv2d(4, 3, 3, padding="same", padding_mode="circular"), IMAGE),
        (nn.Conv1d(4, 6, 3, 2, 2, 2, groups=2), SIGNAL),
        (nn.ConvTranspose2d(4, 6, 3, 2, 1, (1, 0), groups=2), IMAGE),
        (nn.ConvTranspose2d(4, 2, 2, 1, 0, (2, 1), dilation=3), IMAGE),
        (nn.ConvTranspose1d(4, 3, 4, 3, 1, 2), SIGNAL),
        (nn.Conv3d(4, 6, (2, 3, 2), (1, 2, 3), (1, 0, 2), (2, 1, 1), 2), VOLUME),
        (nn.Conv3d(4, 3, 3, padding="same", bias=False), VOLUME[1:]),
        (nn.ConvTranspose3d(4, 6, 3, 2, 1, (1, 0, 1), groups=2), VOLUME),
    ],
    ids=str,
)
def test_convolution(layer, shape):
    text = check(layer, shape)
    name = f"graph.conv{max(len(layer.kernel_size), 2)}d"
    for suffix in ("", "_backprop_input", "_backprop_filter"):
        assert text.count(f"{name}{suffix} ") == 1


@pytest.mark.parametrize(
    "layer, shape",
    [
        (nn.MaxPool2d(3, 2, 1), IMAGE),
        (nn.MaxPool2d((2, 3), ceil_mode=True), IMAGE[1:]),
        (nn.MaxPool2d(2, 2, 1, ceil_mode=True), IMAGE),
        (nn.MaxPool1d(4, 2, 1, ceil_mode=True), SIGNAL),
        (nn.AvgPool2d(3, 2, 1), IMAGE),
        (nn.AvgPool2d(3, 2, 1, ceil_mode=True), IMAGE),
        (nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False), IMAGE),
        (nn.AvgPool2d(3, 2, 1, ceil_mode=True, divisor_override=5), IMAGE),
        (nn.AvgPool1d(2, ceil_mode=True), SIGNAL),
        (nn.AdaptiveAvgPool2d((7, 4)), IMAGE),
        (nn.AdaptiveAvgPool2d((5, 3)), IMAGE),
        (nn.AdaptiveAvgPool1d(5), (2, 4, 2)),
        (nn.AdaptiveMaxPool2d(1), IMAGE),
        (nn.AdaptiveMaxPool2d((3, 5)), IMAGE),
    ],
    ids=str,
)
def test_pooling(layer, shape):
    assert "_pool_grad " in check(layer, shape)


@pytest.mark.parametrize(
    "layer, shape",
    [
        (nn.BatchNorm1d(5), MATRIX),
        (nn.BatchNorm1d(4, eps=1e-3, momentum=0.3, affine=False), SIGNAL),
        (nn.BatchNorm2d(4, track_running_stats=False).eval(), IMAGE),
        (nn.BatchNorm3d(4, momentum=1), (2, 4, 2, 3, 2)),
        (nn.InstanceNorm2d(4, affine=True), IMAGE),
    ],
    ids=str,
)
def test_batch_norm(layer, shape):
    text = check(layer, shape)
    assert text.count("graph.batch_norm ") == text.count("graph.batch_norm_grad ") == 1


def assigned(x):
    y = x * 2
    y[1] = x[0].sin()
    y[:, 1::2] += x[:, :2]
    y.t()[-1].mul_(3)
    return y


def of_parts(*functions):
    return lambda x: [function(x) for function in functions]


PRIMITIVES = {
    "eval_batch_norm": (nn.BatchNorm2d(4).eval(), IMAGE),
    "layer_norm": (nn.LayerNorm([7, 8]), IMAGE),
    "group_norm": (nn.GroupNorm(2, 4), IMAGE),
    "rms_norm": (nn.RMSNorm(5), MATRIX),
    "prelu": (nn.PReLU(4), SIGNAL),
    "linear": (nn.Linear(9, 3), SIGNAL),
    "attention": (nn.TransformerEncoderLayer(4, 2, 6, dropout=0), (3, 2, 4)),
    "recurrent": (lambda x, w: torch.gru_cell(x, x, w, w), MATRIX, (15, 5)),
    "products": (
        lambda a, b, v: [a @ b, (b.T @ a.T).T, a @ v, v @ v],
        MATRIX,
        (5, 3),
        (5,),
    ),
    "scaled_product": (
        lambda c, a: torch.addmm(c, a, a.T, beta=2, alpha=-3),
        (4,),
        MATRIX,
    ),
    "batched_product": (lambda a, b: a.mT @ b, (2, 3, 4, 5), (3, 4, 2)),
    "piecewise": (
        of_parts(
            F.relu,
            lambda x: F.relu6(5 * x),
            F.leaky_relu,
            F.hardtanh,
            lambda x: F.threshold(x, 0.3, 2),
            lambda x: F.relu(x * 1, True),
        ),
        SIGNAL,
    ),
    "hard": (lambda x: [F.hardswish(4 * x), F.hardshrink(x)], SIGNAL),
    "smooth": (
        of_parts(
            torch.sigmoid,
            torch.tanh,
            F.silu,
            F.mish,
            F.elu,
            F.softplus,
            F.logsigmoid,
            F.gelu,
            lambda x: F.gelu(x, approximate="tanh"),
        ),
        MATRIX,
    ),
    "softmax": (lambda x: [x.softmax(1), x.log_softmax(-1), x.logsumexp(0)], SIGNAL),
    "arithmetic": (
        lambda a, b: [
            a + b,
            a.sub(b, alpha=3),
            2 - a * b,
            a / b,
            3 / a,
            -a,
            a.maximum(b),
            a.minimum(b),
            a.lerp(b, 0.3),
        ],
        MATRIX,
        (5,),
    ),
    "powers": (
        lambda x: [x**2, x**3, x.abs() ** 1.7, 2**x, x.abs().sqrt(), x.abs().rsqrt()],
        MATRIX,
    ),
    "functions": (
        lambda x: [
            x.exp(),
            x.expm1(),
            x.abs().log(),
            x.abs().log1p(),
            x.abs().log2(),
            x.abs().log10(),
            x.erf(),
            x.sin(),
            x.cos(),
        ],
        MATRIX,
    ),
    "rounding": (
        lambda x: [
            x.floor(),
            x.ceil(),
            x.trunc(),
            x.sign(),
            x.round(),
            ((4 * x).floor() / 2).round(),
            x * x.long(),
        ],
        MATRIX,
    ),
    "choices": (
        lambda a, b: [
            torch.where((a > b) & ~(a >= 1) | (b < -1), a, 0.5),
            a.clamp(-0.5, 1),
            a.clamp(min=b),
            a.masked_fill((a <= 0) ^ (b != 0), 2),
        ],
        MATRIX,
        MATRIX,
    ),
    "sums": (
        lambda x: [x.sum(), x.sum((0, -1)), x.mean(1, True), x.mean(), x.norm(dim=1)],
        SIGNAL,
    ),
    "variances": (
        lambda x: [x.var(1), x.std((0, 2), correction=0), *torch.var_mean(x)],
        SIGNAL,
    ),
    "extrema": (
        lambda x: [
            x.amax(1),
            x.amin((0, 2)),
            x.max(),
            x.max(1)[0],
            x.min(2)[0],
            x.argmax(1).double(),
            x.argmin().double(),
        ],
        SIGNAL,
    ),
    "views": (
        lambda x: [
            x.permute(2, 0, 1).reshape(9, 8).T,
            x[:, None].expand(2, 3, 4, 9),
            x.transpose(0, -1).squeeze(),
            x.repeat(2, 1, 3, 1),
        ],
        SIGNAL,
    ),
    "slices": (
        lambda x: [
            x[1],
            x[..., -1],
            x[:, 1:, 1:8:3],
            x[:, 2:2],
            x.flip(0, 2),
            x.roll(2, 2),
        ],
        SIGNAL,
    ),
    "splits": (
        lambda x: [
            *x.split(4, 2),
            x.split([1, 3], 1)[1],
            *x.unbind(0),
            x.chunk(2, -1)[0],
        ],
        SIGNAL,
    ),
    "joins": (
        lambda a, b: [torch.cat([a, b, a], -1), torch.stack([a, a * a], 1)],
        MATRIX,
        (4, 2),
    ),
    "pads": (lambda x: [F.pad(x, (1, 2)), F.pad(x, (-1, 2, 3, 0), value=1.5)], SIGNAL),
    "edge_pads": (
        lambda x: [
            F.pad(x, pads, mode)
            for pads in ((2, 7, 0, 3), (1, 0, 1, 1))
            for mode in ("reflect", "replicate")
        ],
        IMAGE,
    ),
    "channels_last": (
        lambda x: F.adaptive_avg_pool2d(x.permute(0, 3, 1, 2) * 2, 1),
        IMAGE,
    ),
    "shuffle": (nn.PixelShuffle(2), IMAGE),
    "assignment": (assigned, MATRIX),
    "constants": (
        lambda x: [
            x * torch.arange(5),
            x + torch.arange(1, 2, 0.2, dtype=x.dtype),
            x.tril(1),
            x * torch.tensor([1.5, -2, 0, 4, 5]),
            x + torch.full_like(x, 1e-20),
            x * torch.tensor([True, False, True, True, False]),
            x.new_ones(3),
        ],
        MATRIX,
    ),
    "lookups": (
        lambda x: [
            x.gather(1, INDICES),
            F.embedding(INDICES, x.T, padding_idx=2),
            F.embedding(INDICES, x.T, scale_grad_by_freq=True),
        ],
        MATRIX,
    ),
}

LOSSES = {
    "cross_entropy": (
        lambda x: [
            F.cross_entropy(x, LABELS, reduction=r) for r in ("mean", "sum", "none")
        ],
        MATRIX,
    ),
    "ignore_index": (
        lambda x: [
            F.cross_entropy(x, LABELS, ignore_index=3),
            F.cross_entropy(x, torch.tensor([1, -100, 2, 0])),
        ],
        MATRIX,
    ),
    "class_weights": (
        lambda x: F.cross_entropy(
            x, LABELS, torch.arange(1, 6).double(), ignore_index=0
        ),
        MATRIX,
    ),
    "label_smoothing": (
        lambda x: [
            F.cross_entropy(x, LABELS, w, ignore_index=4, label_smoothing=0.1)
            for w in (None, torch.arange(1, 6).double())
        ],
        MATRIX,
    ),
    "probabilities": (
        lambda x, p: F.cross_entropy(x, p.softmax(1), label_smoothing=0.2),
        MATRIX,
        MATRIX,
    ),
    "pixels": (lambda x: F.cross_entropy(x, INDICES[None]), (1, 5, 3, 2)),
    "one_sample": (lambda x: F.cross_entropy(x, LABELS[0]), (5,)),
    "regression": (
        lambda a, b: [
            loss(a, b)
            for loss in (F.mse_loss, F.l1_loss, F.smooth_l1_loss, F.huber_loss)
        ],
        MATRIX,
        MATRIX,
    ),
    "binary": (
        lambda a, b: [
            F.binary_cross_entropy(a.sigmoid(), b.sigmoid()),
            F.binary_cross_entropy_with_logits(a, b.sigmoid()),
        ],
        MATRIX,
        MATRIX,
    ),
    "similarity": (
        lambda a, b: [
            F.kl_div(a.log_softmax(1), b.softmax(1), reduction="batchmean"),
            F.cosine_similarity(a, b),
        ],
        MATRIX,
        MATRIX,
    ),
}


@pytest.mark.parametrize("name", PRIMITIVES)
def test_primitives(name):
    check(*PRIMITIVES[name])


@pytest.mark.parametrize("name", LOSSES)
def test_losses(name):
    check(*LOSSES[name])


@pytest.mark.parametrize(
    "function, shape",
    [(F.linear, (3, 5)), (lambda x, w: x @ w, (5, 3)), (lambda x, w: w @ x.T, (3, 5))],
)
def test_transposes_become_flags(function, shape):
    assert "graph.transpose" not in check(function, MATRIX, shape)


def test_any_over_no_dimension():
    check(lambda x: x * (x > 0).any(dim=()), MATRIX)


def test_eye():
    check(lambda x: [x * torch.eye(4, 5), x[:, :4] * ~torch.eye(4).bool()], MATRIX)


def test_cumsum_never_compares_all_pairs():
    check(lambda x: [x.cumsum(0), x[:1].cumsum(0), x * (x > 0).cumsum(-1)], MATRIX)
    assert "100x100" not in check(lambda x: x.cumsum(0), (100,))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.gather(2, REPEATS),
        lambda x: x.gather(0, REPEATS[:, :1] % 2),
        lambda x: x.scatter(-1, REPEATS, 2.5),
        lambda x: x.scatter(2, REPEATS[..., :2], x.sin()[:, :3, :2]),
        lambda x: x.scatter_add(2, REPEATS, x.sin()[:, :3, :3]),
        lambda x: x[torch.arange(2), LABELS[:2]],
        lambda x: x[:, torch.arange(4), -LABELS],
        lambda x: x[torch.arange(2), :, LABELS[:2]],
        lambda x: x[torch.arange(2)[:, None], INDICES.t() % 4],
        lambda x: x[torch.arange(2)[:, None], torch.arange(4), LABELS],
    ],
)
def test_lookups_along_an_axis_keep_the_other_axes_apart(function):
    text = check(function, SIGNAL)
    assert "_elements" in text
    assert "graph.gather " not in text and "graph.scatter_add " not in text


REPEATS = torch.tensor([[0, 8, 0], [3, 2, 2], [5, 1, 7]]).expand(2, 3, 3)
ROWS = torch.tensor([[1], [-2], [1]])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x[ROWS],
        lambda x: x[:, ROWS, INDICES],
        lambda x: x[..., ROWS, INDICES.int()],
        lambda x: x[:, ROWS, :, INDICES],
        lambda x: x[ROWS, :, ROWS, INDICES[0]],
        lambda x: x.index_select(2, LABELS),
        lambda x: x.index_add(2, LABELS, x[:, :, :4].sin()),
        lambda x: x.index_put((ROWS, ROWS), x[0, 0, 0], accumulate=True),
        lambda x: F.interpolate(x, scale_factor=2),
        lambda x: F.interpolate(x, (5, 11), mode="bilinear"),
    ],
)
def test_subscripts(function):
    assert "graph.gather" in check(function, IMAGE)
