// Which ops a target's libraries run whole.

#ifndef GRAPH_DIALECT_TARGETKERNELS_H
#define GRAPH_DIALECT_TARGETKERNELS_H

#include "graph/Support/Target.h"
#include "mlir/IR/Operation.h"

namespace mlir::graph {

/// Whether the lowering for `target` makes one library call of the op.
bool hasKernel(Operation *op, Target target);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_TARGETKERNELS_H
