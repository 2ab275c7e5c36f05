// Every pass that rewrites the graph dialect, and the default pipeline of them.

#ifndef GRAPH_TRANSFORMS_PASSES_H
#define GRAPH_TRANSFORMS_PASSES_H

#include "graph/Transforms/Accumulation/Passes.h"
#include "graph/Transforms/Attention/Passes.h"
#include "graph/Transforms/Collectives/Passes.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/Concats/Passes.h"
#include "graph/Transforms/DynamicShapes/Passes.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "graph/Transforms/Layout/Passes.h"
#include "graph/Transforms/Losses/Passes.h"
#include "graph/Transforms/MicroBatches/Passes.h"
#include "graph/Transforms/Optimizer/Passes.h"
#include "graph/Transforms/Overlap/Passes.h"
#include "graph/Transforms/Partition/Passes.h"
#include "graph/Transforms/Pipeline/Passes.h"
#include "graph/Transforms/Recompute/Passes.h"

namespace mlir::graph {

/// Adds the passes of --graph-optimize to a pipeline on modules.
void buildOptimizePipeline(OpPassManager &passes);
void registerOptimizePipeline();

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_PASSES_H
