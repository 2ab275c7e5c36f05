// The interface by which ops give their linalg form.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_LOWERINGINTERFACE_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_LOWERINGINTERFACE_H

#include "graph/Conversion/GraphToLinalg/Emitter.h"

#include "graph/Conversion/GraphToLinalg/LoweringInterface.h.inc"

namespace mlir::graph {

/// Gives it to the graph dialect's ops.
void registerLinalgLowerings(DialectRegistry &registry);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_LOWERINGINTERFACE_H
