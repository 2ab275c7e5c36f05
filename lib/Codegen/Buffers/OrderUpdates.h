// Lets kernels write a function's updates in place, once nothing can fail.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_ORDERUPDATES_H
#define GRAPH_LIB_CODEGEN_BUFFERS_ORDERUPDATES_H

#include "graph/Support/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

void orderUpdates(ModuleOp module, Target target, StringRef passName);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_ORDERUPDATES_H
