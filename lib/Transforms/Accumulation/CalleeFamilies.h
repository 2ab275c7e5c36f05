// Groups the functions whose signatures can only change together.

#ifndef GRAPH_LIB_TRANSFORMS_ACCUMULATION_CALLEEFAMILIES_H
#define GRAPH_LIB_TRANSFORMS_ACCUMULATION_CALLEEFAMILIES_H

#include "graph/Dialect/GraphOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <deque>

namespace mlir::graph {

/// Functions with equal results, and every call and apply that may reach one.
/// Closures are told apart by type alone, so it does not matter how they
/// travel.
struct CalleeFamily {
  SmallVector<FunctionOpInterface, 1> functions;
  SmallVector<ClosureType, 1> closures;
  SmallVector<CallOpInterface> sites;
  /// Why they cannot take more arguments; empty if they can.
  StringRef obstacle;
};

class CalleeFamilies {
public:
  explicit CalleeFamilies(ModuleOp module);

  /// Null for an op that is no site.
  CalleeFamily *lookup(Operation *site) const { return bySite.lookup(site); }

  /// Appends to the arguments of the family's functions. The caller extends
  /// the sites, and ends with `retypeClosures`.
  void appendArguments(CalleeFamily &family, ArrayRef<Type> types);
  void retypeClosures();

private:
  ModuleOp module;
  std::deque<CalleeFamily> families;
  DenseMap<Operation *, CalleeFamily *> bySite;
  DenseMap<Type, Type> extended;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ACCUMULATION_CALLEEFAMILIES_H
