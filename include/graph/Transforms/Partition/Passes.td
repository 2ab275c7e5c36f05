// The pass that partitions a program among ranks.

#ifndef GRAPH_TRANSFORMS_PARTITION_PASSES_TD
#define GRAPH_TRANSFORMS_PARTITION_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def StepParallel : Graph_UnlinkedPass<"step-parallel"> {
  let summary = "Turns a few strategies into one program for every rank";
  let description = [{
    Propagates the strategies to every op, gives each value the type of one
    rank's slice, and reduces and redistributes between ops. Without a strategy
    on any op, the batch is split over the devices that no argument's layout
    uses. A static size that does not divide is padded. Functions stay closed.
    Composites are expanded, but for attention and `linear_cross_entropy`, as long
    as only their batches, heads, rows or classes are split.

    ```mlir
    %y = graph.matmul %x, %w {graph.strategy = [[2, 2], [2, 1]]}
        : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
    ```

    becomes, on four devices,

    ```mlir
    %part = graph.matmul %x, %w : (tensor<4x4xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
    %y = graph.all_reduce %part groups [[0, 1], [2, 3]] : (tensor<4x8xf32>) -> tensor<4x8xf32>
    ```

    With `within-ranks`, the module may be written for ranks already, as after
    `--split-micro-batches=ranks=`. Each of them becomes `devices` consecutive
    ranks, which the mesh covers. The batch is not split again, and only annotated
    arguments, their gradients and their updates are passed in parts.

    Not handled, and so replicated: ops without a sharding rule, regions other
    than those of `scf.if` and `scf.for`, and declarations. Nested modules are left alone.
  }];
  let options = [
    Option<"devices", "devices", "int64_t", "0",
           "The device count, in place of the module's graph.devices">,
    Option<"load", "load", "std::string", "", "A strategy file to read first">,
    Option<"save", "save", "std::string", "",
           "A strategy file to write the module's annotations to">,
    Option<"fullBatch", "full-batch", "bool", "false",
           "Pass every rank the whole batch, and not only its block of rows">,
    Option<"shardOptimizer", "shard-optimizer", "bool", "false",
           "Each replica keeps a shard of each weight and of its gradient">,
    Option<"shardThreshold", "shard-threshold", "int64_t", "-1",
           "With shard-optimizer, the bytes below which a weight stays whole "
           "(default graph.shard_threshold, or else 65536)">,
    Option<"shardSize", "shard-size", "int64_t", "-1",
           "With shard-optimizer, the replicas that share one copy, or 0 for all "
           "(default graph.shard_size, or else 0)">,
    Option<"ownStatistics", "own-statistics", "bool", "false",
           "Batch norm measures each rank's rows alone, unless it is marked "
           "graph.synchronized">,
    Option<"sequenceParallel", "sequence-parallel", "bool", "false",
           "Split the tokens between tensor-parallel layers over their axes">,
    Option<"withinRanks", "within-ranks", "bool", "false",
           "Split each of the module's ranks into the given count of devices">,
    Option<"ifNeeded", "if-needed", "bool", "false",
           "Skip a module with no device count, or with collectives and no "
           "annotations; graph.devices then goes before the option devices">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_PARTITION_PASSES_TD
