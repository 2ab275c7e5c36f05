// The pass that turns recurrences into loops.

#ifndef GRAPH_CONVERSION_RECURRENCES_PASSES_H
#define GRAPH_CONVERSION_RECURRENCES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "graph/Conversion/Recurrences/Passes.h.inc"

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_RECURRENCES_PASSES_H
