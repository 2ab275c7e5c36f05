"""PyTorch's layers on awkward data, forward and backward, through torch.compile."""

from functools import partial

import pytest
import torch
import torch.nn.functional as F
from awkward import INF, NAN, Truth, source
from op_batch import FLOATS, in_types, on_host_targets
from torch import nn
from torch.testing import assert_close

import graph_opt

HALVES = [torch.float16, torch.bfloat16]


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()
    graph_opt.clear_caches()
    torch.manual_seed(0)


def compiled(function, target="cpu"):
    return torch.compile(
        lambda *operands: function(*operands),
        backend="graph_opt",
        fullgraph=True,
        dynamic=False,
        options={"target": target},
    )


def with_gradients(function, dy, *operands):
    operands = [x.detach().requires_grad_() for x in operands]
    y = function(*operands)
    return y, *torch.autograd.grad(y, operands, dy)


def test_black_background_stays_black():
    """Noise in place of a zero would open the ReLU for the bias's gradient."""

    def layer(x, w, bias):
        return F.conv2d(x, w, bias, padding=1).relu()

    x, w = torch.zeros(1, 16, 24, 24), torch.randn(32, 16, 3, 3) / 12
    x[:, :, 10:18, 10:18] = torch.rand(16, 8, 8)
    operands = torch.ones(1, 32, 24, 24), x, w, torch.zeros(32)
    ours = with_gradients(compiled(layer), *operands)
    for actual, expected in zip(ours, with_gradients(layer, *operands), strict=True):
        assert torch.equal(actual == 0, expected == 0)
        assert_close(actual, expected, rtol=1e-5, atol=1e-4)


def test_spike_and_nan_stay_in_their_windows():
    convolve = compiled(partial(F.conv2d, padding=1))
    x, w = torch.randn(1, 16, 24, 24), torch.randn(32, 16, 3, 3)
    before = convolve(x, w)
    window = torch.zeros(24, 24, dtype=torch.bool)
    window[10:13, 10:13] = True
    for factor in (1e6, INF, NAN):
        spoiled = x.clone()
        spoiled[:, :, 11, 11] *= factor
        assert torch.equal((convolve(spoiled, w) != before).any(1)[0], window)


@on_host_targets
def test_products_are_scaled_and_biased_before_they_are_rounded(target):
    def scores(q):
        return torch.baddbmm(q[..., :2], q, q.mT, beta=0, alpha=0.125)

    q = torch.full((1, 2, 64), 40, dtype=torch.float16)
    assert (compiled(scores, target)(q) == 12_800).all()
    x, w, bias = (
        torch.tensor(numbers, dtype=torch.bfloat16)
        for numbers in ([[1, 1]], [[256, 1]], [-256])
    )
    assert compiled(F.linear, target)(x, w, bias).tolist() == [[1]]


def rounded_once(x, w, bias, image, filters):
    """Each of these is one op to PyTorch."""
    pool = partial(F.avg_pool2d, kernel_size=3, stride=2)
    square = x[:, :40]
    return [
        F.linear(x, w, bias),
        F.linear(x.view(3, -1, 70), w, bias),
        torch.addmm(square, x, w.T, beta=0.3, alpha=-1.7),
        torch.baddbmm(bias, x.view(3, -1, 70), w.T.expand(3, -1, -1), alpha=0.3),
        torch.addmv(bias, w, x[0], beta=0.7, alpha=1.1),
        torch.addr(square, x[:, 0], bias, beta=0.7, alpha=1.1),
        torch.addcmul(square, square, bias, value=0.3),
        torch.lerp(square, bias, 0.3),
        torch.add(square, bias, alpha=0.3),
        F.conv2d(image, filters, bias, padding=1),
        F.conv2d(image, filters[:, :5], bias, groups=4),
        F.conv1d(image[:, :, 0], filters[:, :, 0], bias, stride=2),
        F.conv_transpose2d(image, filters[:20], bias[:20], stride=2),
        pool(image),
        pool(image, divisor_override=7),
        F.adaptive_avg_pool2d(image, 4),
        F.group_norm(image, 4, bias[:20], bias[20:]),
        F.layer_norm(square, [40], bias, bias),
        F.batch_norm(image, bias[:20], bias[20:].abs(), bias[20:], bias[:20]),
        image.var((2, 3)),
        image.softmax(1),
    ]


