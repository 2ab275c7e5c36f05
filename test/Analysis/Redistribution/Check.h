// The checks of the layout algorithms' unit tests.

#ifndef GRAPH_TEST_PARALLEL_CHECK_H
#define GRAPH_TEST_PARALLEL_CHECK_H

#include "graph/Analysis/Redistribution/Redistribution.h"
#include "llvm/ADT/Twine.h"

namespace mlir::graph {

/// Ends the process with a message unless the condition holds.
void expect(bool condition, const Twine &what);

struct Distributed {
  Extents shape;
  TensorLayout layout;
};

/// Plans the change and runs it on simulated ranks. Each must end with exactly
/// its slice, and the plan's peak and traffic must be those that were seen.
const RedistributionPlan &checkPlan(RedistributionPlanner &planner,
                                    const Distributed &from,
                                    const Distributed &to);

void testMeshes();
void testKnownPlans();
void testAllPairs();
void testRandomPairs();
void testReshapes();

} // namespace mlir::graph

#endif // GRAPH_TEST_PARALLEL_CHECK_H
