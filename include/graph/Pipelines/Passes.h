// The lowerings for each target.

#ifndef GRAPH_PIPELINES_PASSES_H
#define GRAPH_PIPELINES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Pipelines/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_PIPELINES_PASSES_H
