// The passes that expand composites and bind Python primitives.

#ifndef GRAPH_TRANSFORMS_COMPOSITES_PASSES_H
#define GRAPH_TRANSFORMS_COMPOSITES_PASSES_H

#include "graph/Support/Target.h"
#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Composites/Passes.h.inc"

/// Inlines each composite that none of the targets has a kernel for.
std::unique_ptr<Pass> createInlineComposites(ArrayRef<Target> targets);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_COMPOSITES_PASSES_H
