// Collects a program's distinct kernels behind the runtime's calling
// convention.

#ifndef GRAPH_LIB_CODEGEN_LLVM_KERNELLIBRARY_H
#define GRAPH_LIB_CODEGEN_LLVM_KERNELLIBRARY_H

#include "graph/Codegen/CPU/KernelBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

class KernelLibrary {
public:
  /// Kernels go into `module`: the program's own, or one that becomes PTX.
  KernelLibrary(ModuleOp module, bool isPtx) : module(module), isPtx(isPtx) {}

  /// The name to launch the kernel by. Takes its function if it is a new one.
  StringAttr add(Kernel &kernel);
  /// Follows the last `add`.
  void finish();

private:
  StringAttr createEntry(func::FuncOp body, const Kernel &kernel);
  void declareSharedMemory(int64_t bytes);

  ModuleOp module;
  bool isPtx;
  unsigned count = 0;
  DenseSet<int64_t> sharedSizes;
  SmallVector<func::FuncOp> inPlaceBodies;
  DenseMap<llvm::hash_code, SmallVector<std::pair<func::FuncOp, StringAttr>, 1>>
      known;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_KERNELLIBRARY_H
