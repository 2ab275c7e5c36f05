// The passes that compute sizes on the host, and turn graph ops into linalg.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_PASSES_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_PASSES_H

#include "graph/Support/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Conversion/GraphToLinalg/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_PASSES_H
