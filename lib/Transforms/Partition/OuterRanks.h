// A module that is written for ranks already, each of which becomes several.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_OUTERRANKS_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_OUTERRANKS_H

#include "graph/Dialect/EdgeLayout.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Outer rank r becomes the `inner` ranks from `r * inner` on. Each of those
/// meets its own counterparts in the module's collectives.
void renumberOuterRanks(ModuleOp module, int64_t inner);

/// The layout of a tensor whose blocks under `outer` are split by `inner`.
/// Nothing if a dimension's padding would not lie at its end.
std::optional<EdgeLayout> nestLayouts(EdgeLayout outer,
                                      const EdgeLayout &inner);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_OUTERRANKS_H
