// How the ranks share an argument or a result of a partitioned function.

#ifndef GRAPH_DIALECT_EDGELAYOUT_H
#define GRAPH_DIALECT_EDGELAYOUT_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::graph {
namespace marks {

/// On a function's argument or result, whose type is then one rank's block:
/// `{mesh = array<i64: 4, 2>, dims = [[0], [], [1]], first_rank = 8}`.
constexpr StringLiteral layout = "graph.layout";

} // namespace marks

struct EdgeLayout {
  /// The ranks from `firstRank` on fill it in row-major order.
  SmallVector<int64_t> mesh;
  /// For each dimension, the mesh axes that split it, major first.
  SmallVector<SmallVector<int64_t, 2>> dims;
  int64_t firstRank = 0;
  /// For each dimension, how far the blocks reach past the tensor's end; or
  /// empty. An argument may hold anything there, and a result holds zeros.
  SmallVector<int64_t> padding;

  /// All ranks split dimension `dim` of a tensor that has `numDims`.
  static EdgeLayout along(int64_t dim, int64_t numDims, int64_t ranks) {
    EdgeLayout layout{{ranks}};
    layout.dims.resize(numDims);
    layout.dims[dim] = {0};
    return layout;
  }
  /// Reads and checks the mark of an argument or a result of `function`, which
  /// must have one.
  static FailureOr<EdgeLayout> ofArgument(FunctionOpInterface function,
                                          unsigned index);
  static FailureOr<EdgeLayout> ofResult(FunctionOpInterface function,
                                        unsigned index);
  DictionaryAttr toAttribute(MLIRContext *context) const;

  int64_t getMeshSize() const;
  bool covers(int64_t rank) const {
    return rank >= firstRank && rank < firstRank + getMeshSize();
  }
  /// The number of blocks along a dimension.
  int64_t getParts(unsigned dim) const;
  int64_t getPadding(unsigned dim) const {
    return padding.empty() ? 0 : padding[dim];
  }
  /// Which of the blocks a covered rank holds.
  int64_t getBlock(unsigned dim, int64_t rank) const;
  /// Whether a covered rank is the lowest of those that hold its block.
  bool isFirstReplica(int64_t rank) const;
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_EDGELAYOUT_H
