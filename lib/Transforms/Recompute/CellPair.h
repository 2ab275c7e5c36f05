// A lazy cell, with the function of the closure that it returns.

#ifndef GRAPH_LIB_TRANSFORMS_RECOMPUTE_CELLPAIR_H
#define GRAPH_LIB_TRANSFORMS_RECOMPUTE_CELLPAIR_H

#include "graph/Analysis/Callees.h"
#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

struct CellPair {
  /// Runs `rewrite` while the closure's ops follow the cell's terminator in its
  /// block. The closure then captures what those ops read.
  void rewriteJoined(function_ref<void()> rewrite);

  FuncOp cell, backward;
  PartialOp partial;
};

/// The cells that return their one closure, whose function has no other use.
SmallVector<CellPair> findCellPairs(ModuleOp module, const Callees &callees);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_RECOMPUTE_CELLPAIR_H
