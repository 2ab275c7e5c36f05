// Hands ops to the library of a target.

#ifndef GRAPH_CONVERSION_GRAPHTORUNTIME_LIBRARYCALLS_H
#define GRAPH_CONVERSION_GRAPHTORUNTIME_LIBRARYCALLS_H

#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"
#include "graph/Support/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Replaces each op that the target's runtime has a routine for by a
/// `graph_rt.call` on tensors. An accumulator becomes its output, with beta 1.
void createLibraryCalls(ModuleOp module, ShapeTable &shapes, Target target);

/// The same for the CPU's convolutions and matmuls alone, with no init phase.
void createProductCalls(ModuleOp module, ShapeTable &shapes);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTORUNTIME_LIBRARYCALLS_H
