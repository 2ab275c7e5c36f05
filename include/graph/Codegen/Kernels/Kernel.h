// The function that computes one linalg.generic, and how to launch it.

#ifndef GRAPH_CODEGEN_KERNELS_KERNEL_H
#define GRAPH_CODEGEN_KERNELS_KERNEL_H

#include "graph/Codegen/Kernels/LoopNest.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::graph {

struct Kernel {
  /// Starts the function, with the builder in it. Returns the function's own
  /// value for each buffer and scalar from outside.
  IRMapping declare(linalg::GenericOp op, ImplicitLocOpBuilder &builder);
  /// Gives the function its type, once it has all its arguments.
  void seal();

  /// Takes the buffers as pointers, then the scalars and the numbers as i64,
  /// and last what tells it its tasks.
  OwningOpRef<func::FuncOp> function;
  SetVector<Value> buffers;
  SmallVector<Value> scalars;
  SmallVector<Product> numbers;
  /// The count of tasks is this, times the count of pieces of each cut: a
  /// length, and that of a piece.
  Product tasks;
  SmallVector<std::pair<Product, int64_t>> cuts;
  /// On the host: the iterations of all tasks, weighted by the body's loops.
  Product work;
  /// On a GPU: what a block needs.
  int64_t sharedBytes = 0;
  /// Whether an output may be one of the inputs, under another address's name.
  /// Each iteration then writes only what no other reads.
  bool updatesInPlace = false;
};

/// The argument whose memory the caller may give to this buffer, which is that
/// of a result; otherwise the buffer itself.
Value getPossibleAlias(Value buffer);

/// Kernels that need as much shared memory declare it together.
inline std::string getSharedSymbol(int64_t bytes) {
  return "shared" + std::to_string(bytes);
}

/// How many pieces a length makes, as i64.
Value countPieces(ImplicitLocOpBuilder &builder, Value length, int64_t piece);

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_KERNELS_KERNEL_H
