// Attention and its gradient, with and without dropout.

#ifndef GRAPH_DIALECT_COMPOSITES_ATTENTIONOPS_H
#define GRAPH_DIALECT_COMPOSITES_ATTENTIONOPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#include "graph/Dialect/Composites/AttentionInterface.h.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/AttentionOps.h.inc"

namespace mlir::graph::expr {

/// For each score, whether its weight survives dropout.
Expr drawKeptWeights(Expr seeds, Expr q, Expr k, double rate);

} // namespace mlir::graph::expr

#endif // GRAPH_DIALECT_COMPOSITES_ATTENTIONOPS_H
