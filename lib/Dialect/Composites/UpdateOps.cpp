// Assignments and optimizer steps.

#include "graph/Dialect/Composites/UpdateOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/UpdateOps.cpp.inc"

void mlir::graph::addUpdateOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/UpdateOps.cpp.inc"
      >(dialect);
}
