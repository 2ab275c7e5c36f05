// Hands the collective ops to the runtime.

#ifndef GRAPH_CONVERSION_GRAPHTORUNTIME_COLLECTIVECALLS_H
#define GRAPH_CONVERSION_GRAPHTORUNTIME_COLLECTIVECALLS_H

#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Replaces each collective, `rank` and `local_slice` by a `graph_rt.call` of
/// the routine of its name, which every target has.
LogicalResult createCollectiveCalls(ModuleOp module, ShapeTable &shapes);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTORUNTIME_COLLECTIVECALLS_H
