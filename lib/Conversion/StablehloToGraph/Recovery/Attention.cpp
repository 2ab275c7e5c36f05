// Recovers attention around a softmax, with its gradient.

#include "Proof.h"
#include "Recoveries.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Composites/AttentionOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::graph::hlo {
namespace {

/// The softmax's axes are the first indices, and then come two of features.
class Attention {
public:
  explicit Attention(SoftmaxOp softmax);

  /// Whether the softmax is of a product, which may be scaled and masked.
  bool readScores();
  bool recover();

private:
  enum Result { Y, Dq, Dk, Dv };

  bool readFactors(MatmulOp product, ArrayRef<int64_t> indices);
  std::unique_ptr<Proof> prove();
  /// The partner, if its product sums over `summed`.
  View readPartner(const Proof &proof, OpOperand *partner, int64_t summed,
                   int64_t own) const;
  void replace(Proof &proof);

  View weights, q = {}, k = {}, v = {}, dy = {}, mask = {};
  int64_t query = noIndex, key, feature, valueFeature;
  Numbers batch, sizes;
  /// `hidden` is the score of a key that the mask hides.
  double scale = 1, hidden = -INFINITY;
};

} // namespace

Attention::Attention(SoftmaxOp softmax)
    : weights(View::byAxes(softmax)), feature(std::ssize(weights.indices)),
      valueFeature(feature + 1), sizes(weights.getShape()) {
  key = weights.indices[normalizeAxis(softmax.getAxis(), feature)];
  sizes.append({1, 1});
}

bool Attention::readScores() {
  // A weight is exactly 0 beside any score that training can have.
  constexpr double mostHidden = -1e9;
  Formulas constants(weights.tensor, {});
  View scores{weights.tensor.getDefiningOp()->getOperand(0), weights.indices};
  for (;;) {
    scores = scores.findOrigin();
    Operation *op = scores.tensor.getDefiningOp();
    if (!isPlain(op))
      return false;
    if (auto product = dyn_cast<MatmulOp>(op))
      return scale > 0 && hidden <= mostHidden &&
             readFactors(product, scores.indices);
    unsigned next = 0;
    if (auto select = dyn_cast<SelectOp>(op); select && !mask) {
      APFloat fill(0.0);
      if (!matchPattern(View::byAxes(select.getOnFalse()).findOrigin().tensor,
                        m_ConstantFloat(&fill))) {
        std::optional<double> number =
            constants.findNumber(select.getOnFalse());
        fill = APFloat(number.value_or(0));
      }
      hidden = fill.convertToDouble() * scale;
      mask = View::fit(select.getCondition(), scores.indices).findOrigin();
      next = 1;
    } else if (isa<MulOp, DivOp>(op)) {
      next = isa<MulOp>(op) && constants.findNumber(op->getOperand(0));
      double factor =
          constants.findNumber(op->getOperand(1 - next)).value_or(0);
      if (factor <= 0)
        return false;
      scale *= isa<MulOp>(op) ? factor : 1 / factor;
    } else {
      return false;
    }
    scores = View::fit(op->getOperand(next), scores.indices);
  }
}

bool Attention::readFactors(MatmulOp product, ArrayRef<int64_t> indices) {
  unsigned keySide = indices.back() == key;
  query = indices.take_back(2)[1 - keySide];
  if (product.getAcc() || key == noIndex || query == noIndex ||
      indices.take_back(2)[keySide] != key ||
      toSet(indices) != toSet(weights.indices))
    return false;
  batch = Numbers(indices.drop_back(2));
  auto read = [&](unsigned side, int64_t own) {
    return View::fit(
        product->getOperand(side),
        listFactorIndices(product, side, join({batch, own, feature})));
  };
  q = read(1 - keySide, query);
  k = read(keySide, key);
  const int64_t *place = llvm::find(q.indices, feature);
  if (place == q.indices.end())
    return false;
  sizes[feature] = q.getShape()[place - q.indices.begin()];
  return true;
}

std::unique_ptr<Proof> Attention::prove() {
  auto proof = std::make_unique<Proof>(weights.tensor, sizes);
  Algebra &algebra = proof->algebra;
  auto offer = [&](const Polynomial &terms, int64_t summed, int64_t position,
                   int64_t own) {
    proof->offer(algebra.sum(terms, toSet(summed)),
                 toSet(join({batch, position, own})));
  };
  Polynomial p = proof->declare(weights),
             values = v ? proof->declare(v) : algebra.number(0);
  offer(p * values, key, query, valueFeature);
  if (dy) {
    Polynomial slope = proof->declare(dy),
               weighted = algebra.sum(slope * values, toSet(valueFeature)) * p,
               ds = (weighted - algebra.sum(weighted, toSet(key)) * p) * scale;
    if (mask)
      ds = ds * proof->declare(mask);
    offer(ds * proof->declare(k), key, query, feature);
    offer(ds * proof->declare(q), query, key, feature);
    offer(p * slope, query, key, valueFeature);
  }
  proof->run();
  return proof;
}

