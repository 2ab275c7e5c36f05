// PyTorch's optimizers, clipping and loss scaling.

#include "graph/Dialect/Composites/OptimizerOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/OptimizerOps.cpp.inc"

void mlir::graph::addOptimizerOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/OptimizerOps.cpp.inc"
      >(dialect);
}
