// Index arithmetic that ops and their lowerings share.

#ifndef GRAPH_DIALECT_GEOMETRY_H
#define GRAPH_DIALECT_GEOMETRY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::graph {

inline int64_t getChannelAxis(StringRef format, int64_t rank) {
  return format.ends_with("C") ? rank - 1 : 1;
}

/// An axis in [-rank, rank) as one in [0, rank).
inline int64_t normalizeAxis(int64_t axis, int64_t rank) {
  return axis < 0 ? axis + rank : axis;
}

/// The elements start, start + step, ... of one dimension; `size` of them.
struct SliceRange {
  int64_t start, step, size;

  /// Python's `slice(begin, end, step).indices(extent)`. `step` is not 0.
  static SliceRange get(int64_t begin, int64_t end, int64_t step,
                        int64_t extent);
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_GEOMETRY_H
