// Each family of composites registers itself, so that no file compiles them
// all.

#ifndef GRAPH_LIB_DIALECT_COMPOSITES_FAMILIES_H
#define GRAPH_LIB_DIALECT_COMPOSITES_FAMILIES_H

#include "mlir/IR/OperationSupport.h"

namespace mlir::graph {

template <typename... Ops>
void addOps(Dialect &dialect) {
  (RegisteredOperationName::insert<Ops>(dialect), ...);
}

void addActivationOps(Dialect &dialect);
void addLossOps(Dialect &dialect);
void addOptimizerOps(Dialect &dialect);
void addAttentionOps(Dialect &dialect);
void addSoftmaxOps(Dialect &dialect);
void addTensorOps(Dialect &dialect);
void addTransformerOps(Dialect &dialect);
void addUpdateOps(Dialect &dialect);

/// Follows the families; Sharding/CompositeRules.cpp defines it.
void addCompositeSharding(MLIRContext &context);
void addLossSharding(MLIRContext &context);

} // namespace mlir::graph

#endif // GRAPH_LIB_DIALECT_COMPOSITES_FAMILIES_H
