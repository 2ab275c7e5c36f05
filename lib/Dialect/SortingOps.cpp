// Sorting.

#include "graph/Dialect/SortingOps.h"

#include "Composites/Families.h"

using namespace mlir;
using namespace mlir::graph;

LogicalResult ArgsortOp::infer(Adaptor op, TypeInference &types) {
  SmallVector<int64_t> shape(getTensorType(op.getX()).getShape());
  FailureOr<int64_t> axis = types.checkAxis(op.getAxis(), shape.size());
  if (failed(axis))
    return failure();
  if (IntegerAttr count = op.getCountAttr()) {
    int64_t &size = shape[*axis];
    if (ShapedType::isStatic(size) && count.getInt() > size)
      return types.error() << "count " << count.getInt() << " exceeds the size "
                           << size << " of the axis";
    size = count.getInt();
  }
  return types.yield(shape, IntegerType::get(types.getContext(), 64));
}

void graph::registerSortingOps(GraphDialect &dialect) {
  addOps<ArgsortOp>(dialect);
}

#define GET_OP_CLASSES
#include "graph/Dialect/SortingOps.cpp.inc"
