// Computes cheap tensors a second time in place of keeping them.

#ifndef GRAPH_LIB_CODEGEN_FUSION_RECOMPUTE_H
#define GRAPH_LIB_CODEGEN_FUSION_RECOMPUTE_H

#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

/// Repeats an elementwise kernel in front of the readers that come after a long
/// pause, if the one large tensor that it reads lives until then anyway. So an
/// activation is not kept from the forward pass for the backward one.
/// In a program that `hasCheckpoints` the peak lies within one of them, so a
/// short pause counts too.
void recomputeKernels(FunctionOpInterface function, bool hasCheckpoints,
                      const Remarks &remarks);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_FUSION_RECOMPUTE_H
