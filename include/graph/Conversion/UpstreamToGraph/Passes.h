// The pass that raises linalg and tosa.

#ifndef GRAPH_CONVERSION_UPSTREAMTOGRAPH_PASSES_H
#define GRAPH_CONVERSION_UPSTREAMTOGRAPH_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Conversion/UpstreamToGraph/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_UPSTREAMTOGRAPH_PASSES_H
