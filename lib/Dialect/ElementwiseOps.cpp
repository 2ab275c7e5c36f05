// Ops that work element by element, with NumPy's broadcasting.

#include "Assembly.h"
#include "Broadcasting.h"
#include "Composites/Families.h"
#include "Folding.h"
#include "graph/Dialect/MathOps.h"
#include "mlir/Dialect/Traits.h"

using namespace mlir;
using namespace mlir::graph;

LogicalResult graph::yieldBroadcast(ValueRange operands, Type elementType,
                                    TypeInference &types) {
  SmallVector<int64_t> shape(getTensorType(operands.front()).getShape());
  for (Value operand : operands.drop_front()) {
    SmallVector<int64_t> both;
    if (!OpTrait::util::getBroadcastedShape(
            shape, getTensorType(operand).getShape(), both))
      return types.error() << "cannot broadcast " << operand.getType()
                           << " with " << getTensorType(operand).clone(shape);
    shape = std::move(both);
  }
  return types.yield(shape, elementType);
}

static LogicalResult inferPointwise(ValueRange operands, TypeInference &types) {
  if (operands.empty())
    return types.error() << "needs at least one operand";
  if (failed(types.checkElementTypes(llvm::to_vector(operands))))
    return failure();
  return yieldBroadcast(
      operands, getTensorType(operands.front()).getElementType(), types);
}

LogicalResult CompareOp::infer(Adaptor op, TypeInference &types) {
  if (failed(types.checkElementTypes({op.getLhs(), op.getRhs()})))
    return failure();
  return yieldBroadcast(op.getOperands(),
                        IntegerType::get(types.getContext(), 1), types);
}

LogicalResult SelectOp::infer(Adaptor op, TypeInference &types) {
  if (failed(types.checkElementTypes({op.getOnTrue(), op.getOnFalse()})))
    return failure();
  return yieldBroadcast(op.getOperands(),
                        getTensorType(op.getOnTrue()).getElementType(), types);
}

/// `value`, if the splat `other` is neutral and does not broadcast it.
static OpFoldResult dropNeutral(Value value, Attribute other,
                                bool (*isNeutral)(Attribute),
                                RankedTensorType result) {
  if (!isNeutral(other))
    return {};
  bool isScalar = cast<SplatElementsAttr>(other).getNumElements() == 1;
  return isScalar ? ifTyped(value, result) : ifSameShape(value, result);
}

/// Applies an arithmetic operator to two splats.
template <typename Operator>
static OpFoldResult foldSplats(ArrayRef<Attribute> operands,
                               RankedTensorType result, Operator apply) {
  auto lhs = dyn_cast_or_null<SplatElementsAttr>(operands[0]);
  auto rhs = dyn_cast_or_null<SplatElementsAttr>(operands[1]);
  if (!lhs || !rhs || !result.hasStaticShape())
    return {};
  if (isa<FloatType>(result.getElementType()))
    return DenseElementsAttr::get(result, apply(lhs.getSplatValue<APFloat>(),
                                                rhs.getSplatValue<APFloat>()));
  return DenseElementsAttr::get(
      result, apply(lhs.getSplatValue<APInt>(), rhs.getSplatValue<APInt>()));
}

OpFoldResult AddOp::fold(FoldAdaptor op) {
  if (OpFoldResult lhs = dropNeutral(getLhs(), op.getRhs(), isZero, getType()))
    return lhs;
  if (OpFoldResult rhs = dropNeutral(getRhs(), op.getLhs(), isZero, getType()))
    return rhs;
  return foldSplats(op.getOperands(), getType(), std::plus<>());
}

OpFoldResult SubOp::fold(FoldAdaptor op) {
  if (OpFoldResult lhs = dropNeutral(getLhs(), op.getRhs(), isZero, getType()))
    return lhs;
  return foldSplats(op.getOperands(), getType(), std::minus<>());
}

OpFoldResult MulOp::fold(FoldAdaptor op) {
  if (OpFoldResult lhs = dropNeutral(getLhs(), op.getRhs(), isOne, getType()))
    return lhs;
  if (OpFoldResult rhs = dropNeutral(getRhs(), op.getLhs(), isOne, getType()))
    return rhs;
  return foldSplats(op.getOperands(), getType(), std::multiplies<>());
}

OpFoldResult DivOp::fold(FoldAdaptor op) {
  return dropNeutral(getLhs(), op.getRhs(), isOne, getType());
}

OpFoldResult NegOp::fold(FoldAdaptor) {
  auto inner = getX().getDefiningOp<NegOp>();
  return inner ? ifTyped(inner.getX(), getType()) : OpFoldResult();
}

OpFoldResult ReluOp::fold(FoldAdaptor) {
  return getX().getDefiningOp<ReluOp>() ? ifTyped(getX(), getType())
                                        : OpFoldResult();
}

OpFoldResult AddNOp::fold(FoldAdaptor) {
  return getAddends().size() == 1 ? ifTyped(getAddends().front(), getType())
                                  : OpFoldResult();
}

OpFoldResult SelectOp::fold(FoldAdaptor op) {
  if (isOne(op.getCondition()) || getOnTrue() == getOnFalse())
    return ifSameShape(getOnTrue(), getType());
  if (isZero(op.getCondition()))
    return ifSameShape(getOnFalse(), getType());
  return {};
}

/// Whether every number of one float type is a number of the other.
static bool isExactWidening(Type from, Type to) {
  auto narrow = dyn_cast<FloatType>(from), wide = dyn_cast<FloatType>(to);
  return narrow && wide && narrow.getWidth() < wide.getWidth();
}

OpFoldResult CastOp::fold(FoldAdaptor) {
  if (getX().getType() == getType())
    return getX();
  auto inner = getX().getDefiningOp<CastOp>();
  if (inner && isExactWidening(inner.getX().getType().getElementType(),
                               inner.getType().getElementType()))
    return ifTyped(inner.getX(), getType());
  return {};
}

void graph::registerMathOps(GraphDialect &dialect) {
  addOps<Atan2Op, FmodOp>(dialect);
}

#define GET_OP_CLASSES
#include "graph/Dialect/MathOps.cpp.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/ElementwiseOps.cpp.inc"
