// Reads what ops compute from some unknown tensors, as polynomials.

#include "Formulas.h"

#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::graph::hlo {

/// Each is a few times what a layer norm's gradient takes.
constexpr size_t maxTerms = 64, maxFormulas = 512;
constexpr unsigned maxDepth = 6;

Formulas::Formulas(Value anchor, ArrayRef<int64_t> sizes)
    : algebra(sizes, getElementTypeOrSelf(anchor).isF64() ? 1e-13 : 1e-6),
      block(anchor.getParentBlock()) {}

Polynomial Formulas::declare(const View &view, IndexSet level) {
  View origin = view.findOrigin(algebra.sizes);
  for (auto [index, size] : llvm::zip_equal(origin.indices, origin.getShape()))
    isSound &= size == multiplyAll(pick(algebra.sizes, splitIndices(index)));
  Polynomial unknown = algebra.unknown(toSet(origin.indices) & ~level);
  isSound &= areDistinct(origin.indices) &&
             known.insert({origin.tensor, {unknown, origin.indices}}).second;
  return unknown;
}

const Formula *Formulas::find(Value tensor) const {
  const auto *found = known.find(tensor);
  return found == known.end() ? nullptr : &found->second;
}

std::optional<double> Formulas::findNumber(Value tensor) {
  std::optional<Formula> formula = read(tensor, maxDepth);
  return formula ? formula->value.getNumber() : std::nullopt;
}

void Formulas::spread(function_ref<bool(Value, const Formula &)> ends) {
  for (size_t next = 0; isSound && next < known.size(); ++next) {
    Value tensor = known.begin()[next].first;
    if (isShared(tensor))
      continue;
    for (Operation *user : tensor.getUsers()) {
      if (user->getBlock() != block || !isPlain(user) ||
          known.contains(user->getResult(0)) || known.size() >= maxFormulas)
        continue;
      std::optional<Formula> formula = readOp(user, maxDepth);
      if (!formula)
        continue;
      if (ends(user->getResult(0), *formula))
        ended.insert(user->getResult(0));
      known.insert({user->getResult(0), std::move(*formula)});
    }
  }
}

static bool isMove(Operation *op) {
  return isa<TransposeOp, BroadcastToOp, ReshapeOp>(op);
}

std::optional<Formula> Formulas::read(Value tensor, unsigned depth) {
  if (const Formula *formula = find(tensor))
    return ended.contains(tensor) ? std::nullopt : std::optional(*formula);
  Operation *op = tensor.getDefiningOp();
  if (depth == 0 || !isPlain(op))
    return std::nullopt;
  std::optional<Formula> formula = readOp(op, depth - 1);
  bool isNumber =
      formula && !toSet(formula->indices) && formula->value.getNumber();
  // All else waits for its turn in `spread`.
  return isNumber || isMove(op) || isFloatCast(op) ? formula : std::nullopt;
}

static std::optional<double> readSplat(Operation *op) {
  if (APFloat real(0.0); matchPattern(op, m_ConstantFloat(&real)))
    return real.convertToDouble();
  APInt integer;
  if (!matchPattern(op, m_ConstantInt(&integer)) || !integer.isSignedIntN(32))
    return std::nullopt;
  return integer.getBitWidth() == 1 ? double(integer.getBoolValue())
                                    : double(integer.getSExtValue());
}

static std::optional<Formula> readMove(Operation *op, const Formula &x,
                                       ArrayRef<int64_t> sizes) {
  View operand{op->getOperand(0), x.indices};
  ArrayRef<int64_t> shape = getTensorType(op->getResult(0)).getShape();
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return Formula{x.value, pick(x.indices, transpose.getPermutation())};
  if (isa<BroadcastToOp>(op))
    return Formula{
        x.value,
        join({Numbers(shape.size() - x.indices.size(), noIndex), x.indices})};
  std::optional<Numbers> indices = reshapeIndices(operand, shape, sizes);
  if (!indices)
    return std::nullopt;
  return Formula{x.value, *indices};
}

static Formula readSum(Algebra &algebra, ReduceSumOp op, Formula x) {
  ArrayRef<int64_t> shape = op.getX().getType().getShape();
  auto axes = llvm::map_to_vector(op.getAxes(), [&](int64_t axis) {
    return normalizeAxis(axis, std::ssize(shape));
  });
  x.value = algebra.sum(x.value, toSet(pick(x.indices, axes)));
  for (int64_t axis : axes)
    if (std::exchange(x.indices[axis], noIndex) == noIndex)
      x.value = x.value * static_cast<double>(shape[axis]);
  if (!op.getKeepDims())
    x.indices = pick(x.indices, listOthers(axes, std::ssize(shape)));
  return x;
}

