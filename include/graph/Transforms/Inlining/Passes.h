// The pass that opens ordinary calls.

#ifndef GRAPH_TRANSFORMS_INLINING_PASSES_H
#define GRAPH_TRANSFORMS_INLINING_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Inlining/Passes.h.inc"

/// Holds upstream's --inline to the limit on growth that --graph-inline has.
void limitUpstreamInlining(PassManager &passes);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_INLINING_PASSES_H
