// Sorting.

#ifndef GRAPH_DIALECT_SORTINGOPS_H
#define GRAPH_DIALECT_SORTINGOPS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

void registerSortingOps(GraphDialect &dialect);

} // namespace mlir::graph

#define GET_OP_CLASSES
#include "graph/Dialect/SortingOps.h.inc"

#endif // GRAPH_DIALECT_SORTINGOPS_H
