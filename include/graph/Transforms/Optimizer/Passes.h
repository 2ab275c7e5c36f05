// The passes that make the optimizer a part of a step, and shard its weights.

#ifndef GRAPH_TRANSFORMS_OPTIMIZER_PASSES_H
#define GRAPH_TRANSFORMS_OPTIMIZER_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Optimizer/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_OPTIMIZER_PASSES_H
