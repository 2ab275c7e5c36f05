// The passes that make micro-batches, and open the first and the last.

#ifndef GRAPH_TRANSFORMS_MICROBATCHES_PASSES_H
#define GRAPH_TRANSFORMS_MICROBATCHES_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/MicroBatches/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_MICROBATCHES_PASSES_H
