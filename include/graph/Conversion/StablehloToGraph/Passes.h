// The passes that import StableHLO, and what lets a host read its files.

#ifndef GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_H
#define GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_H

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Conversion/StablehloToGraph/Passes.h.inc"

/// Dialects named `stablehlo`, `chlo` and `sdy` that take any op in generic
/// form, for a host that lacks the real ones.
void registerStablehloStandIns(DialectRegistry &registry);

/// On each module that JAX writes, even one without an op of StableHLO.
constexpr StringLiteral partitionsMark = "mhlo.num_partitions";

/// Whether the op has that mark, or one inside it is of those dialects.
bool holdsStablehlo(Operation *root);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_H
