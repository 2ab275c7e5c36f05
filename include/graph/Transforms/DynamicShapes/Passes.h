// The passes that add and remove the phases of dynamic kernels.

#ifndef GRAPH_TRANSFORMS_DYNAMICSHAPES_PASSES_H
#define GRAPH_TRANSFORMS_DYNAMICSHAPES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Transforms/DynamicShapes/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_DYNAMICSHAPES_PASSES_H
