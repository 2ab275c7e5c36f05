// Passes that rewrite the collectives of a partitioned program.

#ifndef GRAPH_TRANSFORMS_COLLECTIVES_PASSES_H
#define GRAPH_TRANSFORMS_COLLECTIVES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Collectives/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_COLLECTIVES_PASSES_H
