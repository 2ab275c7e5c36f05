// Softmax, and the losses that are built on it.

#include "graph/Dialect/Composites/SoftmaxOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/SoftmaxOps.cpp.inc"

void mlir::graph::addSoftmaxOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/SoftmaxOps.cpp.inc"
      >(dialect);
}
