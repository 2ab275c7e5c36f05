// The interface of the ops that are defined by simpler ops.

#ifndef GRAPH_DIALECT_COMPOSITES_COMPOSITE_H
#define GRAPH_DIALECT_COMPOSITES_COMPOSITE_H

#include "graph/Dialect/Composites/Spelling.h"
#include "mlir/IR/OpDefinition.h"

#include "graph/Dialect/Composites/CompositeInterface.h.inc"

namespace mlir::graph {

/// Adds every family of composites to the graph dialect.
void addCompositeOps(Dialect &dialect);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_COMPOSITES_COMPOSITE_H
