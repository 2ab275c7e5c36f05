// Compiles a module of the LLVM dialect.

#ifndef GRAPH_CODEGEN_LLVM_MACHINECODE_H
#define GRAPH_CODEGEN_LLVM_MACHINECODE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Adds what the functions below need of a context.
void registerTranslations(DialectRegistry &registry);

/// Compiling does this by itself; loading code that was kept must ask.
void initializeTargets();

enum class HostCode {
  /// For this processor.
  Native,
  /// For any processor of this architecture.
  Portable,
  /// For this processor: quick to compile, and slow to run.
  Unoptimized,
};

/// An object file for a module in the LLVM dialect.
FailureOr<SmallString<0>> compileForHost(ModuleOp module, HostCode kind);

/// GRAPH_LIBDEVICE, or else the libdevice that the build found.
StringRef getLibdevicePath();

/// PTX text, with the functions of CUDA's libdevice that it calls.
FailureOr<SmallString<0>> compileToPtx(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_LLVM_MACHINECODE_H
