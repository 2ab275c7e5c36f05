// The two rewrites of an attention or its gradient.

#ifndef GRAPH_LIB_TRANSFORMS_ATTENTION_REWRITES_H
#define GRAPH_LIB_TRANSFORMS_ATTENTION_REWRITES_H

#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/Composites/AttentionOps.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

/// Erases nothing. Returns whether it changed the op.
bool simplifyMask(AttentionOpInterface op, SymbolicShapes &shapes,
                  const Remarks &remarks);

/// The same, but it may leave the op unused, beside a new one.
bool shareRepeatedHeads(AttentionOpInterface op, SymbolicShapes &shapes,
                        const Remarks &remarks);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ATTENTION_REWRITES_H
