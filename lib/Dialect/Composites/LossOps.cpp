// An output layer together with its loss.

#include "graph/Dialect/Composites/LossOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/LossOps.cpp.inc"

void mlir::graph::addLossOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/LossOps.cpp.inc"
      >(dialect);
}
