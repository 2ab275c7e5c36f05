// Ops that make tensors or move their elements.

#include "Assembly.h"
#include "Folding.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t dynamic = ShapedType::kDynamic;

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult IotaOp::verify() {
  TypeInference types(*this);
  if (failed(types.verifyListed(getShape())))
    return failure();
  return types.checkAxis(getAxis(), getType().getRank());
}

LogicalResult ShapeOp::infer(Adaptor op, TypeInference &types) {
  return types.yieldExactly(
      RankedTensorType::get(getTensorType(op.getX()).getRank(),
                            IntegerType::get(types.getContext(), 64)));
}

OpFoldResult ShapeOp::fold(FoldAdaptor) {
  RankedTensorType x = getX().getType();
  return x.hasStaticShape() ? Builder(*this).getI64TensorAttr(x.getShape())
                            : OpFoldResult();
}

/// The product of the sizes other than -1, unless it overflows.
static std::optional<int64_t> countElements(ArrayRef<int64_t> shape) {
  std::optional<int64_t> count = 1;
  for (int64_t size : shape)
    if (count && size != -1)
      count = llvm::checkedMul(*count, size);
  return count;
}

LogicalResult ReshapeOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  auto shape = types.getResultShape(op.getShape(), /*allowMinusOne=*/true);
  if (failed(shape))
    return failure();
  if (llvm::count(*shape, -1) > 1)
    return types.error() << "shape may hold only one -1";
  int64_t *open = llvm::find(*shape, -1);
  bool hasOpen = open != shape->end();
  int64_t openSize = dynamic;
  if (x.hasStaticShape() && ShapedType::isStaticShape(*shape)) {
    std::optional<int64_t> have = countElements(x.getShape());
    std::optional<int64_t> want = countElements(*shape);
    if (!have || !want)
      return types.error() << "element count overflows 64 bits";
    if (hasOpen ? *want == 0 || *have % *want : *have != *want)
      return types.error() << "cannot arrange " << *have << " elements as ["
                           << *shape << "]";
    openSize = hasOpen ? *have / *want : 0;
  }
  if (hasOpen)
    *open = openSize;
  return types.yield(*shape, x.getElementType());
}

OpFoldResult ReshapeOp::fold(FoldAdaptor op) {
  if (!getShape().getDefiningOp<ConstantOp>())
    return {};
  if (OpFoldResult same = ifSameShape(getX(), getType()))
    return same;
  if (auto elements = dyn_cast_or_null<DenseElementsAttr>(op.getX());
      elements && getType().hasStaticShape())
    return elements.reshape(getType());
  auto inner = getX().getDefiningOp<ReshapeOp>();
  if (!inner || describesOperands(*this) ||
      !inner.getShape().getDefiningOp<ConstantOp>())
    return {};
  getXMutable().assign(inner.getX());
  return getResult();
}

LogicalResult BroadcastToOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  auto shape = types.getResultShape(op.getShape());
  if (failed(shape))
    return failure();
  bool fits = x.getRank() <= std::ssize(*shape);
  for (auto [from, to] :
       llvm::zip(llvm::reverse(x.getShape()), llvm::reverse(*shape)))
    fits &= from == 1 || areCompatible(from, to);
  if (!fits)
    return types.error() << "cannot broadcast " << x << " to "
                         << x.clone(*shape);
  return types.yield(*shape, x.getElementType());
}

OpFoldResult BroadcastToOp::fold(FoldAdaptor op) {
  if (!op.getShape())
    return {};
  if (OpFoldResult same = ifSameShape(getX(), getType()))
    return same;
  return resizeSplat(op.getX(), getType());
}

LogicalResult TransposeOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  ArrayRef<int64_t> permutation = op.getPermutation();
  if (std::ssize(permutation) != x.getRank() ||
      !isPermutationVector(permutation))
    return types.error() << "[" << permutation << "] is not a permutation of "
                         << x.getRank() << " dimensions";
  return types.yield(applyPermutation(x.getShape(), permutation),
                     x.getElementType());
}

OpFoldResult TransposeOp::fold(FoldAdaptor op) {
  if (isIdentityPermutation(getPermutation()))
    return ifTyped(getX(), getType());
  auto inner = getX().getDefiningOp<TransposeOp>();
  if (!inner)
    return resizeSplat(op.getX(), getType());
  SmallVector<int64_t> both =
      applyPermutation(inner.getPermutation(), getPermutation());
  if (isIdentityPermutation(both))
    return ifTyped(inner.getX(), getType());
  if (describesOperands(*this))
    return {};
  setPermutation(both);
  getXMutable().assign(inner.getX());
  return getResult();
}

