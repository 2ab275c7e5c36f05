// Pads the matrices of large half-precision products.

#ifndef GRAPH_CODEGEN_GPU_PADPRODUCTS_H
#define GRAPH_CODEGEN_GPU_PADPRODUCTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// cuBLAS's fast kernels need rows of whole 16-byte vectors, which a vocabulary
/// of 50,257 does not give. A matrix that only kernels and such products touch
/// becomes a box in a larger buffer; any other is copied to or from one.
/// Buffers must not have their places yet.
void padProducts(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_GPU_PADPRODUCTS_H
