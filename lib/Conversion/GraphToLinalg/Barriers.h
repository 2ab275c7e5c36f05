// Lowers the barriers in front of what a program's source computes again.

#ifndef GRAPH_LIB_CONVERSION_GRAPHTOLINALG_BARRIERS_H
#define GRAPH_LIB_CONVERSION_GRAPHTOLINALG_BARRIERS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// For our own targets, whose later stages neither merge nor hoist kernels.
/// Returns whether there were any.
bool eraseBarriers(ModuleOp module);

/// Upstream has no barrier, but no pass sees through a `no_inline` identity.
void lowerBarriersToCalls(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_GRAPHTOLINALG_BARRIERS_H