LogicalResult ConcatOp::infer(Adaptor op, TypeInference &types) {
  SmallVector<Value> values(op.getValues());
  if (values.empty())
    return types.error() << "needs at least one operand";
  RankedTensorType first = getTensorType(values.front());
  FailureOr<int64_t> axis = types.checkAxis(op.getAxis(), first.getRank());
  if (failed(axis) || failed(types.checkElementTypes(values)))
    return failure();
  SmallVector<int64_t> shape(first.getShape());
  shape[*axis] = dynamic;
  int64_t total = 0;
  for (auto [index, value] : llvm::enumerate(values)) {
    if (failed(types.checkType("operand " + std::to_string(index), value,
                               first.clone(shape))))
      return failure();
    for (auto [i, known] : llvm::enumerate(getTensorType(value).getShape()))
      if (shape[i] == dynamic && std::cmp_not_equal(i, *axis))
        shape[i] = known;
    int64_t size = getTensorType(value).getDimSize(*axis);
    total = size == dynamic || total == dynamic
                ? dynamic
                : llvm::checkedAdd(total, size).value_or(-1);
    if (total == -1)
      break;
  }
  shape[*axis] = total;
  return types.yield(shape, first.getElementType());
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  return getValues().size() == 1 ? ifTyped(getValues().front(), getType())
                                 : OpFoldResult();
}

SliceRange SliceRange::get(int64_t begin, int64_t end, int64_t step,
                           int64_t extent) {
  // A longer step takes no other elements, and its multiples would overflow.
  int64_t longest = std::max<int64_t>(extent, 1);
  step = std::clamp(step, -longest, longest);
  auto clamp = [&](int64_t position) {
    position = position < 0 ? position + extent : position;
    return step > 0 ? std::clamp<int64_t>(position, 0, extent)
                    : std::clamp<int64_t>(position, -1, extent - 1);
  };
  int64_t start = clamp(begin);
  int64_t distance = step > 0 ? clamp(end) - start : start - clamp(end);
  return {start, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

LogicalResult StridedSliceOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  int64_t length = getTensorType(op.getBegin()).getDimSize(0);
  if (length == dynamic || length > x.getRank())
    return types.error() << "begin has type " << op.getBegin().getType()
                         << ", but must have a static length of at most "
                         << x.getRank();
  if (op.getEnd().getType() != op.getBegin().getType() ||
      op.getStrides().getType() != op.getBegin().getType())
    return types.error() << "begin, end and strides must have one length";
  auto begin = matchSizes(op.getBegin()), end = matchSizes(op.getEnd()),
       strides = matchSizes(op.getStrides());
  if (strides && llvm::is_contained(*strides, 0))
    return types.error() << "strides must not hold 0";
  SmallVector<int64_t> shape(x.getShape());
  for (int64_t i = 0; i < length; ++i)
    shape[i] =
        begin && end && strides && shape[i] != dynamic
            ? SliceRange::get((*begin)[i], (*end)[i], (*strides)[i], shape[i])
                  .size
            : dynamic;
  return types.yield(shape, x.getElementType());
}

std::optional<SmallVector<SliceRange>> StridedSliceOp::getStaticRanges() {
  auto begin = matchSizes(getBegin()), end = matchSizes(getEnd()),
       strides = matchSizes(getStrides());
  if (!begin || !end || !strides || !getX().getType().hasStaticShape())
    return std::nullopt;
  SmallVector<SliceRange> ranges;
  for (auto [i, extent] : llvm::enumerate(getX().getType().getShape()))
    ranges.push_back(i < begin->size() ? SliceRange::get((*begin)[i], (*end)[i],
                                                         (*strides)[i], extent)
                                       : SliceRange{0, 1, extent});
  return ranges;
}

OpFoldResult StridedSliceOp::fold(FoldAdaptor op) {
  // A list behind a depend is known, but dropping it would drop the edge.
  if (!op.getBegin() || !op.getEnd() || !op.getStrides())
    return {};
  auto ranges = getStaticRanges();
  if (ranges && getX().getType() == getType() &&
      llvm::all_of(*ranges, [](SliceRange range) { return range.step > 0; }))
    return getX();
  return resizeSplat(op.getX(), getType());
}

LogicalResult PadOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  auto list = RankedTensorType::get({x.getRank()},
                                    IntegerType::get(types.getContext(), 64));
  if (op.getLow().getType() != list || op.getHigh().getType() != list)
    return types.error() << "low and high must have type " << list;
  SmallVector<int64_t> interior(x.getRank(), 0);
  if (op.getInterior())
    interior.assign(op.getInterior()->begin(), op.getInterior()->end());
  if (std::ssize(interior) != x.getRank() ||
      llvm::any_of(interior, [](int64_t count) { return count < 0; }))
    return types.error() << "interior must hold " << x.getRank()
                         << " non-negative counts, but is [" << interior << "]";
  auto low = matchSizes(op.getLow()), high = matchSizes(op.getHigh());
  SmallVector<int64_t> shape(x.getRank(), dynamic);
  for (auto [i, size] : llvm::enumerate(x.getShape())) {
    if (!low || !high || size == dynamic)
      continue;
    std::optional<int64_t> padded =
        llvm::checkedMulAdd(std::max<int64_t>(size - 1, 0), interior[i], size);
    for (int64_t count : {(*low)[i], (*high)[i]})
      padded = padded ? llvm::checkedAdd(*padded, count) : padded;
    if (padded && *padded < 0)
      return types.error() << "crops dimension " << i << " (size " << size
                           << ") to " << *padded;
    shape[i] = padded.value_or(-1);
  }
  return types.yield(shape, x.getElementType());
}

OpFoldResult PadOp::fold(FoldAdaptor op) {
  if (isZero(op.getLow()) && isZero(op.getHigh()))
    return ifSameShape(getX(), getType());
  return {};
}

#define GET_OP_CLASSES
#include "graph/Dialect/ShapeOps.cpp.inc"
