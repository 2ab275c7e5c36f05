// Looks through the ops with which linalg prepares a convolution's operands.

#ifndef GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_SOURCES_H
#define GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_SOURCES_H

#include "mlir/IR/Value.h"

namespace mlir::graph {

/// A tensor with zeros around and between the elements of `source`.
struct Spread {
  /// Only `axes` may have zeros. Any tensor is a spread of itself.
  static Spread find(Value tensor, ArrayRef<int64_t> axes);

  Value source;
  /// For each dimension, where the first element lands, and the others' pitch.
  SmallVector<int64_t> offsets, steps;
};

/// A tensor whose dimension i is dimension dims[i] of `source`, maybe reversed.
struct Rearranged {
  static Rearranged find(Value tensor);

  Value source;
  SmallVector<int64_t> dims;
  SmallVector<bool> isReversed;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_SOURCES_H
