// Lets the targets run the tensor dialect's pads and slices.

#ifndef GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_MOVES_H
#define GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_MOVES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Replaces those with constant positions by graph ops, which have kernels.
void raiseMoves(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_MOVES_H
