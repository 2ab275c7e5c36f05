// Tensors whose axes are named by indices.

#include "View.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph::hlo {

constexpr int digitBits = 5, maxDigits = 12;

Numbers splitIndices(ArrayRef<int64_t> indices) {
  Numbers digits;
  for (int64_t index : llvm::reverse(indices))
    for (int64_t rest = index + 1; rest; rest >>= digitBits)
      digits.insert(digits.begin(), rest % (1 << digitBits) - 1);
  return digits;
}

static int64_t appendDigit(int64_t index, int64_t digit) {
  return ((index + 1) << digitBits) + digit;
}

IndexSet toSet(ArrayRef<int64_t> indices) {
  IndexSet set = 0;
  for (int64_t digit : splitIndices(indices))
    set |= IndexSet{1} << digit;
  return set;
}

bool areDistinct(ArrayRef<int64_t> indices) {
  return llvm::popcount(toSet(indices)) == std::ssize(splitIndices(indices));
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

  // Attention has two more indices than its scores have axes.
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape() &&
           tensor.getRank() <= maxDigits - 2 && tensor.getNumElements() > 0;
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

/// The indices and the sizes of the axes, taken apart. None has a size of 1.
static std::pair<Numbers, Numbers> splitAxes(ArrayRef<int64_t> indices,
                                             ArrayRef<int64_t> shape,
                                             ArrayRef<int64_t> sizes) {
  Numbers digits, lengths;
  for (auto [index, size] : llvm::zip_equal(indices, shape)) {
    Numbers own = splitIndices(index);
    if (size == 1)
      continue;
    digits.append(own.size() > 1 ? own : Numbers{index});
    lengths.append(own.size() > 1 ? pick(sizes, own) : Numbers{size});
  }
  return {digits, lengths};
}

std::optional<Numbers> reshapeIndices(const View &from, ArrayRef<int64_t> to,
                                      ArrayRef<int64_t> sizes) {
  auto [digits, lengths] = splitAxes(from.indices, from.getShape(), sizes);
  if (!areDistinct(digits))
    return std::nullopt;
  Numbers indices;
  size_t next = 0;
  for (int64_t size : to) {
    int64_t index = noIndex, length = 1;
    for (; length < size && next < digits.size(); length *= lengths[next++]) {
      if (length > 1 && (index == noIndex) != (digits[next] == noIndex))
        return std::nullopt;
      index = appendDigit(index, digits[next]);
    }
    if (length != size)
      return std::nullopt;
    indices.push_back(index);
  }
  return indices;
}

static View findOperand(const View &view, ArrayRef<int64_t> sizes) {
  Operation *op = view.tensor.getDefiningOp();
  if (!isPlain(op) || op->getNumOperands() == 0)
    return {};
  Value x = op->getOperand(0);
  RankedTensorType type = getTensorType(x);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return {x, pick(view.indices,
                    invertPermutationVector(transpose.getPermutation()))};
  if (isa<ReshapeOp>(op))
    if (std::optional<Numbers> indices =
            reshapeIndices(view, type.getShape(), sizes))
      return {x, *indices};
  bool widens =
      isFloatCast(op) && type.getElementTypeBitWidth() <
                             view.getElementType().getIntOrFloatBitWidth();
  return widens || isa<BroadcastToOp>(op) ? View::fit(x, view.indices) : View();
}

View View::findOrigin(ArrayRef<int64_t> sizes) const {
  View view = *this;
  while (View operand = findOperand(view, sizes))
    view = operand;
  return view;
}

Expr View::arrange(expr::Expansion &e, ArrayRef<int64_t> sizes,
                   ArrayRef<int64_t> wanted, RankedTensorType type) const {
  auto [from, lengths] = splitAxes(indices, getShape(), sizes);
  auto [to, full] = splitAxes(wanted, type.getShape(), sizes);
  Numbers order, sparse = full;
  for (auto [index, size] : llvm::zip_equal(to, sparse)) {
    if (const int64_t *own = llvm::find(from, index); own != from.end())
      order.push_back(own - from.begin());
    else
      size = 1;
  }
  Expr x = e.read(tensor).to(type.getElementType());
  if (!llvm::is_sorted(order))
    x = permute(reshapeTo(x, lengths), order);
  if (sparse != full)
    x = broadcastTo(reshapeTo(x, sparse), full);
  return reshapeTo(x, type.getShape());
}

} // namespace mlir::graph::hlo
