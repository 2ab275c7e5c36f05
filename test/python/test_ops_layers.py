"""Matmul, convolution, pooling and batch normalization alone, against PyTorch."""

from functools import partial
from math import inf, nan

import pytest
import torch
import torch.nn.functional as F
from op_batch import FLOATS, OpBatch, in_types, on_host_targets

pytestmark = on_host_targets
in_both_formats = pytest.mark.parametrize("format", ["NCHW", "NHWC"])


def gradient(function, x, dy):
    x = x.clone().requires_grad_()
    return torch.autograd.grad(function(x), x, dy)[0]


def add_formatted(ops, format, op, operands, function, **options):
    """As `ops.add`, with operands and `function` in PyTorch's layout."""

    def move(value, source, destination):
        if format.startswith("NC"):
            return value
        if isinstance(value, list):
            return list(torch.empty(value).movedim(source, destination).shape)
        return value.movedim(source, destination) if value.ndim > 1 else value

    def formatted(*operands):
        results = function(*(move(operand, -1, 1) for operand in operands))
        results = [results] if isinstance(results, torch.Tensor) else results
        return [move(result, 1, -1) for result in results]

    operands = [move(operand, 1, -1) for operand in operands]
    ops.add(f"{op} format {format}", operands, formatted, **options)


def add_with_and_without_acc(add, op, attributes, operands, function, acc):
    add(f"{op} {attributes}", operands, function)
    add(
        f"{op} acc {{}} {attributes}",
        [*operands, acc],
        lambda *operands: function(*operands[:-1]) + operands[-1],
    )


@in_types([*FLOATS, torch.int32])
def test_matmul(target, dtype):
    def add(a_shape, b_shape, flip_a=False, flip_b=False):
        def multiply(a, b):
            return (a.mT if flip_a else a) @ (b.mT if flip_b else b)

        a, b = ops.random(*a_shape), ops.random(*b_shape)
        flags = "transpose_a " * flip_a + "transpose_b" * flip_b
        acc = ops.random(*multiply(a, b).shape)
        add_with_and_without_acc(ops.add, "matmul {}, {}", flags, [a, b], multiply, acc)

    ops = OpBatch(dtype)
    add((5, 300), (300, 19))
    add((7, 5), (7, 3), flip_a=True)
    add((2, 5, 7), (3, 7), flip_b=True)
    add((2, 1, 7, 5), (3, 4, 7), flip_a=True, flip_b=True)
    add((1, 7), (2, 7, 1))
    add((3, 0), (0, 4))
    add((0, 3), (3, 4))
    ops.check(target)


def add_convolution(ops, format, x, w, strides=(), pads=(), dilations=(), groups=1):
    """Over an image or a volume, as `format` says."""
    sides = len(format) - 2
    strides, dilations = strides or [1] * sides, dilations or [1] * sides
    pads = pads or [0, 0] * sides

    def convolve(x, w):
        last_first = [p for i in range(sides)[::-1] for p in pads[2 * i : 2 * i + 2]]
        function = getattr(F, f"conv{sides}d")
        return function(F.pad(x, last_first), w, None, strides, 0, dilations, groups)

    def dx(dy, w, _):
        return gradient(lambda x: convolve(x, w), x.double(), dy)

    def dw(dy, x, _):
        return gradient(lambda w: convolve(x, w), w.double(), dy)

    x, w = ops.random(*x), ops.random(*w)
    dy = ops.random(*convolve(x.double(), w.double()).shape)
    add = partial(add_formatted, ops, format)
    attributes = (
        f"strides {list(strides)} pads {list(pads)} "
        f"dilations {list(dilations)} groups {groups}"
    )
    add(f"conv{sides}d {{}}, {{}} {attributes}", [x, w], convolve)
    for name, other, like, function in [("input", w, x, dx), ("filter", x, w, dw)]:
        op = f"conv{sides}d_backprop_{name} {{}}, {{}}, {{}}"
        operands, acc = [dy, other, list(like.shape)], ops.random(*like.shape)
        add_with_and_without_acc(add, op, attributes, operands, function, acc)


@in_both_formats
@in_types(FLOATS)
def test_convolution(target, dtype, format):
    ops = OpBatch(dtype)
    add = partial(add_convolution, ops, format)
    add((2, 3, 6, 7), (5, 3, 3, 2), pads=(1, 0, 0, 2))
    add((2, 4, 9, 8), (6, 2, 2, 3), (2, 1), (0, 2, 1, 0), (3, 2), groups=2)
    ops.check(target)


