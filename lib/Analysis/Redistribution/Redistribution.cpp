// Plans the collectives that take a tensor from one layout to another.

#include "graph/Analysis/Redistribution/Redistribution.h"

#include "Search.h"
#include "graph/Dialect/Sharding/Factors.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

using Plan = RedistributionPlan;
using Step = RedistributionStep;

double graph::countReceived(Step::Kind kind, double tile, int64_t ranks) {
  double others = static_cast<double>(ranks - 1);
  switch (kind) {
  case Step::Reshape:
  case Step::Slice:
    return 0;
  case Step::AllGather:
    return tile * others;
  case Step::Permute:
    return tile;
  case Step::AllToAll:
  case Step::ReduceScatter:
    return tile * others / (others + 1);
  case Step::AllReduce:
    return 2 * tile * others / (others + 1);
  }
  llvm_unreachable("unknown step");
}

double graph::countTile(const Extents &shape, const TensorLayout &layout) {
  double tile = 1;
  for (int64_t size : layout.getLocalShape(shape))
    tile *= static_cast<double>(size);
  return tile;
}

void Plan::append(const Plan &next) {
  for (const Step &step : next.steps) {
    if (step.kind == Step::Reshape && !steps.empty() &&
        steps.back().kind == Step::Reshape)
      steps.pop_back();
    steps.push_back(step);
  }
  received += next.received;
  peak = std::max(peak, next.peak);
}

std::shared_ptr<const RankGroups>
RedistributionPlanner::getGroups(ArrayRef<MeshAxis> axes) {
  std::shared_ptr<const RankGroups> &known = groups[normalize(axes)];
  if (!known)
    known = std::make_shared<RankGroups>(RankGroups::along(axes, devices));
  return known;
}

namespace {

/// A path of `searchCounts`, after the reduction that a partial source needs.
struct PermutingPath {
  std::optional<Move> reduction;
  TensorLayout reduced;
  Path rest;
  double received;
};

} // namespace

static PermutingPath findPermutingPath(const Extents &shape,
                                       const TensorLayout &from,
                                       const TensorLayout &to,
                                       int64_t devices) {
  int64_t ranks = countParts(from.partial);
  auto reduceBy = [&](Step::Kind kind, unsigned dim) {
    PermutingPath path{std::nullopt, from.withPartial({})};
    if (ranks > 1)
      path.reduction = Move{kind, dim, dim, ranks, from.partial};
    if (kind == Step::ReduceScatter)
      llvm::append_range(path.reduced.dims[dim], from.partial);
    path.rest = searchCounts(shape, path.reduced, to, devices);
    path.received =
        countReceived(kind, countTile(shape, from), ranks) + path.rest.received;
    return path;
  };
  PermutingPath best = reduceBy(Step::AllReduce, 0);
  for (auto [dim, size] : llvm::enumerate(from.getLocalShape(shape))) {
    if (ranks == 1 || size % ranks)
      continue;
    if (auto path = reduceBy(Step::ReduceScatter, dim);
        path.received < best.received)
      best = path;
  }
  return best;
}

Plan RedistributionPlanner::planBlocks(const Extents &shape,
                                       const TensorLayout &from,
                                       const TensorLayout &to) {
  Plan plan;
  plan.peak = std::max(countTile(shape, from), countTile(shape, to));
  if (from == to)
    return plan;
  auto addMove = [&](const Move &move) {
    plan.steps.push_back(
        {move.kind, move.joined, move.split, getGroups(move.axes)});
  };
  PermutingPath permuting = findPermutingPath(shape, from, to, devices);
  if (auto direct = searchAxes(shape, from, to, permuting.received)) {
    llvm::for_each(direct->moves, addMove);
    plan.received = direct->received;
    return plan;
  }
  if (permuting.reduction)
    addMove(*permuting.reduction);
  llvm::append_range(
      plan.steps, placeOnRanks(permuting.rest, permuting.reduced, to, devices));
  plan.received = permuting.received;
  return plan;
}

/// Cuts dimensions after their gaps, which leaves a layout of blocks.
static std::pair<Extents, TensorLayout> openGaps(const Extents &shape,
                                                 const TensorLayout &layout) {
  Extents longer;
  TensorLayout blocks{{}, layout.partial};
  for (auto [size, axes] : llvm::zip_equal(shape, layout.dims)) {
    longer.push_back(size);
    blocks.dims.emplace_back();
    for (MeshAxis axis : axes) {
      if (!axis.isGap()) {
        blocks.dims.back().push_back(axis);
        continue;
      }
      int64_t span = countParts(blocks.dims.back()) * axis.size;
      longer.push_back(std::exchange(longer.back(), span) / span);
      blocks.dims.emplace_back();
    }
  }
  return {longer, blocks};
}

