// Prepares linalg ops on tensors to become kernels.

#ifndef GRAPH_LIB_CODEGEN_FUSION_KERNELS_H
#define GRAPH_LIB_CODEGEN_FUSION_KERNELS_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {

/// Turns named linalg ops, and tensors made from one scalar, into
/// linalg.generic: the only form that kernels are generated from.
void generalizeKernels(Operation *root);

/// Computes elementwise kernels inside their readers, where that repeats no
/// real work.
void fuseKernels(Operation *root);

/// Repeats each cast to a wider type in all its readers, even those that
/// broadcast it. That costs less than a launch, or the wider tensor.
void fuseWidenings(Operation *root);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_FUSION_KERNELS_H
