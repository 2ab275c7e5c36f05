// The sizes of each tensor while graph ops are being lowered.

#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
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
  erase(op);
}

void ShapeTable::erase(Operation *op) {
  for (Value result : op->getResults())
    shapes.erase(result);
  positions.erase(op);
  op->erase();
}

static Extents joinExtents(ArrayRef<int64_t> numbers, ValueRange values) {
  auto next = values.begin();
  return llvm::map_to_vector<4>(numbers, [&](int64_t number) {
    return ShapedType::isDynamic(number) ? Extent(*next++) : Extent(number);
  });
}

static SmallVector<Value> listValues(ArrayRef<Extent> extents) {
  SmallVector<Value> values;
  for (Extent extent : extents)
    if (!extent.isStatic())
      values.push_back(extent.value);
  return values;
}

bool ShapeTable::knowsSizesOf(Operation *op) const {
  auto isKnown = [&](Value value) {
    return !isDynamic(value) || shapes.contains(value);
  };
  size_t perAxis = isa<StridedSliceOp>(op) ? 2 : isa<PadOp>(op);
  return llvm::all_of(op->getOperands(), isKnown) &&
         llvm::all_of(op->getResults(), isKnown) &&
         (perAxis == 0 ||
          (positions.contains(op) &&
           getPositions(op).size() ==
               perAxis * getTensorType(op->getResult(0)).getRank()));
}

FailureOr<ShapeTable> ShapeTable::takeFrom(ModuleOp module) {
  ShapeTable table;
  SmallVector<Operation *> graphOps;
  module.walk([&](Operation *op) {
    if (isa_and_nonnull<GraphDialect>(op->getDialect()))
      graphOps.push_back(op);
    auto sizes = dyn_cast<rt::SizesOp>(op);
    if (!sizes)
      return;
    table.set(sizes.getTensor(),
              joinExtents(sizes.getStaticSizes(), sizes.getSizes()));
    if (std::optional<ArrayRef<int64_t>> numbers = sizes.getStaticPositions())
      table.setPositions(sizes.getTensor().getDefiningOp(),
                         joinExtents(*numbers, sizes.getPositions()));
    sizes.erase();
  });
  for (Operation *op : graphOps)
    if (!table.knowsSizesOf(op))
      return op->emitOpError("lacks a graph_rt.sizes; run --graph-infer-sizes "
                             "first");
  return table;
}

void ShapeTable::putInto(ModuleOp module) const {
  SmallVector<Value> tensors;
  module.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      if (shapes.contains(argument))
        tensors.push_back(argument);
    for (Operation &op : block->without_terminator())
      for (Value result : op.getResults())
        if (shapes.contains(result) || positions.contains(&op))
          tensors.push_back(result);
  });
  OpBuilder builder(module.getContext());
  for (Value tensor : tensors) {
    // Some sizes are known only after their tensor, but all are by then.
    builder.setInsertionPoint(&tensor.getParentBlock()->back());
    Extents shape = get(tensor), list;
    DenseI64ArrayAttr numbers;
    if (positions.contains(tensor.getDefiningOp())) {
      list = positions.at(tensor.getDefiningOp());
      // The least integer is a valid step, but in the list it marks a value.
      for (Extent &position : list)
        if (position.isStatic() && ShapedType::isDynamic(position.number))
          position = arith::ConstantIndexOp::create(builder, tensor.getLoc(),
                                                    position.number)
                         .getResult();
      numbers = builder.getDenseI64ArrayAttr(getStaticShape(list));
    }
    rt::SizesOp::create(builder, tensor.getLoc(), tensor, listValues(shape),
                        builder.getDenseI64ArrayAttr(getStaticShape(shape)),
                        listValues(list), numbers);
  }
}
