// What --profile measures and prints.

#ifndef GRAPH_RUN_PROFILING_H
#define GRAPH_RUN_PROFILING_H

#include "Calibration.h"
#include "graph/Support/Target.h"

namespace mlir::graph {

/// The bandwidth, and the peak for each of the types of factors.
FailureOr<Profile::Limits> measureLimits(MLIRContext &context, Target target,
                                         ArrayRef<std::string> elements,
                                         TracedRun run);

void printProfile(raw_ostream &os, const Profile &profile);

} // namespace mlir::graph

#endif // GRAPH_RUN_PROFILING_H
