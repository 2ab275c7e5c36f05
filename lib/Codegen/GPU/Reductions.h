// Prepares the reductions among kernels on tensors for the threads of a GPU.

#ifndef GRAPH_LIB_CODEGEN_GPU_REDUCTIONS_H
#define GRAPH_LIB_CODEGEN_GPU_REDUCTIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::graph {

/// Spells sums, maxima and minima with `graph_rt.combine`, which takes its
/// terms in any order. Other reductions stay with one thread for each result.
void introduceCombines(Operation *root);

/// Merges a kernel that combines with its neighbours over the same rows, so
/// that a layer norm or a softmax reads its input once.
void mergeAroundCombines(Operation *root);

/// Cuts a reduction with few results into parts, for as many blocks of threads,
/// and adds a kernel that combines those. There are no atomics, so the order of
/// a sum is fixed.
void splitLongReductions(Operation *root);

/// The sizes of a kernel's output, without a use of any kernel's result.
SmallVector<OpFoldResult> getOutputSizes(Value init,
                                         ImplicitLocOpBuilder &builder);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_REDUCTIONS_H
