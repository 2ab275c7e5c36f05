// The passes that turn graph ops into calls of the runtime.

#ifndef GRAPH_CONVERSION_GRAPHTORUNTIME_PASSES_H
#define GRAPH_CONVERSION_GRAPHTORUNTIME_PASSES_H

#include "graph/Support/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Conversion/GraphToRuntime/Passes.h.inc"

/// Tells the graph ops their routines, and lets upstream's --one-shot-bufferize
/// turn `graph_rt.call` into a call of `graphCpuCall`.
void registerRuntimeModels(DialectRegistry &registry);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTORUNTIME_PASSES_H
