// Lowers loops, arithmetic and functions to the LLVM dialect.

#ifndef GRAPH_LIB_CODEGEN_LLVM_SCALARCODE_H
#define GRAPH_LIB_CODEGEN_LLVM_SCALARCODE_H

#include "Externals.h"

namespace mlir::graph {

/// Functions such as exp become calls of their C names behind `mathPrefix`.
LogicalResult lowerScalarCode(ModuleOp module, Externals &externals,
                              StringRef mathPrefix);

/// As integer arithmetic, they vectorize on every processor.
void expandBf16Casts(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_SCALARCODE_H
