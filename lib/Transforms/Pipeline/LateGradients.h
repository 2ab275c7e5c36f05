// Splits each stage's backward function by what the next stage waits for.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_LATEGRADIENTS_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_LATEGRADIENTS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph::pipeline {

/// The products that lead neither to another stage nor to another product, and
/// all that follows from them, become a closure that the backward function
/// returns. The step gets an apply of that closure for each micro-batch, which
/// this returns.
DenseSet<Operation *> deferWeightGradients(FuncOp step, SymbolTable &symbols);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_LATEGRADIENTS_H
