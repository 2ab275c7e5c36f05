// Writes the repetitions of a plan into the IR.

#ifndef GRAPH_LIB_TRANSFORMS_RECOMPUTE_REPEATER_H
#define GRAPH_LIB_TRANSFORMS_RECOMPUTE_REPEATER_H

#include "Eviction.h"

namespace mlir::graph {

/// The ops of a cell and of its closure must stand in one block meanwhile. Ops
/// that nothing reads any more stay.
void repeatLaunches(const LaunchList &list, const EvictionPlan &plan);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_RECOMPUTE_REPEATER_H
