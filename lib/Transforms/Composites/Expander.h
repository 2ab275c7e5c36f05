// Builds and caches the bodies of composites.

#ifndef GRAPH_LIB_TRANSFORMS_COMPOSITES_EXPANDER_H
#define GRAPH_LIB_TRANSFORMS_COMPOSITES_EXPANDER_H

#include "UserLibrary.h"
#include "graph/Dialect/Composites/Spelling.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/GrowthBudget.h"

#include <deque>

namespace mlir::graph {

/// The expansion of all ops with one definition, attributes and types. It is
/// built apart from the module, so a failure leaves nothing behind, and the
/// composites in it are already inlined.
struct Body {
  /// Null if there is only the reason why.
  OwningOpRef<FuncOp> function;
  std::string reason;
  bool isFromLibrary = false;
  size_t numOps = 0;
};

class Expander {
public:
  /// `isKept` tells which composites in a body stay whole.
  Expander(const Spellings &spellings, const UserLibrary &library,
           GrowthBudget &growth, std::function<bool(Operation *)> isKept)
      : spellings(spellings), library(library), growth(growth),
        isKept(std::move(isKept)) {}

  /// Expands by `definition`, or by the op's interface if that is null. Fails,
  /// with an error, on a library that is recursive, nests too deeply or
  /// exhausts the budget.
  FailureOr<Body *> getBody(Operation *op, FunctionOpInterface definition);

  /// Replaces the op by a copy of the body's ops. Fails as `getBody` does.
  LogicalResult inlineBody(Operation *op, const Body &body);

private:
  LogicalResult build(Operation *op, FunctionOpInterface definition,
                      Body &body);
  LogicalResult expandWithin(FuncOp function, Body &body);

  const Spellings &spellings;
  const UserLibrary &library;
  /// Only a library's bodies count: the built-in ones are small.
  GrowthBudget &growth;
  std::function<bool(Operation *)> isKept;
  /// By definition or op name, attributes and signature.
  DenseMap<std::tuple<const void *, Attribute, Type>, Body *> cache;
  std::deque<Body> bodies;
  /// The library's functions that are being expanded, outermost first.
  SmallVector<FunctionOpInterface> open;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_COMPOSITES_EXPANDER_H
