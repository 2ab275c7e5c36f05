// Replaces a module's graph ops by linalg.

#ifndef GRAPH_LIB_CONVERSION_LINALG_LOWEROPS_H
#define GRAPH_LIB_CONVERSION_LINALG_LOWEROPS_H

#include "Emitter.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Erases the ops whose results nothing needs, in one sweep.
void eraseDeadOps(Operation *root);

/// Closures must have been converted. Leaves the ordered updates of
/// Indexing.h, and fails on any other op that has no linalg form.
LogicalResult lowerOpsToLinalg(ModuleOp module, ShapeTable &shapes,
                               ReductionStyle style);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_LINALG_LOWEROPS_H
