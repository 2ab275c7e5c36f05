// The passes that give tensors buffers, and buffers places.

#ifndef GRAPH_CODEGEN_BUFFERS_PASSES_H
#define GRAPH_CODEGEN_BUFFERS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Codegen/Buffers/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_BUFFERS_PASSES_H
