// The interfaces by which ops give their symbolic shapes and their cost.

#ifndef GRAPH_ANALYSIS_OPRULES_H
#define GRAPH_ANALYSIS_OPRULES_H

#include "graph/Analysis/SymbolicShapes.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::graph {

class ShapeRules;
using SymbolicResults = SmallVector<SymbolicShape, 1>;

struct OpCost {
  /// Of convolutions and matrix products. Other work is bound by its bytes.
  double flops = 0;
  /// What its kernels read and write.
  double bytes = 0;
  /// How often a collective passes along a tree over its group.
  unsigned treePasses = 0;
};

/// Gives the graph dialect's ops both interfaces.
void registerOpRules(DialectRegistry &registry);

} // namespace mlir::graph

#include "graph/Analysis/OpRules.h.inc"

#endif // GRAPH_ANALYSIS_OPRULES_H
