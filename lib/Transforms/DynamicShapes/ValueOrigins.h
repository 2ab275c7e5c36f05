// Which op or parameter is behind each value.

#ifndef GRAPH_LIB_TRANSFORMS_DYNAMICSHAPES_VALUEORIGINS_H
#define GRAPH_LIB_TRANSFORMS_DYNAMICSHAPES_VALUEORIGINS_H

#include "graph/Analysis/FunctionGraph.h"
#include "graph/Analysis/ValueMap.h"
#include "graph/Dialect/PhaseOps.h"

namespace mlir::graph {

/// Every value that an origin names dominates the value that it describes.
struct Origin {
  enum Kind : uint8_t {
    /// `root` is it, or is a tuple that holds it.
    Computed,
    /// A tuple of `parts`, or a closure of `target` that captures them.
    Aggregate,
    Constant,
    /// Arithmetic on constants and on the shapes of `measured`.
    Sizes,
  };

  Value root;
  Type type;
  Kind kind = Computed;
  /// For an element of a computed tuple: that tuple, and the place in it.
  unsigned index = 0;
  const Origin *whole = nullptr;
  ArrayRef<Origin> parts;
  FunctionOpInterface target;
  ArrayRef<Value> measured;
  /// What `depend` makes a reader of the contents wait for.
  ArrayRef<Value> after;
};

/// Looks through tuples, `depend`, and calls that return what they were given.
/// Where it meets a limit, a value is its own origin, which is always safe.
class ValueOrigins {
public:
  ValueOrigins(const FunctionGraph &functions, DynamicTypes &dynamicTypes)
      : functions(functions), dynamicTypes(dynamicTypes) {}

  /// Makes `lookup` answer for this function, and lets later calls of it be
  /// looked through. `ops` is in program order.
  void analyze(FunctionOpInterface function, ArrayRef<Operation *> ops);

  Origin lookup(Value value) const;

private:
  /// A callee's result on its way into the caller.
  struct CallSite {
    Value result;
    ArrayRef<Origin> captures;
    ValueRange arguments;
    int budget;
  };

  ArrayRef<Origin> lookupAll(ValueRange values);
  ArrayRef<Value> keep(ArrayRef<Value> values);
  Origin follow(Origin origin, ArrayRef<Value> after, Value self);
  Origin getElement(const Origin &tuple, unsigned index, Value self);
  Origin translate(const Origin &inner, CallSite &site, int depth);
  void visitCall(CallOpInterface call);
  void visitDepend(DependOp depend);
  void visitArithmetic(Operation *op);
  void visit(Operation *op);

  const FunctionGraph &functions;
  DynamicTypes &dynamicTypes;
  llvm::BumpPtrAllocator allocator;
  ValueMap<const Origin *> origins;
  DenseMap<Operation *, ArrayRef<Origin>> returned;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_DYNAMICSHAPES_VALUEORIGINS_H
