// The lowerings for each target.

#ifndef GRAPH_PIPELINES_PASSES_H
#define GRAPH_PIPELINES_PASSES_H

#include "graph/Support/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Pipelines/Passes.h.inc"

/// Adds the passes of --convert-graph-to-dnnl, -cudnn or -reference.
/// `reservesPlanned` goes to --graph-place-buffers.
void buildLoweringPipeline(OpPassManager &passes, Target target,
                           bool plansBuffers = true,
                           bool reservesPlanned = false);
void registerLoweringPipelines();

/// Verifying kernels takes a sixth as long as a whole lowering. So after this
/// call, which follows the last `addPass`, the manager verifies after every
/// pass except between two stages of a lowering.
void skipVerifierBetweenStages(PassManager &passes);

} // namespace mlir::graph

#endif // GRAPH_PIPELINES_PASSES_H
