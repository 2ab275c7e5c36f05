// The data of a compiled program: its constants, and what it exports.

#ifndef GRAPH_LIB_CODEGEN_LLVM_IMAGE_H
#define GRAPH_LIB_CODEGEN_LLVM_IMAGE_H

#include "Externals.h"
#include "graph/Support/Target.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::graph {

/// Replaces each memref.global by an LLVM global.
LogicalResult lowerConstants(ModuleOp module);

/// Adds `graphImage`, which returns the GraphImage that runs `entry`. The
/// function must still be on memrefs.
LogicalResult createImage(func::FuncOp entry, Target target,
                          Externals &externals);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_IMAGE_H
