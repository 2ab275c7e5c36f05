// The pass that trades memory for computing values again.

#ifndef GRAPH_TRANSFORMS_RECOMPUTE_PASSES_H
#define GRAPH_TRANSFORMS_RECOMPUTE_PASSES_H

#include "graph/Analysis/Machine.h"
#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Recompute/Passes.h.inc"

/// What --recompute does to a module without phases. Returns the cost model's
/// peak afterwards, which is past a limit that cannot be met.
int64_t recomputeWithin(ModuleOp module, int64_t limit, const Machine &machine);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_RECOMPUTE_PASSES_H
