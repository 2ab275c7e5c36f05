// The passes that cut a step into stages, and give each rank its program.

#ifndef GRAPH_TRANSFORMS_PIPELINE_PASSES_H
#define GRAPH_TRANSFORMS_PIPELINE_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Pipeline/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_PIPELINE_PASSES_H
