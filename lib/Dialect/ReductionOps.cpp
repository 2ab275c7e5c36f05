// Reductions over a set of axes.

#include "Folding.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

static LogicalResult inferReduction(Value x, ArrayRef<int64_t> axes,
                                    bool keepDims, TypeInference &types) {
  RankedTensorType type = getTensorType(x);
  SmallVector<bool> reduced(type.getRank());
  for (int64_t given : axes) {
    FailureOr<int64_t> axis = types.checkAxis(given, type.getRank());
    if (failed(axis))
      return failure();
    if (std::exchange(reduced[*axis], true))
      return types.error() << "axis " << *axis << " is listed twice";
  }
  SmallVector<int64_t> shape;
  for (auto [size, isReduced] : llvm::zip_equal(type.getShape(), reduced))
    if (!isReduced || keepDims)
      shape.push_back(isReduced ? 1 : size);
  return types.yield(shape, type.getElementType());
}

/// A reduction that keeps the shape has one element to each result.
static OpFoldResult foldReduction(Value x, RankedTensorType result) {
  return ifSameShape(x, result);
}

LogicalResult CumsumOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  return failed(types.checkAxis(op.getAxis(), x.getRank())) ? failure()
                                                            : types.yield(x);
}

#define GET_OP_CLASSES
#include "graph/Dialect/ReductionOps.cpp.inc"
