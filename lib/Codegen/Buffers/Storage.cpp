// Tracks which buffer holds each tensor of a function, and may be overwritten.

#include "Storage.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

Value Globals::get(ElementsAttr value, ImplicitLocOpBuilder &builder) {
  MemRefType type = getBufferType(value.getType());
  StringAttr &name = names[value];
  if (!name) {
    OpBuilder outside(builder.getContext());
    auto global = memref::GlobalOp::create(
        outside, builder.getLoc(), "constant" + std::to_string(names.size()),
        outside.getStringAttr("private"), type, value, /*constant=*/true,
        IntegerAttr());
    name =
        symbols.insert(global, symbols.getOp()->getRegion(0).front().begin());
  }
  return memref::GetGlobalOp::create(builder, type, name.getValue());
}

bool graph::isRuntimeOwned(Value base) {
  if (auto argument = dyn_cast<BlockArgument>(base))
    return !isa<func::FuncOp>(argument.getOwner()->getParentOp());
  if (auto alloc = base.getDefiningOp<memref::AllocOp>())
    return !alloc.getType().hasStaticShape();
  return !base.getDefiningOp<memref::GetGlobalOp>();
}

Extents BufferStorage::getShape(Value tensor) {
  auto type = cast<ShapedType>(tensor.getType());
  if (type.hasStaticShape())
    return getExtents(type, {});
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return getExtents(type, get(empty.getDynamicSizes()));
  if (auto retyped = tensor.getDefiningOp<tensor::CastOp>())
    return getShape(retyped.getSource());
  if (auto reshape = tensor.getDefiningOp<tensor::ReshapeOp>()) {
    SmallVector<Value> sizes =
        get(reshape.getShape().getDefiningOp()->getOperands());
    return Extents(sizes.begin(), sizes.end());
  }
  Extents shape;
  for (auto [dim, size] : llvm::enumerate(type.getShape()))
    shape.push_back(
        ShapedType::isStatic(size)
            ? Extent(size)
            : Extent(builder.createOrFold<memref::DimOp>(get(tensor), dim)));
  return shape;
}

Value BufferStorage::allocate(Type tensorType, ArrayRef<Extent> shape) {
  MemRefType type = getBufferType(tensorType);
  return memref::AllocOp::create(
      builder, type, getDynamicSizes(shape, type.getShape(), builder));
}

Value BufferStorage::clone(Value tensor) {
  Value source = get(tensor), buffer = allocateLike(tensor);
  memref::CopyOp::create(builder, source, buffer);
  return buffer;
}

Value BufferStorage::getBase(Value buffer) {
  auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>();
  return view ? view.getSource() : buffer;
}

Value BufferStorage::view(Value buffer, MemRefType type,
                          ArrayRef<Extent> shape) {
  Value base = getBase(buffer);
  if (base.getType() == type && type.getNumDynamicDims() <= 1 &&
      !llvm::is_contained(type.getShape(), 0))
    return base;
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  Extents steps(strides.begin(), strides.end());
  for (int64_t dim = type.getRank() - 2; dim >= 0; --dim)
    if (ShapedType::isDynamic(strides[dim]))
      steps[dim] = builder.createOrFold<arith::MulIOp>(
          steps[dim + 1].materialize(builder),
          shape[dim + 1].materialize(builder));
  return memref::ReinterpretCastOp::create(
      builder, type, base, ValueRange(),
      getDynamicSizes(shape, type.getShape(), builder),
      getDynamicSizes(steps, strides, builder), ArrayRef<int64_t>{0},
      type.getShape(), strides);
}

Value BufferStorage::get(Value value) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  // Views, constants and undefined tensors take shape where they are read.
  Value root = liveness.getRoot(value);
  if (root != value)
    return view(get(root), getBufferType(value.getType()), getShape(value));
  ElementsAttr constant;
  if (matchPattern(value, m_Constant(&constant)))
    return getConstant(constant);
  return allocateLike(value);
}

SmallVector<Value> BufferStorage::get(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return get(value); });
}

StringRef BufferStorage::findObstacleOutside(OpOperand &operand) {
  Operation *owner = operand.getOwner();
  Value root = liveness.getRoot(operand.get());
  if (isa<BlockArgument>(root) && !adopted.contains(root) &&
      isa<func::FuncOp>(root.getParentBlock()->getParentOp()))
    return "it belongs to the caller";
  if (matchPattern(root, m_Constant()))
    return "it is a constant";
  if (liveness.getLastUse(root) != liveness.getStart(owner))
    return "it is read again later";
  return "";
}

StringRef
BufferStorage::findObstacle(OpOperand &operand,
                            function_ref<bool(OpOperand &)> isSameRead) {
  if (StringRef obstacle = findObstacleOutside(operand); !obstacle.empty())
    return obstacle;
  Operation *owner = operand.getOwner();
  Value root = liveness.getRoot(operand.get());
  auto findRead = [&](Operation *op) {
    for (OpOperand &other : op->getOpOperands())
      if (&other != &operand && liveness.getRoot(other.get()) == root &&
          !(op == owner && isSameRead && isSameRead(other)))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  // A loop's body was covered by the last use.
  WalkResult found =
      isa<LoopLikeOpInterface>(owner) ? findRead(owner) : owner->walk(findRead);
  return found.wasInterrupted() ? "the same op also reads it" : "";
}
