// Gives each tensor a buffer.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_BUFFERIZE_H
#define GRAPH_LIB_CODEGEN_BUFFERS_BUFFERIZE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

struct BufferizeOptions {
  /// Whether an elementwise kernel may write over an input that dies in it,
  /// and a function over an argument that dies in its calls.
  bool reuseInputs;
  /// Whether a scatter needs more tasks than it has lines, as on a GPU.
  bool sharesScatters;
  /// The category of the remarks.
  StringRef passName;
};

/// Rewrites functions of kernels, library calls, calls, scf.if and scf.for to
/// work on memrefs. Tensor results become trailing arguments, or update one;
/// every other buffer is a memref.alloc that nothing frees yet.
LogicalResult bufferize(ModuleOp module, const BufferizeOptions &options);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_BUFFERIZE_H
