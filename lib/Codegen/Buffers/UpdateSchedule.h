// Moves the kernels that update arguments to where they can run first.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_UPDATESCHEDULE_H
#define GRAPH_LIB_CODEGEN_BUFFERS_UPDATESCHEDULE_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {

/// Whether the op only names or views a tensor.
bool isFreeOfWork(Operation *op);
/// Of the op's operands, but for outputs and for the function's arguments.
int64_t countHeldBytes(Operation *op);

struct UpdateSchedule {
  /// The ops that may move. No other op but the terminator uses their results.
  DenseSet<Operation *> floating;
  /// Those of them that must not move up, as they would hold more memory.
  DenseSet<Operation *> anchored;
  /// The kernels that write in place, each with the other readers of what it
  /// overwrites. A floating reader precedes its writer already.
  DenseMap<Operation *, SmallVector<Operation *>> writers;
  /// The last op that can fail, or null.
  Operation *commit = nullptr;
  /// Whether kernels wait for others that can share their launch.
  bool gathersKernels = false;

  void apply(Block &block) const;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_UPDATESCHEDULE_H
