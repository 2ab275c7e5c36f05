// Pairs weights with their gradients, and shards both over their replicas.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_WEIGHTSHARDING_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_WEIGHTSHARDING_H

#include "FunctionEdges.h"
#include "Partitioner.h"

namespace mlir::graph {

/// Fills `Node::weight` and, with `sharding`, cuts the weights' layouts again.
/// All other layouts and the partial sums are final by now, so nothing changes
/// between a weight's gather and its gradient's reduction.
void settleWeights(ShardingGraph &graph, ArrayRef<FunctionEdge> edges,
                   int64_t devices, std::optional<OptimizerSharding> sharding);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_WEIGHTSHARDING_H
