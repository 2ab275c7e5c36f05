// The sizes of each tensor while graph ops are being lowered.

#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;

static bool isDynamic(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !type.hasStaticShape();
}

Extents ShapeTable::get(Value tensor) const {
  return isDynamic(tensor) ? shapes.at(tensor)
                           : getExtents(cast<ShapedType>(tensor.getType()), {});
}

void ShapeTable::set(Value tensor, ArrayRef<Extent> shape) {
  if (isDynamic(tensor))
    shapes[tensor] = Extents(shape);
}

void ShapeTable::replace(Operation *op, ValueRange values) {
  OpBuilder builder(op);
  for (auto [result, given] : llvm::zip(op->getResults(), values)) {
    Value value = given;
    if (value.getType() != result.getType())
      value = tensor::CastOp::create(builder, op->getLoc(), result.getType(),
                                     value);
    if (isDynamic(result))
      set(value, get(result));
    result.replaceAllUsesWith(value);
  }
  op->erase();
}
