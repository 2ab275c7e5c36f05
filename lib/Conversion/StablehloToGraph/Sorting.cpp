// StableHLO's sort, and CHLO's top_k.

#include "Site.h"
#include "graph/Dialect/SortingOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::graph::hlo {

/// In each step of a bitonic network, place i meets the place i xor a mask. The
/// lesser element always goes to the lower place, so any length will do.
static Numbers listBitonicMasks(int64_t length) {
  Numbers masks;
  for (int64_t run = 1; run < length; run *= 2) {
    masks.push_back(2 * run - 1);
    for (int64_t gap = run / 2; gap > 0; gap /= 2)
      masks.push_back(gap);
  }
  return masks;
}

/// Any comparator may order any number of tensors. The sort is stable.
static Results importSort(Site &site) {
  expr::Expansion &e = site.e;
  ArrayRef<int64_t> shape = site.inputs[0].getShape();
  int64_t rank = std::ssize(shape),
          axis = site.getNumber("dimension", -1, -rank, rank - 1);
  if (!site.require(rank > 0 && llvm::all_of(site.inputs,
                                             [&](Expr x) {
                                               return x.getShape() == shape;
                                             }),
                    "needs tensors of one shape, with an axis"))
    return {};
  axis = (axis + rank) % rank;
  Numbers masks = listBitonicMasks(shape[axis]), sparse(rank, 1);
  if (masks.empty())
    return site.inputs;
  int64_t length = sparse[axis] = shape[axis];
  auto precedes = [&](ArrayRef<Expr> a, ArrayRef<Expr> b) {
    Results pairs;
    for (auto [left, right] : llvm::zip_equal(a.drop_back(), b.drop_back()))
      pairs.append({left, right});
    return site.applyRegion(0, pairs, 1)[0];
  };
  auto exchange = [&](Expr step, Results own) {
    Expr place = countAlong(e, length, 0, 1),
         mask = broadcastTo(takeAlong(list(e, masks), step, 0), length);
    Expr partner =
        e.read(arith::XOrIOp::create(e.getBuilder(), place.value, mask.value)
                   .getResult());
    partner = select(partner < e.integer(length), partner, place);
    auto other = llvm::map_to_vector<3>(
        own, [&](Expr x) { return takeAlong(x, partner, axis); });
    Expr isLess = precedes(other, own);
    isLess = select(isLess != precedes(own, other), isLess,
                    other.back() < own.back());
    Expr takes = isLess == reshapeTo(place < partner, sparse);
    for (auto [x, y] : llvm::zip_equal(own, other))
      x = select(takes, y, x);
    return own;
  };
  // The last tensor has each element's first place, which decides ties.
  Results tensors = site.inputs;
  tensors.push_back(broadcastTo(countAlong(e, length, axis, rank), shape));
  tensors = repeat(e, std::ssize(masks), tensors, exchange);
  tensors.pop_back();
  return tensors;
}

static Results importTopK(Site &site) {
  expr::Expansion &e = site.e;
  Expr x = site.inputs[0];
  if (!site.require(x.getRank() > 0, "needs an axis"))
    return {};
  NamedAttribute axis = e.attribute("axis", x.getRank() - 1);
  Expr places = e.create<ArgsortOp>(
      toOrderedInteger(x, site.isUnsigned()),
      {axis,
       {"descending", e.getBuilder().getUnitAttr()},
       e.attribute("count", site.getNumber("k", 0, 0, x.getShape().back()))});
  return {e.create<GatherElementsOp>({x, places}, axis),
          places.to(e.getBuilder().getI32Type())};
}

void addSortingRules(Rules &rules) {
  rules["stablehlo.sort"] = {importSort, 1, 1};
  rules["chlo.top_k"] = {importTopK};
}

} // namespace mlir::graph::hlo
