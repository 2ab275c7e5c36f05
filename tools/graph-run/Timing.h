// What --trace, --profile, --simulate and --measure-machine do.

#ifndef GRAPH_RUN_TIMING_H
#define GRAPH_RUN_TIMING_H

#include "Options.h"
#include "Runner.h"

namespace mlir::graph {

/// Gives whichever of the trace, the profile and the machine are asked for.
FailureOr<Run> runTraced(ModuleOp module, const Options &options);
LogicalResult measureWithoutProgram(MLIRContext &context,
                                    const Options &options);
LogicalResult simulateAndPrint(ModuleOp module, const Options &options);

} // namespace mlir::graph

#endif // GRAPH_RUN_TIMING_H
