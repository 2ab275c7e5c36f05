// The pass that partitions a program among ranks.

#ifndef GRAPH_TRANSFORMS_PARTITION_PASSES_H
#define GRAPH_TRANSFORMS_PARTITION_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/Partition/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_PARTITION_PASSES_H
