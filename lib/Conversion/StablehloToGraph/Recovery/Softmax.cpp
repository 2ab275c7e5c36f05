// Recovers softmax, with its gradient.

#include "Proof.h"
#include "Recoveries.h"
#include "graph/Dialect/Axes.h"
#include "mlir/IR/Matchers.h"

namespace mlir::graph::hlo {

template <typename Reduction>
static std::optional<int64_t> getOnlyAxis(Reduction op) {
  if (!op || op.getAxes().size() != 1)
    return std::nullopt;
  return normalizeAxis(op.getAxes().front(), op.getX().getType().getRank());
}

/// The scores from before their maximum was taken off, which the op does anew.
static Value findScores(Value shifted, int64_t axis) {
  auto shift = shifted.getDefiningOp<SubOp>();
  if (!isPlain(shift))
    return shifted;
  ArrayRef<int64_t> sizes = getTensorType(shifted).getShape();
  View top = View::fit(shift.getRhs(), View::byAxes(shifted).indices)
                 .findOrigin(sizes);
  if (auto bound = top.tensor.getDefiningOp<MaximumOp>();
      isPlain(bound) && matchPattern(bound.getLhs(), m_NegInfFloat()))
    top = View::fit(bound.getRhs(), top.indices).findOrigin(sizes);
  Numbers kept = View::byAxes(shifted).indices;
  kept[axis] = noIndex;
  auto largest = top.tensor.getDefiningOp<ReduceMaxOp>();
  return getOnlyAxis(largest) == axis && largest.getX() == shift.getLhs() &&
                 llvm::equal(splitIndices(top.indices), splitIndices(kept)) &&
                 shift.getLhs().getType() == shifted.getType()
             ? shift.getLhs()
             : shifted;
}

static std::unique_ptr<Proof> proveSoftmax(const View &weights, int64_t axis,
                                           const View &dy) {
  auto proof = std::make_unique<Proof>(weights.tensor, weights.getShape());
  Algebra &algebra = proof->algebra;
  Polynomial raw = proof->declare(weights),
             y = raw * algebra.raise(algebra.sum(raw, toSet(axis)), -2);
  proof->offer(y, toSet(weights.indices));
  if (dy) {
    Polynomial weighted = proof->declare(dy) * y;
    proof->offer(weighted - algebra.sum(weighted, toSet(axis)) * y,
                 toSet(weights.indices));
  }
  proof->run();
  return proof;
}

static std::optional<int64_t> findSummedAxis(Operation *op) {
  for (Operation *user : op->getUsers())
    if (std::optional<int64_t> axis =
            isFloatCast(user) && isa<ExpOp>(op)
                ? findSummedAxis(user)
                : getOnlyAxis(dyn_cast<ReduceSumOp>(user)))
      return axis;
  return std::nullopt;
}

void recoverSoftmax(ExpOp exp, const Remarks &remarks) {
  std::optional<int64_t> axis = findSummedAxis(exp);
  View weights = View::byAxes(exp), dy = {};
  if (!axis || weights.indices[*axis] == noIndex)
    return;
  std::unique_ptr<Proof> proof = proveSoftmax(weights, *axis, dy);
  if (proof->ended.empty())
    return;
  for (OpOperand *partner : proof->listPartners<MulOp, DivOp>())
    if (!proof->isComplete() &&
        getTensorType(partner->get()).getShape() == weights.getShape()) {
      dy = {partner->get(), weights.indices};
      proof = proveSoftmax(weights, *axis, dy);
    }
  if (!proof->isComplete())
    return remarks.declined(exp.getLoc(), "Softmax", openReason);

  expr::Expansion &e = proof->e;
  View scores{findScores(exp.getX(), *axis), weights.indices};
  proof->moveAfter(scores);
  auto arrange = [&](const View &view) {
    return proof->arrange(view, weights.indices, weights.getElementType());
  };
  Expr y = e.create<SoftmaxOp>(arrange(scores), e.attribute("axis", *axis));
  proof->replace(0, y, weights.indices);
  if (dy) {
    proof->moveAfter(dy);
    proof->replace(
        1,
        e.create<SoftmaxGradOp>({arrange(dy), y}, e.attribute("axis", *axis)),
        weights.indices);
  }
  remarks.saved(exp.getLoc(), "Softmax", "it is one op", 0);
}

} // namespace mlir::graph::hlo
