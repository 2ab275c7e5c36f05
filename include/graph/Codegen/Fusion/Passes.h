// The passes that form kernels on tensors, for every target.

#ifndef GRAPH_CODEGEN_FUSION_PASSES_H
#define GRAPH_CODEGEN_FUSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Codegen/Fusion/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_FUSION_PASSES_H
