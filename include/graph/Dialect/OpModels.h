// Implements an interface for ops from outside them, with a lambda.

#ifndef GRAPH_DIALECT_OPMODELS_H
#define GRAPH_DIALECT_OPMODELS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

/// In place of an op's class: every op with the `Pointwise` trait.
struct AnyPointwiseOp : OpState {
  explicit AnyPointwiseOp(Operation *op) : OpState(op) {}
};

/// `Kind` is an op, an interface that stands for all its ops, or
/// `AnyPointwiseOp`. An op keeps the first model of an interface that it gets.
template <typename Kind, typename Model>
void attachModel(MLIRContext &context) {
  auto attach = [](RegisteredOperationName name) {
    if (!name.hasInterface<typename Model::Interface>())
      name.attachInterface<Model>();
  };
  if constexpr (requires { Kind::getOperationName(); }) {
    attach(*RegisteredOperationName::lookup(TypeID::get<Kind>(), &context));
  } else {
    for (RegisteredOperationName name : context.getRegisteredOperations()) {
      if constexpr (std::is_same_v<Kind, AnyPointwiseOp>) {
        if (name.hasTrait<Pointwise>())
          attach(name);
      } else if (name.hasInterface<Kind>()) {
        attach(name);
      }
    }
  }
}

} // namespace mlir::graph

#endif // GRAPH_DIALECT_OPMODELS_H
