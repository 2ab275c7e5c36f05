// Turns the functions of a lowered module into calls of the runtime.

#ifndef GRAPH_LIB_CODEGEN_LLVM_HOSTCODE_H
#define GRAPH_LIB_CODEGEN_LLVM_HOSTCODE_H

#include "Externals.h"
#include "KernelLibrary.h"

namespace mlir::graph {

/// The global that the PTX of a program's kernels is stored in.
constexpr StringLiteral ptxSymbol = "ptx";

/// The symbol of a user's function or constant, which no C name can clash with.
inline std::string getProgramSymbol(StringRef name) {
  return "graph." + name.str();
}

struct HostContext {
  Externals &externals;
  KernelLibrary &kernels;
  TaskShape taskShape;
  bool launchesPtx;
};

/// Makes each memref of the function a bare pointer, and each op on memrefs a
/// call from runtime/include/graph_runtime_calls.h.
LogicalResult lowerHostFunction(func::FuncOp function, HostContext &context);

/// Makes a function local to the program, and keeps LLVM from optimizing it.
void markAsHostFunction(func::FuncOp function);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_HOSTCODE_H
