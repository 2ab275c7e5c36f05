// Checks that the functions' stages can be obeyed.

#ifndef GRAPH_TRANSFORMS_STEPPARALLEL_STAGES_H
#define GRAPH_TRANSFORMS_STEPPARALLEL_STAGES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// A function runs on its caller's ranks, so it cannot have another stage.
LogicalResult checkStagesOfFunctions(ModuleOp module, int64_t stages);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_STEPPARALLEL_STAGES_H
