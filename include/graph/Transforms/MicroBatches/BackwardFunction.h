// Makes a function of the backward ops of a lazy cell.

#ifndef GRAPH_TRANSFORMS_MICROBATCHES_BACKWARDFUNCTION_H
#define GRAPH_TRANSFORMS_MICROBATCHES_BACKWARDFUNCTION_H

#include "graph/Dialect/GraphOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::graph {

struct BackwardFunction {
  OwningOpRef<FuncOp> function;
  /// The cell's value for each argument.
  SmallVector<Value> captured;
};

/// Copies the ops of `cell` that are not `forward` into a function that gives
/// `results`. Constants and sizes are worked out again there, for which the
/// cell may get a few ops in front of its terminator. A size that one of the
/// `witnesses` has is read from that.
BackwardFunction outlineBackward(FuncOp cell,
                                 const DenseSet<Operation *> &forward,
                                 ValueRange results, ValueRange witnesses = {});

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_MICROBATCHES_BACKWARDFUNCTION_H
