// A module that is written for ranks already, each of which becomes several.

#include "OuterRanks.h"

#include "graph/Dialect/CollectiveOps.h"

using namespace mlir;
using namespace mlir::graph;

static DenseIntElementsAttr repeatGroups(DenseIntElementsAttr groups,
                                         int64_t inner) {
  SmallVector<int64_t> ranks;
  for (int64_t position : llvm::seq(inner))
    for (int64_t rank : groups.getValues<int64_t>())
      ranks.push_back((rank * inner) + position);
  return getGroupsAttr(groups.getContext(), ranks, getGroupSize(groups));
}

void graph::renumberOuterRanks(ModuleOp module, int64_t inner) {
  DenseMap<Attribute, Attribute> repeated;
  module.walk([&](Operation *op) {
    if (auto rank = dyn_cast<RankOp>(op)) {
      ImplicitLocOpBuilder builder(op->getLoc(), op->getNextNode());
      Value size = ConstantOp::create(
          builder, DenseElementsAttr::get(rank.getType(), inner));
      auto outer = DivOp::create(builder, rank, size);
      rank.getResult().replaceAllUsesExcept(outer, outer);
    } else if (isa<CollectiveOpInterface, LocalSliceOp>(op)) {
      auto groups = op->getAttrOfType<DenseIntElementsAttr>("groups");
      Attribute &known = repeated[groups];
      op->setAttr("groups",
                  known = known ? known : repeatGroups(groups, inner));
    }
  });
}

std::optional<EdgeLayout> graph::nestLayouts(EdgeLayout outer,
                                             const EdgeLayout &inner) {
  outer.dims.resize(inner.dims.size());
  outer.padding.resize(inner.dims.size());
  for (auto [dim, axes] : llvm::enumerate(inner.dims)) {
    if (inner.getPadding(dim) && !outer.dims[dim].empty())
      return std::nullopt;
    outer.padding[dim] += inner.getPadding(dim);
    for (int64_t axis : axes)
      outer.dims[dim].push_back(std::ssize(outer.mesh) + axis);
  }
  llvm::append_range(outer.mesh, inner.mesh);
  outer.firstRank *= inner.getMeshSize();
  return outer;
}
