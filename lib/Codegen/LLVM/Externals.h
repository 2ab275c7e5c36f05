// The strings and outside functions that generated code refers to.

#ifndef GRAPH_LIB_CODEGEN_LLVM_EXTERNALS_H
#define GRAPH_LIB_CODEGEN_LLVM_EXTERNALS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::graph {

/// Declares each in the module on first use.
class Externals {
public:
  explicit Externals(ModuleOp module) : module(module) {}

  /// Calls a C function; `result` is null for void.
  Value call(ImplicitLocOpBuilder &builder, StringRef name,
             ValueRange arguments, Type result = {});

  /// The address of a string that ends in a zero byte.
  Value getString(ImplicitLocOpBuilder &builder, StringRef text);
  void defineString(StringRef name, StringRef text);

private:
  ModuleOp module;
  llvm::StringMap<LLVM::LLVMFuncOp> functions;
  llvm::StringMap<std::string> stringNames;
};

inline Value getSymbolAddress(ImplicitLocOpBuilder &builder, StringRef name) {
  return LLVM::AddressOfOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), name);
}

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_EXTERNALS_H
