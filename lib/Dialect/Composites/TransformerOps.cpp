// Embedding and layer normalization.

#include "graph/Dialect/Composites/TransformerOps.h"

#include "../Assembly.h"
#include "Families.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/TransformerOps.cpp.inc"

void mlir::graph::addTransformerOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/TransformerOps.cpp.inc"
      >(dialect);
}
