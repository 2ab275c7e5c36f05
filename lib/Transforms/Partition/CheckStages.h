// Checks that the functions' stages can be obeyed.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_CHECKSTAGES_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_CHECKSTAGES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// A function runs on its caller's ranks, so it cannot have another stage.
LogicalResult checkStagesOfFunctions(ModuleOp module, int64_t stages);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_CHECKSTAGES_H