@on_host_targets
@in_types(HALVES)
def test_half_precision_is_rounded_once(target, dtype):
    draw = source("normal", dtype)
    shapes = (33, 70), (40, 70), (40,), (2, 20, 9, 9), (40, 20, 3, 3)
    operands = [draw(*shape) for shape in shapes]
    truth = Truth(rounded_once, operands, dtype)
    results = enumerate(compiled(rounded_once, target)(*operands))
    faults = {i: truth.find_fault(i, result, floor=1) for i, result in results}
    assert {i: fault for i, fault in faults.items() if fault} == {}


def test_alpha_of_zero_ignores_the_product():
    function = partial(torch.addmm, beta=2, alpha=0)
    operands = torch.ones(3), torch.full((2, 4), NAN), torch.ones(4, 3)
    assert_close(compiled(function)(*operands), function(*operands))


def train_batch_norm(x, scale, bias):
    return F.batch_norm(x, None, None, scale, bias, training=True)


NORMS = {
    "batch": train_batch_norm,
    "batch of signals": lambda x, *affine: train_batch_norm(x.flatten(2), *affine),
    "instance": lambda x, scale, bias: F.instance_norm(x, None, None, scale, bias),
    "group": lambda x, scale, bias: F.group_norm(x, 4, scale, bias),
    "layer": lambda x, scale, bias: F.layer_norm(x, [16], scale, bias),
    "rms": lambda x, scale, bias: F.rms_norm(x, [16], scale, 1e-6) + bias,
    "std": lambda x, scale, bias: x.std((0, 1, 2)) * scale + x.var((0, 2, 3)) * bias,
}


def distance(actual, expected):
    return (actual.double() - expected).norm() / expected.norm()


@pytest.mark.parametrize("name", NORMS)
def test_statistics_survive_an_outlier_and_a_large_mean(name):
    norm, x = NORMS[name], torch.randn(32, 16, 32, 16)
    affine = torch.rand(16) + 0.5, torch.randn(16)
    dy, run = torch.randn_like(norm(x, *affine)), compiled(norm)
    outlier_first, outlier_later = x.clone(), x.clone()
    outlier_first[0, :, 0, 0] = outlier_later[9, :, 3, 5] = 1e4
    # The mean is itself rounded to f32, by up to 4e-6 of the deviation here.
    for data, limit in (outlier_first, 1e-6), (outlier_later, 1e-6), (x + 100, 1e-5):
        operands = dy, data, *affine
        exact = with_gradients(norm, *(operand.double() for operand in operands))
        eager = with_gradients(norm, *operands)
        for ours, theirs, right in zip(
            with_gradients(run, *operands), eager, exact, strict=True
        ):
            assert distance(ours, right) <= max(limit, distance(theirs, right))


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    "dtype, limit", [(torch.float32, 2e-7), (torch.float64, 1e-13)]
)
def test_batch_norm_of_an_outlier_first(dtype, limit, ranks):
    x = torch.randn(64, 4, 32, 32, dtype=dtype)
    x[0, :, 0, 0] = 1e4
    model = nn.BatchNorm2d(4, momentum=1.0, dtype=dtype)
    module = graph_opt.from_torch(model, (x,), x, F.mse_loss)
    run = graph_opt.compile(module, ranks=ranks)
    *_, mean, variance, _count = run(*model.parameters(), *model.buffers(), x, x)
    assert_close(variance.double(), x.double().var((0, 2, 3)), rtol=limit, atol=0)
    assert_close(mean.double(), x.double().mean((0, 2, 3)), rtol=limit, atol=0)


ACTIVATIONS = {
    **{
        name: getattr(F, name)
        for name in [
            "relu",
            "relu6",
            "hardtanh",
            "hardswish",
            "hardsigmoid",
            "hardshrink",
            "softshrink",
            "leaky_relu",
            "elu",
            "selu",
            "celu",
            "softplus",
            "softsign",
            "logsigmoid",
            "mish",
            "silu",
            "gelu",
            "tanhshrink",
            "sigmoid",
            "tanh",
        ]
    },
    "hardtanh off the grid": partial(F.hardtanh, min_val=-0.3, max_val=0.7),
    "hardshrink off the grid": partial(F.hardshrink, lambd=0.7),
    "softshrink off the grid": partial(F.softshrink, lambd=0.7),
    "threshold": partial(F.threshold, threshold=0.7, value=2.0),
    "tanh gelu": partial(F.gelu, approximate="tanh"),
    "prelu": lambda x: F.prelu(x, x.new_full((1,), 0.25)),
    "rrelu": F.rrelu,
    "abs": torch.abs,
    "root": lambda x: x**0.5,
    "inverse root": lambda x: x**-0.5,
    "sign of a rounded zero": lambda x: 1 / x.round(),
    "clamp": partial(torch.clamp, min=-0.3, max=6),
    "clamp_min": partial(torch.clamp_min, min=0),
    "maximum": lambda x: torch.maximum(x, torch.ones_like(x)),
    "huber": lambda x: F.huber_loss(x, torch.zeros_like(x), reduction="none"),
    "elu in place": lambda x: F.elu_(x * 1, alpha=0.5),
    "smooth l1": lambda x: F.smooth_l1_loss(x, torch.zeros_like(x), reduction="none"),
}


