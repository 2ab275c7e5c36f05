// StableHLO's reduce.

#include "Site.h"

namespace mlir::graph::hlo {

/// Neighbours are combined in pairs, which keeps the order of the terms and
/// takes a logarithmic number of ops.
Results reduceFirstAxis(Site &site, Results terms, ArrayRef<Expr> initial) {
  Numbers shape(terms.front().getShape().drop_front());
  int64_t count = terms.front().getShape().front();
  auto take = [&](int64_t begin, int64_t end, int64_t step) {
    return llvm::map_to_vector<3>(
        terms, [&](Expr x) { return stridedSlice(x, begin, end, step); });
  };
  auto combine = [&](Results arguments, const Results &right) {
    arguments.append(right);
    return site.applyRegion(0, arguments, right.size());
  };
  for (; count > 1; count = (count + 1) / 2) {
    int64_t even = count - count % 2;
    Results pairs = combine(take(0, even, 2), take(1, even, 2));
    if (even < count)
      for (auto [own, last] : llvm::zip_equal(pairs, take(even, count, 1)))
        own = concat({own, last}, 0);
    terms = pairs;
  }
  auto spread = llvm::map_to_vector<3>(
      initial, [&](Expr x) { return broadcastTo(x, shape); });
  if (count == 0)
    return spread;
  for (Expr &term : terms)
    term = reshapeTo(term, shape);
  return combine(spread, terms);
}

/// By one of the dialect's reductions, or null.
static Expr reduceDirectly(Site &site, Expr x, Expr initial,
                           ArrayRef<int64_t> axes) {
  auto findMaximum = [&](Expr terms) {
    return site.e.create<ReduceMaxOp>(terms,
                                      listAttribute(site.e, "axes", axes));
  };
  std::optional<double> start = matchNumber(initial);
  bool isFloat = isa<FloatType>(x.getElementType());
  if (x.getElementType().isInteger(1)) {
    Type i8 = site.e.getBuilder().getI8Type();
    if (site.combinesWith(0, "or") && start == 0)
      return findMaximum(x.to(i8)) != 0;
    if (site.combinesWith(0, "and") && start == 1)
      return findMaximum(1 - x.to(i8)) == 0;
    return {};
  }
  if (site.combinesWith(0, "add"))
    return start == 0 ? sumAway(x, axes) : initial + sumAway(x, axes);
  if (site.combinesWith(0, "maximum") && !site.isUnsigned())
    return start == -INFINITY ? findMaximum(x)
                              : maximum(initial, findMaximum(x));
  if (site.combinesWith(0, "minimum") && isFloat)
    return minimum(initial, -findMaximum(-x));
  return {};
}

static Results importReduce(Site &site) {
  ArrayRef<Expr> inputs = site.inputs,
                 tensors = inputs.take_front(inputs.size() / 2),
                 initial = inputs.drop_front(tensors.size());
  ArrayRef<int64_t> shape = tensors.front().getShape();
  Numbers axes = site.getAxes("dimensions", std::ssize(shape));
  llvm::sort(axes);
  if (!site.require(initial.size() == tensors.size(),
                    "needs an initial value for each tensor"))
    return {};
  int64_t count = multiplyAll(pick(shape, axes));
  if (tensors.size() == 1 && count > 0)
    if (Expr result = reduceDirectly(site, tensors[0], initial[0], axes))
      return {result};
  Numbers kept = listOthers(axes, std::ssize(shape));
  Results terms;
  for (Expr x : tensors)
    terms.push_back(reshapeTo(permute(x, join({axes, kept})),
                              join({count, pick(shape, kept)})));
  return site.isSound() ? reduceFirstAxis(site, terms, initial) : Results();
}

void addReductionRules(Rules &rules) {
  rules["stablehlo.reduce"] = {importReduce, 2, 1};
}

} // namespace mlir::graph::hlo
