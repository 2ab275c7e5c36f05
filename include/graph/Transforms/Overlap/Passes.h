// The passes that schedule communication and simulate the result.

#ifndef GRAPH_TRANSFORMS_OVERLAP_PASSES_H
#define GRAPH_TRANSFORMS_OVERLAP_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Overlap/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_OVERLAP_PASSES_H
