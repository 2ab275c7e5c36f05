// Which dimensions go together in the composites that need no expanding.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_COMPOSITERULES_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_COMPOSITERULES_H

#include "graph/Dialect/Sharding/ShardingRule.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Returns false for an op that has no such rule.
bool addCompositeFactors(Operation *op, ShardingRule &rule);

/// The names of the module's composites that can be split as they are. For
/// that, a mean over labels is first spelled as a sum and a division.
SmallVector<std::string> prepareComposites(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_COMPOSITERULES_H
