// Products in which each row chooses its matrix.

#include "graph/Dialect/ExpertOps.h"

#include "Composites/Families.h"

using namespace mlir;
using namespace mlir::graph;

/// A builder infers before the operands' types are verified.
static LogicalResult checkGroupedOperands(ValueRange operands, int64_t rankOfB,
                                          TypeInference &types) {
  RankedTensorType a = getTensorType(operands[0]),
                   groups = getTensorType(operands[2]);
  if (a.getRank() != 2 || getTensorType(operands[1]).getRank() != rankOfB ||
      groups.getRank() != 1)
    return types.error() << "operands must have the ranks 2, " << rankOfB
                         << " and 1";
  if (!areCompatible(a.getDimSize(0), groups.getDimSize(0)))
    return types.error() << "has " << groups.getDimSize(0) << " groups for "
                         << a.getDimSize(0) << " rows; it needs one for each";
  return types.checkElementTypes({operands[0], operands[1]});
}

LogicalResult GroupedMatmulOp::infer(Adaptor op, TypeInference &types) {
  if (failed(checkGroupedOperands(op.getOperands(), 3, types)))
    return failure();
  RankedTensorType a = getTensorType(op.getA()), b = getTensorType(op.getB());
  int64_t inner = b.getDimSize(op.getTransposeB() ? 2 : 1),
          columns = b.getDimSize(op.getTransposeB() ? 1 : 2);
  if (!areCompatible(a.getDimSize(1), inner))
    return types.error() << "contracts size " << a.getDimSize(1)
                         << " of a with size " << inner
                         << " of b; they must be equal";
  return types.yield({a.getDimSize(0), columns}, a.getElementType());
}

LogicalResult GroupedMatmulGradOp::infer(Adaptor op, TypeInference &types) {
  if (failed(checkGroupedOperands(op.getOperands(), 2, types)))
    return failure();
  RankedTensorType a = getTensorType(op.getA()), b = getTensorType(op.getB());
  if (!areCompatible(a.getDimSize(0), b.getDimSize(0)))
    return types.error() << "contracts " << a.getDimSize(0)
                         << " rows of a with " << b.getDimSize(0)
                         << " of b; they must be as many";
  return types.yieldSum(
      {op.getCountAttr().getInt(), a.getDimSize(1), b.getDimSize(1)},
      a.getElementType(), op.getAcc());
}

void graph::registerExpertOps(GraphDialect &dialect) {
  addOps<GroupedMatmulOp, GroupedMatmulGradOp>(dialect);
}

#define GET_OP_CLASSES
#include "graph/Dialect/ExpertOps.cpp.inc"
