// Composites that work element by element.

#include "graph/Dialect/Composites/ActivationOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/ActivationOps.cpp.inc"

void mlir::graph::addActivationOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/ActivationOps.cpp.inc"
      >(dialect);
}
