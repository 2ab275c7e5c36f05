// An input or output of a partitioned program: its whole tensor and its blocks.

#ifndef GRAPH_LIB_EXECUTION_EDGE_H
#define GRAPH_LIB_EXECUTION_EDGE_H

#include "graph/Dialect/EdgeLayout.h"
#include "graph_runtime.h"
#include "llvm/Support/Error.h"

namespace mlir::graph {

class Edge {
public:
  /// Without a layout, each of the job's ranks holds the whole tensor.
  Edge(GraphTensorType block, std::optional<EdgeLayout> layout,
       int64_t jobSize);
  /// Each rank's block is one slice along a new first dimension.
  static Edge stack(GraphTensorType block, int64_t jobSize);

  GraphTensorType getWholeType() const;
  /// As the program has it.
  GraphTensorType getBlockType() const;
  const EdgeLayout &getLayout() const { return layout; }
  bool isDynamic() const {
    return llvm::is_contained(blockShape, GRAPH_DYNAMIC);
  }
  /// Whether the whole tensor takes this rank's block.
  bool isSource(int64_t rank) const {
    return layout.covers(rank) && layout.isFirstReplica(rank);
  }

  /// This edge with the sizes of a block, or of a whole tensor that `name`
  /// names. The members below need an edge with all its sizes.
  Edge fitBlock(ArrayRef<int64_t> shape) const;
  llvm::Expected<Edge> fitWhole(const Twine &name,
                                const GraphTensor &tensor) const;

  int64_t getBlockBytes() const { return getBytesFrom(0); }
  /// Where a covered rank's block lies in the whole tensor, if in one piece.
  std::optional<int64_t> getOffset(int64_t rank) const;
  void copyOut(const char *whole, int64_t rank, char *block) const;
  void copyIn(const char *block, int64_t rank, char *whole) const;

private:
  /// Calls `copy` with the offsets, in the whole tensor and in the block, of
  /// each run of bytes, and its length. A run is the dimensions from `runDim`
  /// on, without padding.
  void forEachRun(int64_t rank,
                  function_ref<void(int64_t, int64_t, int64_t)> copy) const;

  int64_t getBytesFrom(size_t dim) const;

  int32_t element;
  EdgeLayout layout;
  SmallVector<int64_t> blockShape, wholeShape;
  bool isStacked = false;
  size_t runDim = 0;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_EXECUTION_EDGE_H
