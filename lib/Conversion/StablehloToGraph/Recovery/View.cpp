// Tensors whose axes are named by indices.

#include "View.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph::hlo {

IndexSet toSet(ArrayRef<int64_t> indices) {
  IndexSet set = 0;
  for (int64_t index : indices)
    if (index != noIndex)
      set |= IndexSet{1} << index;
  return set;
}

bool areDistinct(ArrayRef<int64_t> indices) {
  return llvm::popcount(toSet(indices)) ==
         std::ssize(indices) - llvm::count(indices, noIndex);
}

bool mergeIndices(MutableArrayRef<int64_t> all, ArrayRef<int64_t> own) {
  for (auto [merged, index] : llvm::zip(all.take_back(own.size()), own)) {
    if (merged == noIndex)
      merged = index;
    else if (index != noIndex && index != merged)
      return false;
  }
  return true;
}

bool isPlain(Operation *op) {
  // This leaves room in an IndexSet.
  constexpr int64_t maxRank = 16;
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape() && tensor.getRank() <= maxRank &&
           tensor.getNumElements() > 0;
  };
  return op && op->getNumResults() == 1 && op->getDiscardableAttrs().empty() &&
         isStatic(op->getResult(0).getType()) &&
         llvm::all_of(op->getOperandTypes(), isStatic);
}

bool isFloatCast(Operation *op) {
  auto isFloat = [](Value value) {
    auto type = dyn_cast<FloatType>(getElementTypeOrSelf(value));
    return type && type.getWidth() >= 16;
  };
  return isa<CastOp>(op) && isFloat(op->getOperand(0)) &&
         isFloat(op->getResult(0));
}

View View::byAxes(Value tensor) {
  return fit(tensor,
             llvm::to_vector(llvm::seq(getTensorType(tensor).getRank())));
}

View View::fit(Value tensor, ArrayRef<int64_t> indices) {
  ArrayRef<int64_t> shape = getTensorType(tensor).getShape();
  View view{tensor, Numbers(indices.take_back(shape.size()))};
  for (auto [index, size] : llvm::zip_equal(view.indices, shape))
    if (size == 1)
      index = noIndex;
  return view;
}

static Numbers listLongAxes(ArrayRef<int64_t> shape) {
  return llvm::filter_to_vector(llvm::seq(std::ssize(shape)),
                                [&](int64_t axis) { return shape[axis] != 1; });
}

std::optional<Numbers> reshapeIndices(const View &from, ArrayRef<int64_t> to) {
  Numbers indices(to.size(), noIndex), before = listLongAxes(from.getShape()),
                                       after = listLongAxes(to);
  if (pick(from.getShape(), before) != pick(to, after))
    return std::nullopt;
  for (auto [source, target] : llvm::zip_equal(before, after))
    indices[target] = from.indices[source];
  return indices;
}

static View findOperand(const View &view) {
  Operation *op = view.tensor.getDefiningOp();
  if (!isPlain(op) || op->getNumOperands() == 0)
    return {};
  Value x = op->getOperand(0);
  RankedTensorType type = getTensorType(x);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return {x, pick(view.indices,
                    invertPermutationVector(transpose.getPermutation()))};
  if (isa<ReshapeOp>(op))
    if (std::optional<Numbers> indices = reshapeIndices(view, type.getShape()))
      return {x, *indices};
  bool widens =
      isFloatCast(op) && type.getElementTypeBitWidth() <
                             view.getElementType().getIntOrFloatBitWidth();
  return widens || isa<BroadcastToOp>(op) ? View::fit(x, view.indices) : View();
}

View View::findOrigin() const {
  View view = *this;
  while (View operand = findOperand(view))
    view = operand;
  return view;
}

Expr View::arrange(expr::Expansion &e, ArrayRef<int64_t> wanted,
                   ArrayRef<int64_t> shape, Type element) const {
  Numbers order, sparse;
  for (auto [index, size] : llvm::zip_equal(wanted, shape)) {
    const int64_t *own = llvm::find(indices, index);
    bool changes = index != noIndex && own != indices.end();
    if (changes)
      order.push_back(own - indices.begin());
    sparse.push_back(changes ? size : 1);
  }
  Expr x = e.read(tensor).to(element);
  if (!llvm::is_sorted(order))
    x = permute(x, join({listOthers(order, x.getRank()), order}));
  return broadcastTo(reshapeTo(x, sparse), shape);
}

} // namespace mlir::graph::hlo