/// Splits of the shared factors that one side of a reshape can take as blocks:
/// what it has of them already, and that with its other axes put where they
/// fit, which keeps the slice as small as it was.
static SmallVector<TensorLayout, 2> listSharedSplits(const TensorLayout &layout,
                                                     const FactorMap &map,
                                                     ArrayRef<Factor> factors) {
  TensorLayout blocks =
      composeFromFactors(projectOnFactors(layout, map, factors), map, factors);
  for (MeshAxes &axes : blocks.dims)
    axes = getBlockPrefix(axes);
  TensorLayout kept = projectOnFactors(blocks, map, factors), filled = kept;
  for (MeshAxis axis : subtract(layout.getSplitAxes(), kept.getSplitAxes())) {
    for (auto [index, factor] : llvm::enumerate(factors)) {
      int64_t room = factor.size / getSpan(filled.dims[index]);
      int64_t parts = std::gcd(room, axis.size);
      TensorLayout fuller = filled;
      fuller.dims[index].push_back(axis.getMajor(parts));
      fuller.dims[index] = normalize(fuller.dims[index]);
      if (factor.kind == Factor::Whole ||
          composeFromFactors(fuller, map, factors).hasGaps())
        continue;
      filled = fuller;
      axis = axis.getMinor(parts);
    }
  }
  if (filled == kept)
    return {kept};
  return {kept, filled};
}

/// A tensor is brought to a layout that it can keep in the shape of the shared
/// factors, changes its layout there, and leaves in the same way.
Plan RedistributionPlanner::planReshape(const Extents &fromShape,
                                        const TensorLayout &from,
                                        const Extents &toShape,
                                        const TensorLayout &to) {
  auto [shapeA, layoutA] = openGaps(fromShape, from);
  auto [shapeB, layoutB] = openGaps(toShape, to);
  auto shared = ReshapeFactors::get(shapeA, shapeB);
  ArrayRef<Factor> factors = shared.factors;
  Extents middle;
  for (ArrayRef<unsigned> dim : shared.common)
    middle.push_back(factors[dim.front()].size);
  double bound = std::max(countTile(fromShape, from), countTile(toShape, to));

  std::optional<Plan> best;
  for (const TensorLayout &a :
       listSharedSplits(layoutA, shared.from, factors)) {
    for (const TensorLayout &b :
         listSharedSplits(layoutB, shared.to, factors)) {
      Plan plan;
      Extents current = from.getLocalShape(fromShape);
      auto addStage = [&](const Extents &shape, const TensorLayout &source,
                          const TensorLayout &target, bool isLast = false) {
        Plan stage = planBlocks(shape, source, target);
        if (stage.steps.empty() && !isLast)
          return;
        if (Extents local = source.getLocalShape(shape); local != current)
          plan.append({{{Step::Reshape, 0, 0, nullptr, local}}});
        plan.append(stage);
        current = target.getLocalShape(shape);
      };
      TensorLayout leaving = composeFromFactors(a, shared.from, factors);
      TensorLayout inside = composeFromFactors(a, shared.common, factors);
      if (leaving.dims == layoutA.dims)
        inside.partial = layoutA.partial;
      else
        addStage(shapeA, layoutA, leaving);
      addStage(middle, inside, composeFromFactors(b, shared.common, factors));
      addStage(shapeB, composeFromFactors(b, shared.to, factors), layoutB);
      addStage(toShape, to, to, /*isLast=*/true);
      plan.peak = std::max(plan.peak, bound);
      plan.exceedsBound = plan.peak > bound;
      auto getCost = [](const Plan &p) {
        return std::tuple(p.peak, p.received, p.steps.size());
      };
      if (!best || getCost(plan) < getCost(*best))
        best = plan;
    }
  }
  return *best;
}

const Plan &RedistributionPlanner::plan(const Extents &fromShape,
                                        const TensorLayout &from,
                                        const Extents &toShape,
                                        const TensorLayout &to) {
  auto [known, isNew] = plans.try_emplace({fromShape, from, toShape, to});
  if (!isNew)
    return known->second;
  if (fromShape == toShape && !from.hasGaps() && !to.hasGaps())
    return known->second = planBlocks(fromShape, from, to);
  return known->second = planReshape(fromShape, from, toShape, to);
}
