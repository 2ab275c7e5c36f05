// Places buffers with known lifetimes in one range of bytes.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_PACKING_H
#define GRAPH_LIB_CODEGEN_BUFFERS_PACKING_H

#include "mlir/Support/LLVM.h"

namespace mlir::graph {

struct Placement {
  int64_t bytes;
  /// The buffer is alive from `start` to `end`, both included.
  int64_t start, end;
  /// Of a callee's frame: what is beyond the most bytes alive in the callee.
  int64_t idleBytes = 0;
  int64_t offset = 0;
};

struct Packing {
  /// What the buffers span.
  int64_t bytes;
  /// The most that are alive at once, without padding and idle bytes.
  int64_t aliveBytes;
};

/// Sets the offsets. The buffers must be in the order of their starts. Takes
/// O(n log n) time.
Packing pack(MutableArrayRef<Placement> buffers);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_PACKING_H
