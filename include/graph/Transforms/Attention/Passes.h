// The pass that simplifies attention's masks and heads.

#ifndef GRAPH_TRANSFORMS_ATTENTION_PASSES_H
#define GRAPH_TRANSFORMS_ATTENTION_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Attention/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_ATTENTION_PASSES_H
