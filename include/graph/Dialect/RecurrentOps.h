// The part of a recurrent layer that must run step by step.

#ifndef GRAPH_DIALECT_RECURRENTOPS_H
#define GRAPH_DIALECT_RECURRENTOPS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

/// Both ops take a sequence of gates, then the weight, then other sequences and
/// states, which their ranks tell apart.
constexpr unsigned recurrentWeightOperand = 1;

inline bool isSequence(Value tensor) {
  return getTensorType(tensor).getRank() == 3;
}

void registerRecurrentOps(GraphDialect &dialect);

} // namespace mlir::graph

#define GET_OP_CLASSES
#include "graph/Dialect/RecurrentOps.h.inc"

#endif // GRAPH_DIALECT_RECURRENTOPS_H
