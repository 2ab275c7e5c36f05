"""argsort and the grouped products, against PyTorch on each host target."""

from functools import partial

import torch
from op_batch import FLOATS, INTEGERS, OpBatch, in_types, on_host_targets
from test_ops_layers import add_with_and_without_acc


def add_argsort(ops, x, axis, descending=False, count=None):
    def order(x):
        positions = x.argsort(dim=axis, descending=descending, stable=True)
        return positions if count is None else positions.narrow(axis, 0, count)

    form = f"argsort {{}} axis {axis}" + " descending" * descending
    ops.add(form if count is None else f"{form} count {count}", [x], order)


def multiply_rows(a, b, groups, transposed=False):
    is_inside = (groups >= 0) & (groups < len(b))
    matrices = (b.mT if transposed else b)[groups.where(is_inside, 0)]
    return (a[:, None] @ matrices)[:, 0].where(is_inside[:, None], 0)


def sum_in_groups(a, b, groups, count=3):
    return torch.stack([a[groups == g].T @ b[groups == g] for g in range(count)])


def add_grouped_products(ops, groups, inner, columns):
    a, dy = ops.random(len(groups), inner), ops.random(len(groups), columns)
    b, form = ops.random(3, inner, columns), "grouped_matmul {}, {}, {}"
    ops.add(form, [a, b, groups], multiply_rows)
    transposed = partial(multiply_rows, transposed=True)
    ops.add(f"{form} transpose_b", [dy, b, groups], transposed)
    form, operands = "grouped_matmul_grad {}, {}, {}", [a, dy, groups]
    add_with_and_without_acc(ops.add, form, "count 3", operands, sum_in_groups, b)


@on_host_targets
@in_types([torch.float32, torch.bfloat16, *INTEGERS[::3]])
def test_argsort(target, dtype):
    ops = OpBatch(dtype)
    if dtype in FLOATS:
        edges = [torch.nan, -0.0, -torch.inf, 0.0, -torch.nan, torch.inf, -0.0, 1e-39]
    else:
        edges = [torch.iinfo(dtype).max, 0, torch.iinfo(dtype).min, -1, 0]
    ties = ops.random(3, 700, 2).round()
    for descending in (False, True):
        add_argsort(ops, ops.tensor(edges), 0, descending)
        add_argsort(ops, ties, -2, descending, count=5 if descending else None)
    add_argsort(ops, ops.random(2, 0), 1)
    add_argsort(ops, ops.random(2, 3), 1, count=0)
    ops.check(target)


@on_host_targets
@in_types([torch.float32, torch.bfloat16])
def test_grouped_products(target, dtype):
    ops = OpBatch(dtype)
    # One group fills a tile and starts another, one is empty, and some rows have none.
    groups = torch.tensor([2] * 600 + [0] * 70 + [-1, 3, 2**62])
    shuffled = groups[torch.arange(len(groups)) * 37 % len(groups)]
    add_grouped_products(ops, shuffled, 33, 47)
    add_grouped_products(ops, groups[:0], 2, 3)
    ops.check(target)
