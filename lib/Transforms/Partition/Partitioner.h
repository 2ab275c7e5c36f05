// Partitions a module, from its annotations to one program for every rank.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_PARTITIONER_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_PARTITIONER_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

struct OptimizerSharding {
  /// In bytes, of what one rank would hold.
  int64_t threshold;
  /// The replicas that share one copy; 0 for all.
  int64_t size;
};

struct PartitionOptions {
  /// Each of the `stages` has `devices` ranks.
  int64_t devices, stages;
  bool fullBatch;
  std::optional<OptimizerSharding> sharding;
  bool ownStatistics = false, sequenceParallel = false;
  /// The ranks that the module is written for, each of which is to be split.
  std::optional<int64_t> outerRanks;
};

/// `expand` inlines the composites, but for those with the names that it is
/// given, once their annotations have been read.
LogicalResult
partition(ModuleOp module, const PartitionOptions &options,
          function_ref<LogicalResult(ArrayRef<std::string>)> expand);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_PARTITIONER_H
