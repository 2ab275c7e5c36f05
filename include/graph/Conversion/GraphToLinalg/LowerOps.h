// Replaces a module's graph ops by linalg.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_LOWEROPS_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_LOWEROPS_H

#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Closures must have been converted. Leaves the ordered updates of
/// Indexing.h, and fails on any other op that has no linalg form.
LogicalResult lowerOpsToLinalg(ModuleOp module, ShapeTable &shapes,
                               ReductionStyle style);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_LOWEROPS_H
