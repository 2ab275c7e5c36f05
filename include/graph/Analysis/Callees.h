// Which functions a call or an application may run.

#ifndef GRAPH_ANALYSIS_CALLEES_H
#define GRAPH_ANALYSIS_CALLEES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"

#include <vector>

namespace mlir::graph {

/// Coarser than `ClosureTargets`, but with an answer for every closure: it may
/// be any that the module makes with its type.
class Callees {
public:
  explicit Callees(ModuleOp module);

  /// Empty if the op is not a call, or if nothing in the module fits it.
  ArrayRef<Operation *> lookup(Operation *op) const;

  /// The function that a `partial` op binds, or null.
  Operation *lookupTarget(Operation *partial) const;

  /// Functions with a body. Each follows all that it may run, but in a cycle.
  ArrayRef<FunctionOpInterface> getBottomUp() const { return bottomUp; }

  /// The `partial` ops that make closures of this type.
  ArrayRef<Operation *> getMakers(Type closure) const;

private:
  void sort(ModuleOp module);

  struct Closures {
    SmallVector<Operation *, 1> makers;
    llvm::SmallSetVector<Operation *, 1> targets;
  };

  DenseMap<Attribute, Operation *> byName;
  DenseMap<Type, Closures> byType;
  std::vector<FunctionOpInterface> bottomUp;
};

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_CALLEES_H
