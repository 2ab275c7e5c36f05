// Gives every slot a layout, and every node a split.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_PROPAGATION_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_PROPAGATION_H

#include "Worklist.h"

namespace mlir::graph {

/// Spreads splits along the factors that tensors share, forwards and backwards.
/// A slot's layout only ever gains axes, so the process ends. Until `settle`
/// the layouts are wishes: correctness never depends on them.
class Propagation {
public:
  explicit Propagation(ShardingGraph &graph) : graph(graph), worklist(graph) {}

  /// Spreads all the layouts and pinned splits that the graph holds.
  void spreadAll();
  /// Offers axes to a slot's dimension, or a node's factor, and spreads them.
  void offer(Slot &slot, unsigned dim, ArrayRef<MeshAxis> axes);
  void offer(Node &node, unsigned factor, ArrayRef<MeshAxis> axes);

  /// Fixes each node's split; `Node::split` is up to date afterwards.
  void chooseSplits();
  /// Fills `Node::layouts`, and makes each computed slot's layout the one that
  /// its op gives.
  void settle();

private:
  void chooseSplit(Node &node) const;
  void extendSlots(const Node &node);
  void extend(Slot &slot, unsigned dim, ArrayRef<MeshAxis> axes);
  void spread();

  ShardingGraph &graph;
  Worklist worklist;
};

/// Once the splits are chosen, gives what lies between tensor-parallel layers
/// their axes.
void splitSequences(ShardingGraph &graph, Propagation &propagation);

/// Has a closure read only the first of equal captures, which is gathered once.
void mergeRepeatedCaptures(ModuleOp module);

/// Decides which values stay partial sums, in slots and in `Node::layouts`.
void propagatePartialSums(ShardingGraph &graph);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_PROPAGATION_H
