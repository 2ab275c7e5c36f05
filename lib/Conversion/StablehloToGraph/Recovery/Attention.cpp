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
  /// The partner, if its product sums over `summed` in any order.
  View readPartner(const Proof &proof, OpOperand *partner, int64_t summed,
                   int64_t own) const;
  void replace(Proof &proof);

  View weights, q = {}, k = {}, v = {}, dy = {}, mask = {};
  /// The weights as they meet v. The op may be no narrower than these.
  View rounded = {};
  /// `query` may have several digits, where heads share their keys.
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
    scores = scores.findOrigin(sizes);
    Operation *op = scores.tensor.getDefiningOp();
    if (!isPlain(op))
      return false;
    if (auto product = dyn_cast<MatmulOp>(op))
      return scale > 0 && hidden <= mostHidden &&
             readFactors(product, scores.indices);
    unsigned next = 0;
    if (auto select = dyn_cast<SelectOp>(op); select && !mask) {
      hidden =
          matchPattern(select.getOnFalse(), m_NegInfFloat())
              ? -INFINITY
              : constants.findNumber(select.getOnFalse()).value_or(0) * scale;
      mask = View::fit(select.getCondition(), scores.indices).findOrigin(sizes);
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
  if (toSet(indices.back()) != toSet(summed) ||
      toSet(ArrayRef(indices).drop_back(2)) != toSet(batch) ||
      std::ssize(indices) != getTensorType(partner->get()).getRank())
    return {};
  indices.end()[-2] = own;
  return View::fit(partner->get(), listFactorIndices(product, side, indices));
}

bool Attention::recover() {
  std::unique_ptr<Proof> alone = prove();
  for (OpOperand *partner : alone->listPartners<MatmulOp>())
    if (View values = readPartner(*alone, partner, key, valueFeature)) {
      v = values;
      Value beside =
          partner->getOwner()->getOperand(1 - partner->getOperandNumber());
      rounded = {beside, alone->getBeside(partner).indices};
    }
  const int64_t *place = llvm::find(v.indices, valueFeature);
  if (place == v.indices.end())
    return false;
  sizes[valueFeature] = v.getShape()[place - v.indices.begin()];
  std::unique_ptr<Proof> forward = prove();
  if (forward->isComplete()) {
    replace(*forward);
    return true;
  }
  for (OpOperand *partner : forward->listPartners<MatmulOp>()) {
    dy = readPartner(*forward, partner, query, valueFeature);
    if (dy || (dy = readPartner(*forward, partner, valueFeature, query)))
      if (std::unique_ptr<Proof> whole = prove(); whole->isComplete()) {
        replace(*whole);
        return true;
      }
  }
  return false;
}

void Attention::replace(Proof &proof) {
  expr::Expansion &e = proof.e;
  Type element = proof.findWidest({q, k, v, dy, rounded}, {Y, Dq, Dk, Dv});
  // Of the queries' indices the longest counts positions, and the others heads.
  Numbers heads = splitIndices(query);
  llvm::sort(heads, [&](int64_t a, int64_t b) {
    return std::pair(sizes[a], a) < std::pair(sizes[b], b);
  });
  Numbers byQuery = join({batch, heads}),
          byKey = join({batch, Numbers(heads.size() - 1, noIndex), key});
  proof.moveAfter({q, k, v, mask});
  Results operands{proof.arrange(q, join({byQuery, feature}), element),
                   proof.arrange(k, join({byKey, feature}), element),
                   proof.arrange(v, join({byKey, valueFeature}), element)},
      masks;
  if (mask) {
    Numbers indices = join({byQuery, key});
    for (int64_t &index : indices)
      if (!(toSet(index) & toSet(mask.indices)))
        index = noIndex;
    masks.push_back(proof.arrange(mask, indices, mask.getElementType()));
  }
  auto create = [&]<typename Op>(Op, unsigned results, Results own) {
    own.append(masks);
    return e.createAll<Op>(results, own, e.real("scale", scale));
  };
  Results forward = create(AttentionOp(), 2, operands);

  // The op gives 0 for a query that sees no key. A softmax weighs all keys
  // alike then, or gives NaN.
  double evenWeight =
      std::isinf(hidden) ? NAN : 1 / static_cast<double>(sizes[key]);
  Expr isBlind = {}, even = {}, y = forward[0];
  if (mask) {
    isBlind = reduceMax(masks[0].to(e.getBuilder().getI8Type()), -1) == 0;
    even = reduceSum(operands[2] * evenWeight, -2);
    y = select(isBlind, even, y);
  }
  proof.replace(Y, y, join({byQuery, valueFeature}));
  if (!dy)
    return;
  proof.moveAfter(dy);
  Expr slope = proof.arrange(dy, join({byQuery, valueFeature}), element);
  operands.insert(operands.begin(), slope);
  operands.append(forward);
  Results backward = create(AttentionGradOp(), 3, operands);
  if (mask)
    backward[2] =
        backward[2] + sumTo(select(isBlind, slope * evenWeight, 0), even);
  proof.replace(Dq, backward[0], join({byQuery, feature}));
  proof.replace(Dk, backward[1], join({byKey, feature}));
  proof.replace(Dv, backward[2], join({byKey, valueFeature}));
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