std::optional<Formula> Formulas::readOp(Operation *op, unsigned depth) {
  std::optional<Formula> formula;
  RankedTensorType type = getTensorType(op->getResult(0));
  if (std::optional<double> number = readSplat(op)) {
    formula = {algebra.number(*number), Numbers(type.getRank(), noIndex)};
  } else if (isMove(op)) {
    if (std::optional<Formula> x = read(op->getOperand(0), depth))
      formula = readMove(op, *x, algebra.sizes);
  } else if (!isa<FloatType>(type.getElementType()) && !isa<CompareOp>(op)) {
    return std::nullopt;
  } else if (auto sum = dyn_cast<ReduceSumOp>(op)) {
    if (std::optional<Formula> x = read(sum.getX(), depth))
      formula = readSum(algebra, sum, *x);
  } else if (auto product = dyn_cast<MatmulOp>(op)) {
    formula = readProduct(product, depth);
  } else if (op->hasTrait<Pointwise>() || isa<SoftmaxGradOp>(op)) {
    formula = readPointwise(op, depth);
  }
  auto isFinite = [](const auto &term) { return std::isfinite(term.second); };
  return formula && formula->value.terms.size() <= maxTerms &&
                 llvm::all_of(formula->value.terms, isFinite) &&
                 areDistinct(formula->indices)
             ? formula
             : std::nullopt;
}

std::optional<Formula> Formulas::readPointwise(Operation *op, unsigned depth) {
  SmallVector<Value> operands(op->getOperands());
  if (isa<SelectOp>(op))
    if (std::optional<Formula> test = read(operands[0], depth);
        test && test->value.getNumber())
      operands = {operands[test->value.terms.empty() ? 2 : 1]};
  Numbers indices(getTensorType(op->getResult(0)).getRank(), noIndex);
  SmallVector<Polynomial> values;
  for (Value operand : operands) {
    std::optional<Formula> x = read(operand, depth);
    if (!x || !mergeIndices(indices, x->indices))
      return std::nullopt;
    values.push_back(std::move(x->value));
  }
  if (auto gradient = dyn_cast<SoftmaxGradOp>(op)) {
    int64_t index =
        indices[normalizeAxis(gradient.getAxis(), std::ssize(indices))];
    if (index == noIndex)
      return std::nullopt;
    Polynomial weighted = values[0] * values[1];
    return Formula{weighted - algebra.sum(weighted, toSet(index)) * values[1],
                   indices};
  }
  std::optional<Polynomial> value = compute(op, values);
  return value ? std::optional(Formula{*value, indices}) : std::nullopt;
}

std::optional<double> Formulas::findSign(const Polynomial &x) {
  for (double sign : {1, -1})
    if (!x.getNumber() && positive == x * sign) {
      hasAssumed = true;
      return sign;
    }
  return x.getNumber();
}

std::optional<Polynomial> Formulas::compute(Operation *op,
                                            ArrayRef<Polynomial> x) {
  if (isa<AddOp>(op))
    return x[0] + x[1];
  if (isa<SubOp>(op))
    return x[0] - x[1];
  if (isa<MulOp>(op))
    return x[0] * x[1];
  if (isa<DivOp>(op))
    return x[0] * algebra.raise(x[1], -2);
  if (isa<NegOp>(op))
    return x[0] * -1;
  if (isa<SqrtOp, RsqrtOp>(op))
    return algebra.raise(x[0], isa<SqrtOp>(op) ? 1 : -1);
  if (isa<SelectOp>(op))
    return x.size() == 1 ? x[0] : x[0] * (x[1] - x[2]) + x[2];
  if (isFloatCast(op) || (isa<CastOp>(op) && x[0].getNumber()))
    return x[0];
  if (!isa<MaximumOp, CompareOp>(op))
    return std::nullopt;
  std::optional<double> sign = findSign(x[0] - x[1]);
  if (!sign)
    return std::nullopt;
  if (isa<MaximumOp>(op))
    return x[*sign < 0];
  return algebra.number(
      llvm::StringSwitch<bool>(cast<CompareOp>(op).getPredicate())
          .Case("eq", *sign == 0)
          .Case("ne", *sign != 0)
          .Case("lt", *sign < 0)
          .Case("le", *sign <= 0)
          .Case("gt", *sign > 0)
          .Default(*sign >= 0));
}

Numbers listFactorIndices(MatmulOp op, unsigned side, Numbers indices) {
  if (side == 0 ? op.getTransposeA() : !op.getTransposeB())
    std::swap(indices.end()[-1], indices.end()[-2]);
  return indices;
}

std::optional<Formula> Formulas::readProduct(MatmulOp op, unsigned depth) {
  std::optional<Formula> a = read(op.getA(), depth), b = read(op.getB(), depth);
  if (!a || !b || op.getAcc())
    return std::nullopt;
  // The batch, the row, the column and the summed index.
  Numbers indices(op.getType().getRank() + 1, noIndex),
      left = listFactorIndices(op, 0, a->indices),
      right = listFactorIndices(op, 1, b->indices);
  left.insert(left.end() - 1, noIndex);
  right.insert(right.end() - 2, noIndex);
  if (!mergeIndices(indices, left) || !mergeIndices(indices, right) ||
      !areDistinct(indices) || indices.back() == noIndex)
    return std::nullopt;
  IndexSet summed = toSet(indices.pop_back_val());
  return Formula{algebra.sum(a->value * b->value, summed), indices};
}

} // namespace mlir::graph::hlo
