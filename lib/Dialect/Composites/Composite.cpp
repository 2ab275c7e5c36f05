// Defines the composites' interface, and registers their families.

#include "graph/Dialect/Composites/Composite.h"

#include "Families.h"

#include "graph/Dialect/Composites/CompositeInterface.cpp.inc"

void mlir::graph::addCompositeOps(Dialect &dialect) {
  addActivationOps(dialect);
  addLossOps(dialect);
  addOptimizerOps(dialect);
  addAttentionOps(dialect);
  addSoftmaxOps(dialect);
  addTensorOps(dialect);
  addTransformerOps(dialect);
  addUpdateOps(dialect);
  addCompositeSharding(*dialect.getContext());
}
