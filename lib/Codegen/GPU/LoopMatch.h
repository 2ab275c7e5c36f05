// Finds how one kernel could run within the loops of another.

#ifndef GRAPH_LIB_CODEGEN_GPU_LOOPMATCH_H
#define GRAPH_LIB_CODEGEN_GPU_LOOPMATCH_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::graph {

struct LoopMatch {
  /// The guest's loops must be the host's, or just its parallel ones. The
  /// tensors that both touch tell which is which, and prove the sizes equal. If
  /// one reads the other's result, it must read it where it is made.
  static std::optional<LoopMatch> find(linalg::GenericOp host,
                                       linalg::GenericOp guest);

  /// From the host's loops to the guest's. A loop of one iteration is 0.
  AffineMap toGuest;
  bool coversAllLoops = false;
};

/// An operand's indexing map, with 0 for each loop of one iteration.
AffineMap getPlainMap(linalg::GenericOp kernel, OpOperand &operand);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_LOOPMATCH_H
