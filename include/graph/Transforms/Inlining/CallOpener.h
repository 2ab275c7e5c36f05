// Inlines chosen calls and applications, and removes their plumbing.

#ifndef GRAPH_TRANSFORMS_INLINING_CALLOPENER_H
#define GRAPH_TRANSFORMS_INLINING_CALLOPENER_H

#include "graph/Analysis/ClosureTargets.h"
#include "graph/Transforms/GrowthBudget.h"

namespace mlir::graph {

/// Why the body of `callee` cannot take the place of a call in `caller`, or
/// nothing if it can.
std::optional<StringRef> findObstacleToOpening(FunctionOpInterface callee,
                                               FunctionOpInterface caller,
                                               const FunctionGraph &functions);

/// Inlines the calls and applications in `chosen`, and any call that this
/// exposes and that makes the closure of a chosen application. Other lazy calls
/// and applications that it exposes are marked `keep_closed`. Afterwards
/// `targets` describes the new function. It stops early, with the function
/// valid, if it exhausts `growth`.
void openCalls(FunctionOpInterface function, DenseSet<Operation *> chosen,
               const FunctionGraph &functions, ClosureTargets &targets,
               GrowthBudget &growth);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_INLINING_CALLOPENER_H
