"""The communication rewrites, on imported models and on seeded random programs.

GRAPH_RANDOM_SEEDS=N tries N programs instead of a quick few.
"""

import json
import os
from functools import cache

import numpy as np
import pytest
import torch
from partitioned import collectives, partition
from printed import one_op_a_line
from random_collectives import INPUT_SHAPES, RANKS, collectives_program
from test_parallel_models import MEGATRON, Case, decoder
from torch import nn

import graph_opt

SEEDS = range(int(os.environ.get("GRAPH_RANDOM_SEEDS", "4")))
CAST = "cast-before-gather"
PULL_DOWN = "allreduce-pull-down"
FUSE = "fuse-collectives{first-bytes=256 bucket-bytes=512}"
INTERLEAVE = "interleave-collectives{chunks=2}"
PASSES = [CAST, PULL_DOWN, INTERLEAVE, FUSE]


def rewritten(module, pipeline):
    copy = graph_opt.Module.parse(module.to_text(locations=True))
    copy.run_passes(pipeline)
    return copy


def run(module, inputs, ranks):
    """The results, and what rank 0's collectives did."""
    step = graph_opt.compile(module, "reference", optimize=False, ranks=ranks)
    results = step(*(x.detach() for x in inputs))
    return results, [record for record in step.traffic if record.rank == 0]


def received(traffic, op):
    return sum(record.bytes_received for record in traffic if record.op == op)


def calls(traffic, op):
    return sum(record.calls for record in traffic if record.op == op)


class MixedPrecision(nn.Module):
    """Keeps its weights in f64, and computes in f32."""

    def __init__(self):
        super().__init__()
        self.up, self.down = nn.Linear(8, 32), nn.Linear(32, 8)

    def forward(self, x):
        hidden = torch.tanh(x.float() @ self.up.weight.float().T)
        return nn.functional.linear(hidden, self.down.weight.float()).double()


class ParallelBranches(nn.Module):
    """Adds two tensor-parallel branches, each with its bias."""

    def __init__(self):
        super().__init__()
        self.first, self.second = (
            nn.Sequential(nn.Linear(8, 16), nn.Tanh(), nn.Linear(16, 8)) for _ in "ab"
        )

    def forward(self, x):
        return self.first(x) + self.second(x)


def small_case(model):
    torch.manual_seed(0)
    return Case(model(), torch.randn(8, 8).double(), torch.randint(8, (8,)), micro=2)


def test_casts_halve_the_gathers():
    case = small_case(MixedPrecision)
    local = partition(case.step(devices=2, shard_optimizer=True, shard_threshold=1024))
    expected, before = run(local, case.inputs, 2)
    actual, after = run(rewritten(local, CAST), case.inputs, 2)
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)
    assert received(before, "all_gather") == 2 * received(after, "all_gather") > 0


def test_parallel_branches_share_one_reduction():
    case = small_case(ParallelBranches)
    layouts = {"*.0.weight": ("tp", None), "*.2.weight": (None, "tp")}
    local = partition(case.step(layouts, mesh={"tp": 2}))
    _, before = run(local, case.inputs, 2)
    actual, after = run(rewritten(local, f"{PULL_DOWN}{{only-gains}}"), case.inputs, 2)
    case.check(actual)
    assert (calls(before, "all_reduce"), calls(after, "all_reduce")) == (4, 2)
    assert received(before, "all_reduce") == 2 * received(after, "all_reduce")


def test_the_decoder_needs_few_buckets():
    case = decoder(2)
    step = case.step(devices=2, shard_optimizer=True, shard_threshold=1024)
    opening = "begin-end-overlap-inline,symbol-dce,canonicalize,cudnn-inplace-aggregate"
    local = rewritten(partition(step), opening)
    fused = rewritten(local, "fuse-collectives{first-bytes=24576}")
    actual, traffic = run(fused, case.inputs, 2)
    case.check(actual)
    for op in ("all_gather", "reduce_scatter", "all_reduce"):
        before = [c for c in collectives(local) if c.op == op]
        assert 1 <= calls(traffic, op) <= 0.6 * len(before)
        assert received(traffic, op) == sum(c.received for c in before)
    # The first product waits for a small bucket only.
    first = next(c for c in collectives(fused) if c.op == "all_gather")
    assert 2 * first.received <= 24576


def test_labels_on_weights_make_the_buckets():
    labels = {f"blocks.{i}.*": i + 1 for i in range(4)}
    step = decoder(2).step(
        devices=2, shard_optimizer=True, shard_threshold=1024, fusion=labels
    )
    fused = one_op_a_line(rewritten(partition(step), "fuse-collectives"))
    for label in labels.values():
        lines = [line for line in fused.splitlines() if f"fusion = {label} " in line]
        ops = sorted(line.split()[2] for line in lines)
        assert ops == ["graph.all_gather", "graph.all_reduce", "graph.reduce_scatter"]


def test_the_mesh_axis_interleaves_the_decoder():
    case = decoder()
    local = partition(case.step(MEGATRON, mesh={"tp": 2, "interleaved_parallel": 2}))
    chunked = rewritten(local, "interleave-collectives")
    assert "interleave" not in str(chunked)
    actual, traffic = run(chunked, case.inputs, 2)
    case.check(actual)
    before = collectives(local)
    assert calls(traffic, "all_reduce") == 2 * len(before)
    assert received(traffic, "all_reduce") == sum(c.received for c in before)


def test_chunks_hide_what_the_scheduler_alone_cannot(tmp_path):
    machine = "compute-rate=1e8 memory-bandwidth=1e11 link-latency=0 link-bandwidth=2e7"

    def simulate(chunks):
        mesh = {"tp": 2, "interleaved_parallel": chunks}
        trace = tmp_path / f"{chunks}.json"
        decoder().step(MEGATRON, mesh=mesh).run_passes(
            f"step-parallel,interleave-collectives,overlap-collectives{{{machine}}},"
            f'graph-simulate{{trace="{trace}" {machine}}}'
        )
        totals = json.loads(trace.read_bytes())["otherData"]
        return totals["step"], totals["exposed"]["other"]

    (step, exposed), (chunked_step, chunked_exposed) = simulate(1), simulate(4)
    assert chunked_exposed < 0.5 * exposed
    assert chunked_step < step


def run_random(module, seed):
    rng = np.random.default_rng(seed)
    inputs = [rng.normal(0, 0.4, shape) for shape in INPUT_SHAPES]
    return graph_opt.compile(module, "reference", False, RANKS, per_rank=True)(*inputs)


@cache
def expected_results(seed):
    return run_random(graph_opt.Module.parse(collectives_program(seed)), seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pipeline", [PULL_DOWN, FUSE, ",".join(PASSES)])
def test_random_programs_keep_their_results(pipeline, seed):
    text = collectives_program(seed)
    module = graph_opt.Module.parse(text)
    module.run_passes(f"{pipeline},graph-verify-schedule")
    np.testing.assert_allclose(
        run_random(module, seed), expected_results(seed), atol=1e-8, err_msg=text
    )


@pytest.mark.parametrize("name", PASSES)
def test_rewrites_fire_and_then_settle(name):
    seeds = range(max(len(SEEDS), 60))
    fired, unsettled = 0, []
    for seed in seeds:
        module = graph_opt.Module.parse(collectives_program(seed))
        before = str(module)
        module.run_passes(name)
        once = str(module)
        fired += once != before
        module.run_passes(name)
        if str(module) != once:
            unsettled.append(seed)
    assert fired >= len(seeds) / 3
    assert not unsettled
