// Splits the sums of one block into in-place groups.

#ifndef GRAPH_LIB_TRANSFORMS_ACCUMULATION_SUMAGGREGATOR_H
#define GRAPH_LIB_TRANSFORMS_ACCUMULATION_SUMAGGREGATOR_H

#include "InplaceGroup.h"

#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

/// A sum that stays, and why.
struct DeclinedSum {
  Location loc;
  StringRef reason;
};

/// Aggregates `sums`, which are in program order and in one block. Returns
/// whether anything changed.
bool aggregateSums(ArrayRef<Operation *> sums, SymbolicShapes &shapes,
                   GroupRegistry &registry, const Remarks &remarks,
                   SmallVectorImpl<DeclinedSum> &declined);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ACCUMULATION_SUMAGGREGATOR_H
