// Gathers a weight's shards, or scatters a gradient's, in one collective.
//
// A collective joins or splits one axis. Where the replicas split several
// dimensions, the shards travel stacked along the first, and a transpose puts
// them in their places.

#include "Redistributor.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The axes that a finer layout adds at the minor end of each dimension.
struct ShardCuts {
  static std::optional<ShardCuts> find(const TensorLayout &coarse,
                                       const TensorLayout &fine);

  /// The only dimension that is cut, if there is but one.
  std::optional<uint64_t> getOnlyDim() const;
  /// From the stack of shards of this shape to their tiling, or back.
  Value rearrange(ImplicitLocOpBuilder &builder, Value x,
                  ArrayRef<int64_t> shard, bool toStack) const;

  TensorLayout added;
};

} // namespace

std::optional<ShardCuts> ShardCuts::find(const TensorLayout &coarse,
                                         const TensorLayout &fine) {
  ShardCuts cuts;
  for (auto [before, after] : llvm::zip_equal(coarse.dims, fine.dims)) {
    cuts.added.dims.push_back(subtract(after, before));
    MeshAxes both = before;
    llvm::append_range(both, cuts.added.dims.back());
    if (normalize(both) != after)
      return std::nullopt;
  }
  return cuts;
}

std::optional<uint64_t> ShardCuts::getOnlyDim() const {
  for (auto [dim, axes] : llvm::enumerate(added.dims))
    if (countParts(axes) == countParts(added.getSplitAxes()))
      return dim;
  return std::nullopt;
}

Value ShardCuts::rearrange(ImplicitLocOpBuilder &builder, Value x,
                           ArrayRef<int64_t> shard, bool toStack) const {
  auto reshape = [&](ArrayRef<int64_t> shape) {
    x = ReshapeOp::create(builder, getTensorType(x).clone(shape), x,
                          createSizes(builder, builder.getLoc(), shape));
  };
  // The digits of a position in the tiling: which shard, and where in it.
  SmallVector<int64_t> digits, which, where, tiled, stacked(shard);
  for (auto [size, axes] : llvm::zip_equal(shard, added.dims)) {
    if (!axes.empty()) {
      which.push_back(std::ssize(digits));
      digits.push_back(countParts(axes));
    }
    if (size > 1 && !where.empty() && where.back() + 1 == std::ssize(digits)) {
      digits.back() *= size;
    } else if (size > 1) {
      where.push_back(std::ssize(digits));
      digits.push_back(size);
    }
    tiled.push_back(size * countParts(axes));
    stacked[0] *= countParts(axes);
  }
  SmallVector<int64_t> order = which;
  llvm::append_range(order, where);
  if (!llvm::is_sorted(order)) {
    reshape(toStack ? digits : applyPermutation(digits, order));
    x = TransposeOp::create(
        builder, x,
        builder.getDenseI64ArrayAttr(toStack ? order
                                             : invertPermutationVector(order)));
  }
  reshape(toStack ? stacked : tiled);
  return x;
}

Value Redistributor::gatherShards(ImplicitLocOpBuilder &builder, Value x,
                                  const TensorLayout &from,
                                  const TensorLayout &to) {
  ShardCuts cuts = *ShardCuts::find(to, from);
  std::optional<uint64_t> dim = cuts.getOnlyDim();
  Value gathered = AllGatherOp::create(
      builder, x,
      getAttr(x.getContext(), *planner.getGroups(cuts.added.getSplitAxes())),
      dim.value_or(0));
  return dim ? gathered
             : cuts.rearrange(builder, gathered, getTensorType(x).getShape(),
                              /*toStack=*/false);
}

/// Whether each of `axes` is made of parts of `others`, and not merely
/// overlaps.
static bool liesWithin(ArrayRef<MeshAxis> axes, ArrayRef<MeshAxis> others) {
  return llvm::all_of(refine(axes, others), [&](MeshAxis axis) {
    return llvm::any_of(others, [&](MeshAxis other) {
      return axis.stride % other.stride == 0 &&
             (other.stride * other.size) % (axis.stride * axis.size) == 0;
    });
  });
}

Value Redistributor::scatterShards(ImplicitLocOpBuilder &builder, Value x,
                                   const Extents &extents,
                                   const TensorLayout &from,
                                   const TensorLayout &to) {
  // Along the axes that are not summed over, a rank takes its own slice.
  TensorLayout sliced = to;
  for (MeshAxes &axes : sliced.dims)
    axes = subtract(axes, from.partial);
  std::optional<ShardCuts> cuts = ShardCuts::find(sliced, to);
  MeshAxes scattered = cuts ? cuts->added.getSplitAxes() : MeshAxes();
  MeshAxes rest = subtract(from.partial, scattered);
  if (scattered.empty() || from.hasGaps() || !ShardCuts::find(from, sliced) ||
      !liesWithin(scattered, from.partial) ||
      countParts(scattered) * countParts(rest) != countParts(from.partial))
    return convert(builder, x, extents, from, to);

  x = convert(builder, x, extents, from.withPartial({}), sliced);
  std::optional<uint64_t> dim = cuts->getOnlyDim();
  if (!dim)
    x = cuts->rearrange(builder, x, to.getLocalShape(extents),
                        /*toStack=*/true);
  x = ReduceScatterOp::create(
      builder, x, getAttr(x.getContext(), *planner.getGroups(scattered)),
      dim.value_or(0), "sum");
  return rest.empty() ? x : allReduce(builder, x, rest, "sum");
}
