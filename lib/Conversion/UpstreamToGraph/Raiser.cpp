// Builds the graph ops that bring operands into the layouts of ours.

#include "Raiser.h"

#include "graph/Dialect/Sizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

bool graph::haveOneFloatType(ValueRange values) {
  Type element = getElementTypeOrSelf(values.front());
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) &&
         llvm::all_of(values.getTypes(), [&](Type type) {
           auto tensor = dyn_cast<RankedTensorType>(type);
           return tensor && !tensor.getEncoding() &&
                  tensor.getElementType() == element;
         });
}

bool graph::isZeroTensor(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isa_and_nonnull<linalg::FillOp, tensor::SplatOp>(op))
    tensor = op->getOperand(0);
  else if (auto generic = dyn_cast_or_null<linalg::GenericOp>(op))
    tensor = linalg::isaFillOpInterface(generic).value_or(tensor);
  return isa_and_nonnull<tensor::EmptyOp>(op) ||
         matchPattern(tensor, m_AnyZeroFloat());
}

bool graph::isWideningProduct(Operation *op) {
  Value product = op->getResult(0);
  return haveOneFloatType(op->getOperands().take_front(2)) &&
         haveOneFloatType(product) && getElementTypeOrSelf(product).isF32() &&
         getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth() == 16;
}

Value Raiser::list(ArrayRef<int64_t> numbers) {
  return createSizes(*this, getLoc(), numbers);
}

Value Raiser::transpose(Value tensor, ArrayRef<int64_t> order) {
  return llvm::is_sorted(order) ? tensor
                                : TransposeOp::create(*this, tensor, order);
}

Value Raiser::reverse(Value tensor, ArrayRef<int64_t> axes) {
  RankedTensorType type = getTensorType(tensor);
  SmallVector<int64_t> begin(type.getRank(), 0), end(type.getRank(), INT64_MAX),
      steps(type.getRank(), 1);
  for (int64_t axis : axes)
    if (type.getDimSize(axis) != 1) {
      begin[axis] = steps[axis] = -1;
      end[axis] = -INT64_MAX;
    }
  if (!llvm::is_contained(steps, -1))
    return tensor;
  return StridedSliceOp::create(
      *this, type, ValueRange{tensor, list(begin), list(end), list(steps)});
}

Value Raiser::addUnlessZero(Value tensor, Value addend) {
  return isZeroTensor(addend) ? tensor : AddOp::create(*this, tensor, addend);
}

Value Raiser::reshape(Value tensor, ArrayRef<int64_t> shape) {
  RankedTensorType type = getTensorType(tensor);
  if (type.getShape() == shape)
    return tensor;
  if (llvm::count_if(shape, ShapedType::isDynamic) > 1)
    return decline("it would need a reshape of several dynamic sizes");
  SmallVector<int64_t> sizes(shape);
  llvm::replace(sizes, ShapedType::kDynamic, int64_t{-1});
  return ReshapeOp::create(*this, type.clone(shape), tensor, list(sizes));
}

static SmallVector<int64_t> flattenGroups(const Raiser::Groups &groups) {
  SmallVector<int64_t> order;
  for (const auto &dims : groups)
    order.append(dims);
  return order;
}

SmallVector<int64_t> Raiser::getGroupedShape(RankedTensorType type,
                                             const Groups &groups) {
  SmallVector<int64_t> shape;
  for (const auto &dims : groups) {
    auto size = SaturatedInteger::wrap(1);
    for (int64_t dim : dims)
      size = size * SaturatedInteger::wrap(type.getDimSize(dim));
    shape.push_back(size.asInteger());
  }
  return shape;
}

Value Raiser::group(Value tensor, const Groups &groups) {
  return reshape(transpose(tensor, flattenGroups(groups)),
                 getGroupedShape(getTensorType(tensor), groups));
}

Value Raiser::ungroup(Value tensor, const Groups &groups,
                      ArrayRef<int64_t> shape) {
  SmallVector<int64_t> order = flattenGroups(groups);
  if (llvm::any_of(groups, [](const auto &dims) { return dims.size() != 1; }))
    tensor = reshape(tensor, applyPermutation(shape, order));
  return tensor ? transpose(tensor, invertPermutationVector(order)) : tensor;
}
