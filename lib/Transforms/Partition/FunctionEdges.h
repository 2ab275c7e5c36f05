// The layouts of the public functions' arguments and results, and the batch.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_FUNCTIONEDGES_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_FUNCTIONEDGES_H

#include "Annotations.h"
#include "Partitioner.h"
#include "Propagation.h"
#include "graph/Dialect/EdgeLayout.h"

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
  /// Its layout among the outer ranks.
  std::optional<EdgeLayout> outer;
};

class FunctionEdges {
public:
  FunctionEdges(ShardingGraph &graph, const PartitionOptions &options)
      : graph(graph), options(options) {}

  /// Reads the marks. Where `splitsBatch`, the batch will take the axes that
  /// they leave unused.
  LogicalResult read(const AnnotationReader &reader, bool splitsBatch);
  /// Pads what the layouts, or the batch's axes, do not divide.
  void pad();
  /// Checks the layouts against the divisors, and gives them to the slots.
  LogicalResult install();
  void splitBatch(Propagation &propagation);
  void warnOfRepeats() const;
  /// Turns the slots' wishes into blocks, which is all that a caller can pass.
  void settle();
  /// Replaces the user's marks by `graph.layout`.
  LogicalResult mark() const;

  /// A function's arguments, and then its results.
  ArrayRef<FunctionEdge> getAll() const { return edges; }

private:
  LogicalResult add(const AnnotationReader &reader,
                    FunctionOpInterface function, unsigned index,
                    bool isResult);
  MeshAxes fitToPieces(const Slot &slot, ArrayRef<MeshAxis> axes) const;
  bool usesBatchAxes(const TensorLayout &layout) const;
  void followArguments();
  FailureOr<Attribute> createMark(const FunctionEdge &edge, Stage stage) const;
  void assumeBatchDivides();
  SmallVector<const Node *> listMicroBatchSlices(const Slot &batch) const;
  void padBatch();
  /// Both give the number of parts that the batch has got.
  int64_t splitMarkedBatch(Propagation &propagation);
  int64_t splitUnmarkedBatch(Propagation &propagation);

  ShardingGraph &graph;
  const PartitionOptions &options;
  SmallVector<FunctionEdge, 0> edges;
  MeshAxes batchAxes;
  int64_t batchParts = 1;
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