@in_both_formats
def test_convolution_geometry(target, format):
    ops = OpBatch(torch.float32)
    add = partial(add_convolution, ops, format)
    # Both sizes give a dy of 4x4.
    for size in (7, 8):
        add((1, 2, size, size), (3, 2, 3, 3), (2, 2), (1, 1, 1, 1))
    for stride in (1, 2):
        add((4, 16, 8, 8), (32, 4, 1, 1), (stride, stride), groups=4)
    # Depthwise, without and with a channel multiplier.
    add((2, 19, 6, 6), (19, 1, 3, 3), (2, 2), (1, 1, 1, 1), groups=19)
    add((2, 3, 5, 5), (6, 1, 3, 3), groups=3)
    # A stride that skips pixels, and windows that hold nothing but padding.
    add((1, 17, 9, 9), (18, 17, 2, 2), (4, 3))
    add((1, 2, 2, 2), (2, 2, 2, 2), pads=(3, 0, 0, 4))
    add((0, 2, 4, 4), (3, 2, 3, 3))
    ops.check(target)


def add_volume_convolutions(ops, format):
    add = partial(add_convolution, ops, format)
    add((2, 3, 4, 5, 6), (5, 3, 2, 3, 2), pads=(0, 1, 1, 0, 0, 2))
    strides, pads, dilations = (2, 1, 3), (2, 0, 1, 1, 0, 0), (1, 2, 1)
    add((2, 4, 5, 6, 7), (6, 2, 3, 2, 2), strides, pads, dilations, groups=2)
    # Pointwise, depthwise, and with channels enough for the libraries' best.
    add((2, 5, 2, 3, 4), (3, 5, 1, 1, 1))
    add((1, 19, 3, 3, 4), (19, 1, 3, 3, 3), pads=[1] * 6, groups=19)
    add((1, 16, 3, 4, 4), (16, 16, 3, 3, 3), pads=[1] * 6)


@pytest.mark.parametrize("format", ["NCDHW", "NDHWC"])
@in_types(FLOATS)
def test_volume_convolution(target, dtype, format):
    ops = OpBatch(dtype)
    add_volume_convolutions(ops, format)
    add_convolution(ops, format, (0, 2, 3, 4, 4), (3, 2, 3, 3, 3))
    ops.check(target)


def add_max_pool(ops, format, x, kernel, strides, pads):
    def pool(x):
        return F.max_pool2d(
            F.pad(x, [*pads[2:], *pads[:2]], value=-inf), kernel, strides
        )

    add = partial(add_formatted, ops, format)
    attributes = f"kernel {kernel} strides {strides} pads {pads}"
    y = pool(x.double()).to(x.dtype)
    add("max_pool {} " + attributes, [x], pool, exact=True)
    add_with_and_without_acc(
        add,
        "max_pool_grad {}, {}, {}",
        attributes,
        [x, y, ops.random(*y.shape)],
        lambda x, _, dy: gradient(pool, x, dy),
        ops.random(*x.shape),
    )


def add_avg_pool(ops, format, x, kernel, strides, pads, include_pad):
    def mean(x):
        return F.avg_pool2d(F.pad(x, [*pads[2:], *pads[:2]]), kernel, strides)

    def pool(x):
        return mean(x) if include_pad else mean(x) / mean(torch.ones_like(x))

    add = partial(add_formatted, ops, format)
    attributes = (
        f"kernel {kernel} strides {strides} pads {pads} {'include_pad' * include_pad}"
    )
    add("avg_pool {} " + attributes, [x], pool)
    add(
        "avg_pool_grad {}, {} " + attributes,
        [ops.random(*pool(x.double()).shape), list(x.shape)],
        lambda dy, _: gradient(pool, x.double(), dy),
    )


@in_both_formats
@in_types(FLOATS)
def test_pooling(target, dtype, format):
    ops = OpBatch(dtype)
    for window in [([3, 3], [2, 2], [1, 1, 1, 1]), ([2, 3], [3, 1], [0, 1, 2, 0])]:
        add_max_pool(ops, format, ops.random(2, 19, 7, 8) - 2, *window)
        for include_pad in (False, True):
            add_avg_pool(ops, format, ops.random(2, 19, 7, 8), *window, include_pad)
    ops.check(target)


