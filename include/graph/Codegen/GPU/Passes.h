// The passes that prepare kernels and calls for a GPU.

#ifndef GRAPH_CODEGEN_GPU_PASSES_H
#define GRAPH_CODEGEN_GPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Codegen/GPU/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_GPU_PASSES_H
