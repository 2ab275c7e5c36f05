"""Which passes pass_scaling.py runs on which graphs."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import graph_families as graphs

INLINE = "begin-end-overlap-inline"
AGGREGATE = "cudnn-inplace-aggregate"
MARK = "cudnn-inplace-aggregate{mark-only}"
FUSE = "graph-fuse-batch-norm"
LAYOUT = "graph-channels-last"
PARTITION = "step-parallel{devices=2}"
LINK = "link-custom-op"
VERIFY = "graph-verify-schedule"
OVERLAP = "overlap-collectives"
CHUNKS = "chunk-cross-entropy{rows=1 min-logits=0}"
CLOSURES = "graph-convert-closures"
OPTIMIZE = "graph-optimize"
# Each stage of a lowering is measured as a part of these pipelines.
DNNL = "convert-graph-to-dnnl"
CUDNN = "convert-graph-to-cudnn"
PLAN = "graph-plan-buffers"
KERNELS = "convert-graph-to-cudnn{plan-buffers=false}"
# The tools run in this folder, where the registry is.
FOLDER = Path(__file__).resolve().parent
BIND = "bind-python-prims{registry=scaling_registry.json}"


class Case(NamedTuple):
    """A graph, and the passes to which it gives real work."""

    family: Callable[[int], Iterator[str]]
    passes: list[str]
    # What the graph goes through first, and a word for its state after that.
    preparation: str = ""
    state: str = ""

    @property
    def name(self) -> str:
        return self.family.__name__ + (self.state and f", {self.state}")


CASES = [
    Case(
        graphs.residual_chain,
        [FUSE, AGGREGATE, MARK, LAYOUT, PARTITION, OPTIMIZE, DNNL],
    ),
    Case(graphs.wide_sum, [AGGREGATE, LAYOUT, CUDNN]),
    Case(graphs.wide_sum, [CUDNN], AGGREGATE, "aggregated"),
    Case(graphs.late_readers, [AGGREGATE, "convert-graph-to-linalg"]),
    Case(graphs.many_functions, [INLINE, AGGREGATE, LAYOUT, PARTITION, CLOSURES, DNNL]),
    Case(
        graphs.micro_batches,
        [
            INLINE,
            "accumulate-across-calls",
            PARTITION,
            CLOSURES,
            OPTIMIZE,
            "convert-graph-to-reference",
        ],
    ),
    Case(graphs.whole_step, ["split-micro-batches"]),
    Case(graphs.many_parameters, ["attach-optimizer{groups=adam clip}", DNNL]),
    Case(graphs.plain_calls, ["graph-inline"]),
    Case(graphs.linalg_chain, ["raise-to-graph"]),
    Case(graphs.dynamic_chain, [LINK, DNNL]),
    Case(graphs.dynamic_chain, ["graph-unlink", VERIFY], LINK, "linked"),
    Case(graphs.primitives, ["expand-composites", BIND]),
    Case(graphs.sliced_concats, ["merge-concat-slice"]),
    Case(graphs.tied_heads, [CHUNKS, "accumulate-scatters"]),
    Case(graphs.tied_heads, ["graph-loop-over-chunks"], CHUNKS, "joined"),
    Case(graphs.stacked_recurrences, ["graph-loop-over-steps"]),
    Case(graphs.residual_chain, ["recompute{memory-limit=0}"], FUSE, "fused"),
    Case(graphs.sorted_rows, ["cancel-sorts"]),
    Case(graphs.masked_attentions, ["simplify-attention"]),
    Case(graphs.strategies, ["step-parallel"]),
    Case(
        graphs.sharded_layers,
        [
            "cast-before-gather",
            "allreduce-pull-down",
            "fuse-collectives",
            "interleave-collectives{chunks=2}",
            OVERLAP,
            "graph-simulate{trace=/dev/null}",
            "graph-report{file=/dev/null}",
        ],
    ),
    Case(graphs.sharded_layers, [VERIFY], OVERLAP, "overlapped"),
    Case(graphs.residual_chain, [PLAN], KERNELS, "as kernels"),
    Case(graphs.wide_sum, [PLAN], KERNELS, "as kernels"),
    Case(graphs.wide_sum, [PLAN], f"{AGGREGATE},{KERNELS}", "aggregated, as kernels"),
    Case(graphs.many_functions, [PLAN], KERNELS, "as kernels"),
    Case(graphs.micro_batches, [PLAN], KERNELS, "as kernels"),
    Case(graphs.wide_sum, [VERIFY, "graph-lower-to-llvm"], DNNL, "lowered"),
]
