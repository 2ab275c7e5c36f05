// A linalg.generic on buffers as loops and strides.

#ifndef GRAPH_CODEGEN_KERNELS_LOOPNEST_H
#define GRAPH_CODEGEN_KERNELS_LOOPNEST_H

#include "graph/Codegen/Kernels/Buffer.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::graph {

struct Loop {
  Product extent;
  bool isReduction;
  /// How many elements each operand advances in one iteration.
  SmallVector<Product> strides;
  /// The generic's dimension, if its body asks for this loop's index.
  std::optional<unsigned> indexedDim;
};

struct LoopNest {
  /// Outermost first. Loops of one iteration are gone, and neighbours that
  /// walk every operand as one loop would are merged.
  SmallVector<Loop> loops;
  /// Each operand's element in the first iteration.
  SmallVector<Product> offsets;

  static FailureOr<LoopNest> get(linalg::GenericOp kernel,
                                 const Buffers &buffers);
  /// The loop that a linalg.index of `dim` asks for, unless it is gone.
  std::optional<unsigned> findIndexed(unsigned dim) const {
    for (auto [number, loop] : llvm::enumerate(loops))
      if (loop.indexedDim == dim)
        return number;
    return std::nullopt;
  }
};

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_KERNELS_LOOPNEST_H
