// Splits the sides of an image under a sliding window.

#ifndef GRAPH_LIB_DIALECT_SHARDING_HALOS_H
#define GRAPH_LIB_DIALECT_SHARDING_HALOS_H

#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Dialect/Window.h"

namespace mlir::graph {

/// A side can be split if it is static and a stride times the result's. A rank
/// then borrows from its neighbours what its windows reach, its halo.
struct Halos {
  void addFactors(ShardingRule &rule) const;
  /// Gives the op's image its halos, or hands those of a gradient back. Past
  /// the image's ends a halo holds `filling`.
  void exchange(Operation *op, LocalOp &local, double filling = 0) const;

  int64_t getDim(size_t side) const {
    return static_cast<int64_t>(side) + (window.format.ends_with("C") ? 1 : 2);
  }
  /// Its sizes before and after a block.
  std::pair<int64_t, int64_t> getHalo(size_t side) const;

  Window window;
  /// For each side; dynamic if the filter is.
  SmallVector<int64_t, 3> taps;
  /// The rule's tensors that have the forward op's shapes of image and result.
  SmallVector<unsigned, 2> images, outputs;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_DIALECT_SHARDING_HALOS_H