@in_types(FLOATS)
def test_activations_at_kinks_and_special_values(dtype):
    def activate(*inputs):
        return [f(x) for f, x in zip(ACTIVATIONS.values(), inputs, strict=True)]

    kinks = [0.0, 0.3, 0.5, 0.7, 1, 3, 6, 20, 100, INF]
    points = torch.tensor([NAN, *kinks, *(-kink for kink in kinks)], dtype=dtype)
    slopes = torch.tensor([1.5, 0, NAN], dtype=dtype)
    x, dy = torch.cartesian_prod(points, slopes).unbind(1)
    # Eager's vector loops and their scalar tails disagree at some of these.
    x, dy = (t[torch.arange(128) % len(t)] for t in (x, dy))

    def run(function):
        inputs = [x.clone().requires_grad_() for _ in ACTIVATIONS]
        ys = function(*inputs)
        dxs = torch.autograd.grad(ys, inputs, [dy] * len(ys))
        return [torch.stack(pair).detach() for pair in zip(ys, dxs, strict=True)]

    # Eager's f64 kernels hold constants in f32.
    eps, faults = max(torch.finfo(dtype).eps, torch.finfo(torch.float32).eps), []
    for name, ours, eager in zip(
        ACTIVATIONS, run(compiled(activate)), run(activate), strict=True
    ):
        is_right = torch.isclose(ours, eager, 8 * eps, 8 * eps, equal_nan=True)
        if name == "gelu":  # Eager's own is inf in f64, and NaN on oneDNN.
            is_right[0, x == INF] = ours[0, x == INF] == INF
        faults += [
            f"{'gradient of ' * row}{name} at {x[i]}, with dy {dy[i]}: "
            f"{ours[row, i]}, not {eager[row, i]}"
            for row, i in (~is_right).nonzero().tolist()
        ]
    assert not faults, "\n".join(sorted(set(faults)))


class SelfAttention(nn.Module):
    def __init__(self, variant):
        super().__init__()
        self.project, self.variant = nn.Linear(16, 16), variant

    def forward(self, x):
        q = self.project(x)
        if self.variant == "padded":
            return F.scaled_dot_product_attention(q, q, q, x[:, :1, None, :, 0] > 0)
        k = q[:, :2] if self.variant == "grouped" else q
        return F.scaled_dot_product_attention(q, k, k, is_causal=True, enable_gqa=True)


@pytest.mark.parametrize(
    "dtype, dynamic, variant",
    [
        *((dtype, False, "causal") for dtype in FLOATS),
        (torch.float32, True, "causal"),
        (torch.bfloat16, True, "grouped"),
        (torch.float64, True, "padded"),
    ],
    ids=str,
)
def test_attention_takes_memory_linear_in_the_length(dtype, dynamic, variant):
    model = SelfAttention(variant).to(dtype)
    shapes = ({2: torch.export.Dim("length")},) if dynamic else None
    peaks = []
    for length in (200, 800):
        x, y = torch.randn(2, 1, 4, length, 16, dtype=dtype)
        module = graph_opt.from_torch(model, (x,), y, F.mse_loss, dynamic_shapes=shapes)
        run = graph_opt.compile(module)
        results = run(*model.parameters(), x, y)
        peaks.append(run.peak_bytes)
    assert peaks[1] < 5 * peaks[0]

    loss = F.mse_loss(model.double()(x.double()), y.double())
    exact = loss, *torch.autograd.grad(loss, list(model.parameters()))
    for ours, right in zip(results, exact, strict=True):
        assert distance(ours, right) < {2: 2e-2, 4: 1e-5, 8: 1e-12}[dtype.itemsize]
