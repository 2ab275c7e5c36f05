// Finds the calls of lazy cells, and the applications of their closures.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_CELLSITES_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_CELLSITES_H

#include "graph/Analysis/ClosureTargets.h"

namespace mlir::graph {

/// A call of a lazy cell, or an application of a closure that one made.
struct CellSite {
  Operation *op;
  FunctionOpInterface callee;
  /// For an application, the call that made its closure.
  Operation *maker = nullptr;
  /// Its `graph.micro`, or that of the other half of its micro-batch.
  std::optional<int64_t> micro;
};

/// A rewrite that was made or declined, until it becomes a remark.
struct Decision {
  bool isMade;
  Location loc;
  StringRef name;
  std::string reason;
};

struct CellSites {
  /// Those that can be opened, in program order.
  SmallVector<CellSite> candidates;
  /// Those that stay closed.
  SmallVector<Operation *> closed;
  /// Why each call or application that is no candidate is none.
  std::vector<Decision> obstacles;
  size_t calls = 0;
  size_t applications = 0;
};

/// `ops` is in program order, and `targets` has analysed `function`.
CellSites findSites(FunctionOpInterface function, ArrayRef<Operation *> ops,
                    const FunctionGraph &functions,
                    const ClosureTargets &targets);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_CELLSITES_H
