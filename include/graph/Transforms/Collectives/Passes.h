// Passes that rewrite the collectives of a partitioned program.

#ifndef GRAPH_TRANSFORMS_COLLECTIVES_PASSES_H
#define GRAPH_TRANSFORMS_COLLECTIVES_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Collectives/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_COLLECTIVES_PASSES_H
