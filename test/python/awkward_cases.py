"""A case for each op that computes on one device, on whatever data is drawn."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from awkward import INF, NAN, Truth, source
from composite_cases import cases_on
from draws import dropout_gains, random_at
from op_batch import OpBatch
from test_ops_elementwise import ANY_SIGN, ARITHMETIC, POSITIVE, PREDICATES, relu_grad
from test_ops_layers import (
    add_avg_pool,
    add_batch_norm,
    add_convolution,
    add_max_pool,
    add_with_and_without_acc,
)
from test_ops_routing import add_argsort, add_grouped_products
from test_ops_shape import add_reduction
from test_recurrences import add_recurrence

aten = torch.ops.aten


class AwkwardBatch(OpBatch):
    """Keeps the truth about each result."""

    def __init__(self, kind, dtype):
        super().__init__(dtype)
        self.random = source(kind, dtype)
        self.truths = []

    def add(self, op, operands, function, dtypes=None, exact=False):
        truth = Truth(function, operands, self.dtype, slack=0 if exact else 16)
        super().add(op, operands, lambda *_: truth.values, dtypes)
        self.truths += [(op, operands, truth, i) for i in range(len(truth.values))]


def add_elementwise(ops, shape):
    x, y, z = (ops.random(*shape) for _ in range(3))
    for name in ANY_SIGN + POSITIVE:
        ops.add(name + " {}", [x], getattr(torch, name), exact=name == "floor")
    for name in [*ARITHMETIC, "div"]:
        ops.add(name + " {}, {}", [x, y], getattr(torch, name))
    ops.add("pow {}, {}", [x.abs(), y], torch.pow)
    ops.add("pow {}, {}", [x, y.round()], lambda x, y: x ** y.round())
    ops.add("relu_grad {}, {}", [x, y], relu_grad, exact=True)
    # More addends than one kernel takes.
    ops.add(
        "add_n " + ", ".join(["{}"] * 11), [x, y, z] * 3 + [x, y], lambda *v: sum(v)
    )
    for name in PREDICATES:
        ops.add(f"compare {name} {{}}, {{}}", [x, y], getattr(torch, name), exact=True)
    ops.add("select {}, {}, {}", [x > y, x, z], torch.where, exact=True)
    ops.add("logical_and {}, {}", [x > 0, y > 0], torch.logical_and)
    ops.add("logical_or {}, {}", [x > 0, y > 0], torch.logical_or)
    ops.add("logical_not {}", [x > 0], torch.logical_not)
    for to in (torch.bool, torch.float16, torch.float64):
        ops.add("cast {}", [x], partial(torch.Tensor.to, dtype=to), [to], exact=True)


def add_movement(ops, rows, columns):
    add, x = partial(ops.add, exact=True), ops.random(rows, columns)
    add("reshape {}, {}", [x, [columns, rows]], torch.reshape)
    add("broadcast_to {}, {}", [x, [2, rows, columns]], torch.broadcast_to)
    add("transpose {} [1, 0]", [x], torch.t)
    add("concat {}, {} axis 1", [x, x], lambda *parts: torch.cat(parts, 1))
    every_other = [[0, 0], [rows, columns], [1, 2]]
    add("strided_slice {}, {}, {}, {}", [x, *every_other], lambda x, *_: x[:, ::2])
    add("pad {}, {}, {}", [x, [1, 0], [0, 2]], lambda x, *_: F.pad(x, (0, 2, 1, 0)))

    picks = torch.arange(rows * 6).view(rows, 6) ** 2 % columns
    line, updates = torch.arange(6) ** 2 % columns, ops.random(rows, 6)
    add('check_index {}, {} "index"', [picks, torch.tensor(columns)], lambda i, _: i)
    extremes = torch.tensor([0, -1, 2**32, 2**63 - 1, -(2**63), 1])
    add("random_at {}, {}, {}", [extremes, picks, -line], random_at, [torch.float32])
    add("gather {}, {} axis 1", [x, line], lambda x, i: x[:, i])
    add("gather_elements {}, {} axis 1", [x, picks], lambda x, i: x.gather(1, i))
    three = "{}, {}, {} axis 1"
    ops.add(
        f"scatter_add {three}", [x, line, updates], lambda x, *v: x.index_add(1, *v)
    )
    operands = [x, picks, updates]
    add(f"scatter_elements {three}", operands, lambda x, *v: x.scatter(1, *v))
    ops.add(
        f"scatter_elements {three} add", operands, lambda x, *v: x.scatter_add(1, *v)
    )


def add_sums(ops, rows, columns):
    x = ops.random(rows, 4, columns)
    for name in ("sum", "mean", "max"):
        add_reduction(ops, name, x, [2])
        add_reduction(ops, name, x, [1] if name == "max" else [0, 1])
    ops.add("cumsum {} axis 2", [x], lambda x: x.cumsum(2))
    for a, b in ((rows, columns), (columns, 5)), ((2, columns, rows), (rows, 3)):
        a, b = ops.random(*a), ops.random(*b)
        acc = ops.random(*a.shape[:-1], b.shape[-1])
        add_with_and_without_acc(
            ops.add, "matmul {}, {}", "", [a, b], torch.matmul, acc
        )


def add_layers(ops, batch, channels):
    image, window = (batch, channels, 5, 4), ([3, 2], [2, 1], [1, 1, 0, 1])
    # No pads: whether they multiply a NaN is open, in PyTorch too.
    add_convolution(ops, "NHWC", image, (3, channels, 3, 2), (2, 1))
    add_max_pool(ops, "NHWC", ops.random(*image), *window)
    add_avg_pool(ops, "NHWC", ops.random(*image), *window, include_pad=False)
    if batch:  # PyTorch has no statistics of nothing.
        add_batch_norm(ops, "NHWC", ops.random(*image))


def add_volumes(ops, batch, channels):
    volume = (batch, channels, 3, 3, 4)
    add_convolution(ops, "NDHWC", volume, (3, channels, 2, 1, 2), (1, 2, 1))


def exact_remainder(x, y):
    """PyTorch's vector code gives NaN where the quotient overflows."""
    with np.errstate(invalid="ignore"):
        return torch.from_numpy(np.fmod(x.numpy(), y.numpy()))


