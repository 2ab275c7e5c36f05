// What each kind of recurrent cell computes in one step.

#ifndef GRAPH_LIB_CONVERSION_RECURRENCES_CELLS_H
#define GRAPH_LIB_CONVERSION_RECURRENCES_CELLS_H

#include "graph/Dialect/Composites/Expression.h"

namespace mlir::graph {

/// One step, from the states before it. `h` is the first state.
struct CellStep {
  StringRef cell;
  expr::Expr w;
  expr::Results states;

  expr::Expr computeGates(expr::Expr driven) const;
  expr::Results computeNewStates(expr::Expr gates) const;
  /// The gradient of the gates and then those of the states, from those of the
  /// new states.
  expr::Results computeGradients(expr::Expr gates,
                                 ArrayRef<expr::Expr> dnew) const;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_RECURRENCES_CELLS_H
