// Functions of two floats, from the math library.

#ifndef GRAPH_DIALECT_MATHOPS_H
#define GRAPH_DIALECT_MATHOPS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

void registerMathOps(GraphDialect &dialect);

} // namespace mlir::graph

#define GET_OP_CLASSES
#include "graph/Dialect/MathOps.h.inc"

#endif // GRAPH_DIALECT_MATHOPS_H