def add_routing(ops, rows, columns):
    x, y = ops.random(rows, columns), ops.random(rows, columns)
    add_argsort(ops, x, 1)
    add_argsort(ops, x, 1, descending=True, count=1)
    add_grouped_products(ops, torch.arange(rows * 3) * 2 % 4, columns, 5)
    ops.add("atan2 {}, {}", [x, y], torch.atan2)
    ops.add("fmod {}, {}", [x, y], exact_remainder, exact=True)


def weigh(q, k, mask, causal, scale):
    scores = q @ k.mT * scale
    if mask is not None:
        scores = scores.where(mask, -INF) if mask.dtype == torch.bool else scores + mask
    if causal:
        scores = scores.where(torch.ones_like(scores, dtype=torch.bool).tril(), -INF)
    return scores


def attend(q, k, v, mask=None, *, causal=False, scale=None, gains=1):
    scores = weigh(q, k, mask, causal, scale or q.shape[-1] ** -0.5)
    logs = scores.logsumexp(-1).nan_to_num(NAN, posinf=NAN, neginf=0)
    return (aten._safe_softmax(scores, -1) * gains) @ v, logs


def attention_gradients(
    dy, q, k, v, y, logs, mask=None, *, causal=False, scale=None, gains=1
):
    scale = scale or q.shape[-1] ** -0.5
    weights = (weigh(q, k, mask, causal, scale) - logs[..., None]).exp()
    slopes = weights * (dy @ v.mT * gains - (dy * y).sum(-1, True)) * scale
    sums = slopes @ k, slopes.mT @ q, (weights * gains).mT @ dy
    return [s.sum_to_size(x.shape) for s, x in zip(sums, (q, k, v), strict=True)]


