// Hands the prims that are bound to Python to the runtime.

#ifndef GRAPH_CONVERSION_GRAPHTORUNTIME_PYTHONCALLS_H
#define GRAPH_CONVERSION_GRAPHTORUNTIME_PYTHONCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Replaces every prim by a graph_rt.call. An unbound one is an error.
LogicalResult createPythonCalls(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTORUNTIME_PYTHONCALLS_H
