// The pass that checks the order and the buffers of a program.

#ifndef GRAPH_VERIFIER_PASSES_H
#define GRAPH_VERIFIER_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Verifier/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_VERIFIER_PASSES_H
