"""One rank of two, which compares collectives in compiled code with eager mode's.

Arguments: the rank, and the file through which the ranks meet. Prints a line for each
case: its name, the targets of its graphs and what differs.
"""

import datetime
import json
import sys
import time

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as funcol
from torch import nn
from torch.distributed.tensor import DTensor, Replicate, Shard, init_device_mesh
from torch.distributed.tensor.parallel import (
    ColwiseParallel,
    RowwiseParallel,
    parallelize_module,
)
from torch.utils._pytree import tree_leaves
from torch.utils.checkpoint import checkpoint

import graph_opt

ops = torch.ops._c10d_functional
count_unwaited = torch._C._distributed_c10d._get_work_registry_size


def world():
    return dist.group.WORLD


def in_place(x):
    total, largest = x.detach() * 2, x.detach().t() + 1
    gathered, scattered = x.new_empty(8, 3), x.new_empty(2, 3)
    parts, exchanged = [torch.empty_like(x), torch.empty_like(x)], torch.empty_like(x)
    dist.all_reduce(total)
    dist.all_reduce(largest := largest.contiguous(), dist.ReduceOp.MAX)
    dist.all_gather_into_tensor(gathered, x.detach() + total)
    dist.reduce_scatter_tensor(scattered, x.detach().sin())
    dist.all_gather(parts, x.detach().cos())
    dist.all_to_all_single(exchanged, x.detach() * 3)
    return [y * 2 for y in (total, largest, gathered, scattered, *parts, exchanged)]


def functional(x):
    y = funcol.all_reduce(x.sin().t(), "avg", world()).t() * x
    y = funcol.all_gather_single(y, 1, world()).tanh()
    y = funcol.reduce_scatter_single(y * y, "sum", 0, world()).cos()
    return funcol.all_to_all_single(y, None, None, world()) * 2


def regathered(x):
    y = funcol.all_gather_single(x.sin(), 0, world()).tanh()
    return funcol.reduce_scatter_single(y * y, "sum", 0, world()).cos()


def rooted(x):
    y = funcol.broadcast(x.sin(), 1, world()) * x
    return funcol.scatter(y, 0, world()).exp()


def coalesced(x):
    a, b = funcol.all_reduce_coalesced([x * 2, x[0].exp()], "sum", world())
    c, d = funcol.all_gather_single_coalesced([a.sin(), b * x[1]], world())
    return c.tanh(), d * d


def overlapped(x):
    """The operands die, and other work takes their memory, before the waits."""
    name = world().group_name
    first = ops.all_reduce(x.sin(), "sum", name)
    second = ops.all_reduce(x.cos(), "sum", name)
    other = (x @ x.t()).tanh() @ x
    return ops.wait_tensor(second) * other, ops.wait_tensor(first) + 1


def uneven(x):
    """Rank 0 receives nothing."""
    received = [[0, 0], [4, 4]][dist.get_rank()]
    return funcol.all_to_all_single(x * 2, received, [0, 4], world()).sin()


def other_types(x):
    values = (x > 0).to(torch.uint8), (x * 9).long(), x.detach().bfloat16()
    return [funcol.all_reduce(y, "sum", world()) * 2 for y in values]


def recomputed(x):
    def block(x):
        return funcol.all_reduce(x.sin(), "sum", world()).tanh()

    return checkpoint(block, x, use_reentrant=False) * x


def read_by_one_rank(x):
    total = x.detach() * 2
    dist.all_reduce(total)
    return x.sin() * (1 if dist.get_rank() else total)


def largest(x):
    """The gradient reads the result too."""
    return funcol.all_reduce(x.sin(), "max", world()) * x


def async_op(x):
    y = x.detach() * 2
    work = dist.all_reduce(y, async_op=True)
    other = x.sin()
    work.wait()
    return y * other


def wait_in_a_later_graph(x):
    y = ops.all_reduce(x.detach() * 2, "sum", world().group_name)
    torch._dynamo.graph_break()
    return ops.wait_tensor(y) * x


def point_to_point(x):
    name, peer = world().group_name, 1 - dist.get_rank()
    sent = ops.isend(x.detach() * 2, peer, 0, name)
    buffer = torch.zeros_like(x)
    ops.wait_tensor(ops.irecv(buffer, peer, 0, name))
    ops.wait_tensor(sent)
    return buffer * x


def make_sharded():
    mesh = init_device_mesh("cpu", (2,))

    def product(rows):
        return (rows.t() @ rows.sin()).redistribute(mesh, [Replicate()]).tanh()

    def wrap(function):
        return lambda x: function(DTensor.from_local(x, mesh, [Shard(0)])).to_local()

    return product, wrap


def make_tensor_parallel():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 64), nn.Tanh(), nn.Linear(64, 3)).double()
    plan = {"0": ColwiseParallel(), "2": RowwiseParallel()}
    return parallelize_module(model, init_device_mesh("cpu", (2,)), plan)


def several(x):
    """The later sum is ready first, and needed first."""
    product = (x @ x.t()).tanh()
    sums = [funcol.all_reduce(y, "sum", world()) for y in (product, x.detach())]
    return (sums[1].t() @ product).sin() @ sums[0]


def outcome(function, rows, seed):
    rank, earlier = dist.get_rank(), count_unwaited()
    generator = torch.Generator().manual_seed(2 * seed + rank)
    x = torch.randn(rows, 3, generator=generator).double().requires_grad_()
    # A late partner makes sure that a missing wait shows.
    lateness = 0.03 * (rank == seed % 2)
    time.sleep(lateness)
    outputs = [y * 1 for y in tree_leaves(function(x))]
    if losses := [y.square().sum() for y in outputs if y.requires_grad]:
        time.sleep(lateness)
        sum(losses).backward()
    return outputs, x.grad, count_unwaited() - earlier


def compare(name, function, wrap=lambda f: f, sizes=(4, 4, 4), **options):
    graph_opt.clear_caches()
    torch.compiler.reset()
    compiled, problem = (
        torch.compile(function, backend="graph_opt", options=options),
        "",
    )
    if name == "one_rank_is_eager" and dist.get_rank():
        compiled = function
    for seed, rows in enumerate(sizes):
        actual, expected = (outcome(wrap(f), rows, seed) for f in (compiled, function))
        try:
            torch.testing.assert_close(actual, expected)
        except AssertionError as error:
            problem = str(error)
    graphs = graph_opt.explain().graphs
    targets = sorted({graph.target for graph in graphs})
    fallbacks = [fallback.op for graph in graphs for fallback in graph.fallbacks]
    remarks = "\n".join(str(remark) for graph in graphs for remark in graph.remarks)
    print(json.dumps([name, targets, problem, fallbacks, remarks]), flush=True)


def main(rank, store):
    torch.set_num_threads(1)
    timeout = datetime.timedelta(minutes=5)
    dist.init_process_group("gloo", f"file://{store}", timeout, 2, rank)
    try:
        for function in (
            *(in_place, functional, rooted, coalesced, overlapped, uneven, other_types),
            *(
                read_by_one_rank,
                largest,
                recomputed,
                async_op,
                wait_in_a_later_graph,
                point_to_point,
            ),
        ):
            compare(function.__name__, function)
        compare("other_sizes", overlapped, sizes=(4, 5, 6))
        compare("dtensor", *make_sharded())
        compare("tensor_parallel", make_tensor_parallel(), sizes=(4, 5, 6))
        compare("functional_sizes", regathered, sizes=(4, 6, 8))
        compare("one_rank_is_eager", several)
        compare("fused", several, same_on_all_ranks=True)
        dist.barrier()
    finally:
        dist.destroy_process_group()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
