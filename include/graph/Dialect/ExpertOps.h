// Products in which each row chooses its matrix, as in a mixture of experts.

#ifndef GRAPH_DIALECT_EXPERTOPS_H
#define GRAPH_DIALECT_EXPERTOPS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

void registerExpertOps(GraphDialect &dialect);

} // namespace mlir::graph

#define GET_OP_CLASSES
#include "graph/Dialect/ExpertOps.h.inc"

#endif // GRAPH_DIALECT_EXPERTOPS_H
