"""Cases for the ops that become generated kernels."""

from functools import partial

import torch
import torch.nn.functional as F
from case import Case, array
from torch import Tensor


def elementwise(case: Case) -> None:
    # More than one block of threads, and not a whole number of them.
    x, y, row = case.draw(7, 75), case.draw(7, 75), case.draw(75)
    positive = case.draw(7, 75, positive=True)
    for name in ["neg", "relu", "abs", "floor"]:
        case.op(name, [x], getattr(torch, name))
    for name in ["exp", "expm1", "tanh", "erf", "sin", "cos"]:
        case.op(name, [x], getattr(torch, name))
    for name in ["sqrt", "rsqrt", "log", "log1p"]:
        case.op(name, [positive], getattr(torch, name))
    for name in ["add", "sub", "mul", "maximum", "minimum"]:
        case.op(name, [x, row], getattr(torch, name))
    case.op("div", [x, positive], torch.div)
    case.op("pow", [positive, x], torch.pow)
    case.op("relu_grad", [x, y], lambda dy, y: dy * (y > 0))
    case.op("add_n", [x, y, positive], lambda a, b, c: a + b + c)
    case.op("compare", [x, row], torch.lt, 'predicate = "lt"')
    case.op("select", [case.give(x.example > 0), y, row], torch.where)
    for dtype in [torch.float16, torch.bfloat16, torch.float32, torch.int32]:
        case.op("cast", [x], partial(Tensor.to, dtype=dtype))


def reductions(case: Case) -> None:
    x = case.draw(3, 1100, 5, positive=True)
    for axes in [[0], [1], [2], [0, 2], [0, 1, 2]]:
        for op, function in [("sum", "sum"), ("mean", "mean"), ("max", "amax")]:
            reduce = partial(getattr(torch, function), dim=axes)
            case.op(f"reduce_{op}", [x], reduce, array(axes=axes))
    # These are cut into parts for many blocks.
    tall = case.draw(9000, 24, positive=True)
    for axes in [[0], [0, 1]]:
        case.op("reduce_mean", [tall], partial(torch.mean, dim=axes), array(axes=axes))


def movement(case: Case) -> None:
    x, column = case.draw(5, 9, 13), case.draw(9, 1)
    case.op(
        "transpose", [x], lambda x: x.permute(2, 0, 1), array(permutation=[2, 0, 1])
    )
    case.op("transpose", [case.draw(50, 72)], torch.t, array(permutation=[1, 0]))
    case.op("reshape", [x, case.sizes(45, 13)], lambda x, _: x.reshape(45, 13))
    case.op(
        "broadcast_to", [column, case.sizes(4, 9, 7)], lambda x, _: x.expand(4, 9, 7)
    )
    case.op(
        "concat",
        [x, case.draw(5, 2, 13)],
        lambda *xs: torch.cat(xs, 1),
        "axis = 1 : i64",
    )
    case.op(
        "strided_slice",
        [x, case.sizes(1, 2), case.sizes(4, 9), case.sizes(1, 3)],
        lambda x, *_: x[1:4, 2:9:3],
    )
    case.op(
        "pad",
        [x, case.sizes(0, 1, -2), case.sizes(2, 0, 3)],
        lambda x, *_: F.pad(x, (-2, 3, 1, 0, 0, 2), value=1.5),
        "value = 1.5 : f64",
    )
    # Each row names distinct columns, so that no sum is rounded twice.
    at = case.give((torch.arange(45).view(5, 9, 1) + torch.arange(4) * 3) % 13)
    operands, axis = [x, at, case.draw(5, 9, 4)], "axis = 2 : i64"
    case.op("gather_elements", [x, at], lambda x, i: x.gather(2, i), axis)
    case.op("scatter_elements", operands, lambda x, i, y: x.scatter(2, i, y), axis)
    case.op(
        "scatter_elements",
        operands,
        lambda x, i, y: x.scatter_add(2, i, y),
        axis + ", add",
    )
    case.op("cumsum", [x], lambda x: x.cumsum(2), axis)


def _mix(bits: int) -> int:
    bits %= 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def _draw_uniform(seed: Tensor, offset: Tensor, shape: Tensor) -> Tensor:
    """PyTorch has no equal of random_uniform, so this is its definition."""
    start = _mix(int(seed))
    counters = range(int(offset) + 1, int(offset) + 1 + int(shape))
    tops = [_mix(start + counter * 0x9E3779B97F4A7C15) >> 40 for counter in counters]
    return torch.tensor(tops) / 2**24


def integers(case: Case) -> None:
    a = case.give(torch.arange(-150, 150, dtype=case.dtype) * 7)
    b = case.give(torch.arange(300, dtype=case.dtype) % 5 + 1)
    p, q = case.give(a.example % 2 == 0), case.give(b.example > 2)
    for name in ["add", "sub", "mul", "maximum", "minimum"]:
        case.op(name, [a, b], getattr(torch, name))
    case.op("div", [a, b], partial(torch.div, rounding_mode="trunc"))
    case.op("reduce_sum", [a], partial(torch.sum, dtype=case.dtype), array(axes=[0]))
    case.op("logical_and", [p, q], torch.logical_and)
    case.op("logical_or", [p, q], torch.logical_or)
    case.op("logical_not", [p], torch.logical_not)
    case.op(
        "iota",
        [],
        lambda: torch.arange(7, dtype=case.dtype).expand(3, 7),
        "axis = 1 : i64",
    )
    case.op(
        "constant",
        [],
        lambda: torch.tensor([3, 1, 4]),
        "value = dense<[3, 1, 4]> : tensor<3xi64>",
    )
    seed, offset = case.give(torch.tensor(42)), case.give(torch.tensor(5))
    case.op("random_uniform", [seed, offset, case.sizes(300)], _draw_uniform)
