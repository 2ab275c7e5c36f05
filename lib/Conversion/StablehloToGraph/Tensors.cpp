// Moves on tensors of static shape.

#include "Tensors.h"

#include "graph/Dialect/Sizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

namespace mlir::graph::hlo {

Numbers pick(ArrayRef<int64_t> from, ArrayRef<int64_t> places) {
  return llvm::map_to_vector(places, [&](int64_t i) { return from[i]; });
}

Numbers listOthers(ArrayRef<int64_t> axes, int64_t rank) {
  return llvm::filter_to_vector(llvm::seq(rank), [&](int64_t axis) {
    return !llvm::is_contained(axes, axis);
  });
}

Numbers join(ArrayRef<ArrayRef<int64_t>> lists) {
  Numbers all;
  for (ArrayRef<int64_t> numbers : lists)
    llvm::append_range(all, numbers);
  return all;
}

int64_t multiplyAll(ArrayRef<int64_t> sizes) { return llvm::product_of(sizes); }

bool areAll(ArrayRef<int64_t> numbers, int64_t value) {
  return llvm::all_of(numbers, [&](int64_t n) { return n == value; });
}

Expr list(expr::Expansion &e, ArrayRef<int64_t> numbers) {
  return e.read(createSizes(e.getBuilder(), e.getBuilder().getLoc(), numbers));
}

NamedAttribute listAttribute(expr::Expansion &e, StringRef name,
                             ArrayRef<int64_t> numbers) {
  return {name, e.getBuilder().getDenseI64ArrayAttr(numbers)};
}

Expr countAlong(expr::Expansion &e, int64_t size, int64_t axis, int64_t rank) {
  Numbers shape(rank, 1);
  shape[axis] = size;
  auto type = RankedTensorType::get(shape, e.getIndexType());
  return e.read(IotaOp::create(e.getBuilder(), type, Value(), uint64_t(axis))
                    .getResult());
}

Expr reshapeTo(Expr x, ArrayRef<int64_t> shape) {
  if (x.getShape() == shape)
    return x;
  return x.expansion->create<ReshapeOp>({x, list(*x.expansion, shape)});
}

Expr broadcastTo(Expr x, ArrayRef<int64_t> shape) {
  if (x.getShape() == shape)
    return x;
  return x.expansion->create<BroadcastToOp>({x, list(*x.expansion, shape)});
}

Expr permute(Expr x, ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return x;
  return x.expansion->create<TransposeOp>(
      x, listAttribute(*x.expansion, "permutation", order));
}

Expr unpermute(Expr x, ArrayRef<int64_t> order) {
  return permute(x, invertPermutationVector(order));
}

Expr reverse(Expr x, ArrayRef<int64_t> axes) {
  Numbers begin(x.getRank()), end(x.getShape()), strides(x.getRank(), 1);
  for (int64_t axis : axes)
    if (x.getShape()[axis] > 1) {
      begin[axis] = strides[axis] = -1;
      end[axis] = -end[axis] - 1;
    }
  return stridedSlice(x, begin, end, strides);
}

Expr stridedSlice(Expr x, ArrayRef<int64_t> begin, ArrayRef<int64_t> end,
                  ArrayRef<int64_t> strides) {
  if (areAll(begin, 0) && end == x.getShape() && areAll(strides, 1))
    return x;
  expr::Expansion &e = *x.expansion;
  return e.create<StridedSliceOp>(
      {x, list(e, begin), list(e, end), list(e, strides)});
}

Expr concat(ArrayRef<Expr> parts, int64_t axis) {
  expr::Expansion &e = *parts.front().expansion;
  return parts.size() == 1
             ? parts.front()
             : e.create<ConcatOp>(parts, e.attribute("axis", axis));
}

Expr takeAlong(Expr x, Expr indices, int64_t axis) {
  return x.expansion->create<GatherOp>({x, indices},
                                       x.expansion->attribute("axis", axis));
}

Expr pad(Expr x, Expr value, ArrayRef<int64_t> low, ArrayRef<int64_t> high,
         ArrayRef<int64_t> interior) {
  if (areAll(low, 0) && areAll(high, 0) && areAll(interior, 0))
    return x;
  expr::Expansion &e = *x.expansion;
  auto padWith = [&](Expr inner, double number) {
    SmallVector<NamedAttribute> attributes{e.real("value", number)};
    if (!areAll(interior, 0))
      attributes.push_back(listAttribute(e, "interior", interior));
    return e.create<PadOp>({inner, list(e, low), list(e, high)}, attributes);
  };
  if (std::optional<double> number = matchNumber(value))
    return padWith(x, *number);
  Expr ones = broadcastTo(e.integer(1), x.getShape());
  return select(padWith(ones, 0) != 0, padWith(x, 0), value);
}

std::optional<double> matchNumber(Expr x) {
  SplatElementsAttr splat;
  if (!matchPattern(x.value, m_Constant(&splat)))
    return std::nullopt;
  if (isa<FloatType>(splat.getElementType()))
    return splat.getSplatValue<FloatAttr>().getValueAsDouble();
  APInt number = splat.getSplatValue<APInt>();
  if (number.getBitWidth() == 1)
    return number.getBoolValue();
  if (number.getSignificantBits() - number.countr_zero() >
          unsigned{std::numeric_limits<double>::digits} &&
      !number.isZero())
    return std::nullopt;
  return static_cast<double>(number.getSExtValue());
}

} // namespace mlir::graph::hlo
