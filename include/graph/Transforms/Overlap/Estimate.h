// Lets another pass ask what the scheduler would make of a function.

#ifndef GRAPH_TRANSFORMS_OVERLAP_ESTIMATE_H
#define GRAPH_TRANSFORMS_OVERLAP_ESTIMATE_H

#include "graph/Analysis/Machine.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::graph {

/// Schedules an unlinked function of a module, without remarks, and gives its
/// simulated seconds. It changes the function, so pass it a scratch copy. Each
/// call simulates the whole module.
double estimateScheduledTime(FunctionOpInterface function,
                             const Machine &machine);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_OVERLAP_ESTIMATE_H
