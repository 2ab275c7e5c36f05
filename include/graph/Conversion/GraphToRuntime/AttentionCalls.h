// Hands attention and its gradient to cuDNN's fused kernels.

#ifndef GRAPH_CONVERSION_GRAPHTORUNTIME_ATTENTIONCALLS_H
#define GRAPH_CONVERSION_GRAPHTORUNTIME_ATTENTIONCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Whether the op is an attention, or its gradient, that cuDNN takes on every
/// GPU that has bf16. A refusal at run time would leave no other way.
bool isCudnnAttention(Operation *op);

/// The calls read and write heads that lie side by side, as a linear layer has
/// them, so the transposes around an attention go.
void createCudnnAttentionCalls(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTORUNTIME_ATTENTIONCALLS_H
