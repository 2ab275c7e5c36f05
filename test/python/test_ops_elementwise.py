"""Each elementwise op alone, against PyTorch."""

from math import inf, nan

import torch
from op_batch import (
    ELEMENT_NAMES,
    FLOATS,
    INTEGERS,
    OpBatch,
    in_types,
    on_host_targets,
)

pytestmark = on_host_targets

SPECIAL = [nan, inf, -inf, 0.0, -0.0, 1.0, -1.0, 2.0, -0.5]
ANY_SIGN = [
    "neg",
    "relu",
    "abs",
    "floor",
    "exp",
    "expm1",
    "tanh",
    "erf",
    "erfc",
    "sin",
    "cos",
]
POSITIVE = ["sqrt", "rsqrt", "log", "log1p"]
ARITHMETIC = ["add", "sub", "mul", "maximum", "minimum"]
PREDICATES = ["eq", "ne", "lt", "le", "gt", "ge"]


def relu_grad(dy, y):
    return torch.ops.aten.threshold_backward(dy, y, 0)


@in_types(FLOATS)
def test_unary(target, dtype):
    ops = OpBatch(dtype)
    for name in ANY_SIGN + POSITIVE:
        x = ops.random(3, 37) * 2
        ops.add(
            name + " {}", [x.abs() if name in POSITIVE else x], getattr(torch, name)
        )
        ops.add(name + " {}", [ops.tensor(SPECIAL)], getattr(torch, name))
    ops.check(target)


@in_types(FLOATS[:2])
def test_unary_near_zero_and_far_from_it(target, dtype):
    ops = OpBatch(dtype)
    for name in ["expm1", "log1p", "tanh", "erf", "sin"]:
        ops.add(name + " {}", [ops.random(19) * 1e-6], getattr(torch, name))
    for name in ["tanh", "erf", "sin", "cos", "floor"]:
        ops.add(name + " {}", [ops.random(19) * 1e4], getattr(torch, name))
    ops.add("exp {}", [ops.tensor([-1e4, -200, 80, 1e4])], torch.exp)
    ops.add("erfc {}", [ops.tensor([6.0])], torch.erfc)
    ops.add("log {}", [ops.tensor([1e-40, 1e-30, 1e30])], torch.log)
    ops.check(target)


@in_types(FLOATS)
def test_binary(target, dtype):
    ops = OpBatch(dtype)
    pairs = torch.cartesian_prod(ops.tensor(SPECIAL), ops.tensor(SPECIAL)).unbind(1)
    functions = {name: getattr(torch, name) for name in [*ARITHMETIC, "div", "pow"]}
    for name, function in {**functions, "relu_grad": relu_grad}.items():
        a, b = ops.random(3, 37), ops.random(3, 37)
        ops.add(name + " {}, {}", [a.abs() if name == "pow" else a, b], function)
        ops.add(name + " {}, {}", pairs, function)
    for name in PREDICATES:
        ops.add(f"compare {name} {{}}, {{}}", pairs, getattr(torch, name))
    ops.check(target)


@in_types(INTEGERS)
def test_integers_wrap_and_never_trap(target, dtype):
    def divide(a, b):
        safe = torch.where(b == -1, 1, b)
        return torch.where(b == -1, -a, a.div(safe, rounding_mode="trunc"))

    ops = OpBatch(dtype)
    limits = torch.iinfo(dtype)
    values = ops.tensor([limits.min, limits.max, -7, -2, -1, 0, 1, 2, 7])
    pairs = torch.cartesian_prod(values, values).unbind(1)
    for name in ARITHMETIC:
        ops.add(name + " {}, {}", pairs, getattr(torch, name))
    ops.add("div {}, {}", [x[pairs[1] != 0] for x in pairs], divide)
    ops.add("add_n {}, {}, {}", [*pairs, pairs[0]], lambda a, b, c: a + b + c)
    for name in PREDICATES:
        ops.add(f"compare {name} {{}}, {{}}", pairs, getattr(torch, name))
    ops.add("neg {}", [values], torch.neg)
    ops.add("abs {}", [values], torch.abs)
    ops.check(target)


def test_booleans(target):
    ops = OpBatch(torch.bool)
    p, q = ops.tensor([[False], [True]]), ops.tensor([False, True])
    ops.add("logical_and {}, {}", [p, q], torch.logical_and)
    ops.add("logical_or {}, {}", [p, q], torch.logical_or)
    ops.add("logical_not {}", [q.repeat(20)], torch.logical_not)
    ops.add("select {}, {}, {}", [p, q, ~q], torch.where)
    for name in PREDICATES:
        ops.add(f"compare {name} {{}}, {{}}", [p, q], getattr(torch, name))
    ops.check(target)


def test_broadcasting(target):
    ops = OpBatch(torch.float32)
    for left, right in [
        ((), ()),
        ((), (5,)),
        ((2, 1), (3,)),
        ((2, 1, 17), (4, 1)),
        ((2, 5, 3, 3), (1, 5, 1, 1)),
        ((1, 1), (1,)),
        ((0, 3), (3,)),
        ((2, 1), (0,)),
        # Enough work to be shared among threads, in parts that are not equal.
        ((301, 1), (1, 523)),
    ]:
        a, b = ops.random(*left), ops.random(*right)
        ops.add("sub {}, {}", [a, b], torch.sub)
        ops.add("add_n {}, {}, {}", [a, b, a], lambda a, b, c: a + b + c)
        ops.add("select {}, {}, {}", [a > 0, b, ops.random()], torch.where)
    ops.check(target)


def cast(x, dtype):
    """PyTorch's conversion, but saturating where PyTorch leaves it undefined."""
    if dtype not in INTEGERS or not x.is_floating_point():
        return x.to(dtype)
    limits = torch.iinfo(dtype)
    finite = x.nan_to_num(0).tolist()
    clamped = [max(limits.min, min(limits.max, int(value))) for value in finite]
    return torch.tensor(clamped, dtype=dtype)


@in_types(list(ELEMENT_NAMES))
def test_cast(target, dtype):
    ops = OpBatch(dtype)
    if dtype.is_floating_point:
        x = ops.tensor([*SPECIAL, 2.5, -2.9, 1 / 3, 127.9, -129.0, 7e4, 3e9, -1e19])
    else:
        x = torch.tensor([0, 1, -1, 2, 127, -128, 256, 2049, 70000, -(2**40)]).to(dtype)
    for to in ELEMENT_NAMES:
        ops.add("cast {}", [x], lambda x, to=to: cast(x, to), [to], exact=True)
    ops.check(target)
