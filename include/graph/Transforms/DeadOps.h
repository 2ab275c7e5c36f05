// Erases the ops whose results nothing needs.

#ifndef GRAPH_TRANSFORMS_DEADOPS_H
#define GRAPH_TRANSFORMS_DEADOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {

/// In one sweep, from the last op to the first.
void eraseDeadOps(Operation *root);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_DEADOPS_H
