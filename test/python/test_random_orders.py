"""Seeded random programs through random orders of all the passes.

GRAPH_RANDOM_ORDERS=N tries N programs instead of a quick few.
"""

import os
import random

import numpy as np
import pytest
from random_collectives import INPUT_SHAPES, RANKS, collectives_program
from random_graphs import cells_program, sums_program
from test_random_graphs import distance, draw_images, dynamic_cells, dynamic_sums

import graph_opt

COUNT = int(os.environ.get("GRAPH_RANDOM_ORDERS", "30"))
FIRST = int(os.environ.get("GRAPH_RANDOM_FIRST", "0"))
# The other stages of a lowering have one order, in which every program here runs.
PASSES = [
    "accumulate-across-calls",
    "accumulate-scatters",
    "allreduce-pull-down",
    "attach-optimizer",
    "begin-end-overlap-inline",
    "begin-end-overlap-inline{select=cost}",
    "bind-python-prims",
    "cancel-sorts",
    "canonicalize",
    "cast-before-gather",
    "chunk-cross-entropy",
    "cse",
    "cudnn-inplace-aggregate",
    "cudnn-inplace-aggregate{mark-only}",
    "expand-composites",
    "fuse-collectives",
    "graph-channels-last",
    "graph-convert-closures",
    "graph-erase-dead-ops",
    "graph-finish-channels-last",
    "graph-fuse-batch-norm",
    "graph-inline",
    "graph-loop-over-chunks",
    "graph-loop-over-steps",
    "graph-lower-tosa",
    "graph-optimize",
    "graph-unlink",
    "inline",
    "interleave-collectives{chunks=2}",
    "link-custom-op",
    "merge-concat-slice",
    "overlap-collectives",
    "raise-to-graph",
    "recompute{memory-limit=20000}",
    "simplify-attention",
    "symbol-dce",
]
PARTITION, OPTIMIZER = "step-parallel{devices=2}", "attach-optimizer"


def on_ranks(seed, _):
    return collectives_program(seed)


PROGRAMS = [sums_program, cells_program, dynamic_sums, dynamic_cells, on_ranks]


def draw_inputs(program, seed):
    if program is not on_ranks:
        return draw_images(seed, "f64")
    rng = np.random.default_rng(seed)
    return [rng.normal(0, 0.3, shape) for shape in INPUT_SHAPES]


def draw_passes(program, seed):
    rng = random.Random(seed)
    passes = rng.sample(PASSES, rng.randint(3, len(PASSES)))
    if program in (sums_program, cells_program) and rng.random() < 0.3:
        # A partitioned module takes no optimizer.
        first = passes.index(OPTIMIZER) + 1 if OPTIMIZER in passes else 0
        passes.insert(rng.randint(first, len(passes)), PARTITION)
    return passes


def run(module, inputs, ranks=1, per_rank=False):
    return graph_opt.compile(
        module, "reference", optimize=False, ranks=ranks, per_rank=per_rank
    )(*inputs)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_any_order_keeps_the_results(seed):
    program = PROGRAMS[seed % len(PROGRAMS)]
    text, passes = program(seed, "f64"), draw_passes(program, seed)
    inputs = draw_inputs(program, seed)
    before = after = {"ranks": RANKS, "per_rank": True} if program is on_ranks else {}
    if PARTITION in passes:
        after = {"ranks": 2}
    module = graph_opt.Module.parse(text)
    expected = run(module, inputs, **before)
    if not all(np.isfinite(result).all() for result in expected):
        pytest.skip("this program overflows")
    for name in passes:
        module.run_passes(f"{name},graph-verify-schedule")
    # What is printed must be all that there is.
    module = graph_opt.Module.parse(str(module))
    if (error := distance(run(module, inputs, **after), expected)) > 1e-9:
        nudged = [np.nextafter(x, 9) if x.dtype.kind == "f" else x for x in inputs]
        original = graph_opt.Module.parse(text)
        if error < 10 * distance(run(original, nudged, **before), expected):
            pytest.skip("the inputs' last bit moves this program's results as far")
        pytest.fail(f"{passes} moved the results by {error}")
