// The passes that keep the logits of a whole batch from existing.

#ifndef GRAPH_TRANSFORMS_LOSSES_PASSES_H
#define GRAPH_TRANSFORMS_LOSSES_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Losses/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_LOSSES_PASSES_H
