// Computes the new values of a parameter and its state in one kernel.

#ifndef GRAPH_LIB_CODEGEN_FUSION_MERGEUPDATES_H
#define GRAPH_LIB_CODEGEN_FUSION_MERGEUPDATES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::graph {

void mergeUpdates(func::FuncOp function);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_FUSION_MERGEUPDATES_H