View Attention::readPartner(const Proof &proof, OpOperand *partner,
                            int64_t summed, int64_t own) const {
  auto product = cast<MatmulOp>(partner->getOwner());
  unsigned side = partner->getOperandNumber();
  Numbers indices =
      listFactorIndices(product, 1 - side, proof.getBeside(partner).indices);
  if (indices.back() != summed ||
      std::ssize(indices) != getTensorType(partner->get()).getRank())
    return {};
  indices.end()[-2] = own;
  return View::fit(partner->get(), listFactorIndices(product, side, indices));
}

bool Attention::recover() {
  std::unique_ptr<Proof> alone = prove();
  for (OpOperand *partner : alone->listPartners<MatmulOp>())
    if (View values = readPartner(*alone, partner, key, valueFeature))
      v = values;
  const int64_t *place = llvm::find(v.indices, valueFeature);
  if (place == v.indices.end())
    return false;
  sizes[valueFeature] = v.getShape()[place - v.indices.begin()];
  std::unique_ptr<Proof> forward = prove();
  if (forward->isComplete()) {
    replace(*forward);
    return true;
  }
  for (OpOperand *partner : forward->listPartners<MatmulOp>())
    if ((dy = readPartner(*forward, partner, valueFeature, query)))
      if (std::unique_ptr<Proof> whole = prove(); whole->isComplete()) {
        replace(*whole);
        return true;
      }
  return false;
}

void Attention::replace(Proof &proof) {
  expr::Expansion &e = proof.e;
  Type element = proof.findWidest({q, k, v, dy}, {Y, Dq, Dk, Dv});
  auto listIndices = [&](int64_t row, int64_t column) {
    return join({batch, row, column});
  };
  // A mask keeps its sizes of 1.
  auto arrange = [&](const View &view, int64_t row, int64_t column) {
    View origin = view.findOrigin();
    Numbers indices = listIndices(row, column);
    bool isMask = view == mask;
    auto getSize = [&](int64_t index) {
      return index == noIndex ||
                     (isMask && !llvm::is_contained(origin.indices, index))
                 ? 1
                 : sizes[index];
    };
    return origin.arrange(e, indices, llvm::map_to_vector(indices, getSize),
                          isMask ? origin.getElementType() : element);
  };
  proof.moveAfter({q, k, v, mask});
  Results operands{arrange(q, query, feature), arrange(k, key, feature),
                   arrange(v, key, valueFeature)},
      masks;
  if (mask)
    masks.push_back(arrange(mask, query, key));
  auto create = [&]<typename Op>(Op, unsigned results, Results own) {
    own.append(masks);
    return e.createAll<Op>(results, own, e.real("scale", scale));
  };
  Results forward = create(AttentionOp(), 2, operands);

  // The op gives 0 for a query that sees no key. A softmax weighs all keys
  // alike then, or gives NaN.
  double evenWeight =
      std::isinf(hidden) ? NAN : 1 / static_cast<double>(sizes[key]);
  Expr isBlind = {}, y = forward[0];
  if (mask) {
    isBlind = reduceMax(masks[0].to(e.getBuilder().getI8Type()), -1) == 0;
    y = select(isBlind, reduceSum(operands[2] * evenWeight, -2), y);
  }
  proof.replace(Y, y, listIndices(query, valueFeature));
  if (!dy)
    return;
  proof.moveAfter(dy);
  Expr slope = arrange(dy, query, valueFeature);
  operands.insert(operands.begin(), slope);
  operands.append(forward);
  Results backward = create(AttentionGradOp(), 3, operands);
  if (mask)
    backward[2] =
        backward[2] + reduceSum(select(isBlind, slope * evenWeight, 0), -2);
  proof.replace(Dq, backward[0], listIndices(query, feature));
  proof.replace(Dk, backward[1], listIndices(key, feature));
  proof.replace(Dv, backward[2], listIndices(key, valueFeature));
}

void recoverAttention(SoftmaxOp softmax, const Remarks &remarks) {
  Attention attention(softmax);
  if (!attention.readScores())
    return;
  if (attention.recover())
    remarks.saved(softmax.getLoc(), "Attention", "it holds no scores",
                  countBytes(softmax.getType()));
  else
    remarks.declined(softmax.getLoc(), "Attention", openReason);
}

} // namespace mlir::graph::hlo
