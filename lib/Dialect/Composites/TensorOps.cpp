// Composites that rearrange, reduce or broadcast.

#include "graph/Dialect/Composites/TensorOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/TensorOps.cpp.inc"

void mlir::graph::addTensorOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/TensorOps.cpp.inc"
      >(dialect);
}