def attend_with_dropout(q, k, v, seeds, *mask, **options):
    return attend(q, k, v, *mask, gains=dropout_gains(seeds, q, k), **options)


def gradients_with_dropout(dy, q, k, v, y, logs, seeds, *mask, **options):
    gains = dropout_gains(seeds, q, k)
    return attention_gradients(dy, q, k, v, y, logs, *mask, gains=gains, **options)


def layer_norm_gradients(dy, x, gamma, mean, inv_std):
    return aten.native_layer_norm_backward(
        dy, x, gamma.shape, mean, inv_std, gamma, gamma, [True] * 3
    )


def share_gradient(wins, x, y, dz):
    """MindSpore's rule: x gets all of a tie."""
    parts = dz.where(wins(x, y), 0), dz.where(~wins(x, y), 0)
    return parts[0].sum_to_size(x.shape), parts[1].sum_to_size(y.shape)


# Unlike the cases' own, these read the saved results, whose rounding counts too.
REFERENCES = {
    "attention": attend,
    "attention_grad": attention_gradients,
    "dropout_attention": attend_with_dropout,
    "dropout_attention_grad": gradients_with_dropout,
    "layer_norm_grad": layer_norm_gradients,
    "LayerNormGrad": lambda x, dy, variance, mean, gamma: layer_norm_gradients(
        dy, x, gamma, mean, (variance + 0.25).rsqrt()
    ),
    "MaximumGrad": partial(share_gradient, torch.ge),
    "MinimumGrad": partial(share_gradient, torch.le),
}


def shorten(case, size):
    """The case with `size` in place of its first operand's leading size."""
    first = next((x for x in case.operands if getattr(x, "ndim", 0)), None)
    if case.name in KEEP_THEIR_SIZES or first is None:
        return case
    operands = [
        x[:size] if getattr(x, "ndim", 0) and len(x) == len(first) else x
        for x in case.operands
    ]
    return replace(case, operands=operands)


# Their attributes or constant operands spell their sizes.
KEEP_THEIR_SIZES = {
    *("BroadcastTo", "Gather", "ReduceMax", "Reshape", "Slice", "StridedSlice"),
    *("Squeeze", "VmapStackAssign", "VmapUnstackAssign", "embedding"),
}


def add_composites(ops, size):
    for case in cases_on(ops.random):
        case = case if size is None else shorten(case, size)
        holes = ", ".join(["{}"] * len(case.operands))
        form = case.form.replace("{", "{{").replace("}", "}}")
        op = f"{case.name} {holes} {form}"
        if not case.name.islower():
            op = f'prim "{case.name}"({holes}) attrs {form or "{{}}"}'
        dtypes = None
        if case.statistics:
            wide = torch.promote_types(ops.dtype, torch.float32)
            count = max(case.statistics) + 1
            dtypes = [wide if n in case.statistics else ops.dtype for n in range(count)]
        reference = REFERENCES.get(case.name, case.reference)
        if "causal" in case.form:
            reference = partial(reference, causal=True, scale=0.75)
        ops.add(op, case.operands, reference, dtypes)


def all_ops(kind, dtype, size=None, has_python=True):
    """With a `size` of 0 or 1, the tensors are empty or as small as can be."""
    ops = AwkwardBatch(kind, dtype)
    rows, columns = (3, 37) if size is None else (size, 1)
    add_elementwise(ops, (rows, columns))
    add_movement(ops, rows, columns)
    add_sums(ops, rows, columns)
    add_layers(ops, rows, min(columns, 19))
    add_composites(ops, size)
    add_volumes(ops, rows, min(columns, 19))
    add_routing(ops, rows, columns)
    add_recurrence(ops, "relu", 2, rows, min(columns, 5))
    if has_python:  # A Python primitive draws the mask.
        x = ops.random(rows, columns)
        ops.add("dropout {} keep_prob 1.0", [x], lambda x: (x, torch.ones_like(x)))
    return ops
