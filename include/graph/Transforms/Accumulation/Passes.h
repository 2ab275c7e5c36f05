// The passes that accumulate gradients in place.

#ifndef GRAPH_TRANSFORMS_ACCUMULATION_PASSES_H
#define GRAPH_TRANSFORMS_ACCUMULATION_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Accumulation/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_ACCUMULATION_PASSES_H
