// Recovers batch norm and layer norm, with their gradients.

#include "Proof.h"
#include "Recoveries.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Composites/TransformerOps.h"

namespace mlir::graph::hlo {
namespace {

class Norm {
public:
  /// Takes `sum` to be that of the mean.
  Norm(Operation *root, ReduceSumOp sum);

  /// Whether the root is that of x's variance, along axes that an op has.
  bool isNorm();
  bool recover();
  bool isBatchNorm() const { return channelAxis.has_value(); }

private:
  enum Result { Y, Mean, Variance, Dx, Dgamma, Dbeta };

  std::unique_ptr<Proof> state(bool isLevel = false);
  std::unique_ptr<Proof> prove();
  View guessIndices(const Proof &proof, OpOperand *partner) const;
  /// The candidates for gamma or for beta, and then none.
  template <typename... Ops>
  SmallVector<View> listParameters(const Proof &proof) const;
  bool replaceIfProved(Proof &proof);
  void replace(Proof &proof);

  Operation *root;
  View x, gamma = {}, beta = {}, dy = {};
  /// Those of the statistics' sums, and those that gamma has.
  IndexSet reduced = 0, own = 0;
  Numbers parameterAxes;
  std::optional<int64_t> channelAxis;
  double epsilon = 0;
};

} // namespace

Norm::Norm(Operation *root, ReduceSumOp sum)
    : root(root), x(View::byAxes(sum.getX())) {
  int64_t rank = std::ssize(x.indices);
  for (int64_t axis : sum.getAxes())
    reduced |= toSet(x.indices[normalizeAxis(axis, rank)]);
  IndexSet kept = toSet(x.indices) & ~reduced;
  if (kept < (reduced & -reduced)) {
    own = reduced;
    parameterAxes =
        llvm::to_vector(llvm::seq<int64_t>(llvm::countr_zero(reduced), rank));
  } else if (reduced && (kept == toSet(1) || kept == toSet(rank - 1))) {
    own = kept;
    channelAxis = llvm::countr_zero(kept);
    parameterAxes = {*channelAxis};
  }
}

bool Norm::isNorm() {
  if (!own)
    return false;
  std::unique_ptr<Proof> proof = prove();
  const Formula *radicand = proof->find(root->getOperand(0));
  std::optional<double> excess =
      radicand ? (radicand->value - *proof->positive).getNumber()
               : std::nullopt;
  epsilon = excess.value_or(0);
  return epsilon > 0;
}

/// With `isLevel`, x has no variance.
std::unique_ptr<Proof> Norm::state(bool isLevel) {
  auto proof = std::make_unique<Proof>(root->getResult(0), x.getShape());
  Algebra &algebra = proof->algebra;
  IndexSet all = toSet(x.indices);
  Polynomial input = proof->declare(x, isLevel ? reduced : 0),
             mean = algebra.mean(input, reduced), centered = input - mean,
             variance = algebra.mean(centered * centered, reduced),
             invStd = algebra.raise(variance + algebra.number(epsilon), -1),
             normal = centered * invStd,
             gain = gamma ? proof->declare(gamma) : algebra.number(1),
             bias = beta ? proof->declare(beta) : algebra.number(0);
  proof->positive = variance;
  proof->offer(normal * gain + bias, all);
  proof->offer(mean, all & ~reduced, /*isStatistic=*/true);
  proof->offer(variance, all & ~reduced, /*isStatistic=*/true);
  if (!dy)
    return proof;
  Polynomial slope = proof->declare(dy), scaled = slope * gain;
  proof->offer((scaled - algebra.mean(scaled, reduced) -
                normal * algebra.mean(scaled * normal, reduced)) *
                   invStd,
               all);
  proof->offer(algebra.sum(slope * normal, all & ~own), own,
               /*isStatistic=*/true);
  proof->offer(algebra.sum(slope, all & ~own), own, /*isStatistic=*/true);
  return proof;
}

std::unique_ptr<Proof> Norm::prove() {
  std::unique_ptr<Proof> proof = state();
  proof->run();
  return proof;
}

View Norm::guessIndices(const Proof &proof, OpOperand *partner) const {
  Numbers indices = proof.getBeside(partner).indices;
  if (std::ssize(indices) < getTensorType(partner->get()).getRank())
    return {};
  // A statistic that is broadcast has lost the indices that it repeats along.
  if (indices.size() == x.indices.size() &&
      llvm::all_of(llvm::zip_equal(indices, x.indices), [](auto pair) {
        return llvm::is_contained({noIndex, std::get<1>(pair)},
                                  std::get<0>(pair));
      }))
    indices = x.indices;
  return View::fit(partner->get(), indices).findOrigin(x.getShape());
}

template <typename... Ops>
SmallVector<View> Norm::listParameters(const Proof &proof) const {
  SmallVector<View> candidates;
  for (OpOperand *partner : proof.listPartners<Ops...>())
    if (View view = guessIndices(proof, partner);
        view && toSet(view.indices) == own &&
        !llvm::is_contained(candidates, view))
      candidates.push_back(view);
  candidates.emplace_back();
  return candidates;
}

bool Norm::recover() {
  for (const View &gain : listParameters<MulOp, DivOp>(*prove())) {
    gamma = gain;
    beta = dy = {};
    for (const View &bias : listParameters<AddOp, SubOp>(*prove())) {
      beta = bias;
      dy = {};
      std::unique_ptr<Proof> forward = prove();
      if (replaceIfProved(*forward))
        return true;
      for (OpOperand *partner : forward->listPartners<MulOp, DivOp>())
        if ((dy = guessIndices(*forward, partner)) && replaceIfProved(*prove()))
          return true;
    }
  }
  return false;
}

bool Norm::replaceIfProved(Proof &proof) {
  // Where the variance is clamped at 0, a tie takes other branches.
  if (!proof.isComplete() ||
      (proof.hasAssumed && !proof.holdsIn(*state(/*isLevel=*/true))))
    return false;
  replace(proof);
  return true;
}

void Norm::replace(Proof &proof) {
  expr::Expansion &e = proof.e;
  Type element = proof.findWidest({x, dy}, {Y, Dx}),
       wide = element.isF64() ? element : e.getBuilder().getF32Type();
  Numbers ownIndices = pick(x.indices, parameterAxes);
  auto arrange = [&](const View &view) {
    return proof.arrange(view, x.indices, element);
  };
  auto arrangeOwn = [&](const View &view, int64_t otherwise) {
    return proof.arrange(view ? view : View{e.integer(otherwise).value, {}},
                         ownIndices, wide);
  };
  proof.moveAfter({x, gamma, beta});
  Expr input = arrange(x), gain = arrangeOwn(gamma, 1),
       bias = arrangeOwn(beta, 0);
  NamedAttribute axes =
      isBatchNorm()
          ? NamedAttribute("format", e.getBuilder().getStringAttr(
                                         channelAxis == 1 ? "NCHW" : "NHWC"))
          : e.attribute("begin_norm_axis", parameterAxes.front());
  Results forward;
  if (isBatchNorm()) {
    // At this momentum, the running variance becomes the unbiased one.
    forward = e.createAll<BatchNormOp>(
        5, {input, gain, bias, arrangeOwn({}, 0), arrangeOwn({}, 0)},
        {axes, e.real("epsilon", epsilon), e.real("momentum", 1)});
    proof.replace(Mean, forward[1], ownIndices);
    proof.replace(Variance, forward[4] * (1 - 1 / proof.algebra.count(reduced)),
                  ownIndices);
  } else {
    forward = e.createAll<LayerNormOp>(3, {input, gain, bias},
                                       {axes, e.real("epsilon", epsilon)});
    proof.replace(Mean, forward[1], x.indices);
  }
  proof.replace(Y, forward[0], x.indices);
  if (!dy)
    return;
  proof.moveAfter(dy);
  Expr operands[] = {arrange(dy), input, gain, forward[1], forward[2]};
  Results backward = isBatchNorm()
                         ? e.createAll<BatchNormGradOp>(3, operands, axes)
                         : e.createAll<LayerNormGradOp>(3, operands, axes);
  proof.replace(Dx, backward[0], x.indices);
  proof.replace(Dgamma, backward[1], ownIndices);
  proof.replace(Dbeta, backward[2], ownIndices);
}

void recoverNorm(Operation *root, const Remarks &remarks) {
  constexpr size_t maxVisited = 48;
  SetVector<Operation *> earlier;
  earlier.insert(root);
  for (size_t next = 0; next < std::min(earlier.size(), maxVisited); ++next) {
    Operation *op = earlier[next];
    if (auto sum = dyn_cast<ReduceSumOp>(op))
      if (Norm norm(root, sum); norm.isNorm()) {
        StringRef name = norm.isBatchNorm() ? "BatchNorm" : "LayerNorm";
        return norm.recover()
                   ? remarks.saved(root->getLoc(), name, "it is one op", 0)
                   : remarks.declined(root->getLoc(), name, openReason);
      }
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp();
          isPlain(source) &&
          (source->hasTrait<Pointwise>() ||
           isa<ReduceSumOp, ReshapeOp, BroadcastToOp>(source)))
        earlier.insert(source);
  }
}

} // namespace mlir::graph::hlo
