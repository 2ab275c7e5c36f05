// The composites that a user defines as functions in a .mlir file.

#ifndef GRAPH_LIB_TRANSFORMS_COMPOSITES_USERLIBRARY_H
#define GRAPH_LIB_TRANSFORMS_COMPOSITES_USERLIBRARY_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::graph {

/// The name that a library knows an op by: a prim's own, a callee's, or the
/// mnemonic.
StringRef getCompositeName(Operation *op);

/// A prim's `attrs`, or the inherent attributes of another op.
DictionaryAttr getCompositeAttributes(Operation *op);

class UserLibrary {
public:
  LogicalResult load(StringRef path, Location loc);

  bool defines(StringRef name) const { return definitions.contains(name); }

  /// The first function of the op's name that fits its types and attributes.
  FunctionOpInterface findDefinition(Operation *op) const;
  /// The function that a call in the library names.
  FunctionOpInterface findCallee(Operation *call) const;

  /// Copies the function's ops to the builder, with the types that `arguments`
  /// give them, and returns its results. Emits an error if they do not fit.
  static FailureOr<SmallVector<Value>> instantiate(FunctionOpInterface function,
                                                   ValueRange arguments,
                                                   OpBuilder &builder);

private:
  OwningOpRef<ModuleOp> module;
  llvm::StringMap<FunctionOpInterface> functions;
  llvm::StringMap<SmallVector<FunctionOpInterface, 1>> definitions;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_COMPOSITES_USERLIBRARY_H
