// What ops build with when they become one rank's.

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

Value LocalOp::getScalar(Type element, int64_t value) {
  if (isa<FloatType>(element))
    return getScalar(element, static_cast<double>(value));
  return ConstantOp::create(
      builder, DenseElementsAttr::get(RankedTensorType::get({}, element),
                                      builder.getIntegerAttr(element, value)));
}

Value LocalOp::getScalar(Type element, double value) {
  if (!isa<FloatType>(element)) {
    unsigned width = element.getIntOrFloatBitWidth();
    return getScalar(element, !std::isinf(value) ? static_cast<int64_t>(value)
                              : value < 0        ? llvm::minIntN(width)
                                                 : llvm::maxIntN(width));
  }
  return ConstantOp::create(
      builder, DenseElementsAttr::get(RankedTensorType::get({}, element),
                                      builder.getFloatAttr(element, value)));
}

Value LocalOp::countElements(Value x, ArrayRef<int64_t> dims) {
  int64_t known = 1;
  SmallVector<int64_t> dynamic;
  for (int64_t dim : dims) {
    if (getTensorType(x).isDynamicDim(dim))
      dynamic.push_back(dim);
    else
      known *= getTensorType(x).getDimSize(dim);
  }
  Value count = getScalar(builder.getI64Type(), known);
  auto list = [&](ArrayRef<int64_t> values) {
    return createSizes(builder, builder.getLoc(), values);
  };
  for (int64_t dim : dynamic) {
    Value shape = ShapeOp::create(builder, x);
    Value begin = list({dim}), end = list({dim + 1}), step = list({1});
    Value size = StridedSliceOp::create(builder, shape, begin, end, step);
    count = MulOp::create(
        builder, count,
        ReshapeOp::create(builder, count.getType(), size, list({})));
  }
  return count;
}

Value LocalOp::appendUnitDims(Value x, int64_t count) {
  RankedTensorType type = getTensorType(x);
  if (count == 0 || type.getRank() == 0)
    return x;
  SmallVector<int64_t> shape(type.getShape());
  shape.append(count, 1);
  ArrayRef<int64_t> known = shape;
  Value sizes =
      createSizes(builder, builder.getLoc(),
                  type.hasStaticShape() ? known : known.take_back(count));
  if (!type.hasStaticShape()) {
    Value own = ShapeOp::create(builder, x);
    sizes = ConcatOp::create(
        builder, RankedTensorType::get(shape.size(), builder.getI64Type()),
        ValueRange{own, sizes}, /*axis=*/0);
  }
  return ReshapeOp::create(builder, type.clone(shape), x, sizes);
}

int64_t LocalOp::getOwnSize(unsigned tensor, int64_t dim) const {
  return (rule.getShape(tensor)[dim] + getPadding(tensor, dim)) /
         countParts(getLayout(tensor).dims[dim]);
}

Value LocalOp::getIndices(unsigned tensor, int64_t dim, int64_t low,
                          int64_t high) {
  Type i64 = builder.getI64Type();
  int64_t size = getOwnSize(tensor, dim);
  SmallVector<int64_t> shape(rule.getShape(tensor).size() - dim, 1);
  shape.front() = low + size + high;
  Value position = getPosition(getLayout(tensor).dims[dim]);
  Value first = MulOp::create(builder, position, getScalar(i64, size));
  first = builder.createOrFold<SubOp>(first, getScalar(i64, low));
  Value own = IotaOp::create(builder, RankedTensorType::get(shape, i64),
                             Value(), uint64_t(0));
  return AddOp::create(builder, own, first);
}

Value LocalOp::isFilled(unsigned tensor, int64_t dim) {
  Value indices = getIndices(tensor, dim);
  return CompareOp::create(
      builder, "lt", indices,
      getScalar(builder.getI64Type(), rule.getShape(tensor)[dim]));
}

Value LocalOp::fillPadding(Value x, unsigned tensor, int64_t dim,
                           double filling) {
  if (getPadding(tensor, dim) == 0)
    return x;
  Value isKept = isFilled(tensor, dim);
  return SelectOp::create(
      builder, x.getType(), isKept, x,
      getScalar(getTensorType(x).getElementType(), filling));
}

Value graph::padAlong(ImplicitLocOpBuilder &builder, Value x, int64_t dim,
                      int64_t low, int64_t high) {
  if (low == 0 && high == 0)
    return x;
  SmallVector<int64_t> shape(getTensorType(x).getShape());
  shape[dim] += low + high;
  auto list = [&](int64_t count) {
    SmallVector<int64_t> counts(shape.size());
    counts[dim] = count;
    return createSizes(builder, builder.getLoc(), counts);
  };
  return PadOp::create(builder, getTensorType(x).clone(shape),
                       ValueRange{x, list(low), list(high)});
}
