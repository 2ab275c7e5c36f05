// Attention and its gradient, with and without dropout.

#include "graph/Dialect/Composites/AttentionOps.h"

#include "../Assembly.h"
#include "Families.h"
#include "graph/Dialect/DrawOps.h"

#include "graph/Dialect/Composites/AttentionInterface.cpp.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/AttentionOps.cpp.inc"

namespace mlir::graph {

int64_t AttentionOpInterface::countOwnAxes(unsigned tensor) {
  unsigned required = countRequiredOperands();
  if (getSeeds() && tensor == required)
    return 0;
  unsigned logSumExp =
      isGradient() ? required - 1 : getOperation()->getNumOperands() + 1;
  return tensor == logSumExp ? 1 : 2;
}

expr::Expr expr::drawKeptWeights(Expr seeds, Expr q, Expr k, double rate) {
  Expr seed = insertAxis(insertAxis(seeds, -1), -1), query = positions(q, -2),
       key = removeAxis(positions(k, -2), -1);
  return seeds.expansion->create<RandomAtOp>({seed, query, key}) >= rate;
}

void addAttentionOps(Dialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/Composites/AttentionOps.cpp.inc"
      >(dialect);
}

} // namespace mlir::graph
