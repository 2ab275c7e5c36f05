// The layouts of the public functions' arguments and results, and the batch.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_FUNCTIONEDGES_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_FUNCTIONEDGES_H

#include "Annotations.h"
#include "Propagation.h"

namespace mlir::graph {

struct FunctionEdge {
  FunctionOpInterface function;
  unsigned index;
  bool isResult;
  Slot *slot;
  bool isBatch = false;
  /// It is the batch or, as `FunctionEdges::settle` finds, split like it.
  bool isData = false;
  std::optional<Request> request;
};

class FunctionEdges {
public:
  /// `devices` is the size of a stage.
  FunctionEdges(ShardingGraph &graph, int64_t devices)
      : graph(graph), devices(devices) {}

  /// Reads the marks. Where `splitsBatch`, the batch will take the axes that
  /// they leave unused.
  LogicalResult read(const AnnotationReader &reader, bool splitsBatch);
  /// Checks the layouts against the divisors, and gives them to the slots.
  LogicalResult install();
  void splitBatch(Propagation &propagation);
  /// Turns the slots' wishes into blocks, which is all that a caller can pass.
  /// With `fullBatch` every rank gets all of the batch.
  void settle(bool fullBatch);
  /// Replaces the user's marks by `graph.layout`.
  void mark(int64_t stages) const;

  /// A function's arguments, and then its results.
  ArrayRef<FunctionEdge> getAll() const { return edges; }

private:
  LogicalResult add(const AnnotationReader &reader,
                    FunctionOpInterface function, unsigned index,
                    bool isResult);
  MeshAxes fitToPieces(const Slot &slot, ArrayRef<MeshAxis> axes) const;
  bool usesBatchAxes(const TensorLayout &layout) const;
  void assumeBatchDivides();
  /// Both give the number of parts that the batch has got.
  int64_t splitMarkedBatch(Propagation &propagation);
  int64_t splitUnmarkedBatch(Propagation &propagation);

  ShardingGraph &graph;
  int64_t devices;
  SmallVector<FunctionEdge, 0> edges;
  MeshAxes batchAxes;
};

/// The dimensions, each of a slot, that are as long as the first dynamic batch
/// of a matmul or the like. Where there is no such op, dimension 0 of the first
/// argument that is dynamic there stands in.
DenseSet<std::pair<const Slot *, unsigned>>
findDynamicBatch(const ShardingGraph &graph, ArrayRef<FunctionEdge> edges);

/// The name that the importer gave an argument, or "".
StringRef getArgumentName(BlockArgument argument);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_FUNCTIONEDGES_H
