// Arithmetic on sizes, in the forms that the host works out ahead of a run.

#include "CountBuilder.h"

#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Op>
Count CountBuilder::combine(Count a, Count b) {
  Value lhs = createList(a), rhs = createList(b);
  return Count(Op::create(builder, lhs, rhs).getResult());
}

Count CountBuilder::add(Count a, Count b) {
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  return a.list || b.list ? combine<AddOp>(a, b) : a.known + b.known;
}

Count CountBuilder::sub(Count a, Count b) {
  return a.list || b.list ? combine<SubOp>(a, b) : a.known - b.known;
}

Count CountBuilder::mul(Count a, Count b) {
  if (a.is(1) || b.is(0))
    return b;
  if (b.is(1) || a.is(0))
    return a;
  return a.list || b.list ? combine<MulOp>(a, b) : a.known * b.known;
}

Count CountBuilder::div(Count a, Count b) {
  if (a.is(0) || b.is(1))
    return a;
  return a.list || b.list ? combine<DivOp>(a, b) : a.known / b.known;
}

Count CountBuilder::min(Count a, Count b) {
  return a.list || b.list ? combine<MinimumOp>(a, b)
                          : std::min(a.known, b.known);
}

Count CountBuilder::max(Count a, Count b) {
  return a.list || b.list ? combine<MaximumOp>(a, b)
                          : std::max(a.known, b.known);
}

Count CountBuilder::getEntry(Value list, int64_t index) {
  if (std::optional<SmallVector<int64_t>> known = matchSizes(list))
    return (*known)[index];
  return Count(slice(list, 0, index, 1));
}

SmallVector<Count> CountBuilder::getEntries(Value list) {
  return llvm::map_to_vector(
      llvm::seq(getTensorType(list).getNumElements()),
      [&](int64_t index) { return getEntry(list, index); });
}

Count CountBuilder::getSize(Value tensor, int64_t dim) {
  if (!getTensorType(tensor).isDynamicDim(dim))
    return getTensorType(tensor).getDimSize(dim);
  return getEntry(ShapeOp::create(builder, tensor), dim);
}

SmallVector<Count> CountBuilder::getSizes(Value tensor) {
  return llvm::map_to_vector(llvm::seq(getTensorType(tensor).getRank()),
                             [&](int64_t dim) { return getSize(tensor, dim); });
}

Value CountBuilder::createList(ArrayRef<Count> entries) {
  SmallVector<Value> parts;
  SmallVector<int64_t> known;
  auto addKnown = [&] {
    parts.push_back(createSizes(builder, builder.getLoc(), known));
    known.clear();
  };
  for (Count entry : entries) {
    if (entry.list && !known.empty())
      addKnown();
    if (entry.list)
      parts.push_back(entry.list);
    else
      known.push_back(entry.known);
  }
  if (!known.empty() || parts.empty())
    addKnown();
  if (parts.size() == 1)
    return parts.front();
  auto type = RankedTensorType::get(std::ssize(entries), builder.getI64Type());
  return ConcatOp::create(builder, type, parts, /*axis=*/0);
}

Value CountBuilder::createScalar(Count count, Type element) {
  auto type = RankedTensorType::get({}, element);
  if (count.list)
    return builder.createOrFold<CastOp>(reshape(count.list, {}), element);
  Attribute number = isa<FloatType>(element)
                         ? Attribute(builder.getFloatAttr(
                               element, static_cast<double>(count.known)))
                         : builder.getIntegerAttr(element, count.known);
  return ConstantOp::create(builder, DenseElementsAttr::get(type, number));
}

Value CountBuilder::createZeros(RankedTensorType type, ArrayRef<Count> sizes) {
  if (type.hasStaticShape())
    return ConstantOp::create(builder,
                              cast<ElementsAttr>(builder.getZeroAttr(type)));
  Value zero = createScalar(0, type.getElementType());
  return BroadcastToOp::create(builder, type, zero, createList(sizes));
}

Value CountBuilder::reshape(Value tensor, ArrayRef<Count> sizes) {
  SmallVector<int64_t> shape =
      llvm::map_to_vector(sizes, [](Count size) { return size.getSize(); });
  return ReshapeOp::create(builder, getTensorType(tensor).clone(shape), tensor,
                           createList(sizes));
}

Value CountBuilder::slice(Value tensor, int64_t dim, Count begin, Count size) {
  RankedTensorType type = getTensorType(tensor);
  // No tensor is this long, so the dimensions before `dim` stay whole.
  constexpr int64_t far = int64_t(1) << 62;
  SmallVector<Count> begins(dim, 0), ends(dim, far), steps(dim + 1, 1);
  begins.push_back(begin);
  ends.push_back(add(begin, size));
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] = size.getSize();
  Value first = createList(begins), last = createList(ends);
  return StridedSliceOp::create(builder, type.clone(shape), tensor, first, last,
                                createList(steps));
}
