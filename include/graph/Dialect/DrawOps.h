// Random numbers at given positions.

#ifndef GRAPH_DIALECT_DRAWOPS_H
#define GRAPH_DIALECT_DRAWOPS_H

#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/DrawOps.h.inc"

namespace mlir::graph {

void registerDrawOps(GraphDialect &dialect);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_DRAWOPS_H