@in_both_formats
def test_pooling_ties_and_special_values(target, format):
    ops = OpBatch(torch.float32)
    overlapping = [3, 3], [2, 2], [1, 1, 1, 1]
    apart = [2, 2], [2, 2], [0, 0, 0, 0]
    add_max_pool(ops, format, ops.random(2, 19, 7, 7).round().relu(), *overlapping)
    add_max_pool(ops, format, torch.zeros(1, 3, 5, 5), *overlapping)
    add_max_pool(ops, format, ops.random(0, 3, 5, 5), *overlapping)
    rows = [[1, nan, -inf, -inf, nan, 9, 1, inf], [2, 3, -inf, -inf, 0, 9, inf, 2]]
    add_max_pool(ops, format, ops.tensor(rows).repeat(1, 19, 1, 1), *apart)
    add_avg_pool(ops, format, ops.tensor(rows).repeat(1, 19, 1, 1), *apart, False)
    add_avg_pool(ops, format, ops.random(2, 19, 7, 7), [7, 7], [1, 1], [0] * 4, False)
    ops.check(target)


def add_batch_norm(ops, format, x, epsilon=1e-3, momentum=0.25):
    def forward(x, scale, bias, running_mean, running_variance):
        running = running_mean.clone(), running_variance.clone()
        results = torch.native_batch_norm(
            x, scale, bias, *running, True, momentum, epsilon
        )
        return *results, *running

    def fused_forward(*operands):
        y, *statistics = forward(*operands[:5])
        return sum(operands[5:], y).relu(), *statistics

    def backward(dy, x, scale, mean, inv_std):
        return torch.ops.aten.native_batch_norm_backward(
            dy, x, scale, None, None, mean, inv_std, True, epsilon, [True] * 3
        )

    def fused_backward(dy, x, scale, mean, inv_std, y):
        dz = torch.ops.aten.threshold_backward(dy, y, 0)
        return *backward(dz, x, scale, mean, inv_std), dz

    add = partial(add_formatted, ops, format)
    wide = torch.promote_types(ops.dtype, torch.float32)
    channels = [ops.random(x.shape[1]).to(wide) for _ in range(4)]
    z, dy = ops.random(*x.shape), ops.random(*x.shape)
    five = "{}, {}, {}, {}, {}"

    attributes = f"epsilon {epsilon} momentum {momentum}"
    fused = "batch_norm_with_add_and_activation"
    for op, extra, function in [
        (f"batch_norm {five}", [], forward),
        (f"{fused} {five}", [], fused_forward),
        (f"{fused} {five} plus {{}}", [z], fused_forward),
    ]:
        dtypes = [ops.dtype, wide, wide, wide, wide]
        add(f"{op} {attributes}", [x, *channels, *extra], function, dtypes=dtypes)

    y, mean, inv_std, *_ = fused_forward(*(v.double() for v in [x, *channels, z]))
    operands = [dy, x, channels[0], mean.to(wide), inv_std.to(wide)]
    dtypes = [ops.dtype, wide, wide]
    add(f"batch_norm_grad {five}", operands, backward, dtypes=dtypes)
    add(
        f"batch_norm_grad_with_add_and_activation {five}, {{}}",
        [*operands, y.to(ops.dtype)],
        fused_backward,
        dtypes=[*dtypes, ops.dtype],
    )


@in_both_formats
@in_types(FLOATS)
def test_batch_norm(target, dtype, format):
    ops = OpBatch(dtype)
    add_batch_norm(ops, format, ops.random(3, 19, 5, 4) + 1)
    ops.check(target)


@in_both_formats
def test_batch_norm_ranks_and_hard_values(target, format):
    ops = OpBatch(torch.float32)
    for shape in [(9, 5), (4, 3, 7), (2, 3, 2, 3, 4)]:
        add_batch_norm(ops, format, ops.random(*shape))
    # A variance taken as E[x^2] - E[x]^2 in f32 is too coarse for this mean.
    add_batch_norm(ops, format, ops.random(8, 3, 16, 16) + 30)
    spoiled = ops.random(2, 19, 3, 3)
    spoiled[1, 2, 1, 1] = nan
    add_batch_norm(ops, format, spoiled)
    ops.check(target)
