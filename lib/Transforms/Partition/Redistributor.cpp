// Writes the ops that change a value's layout.

#include "Redistributor.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

using Step = RedistributionStep;

DenseIntElementsAttr Redistributor::getAttr(MLIRContext *context,
                                            const RankGroups &groups) {
  DenseIntElementsAttr &known = attributes[&groups];
  if (known)
    return known;
  std::vector<int64_t> ranks;
  for (int64_t stage = 0; stage < stages; ++stage)
    for (int64_t rank : groups.ranks)
      ranks.push_back(stage * planner.getDevices() + rank);
  return known = getGroupsAttr(context, ranks, groups.size);
}

static Value createScalar(ImplicitLocOpBuilder &builder, TypedAttr value) {
  auto type = RankedTensorType::get({}, value.getType());
  return ConstantOp::create(builder, DenseElementsAttr::get(type, value));
}

Value Redistributor::getPosition(ImplicitLocOpBuilder &builder,
                                 ArrayRef<MeshAxis> axes) {
  Value rank = RankOp::create(builder), position;
  auto number = [&](int64_t value) {
    return createScalar(builder, builder.getI64IntegerAttr(value));
  };
  for (MeshAxis axis : axes) {
    Value size = number(axis.size);
    Value above = DivOp::create(builder, rank, number(axis.stride));
    Value rounds = DivOp::create(builder, above, size);
    Value digit =
        SubOp::create(builder, above, MulOp::create(builder, rounds, size));
    if (position)
      digit =
          AddOp::create(builder, MulOp::create(builder, position, size), digit);
    position = digit;
  }
  return position;
}

Value Redistributor::allReduce(ImplicitLocOpBuilder &builder, Value x,
                               ArrayRef<MeshAxis> axes, StringRef reduction) {
  if (axes.empty())
    return x;
  MeshAxes sorted = TensorLayout().withPartial(subtract(axes, {})).partial;
  return AllReduceOp::create(
      builder, x, getAttr(x.getContext(), *planner.getGroups(sorted)),
      reduction);
}

Value Redistributor::write(ImplicitLocOpBuilder &builder, Value x,
                           const Step &step) {
  if (step.kind == Step::Reshape)
    return ReshapeOp::create(
        builder, getTensorType(x).clone(step.shape), x,
        createSizes(builder, builder.getLoc(), step.shape));
  DenseIntElementsAttr groups = getAttr(x.getContext(), *step.groups);
  uint64_t joined = step.joined, split = step.split;
  switch (step.kind) {
  case Step::Slice:
    return LocalSliceOp::create(builder, x, groups, split);
  case Step::AllGather:
    return AllGatherOp::create(builder, x, groups, joined);
  case Step::AllToAll:
    return AllToAllOp::create(builder, x, groups, split, joined);
  case Step::Permute:
    return CollectivePermuteOp::create(builder, x, groups);
  case Step::ReduceScatter:
    return ReduceScatterOp::create(builder, x, groups, split, "sum");
  default:
    return AllReduceOp::create(builder, x, groups, "sum");
  }
}

Value Redistributor::reshape(ImplicitLocOpBuilder &builder, Value x,
                             const Extents &fromShape, const TensorLayout &from,
                             const Extents &toShape, const TensorLayout &to) {
  const RedistributionPlan &plan = planner.plan(fromShape, from, toShape, to);
  if (plan.received > 0) {
    Operation *parent = builder.getBlock()->getParentOp();
    auto function = dyn_cast<FunctionOpInterface>(parent);
    Remarks remarks("step-parallel",
                    function ? function
                             : parent->getParentOfType<FunctionOpInterface>());
    std::string change = from.str() + " to " + to.str();
    auto element = static_cast<double>(countBytes(getTensorType(x).clone({1})));
    if (plan.exceedsBound)
      remarks.declined(builder.getLoc(), "Reshape",
                       "no plan takes " + change +
                           " within the size of a slice, so it is gathered");
    remarks.moved(
        builder.getLoc(), "Redistribute", change,
        static_cast<int64_t>(std::min(plan.received * element, 1e18)));
  }
  for (const Step &step : plan.steps)
    x = write(builder, x, step);
  return x;
}

Value Redistributor::convert(ImplicitLocOpBuilder &builder, Value x,
                             Extents extents, const TensorLayout &from,
                             const TensorLayout &to) {
  RankedTensorType type = getTensorType(x);
  // The user of a dynamic size may know more of it than its maker.
  for (auto [extent, own, wanted] :
       llvm::zip_equal(extents, from.dims, to.dims))
    extent = std::lcm(extent, std::lcm(getSpan(own), getSpan(wanted)));

  MeshAxes kept;
  if (from.dims == to.dims) {
    // Axes that are partial on both sides stay so.
    MeshAxes reduced = subtract(from.partial, to.partial);
    kept = subtract(from.partial, reduced);
    MeshAxes added = subtract(to.partial, kept);
    if (countParts(kept) * countParts(added) != countParts(to.partial))
      kept.clear();
  }
  TensorLayout source = from.withPartial(subtract(from.partial, kept));
  SplatElementsAttr splat;
  if (from.dims != to.dims && matchPattern(x, m_Constant(&splat)) &&
      splat.getNumElements() > 0)
    x = ConstantOp::create(
        builder, splat.resizeSplat(type.clone(to.getLocalShape(extents))));
  else
    x = reshape(builder, x, extents, source, extents, to.withPartial({}));

  MeshAxes zeroed = subtract(to.partial, kept);
  if (zeroed.empty() || matchPattern(x, m_AnyZeroFloat()) ||
      matchPattern(x, m_Zero()))
    return x;
  Value position = getPosition(builder, zeroed);
  Value isFirst =
      CompareOp::create(builder, "eq", position,
                        createScalar(builder, builder.getI64IntegerAttr(0)));
  Value zero =
      createScalar(builder, builder.getZeroAttr(type.getElementType()));
  return SelectOp::create(builder, x.getType(), isFirst, x, zero);
}
