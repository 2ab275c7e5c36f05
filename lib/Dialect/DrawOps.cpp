// Random numbers at given positions.

#include "graph/Dialect/DrawOps.h"

#include "Broadcasting.h"
#include "Composites/Families.h"

using namespace mlir;
using namespace mlir::graph;

LogicalResult RandomAtOp::infer(Adaptor op, TypeInference &types) {
  return yieldBroadcast(op.getOperands(), Float32Type::get(types.getContext()),
                        types);
}

void graph::registerDrawOps(GraphDialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/DrawOps.cpp.inc"
      >(dialect);
}

#define GET_OP_CLASSES
#include "graph/Dialect/DrawOps.cpp.inc"
