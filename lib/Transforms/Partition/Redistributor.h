// Writes the ops that change a value's layout.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_REDISTRIBUTOR_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_REDISTRIBUTOR_H

#include "ShardingGraph.h"
#include "graph/Analysis/Redistribution/Redistribution.h"

namespace mlir::graph {

class Redistributor {
public:
  /// Each of the stages has `devices` ranks, and groups of its own.
  Redistributor(int64_t devices, int64_t stages)
      : planner(devices), stages(stages) {}

  /// `x` is a slice under `from` of a tensor with these extents.
  Value convert(ImplicitLocOpBuilder &builder, Value x, Extents extents,
                const TensorLayout &from, const TensorLayout &to);
  /// The same across a reshape between static shapes; `to` is not partial.
  Value reshape(ImplicitLocOpBuilder &builder, Value x,
                const Extents &fromShape, const TensorLayout &from,
                const Extents &toShape, const TensorLayout &to);

  /// As `convert`, from a weight's shards and to a gradient's. These take one
  /// collective, however many dimensions the replicas split.
  Value gatherShards(ImplicitLocOpBuilder &builder, Value x,
                     const TensorLayout &from, const TensorLayout &to);
  Value scatterShards(ImplicitLocOpBuilder &builder, Value x,
                      const Extents &extents, const TensorLayout &from,
                      const TensorLayout &to);

  Value allReduce(ImplicitLocOpBuilder &builder, Value x,
                  ArrayRef<MeshAxis> axes, StringRef reduction);
  /// A row for each set of ranks that differ only along `axes`.
  DenseIntElementsAttr getGroups(MLIRContext *context,
                                 ArrayRef<MeshAxis> axes) {
    return getAttr(context, *planner.getGroups(axes));
  }
  static Value getPosition(ImplicitLocOpBuilder &builder,
                           ArrayRef<MeshAxis> axes);

private:
  Value write(ImplicitLocOpBuilder &builder, Value x,
              const RedistributionStep &step);
  DenseIntElementsAttr getAttr(MLIRContext *context, const RankGroups &groups);

  RedistributionPlanner planner;
  int64_t stages;
  /// The planner keeps the keys alive.
  DenseMap<const RankGroups *, DenseIntElementsAttr> attributes;
};

/// Gives every value its local type, redistributes operands, and localizes ops.
void rewriteForOneRank(ShardingGraph &graph, Redistributor &redistributor,
                       bool ownStatistics);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_REDISTRIBUTOR_H
