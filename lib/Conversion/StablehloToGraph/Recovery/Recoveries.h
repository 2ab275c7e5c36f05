// The composites that are recovered. Each leaves the old pieces behind, dead.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_RECOVERIES_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_RECOVERIES_H

#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph::hlo {

/// Why a composite whose forward pieces are there is not recovered.
constexpr StringLiteral openReason =
    "an op that is not known to be of its gradient reads one of its pieces";

/// `root` is a sqrt or an rsqrt, perhaps of a variance.
void recoverNorm(Operation *root, const Remarks &remarks);
void recoverSoftmax(ExpOp exp, const Remarks &remarks);
void recoverAttention(SoftmaxOp softmax, const Remarks &remarks);

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_RECOVERIES_H
