// The marks with which users steer --step-parallel.

#ifndef GRAPH_DIALECT_SHARDING_MARKS_H
#define GRAPH_DIALECT_SHARDING_MARKS_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {
namespace marks {

/// On a module or an op: named axes, as in `[["dp", 4], ["tp", 2]]`.
constexpr StringLiteral mesh = "graph.mesh";
/// On an argument or result of a public function: for each dimension the name
/// of an axis, "None", or a list of names, major first.
constexpr StringLiteral sharding = "graph.sharding";
/// On an op: such a layout for each tensor operand, and for each result.
constexpr StringLiteral inLayouts = "graph.in_layouts";
constexpr StringLiteral outLayouts = "graph.out_layouts";
/// Unit, on an argument whose dimension 0 is the batch.
constexpr StringLiteral batch = "graph.batch";
/// On an argument: for each dimension a divisor, or `[divisor, remainder]`.
constexpr StringLiteral divisors = "graph.divisors";
/// On a prim: its sharding rule as an einsum.
constexpr StringLiteral shardingRule = "graph.sharding_rule";
/// i64, on a module: the stages among which its public functions are placed; on
/// such a function, or on an op that --split-stages is to place: its own.
constexpr StringLiteral stages = "graph.stages";
constexpr StringLiteral stage = "graph.stage";
/// On a module that is to become a pipeline: its ranks, each of which stands
/// for `graph.devices`; a count of stages, or the layers at which they begin;
/// and the name of its schedule.
constexpr StringLiteral pipeline = "graph.pipeline";
constexpr StringLiteral cut = "graph.cut";
constexpr StringLiteral schedule = "graph.schedule";
/// On a step that is cut: for each argument, the stage that holds it, or -1.
constexpr StringLiteral holders = "graph.holders";
/// i64, on a pipeline rank's function and on the branch that calls it. Each
/// collective within, other than a send or a receive, meets only its like.
constexpr StringLiteral pipelineRank = "graph.pipeline_rank";
/// On the step of one pipeline rank: the arguments that others hold.
constexpr StringLiteral foreign = "graph.foreign";
/// Unit, on a module that --step-parallel has written.
constexpr StringLiteral partitioned = "graph.partitioned";
/// On a module: a bool that turns optimizer sharding on, the bytes below which
/// a weight stays whole, and how many replicas share one copy (0 for all).
constexpr StringLiteral shardOptimizer = "graph.shard_optimizer";
constexpr StringLiteral shardThreshold = "graph.shard_threshold";
constexpr StringLiteral shardSize = "graph.shard_size";
/// Bools, on a module: whether batch norm measures each rank's rows alone, and
/// whether tokens are split between tensor-parallel layers.
constexpr StringLiteral ownStatistics = "graph.own_statistics";
constexpr StringLiteral sequenceParallel = "graph.sequence_parallel";
/// Unit, on a batch norm or its gradient: it always measures all ranks' rows.
constexpr StringLiteral synchronized = "graph.synchronized";
/// Unit, on a collective: its whole tensor must not be held for long.
constexpr StringLiteral brief = "graph.brief";
/// i64, on a collective or a weight: its bucket, or 0 to stay out of all.
constexpr StringLiteral fusion = "graph.fusion";
/// i64, on a module: the chunks that --interleave-collectives is yet to make.
constexpr StringLiteral interleave = "graph.interleave";

} // namespace marks

/// A mesh's last axis may have this name. It counts chunks, not devices.
constexpr StringLiteral interleavedAxis = "interleaved_parallel";
constexpr int64_t maxChunks = 64;

/// These check a mark's form, and give nothing for a mark that is not above.
/// Whether it fits the shapes and the devices is for --step-parallel to say.
std::optional<LogicalResult> verifyShardingMark(Operation *op,
                                                NamedAttribute mark);
std::optional<LogicalResult> verifyShardingMark(Operation *function,
                                                StringRef edge, unsigned index,
                                                NamedAttribute mark);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SHARDING_MARKS_H
