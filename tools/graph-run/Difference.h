// Measures how far two tensors are apart.

#ifndef GRAPH_RUN_DIFFERENCE_H
#define GRAPH_RUN_DIFFERENCE_H

#include "graph/Execution/HostTensor.h"

namespace mlir::graph {

struct Difference {
  /// The tensors have one shape, and both hold floats or neither does.
  Difference(const HostTensor &from, const HostTensor &to);

  /// 0 between equal tensors, even if they are zero.
  double getRelative() const {
    return distance == 0 ? 0 : static_cast<double>(distance / size);
  }

  /// The L2 norms of `to - from` and of `from`, where both are finite. The
  /// type's range holds the square of any double.
  long double distance = 0, size = 0;
  /// The first element that differs, and the first that does so by a NaN or an
  /// infinity.
  std::optional<int64_t> first, firstNotFinite;
  /// The elements that are NaN, or the same infinity, in both.
  int64_t notFinite = 0;
};

} // namespace mlir::graph

#endif // GRAPH_RUN_DIFFERENCE_H
