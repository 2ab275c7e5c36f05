// Searches for a plan that moves whole mesh axes between dimensions.
//
// A state is a layout over the coarsest mesh that source and target both fit.
// A collective can only take the minor end of a dimension's axes, and only add
// to the minor end.

#include "Search.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::graph;

using Step = RedistributionStep;

/// Only layouts that shuffle many axes get this far. They take a permute.
constexpr size_t stateBudget = 4096;

namespace {

struct AxisMoves {
  using Offer = function_ref<void(const Move &, double, const TensorLayout &)>;

  void operator()(const TensorLayout &state, Offer offer) const {
    double tile = countTile(shape, state);
    auto add = [&](Step::Kind kind, unsigned joined, unsigned split,
                   ArrayRef<MeshAxis> axes, const TensorLayout &next) {
      if (shape[split] % countParts(next.dims[split]) == 0 &&
          countTile(shape, next) <= bound)
        offer({kind, joined, split, countParts(axes), MeshAxes(axes)},
              countReceived(kind, tile, countParts(axes)), next);
    };
    if (!state.partial.empty())
      offer({Step::AllReduce, 0, 0, countParts(state.partial), state.partial},
            countReceived(Step::AllReduce, tile, countParts(state.partial)),
            {state.dims, {}});
    for (unsigned dim : llvm::seq<unsigned>(shape.size())) {
      addSplits(state, dim, add);
      for (size_t count = 1; count <= state.dims[dim].size(); ++count) {
        ArrayRef<MeshAxis> axes = ArrayRef(state.dims[dim]).take_back(count);
        TensorLayout gathered = state;
        gathered.dims[dim].pop_back_n(count);
        add(Step::AllGather, dim, dim, axes, gathered);
        for (unsigned other : llvm::seq<unsigned>(shape.size())) {
          if (other == dim)
            continue;
          TensorLayout next = gathered;
          llvm::append_range(next.dims[other], axes);
          add(Step::AllToAll, dim, other, axes, next);
        }
      }
    }
  }

  /// Slices and reduce-scatters that give `dim` the target's next axes.
  template <typename Add>
  void addSplits(const TensorLayout &state, unsigned dim, Add add) const {
    ArrayRef<MeshAxis> wanted = target.dims[dim];
    ArrayRef<MeshAxis> own = state.dims[dim];
    if (own.size() >= wanted.size() || wanted.take_front(own.size()) != own)
      return;
    wanted = wanted.drop_front(own.size());
    MeshAxes used = state.getSplitAxes();
    bool reduces = llvm::is_contained(state.partial, wanted.front());
    TensorLayout next = state;
    for (auto [index, axis] : llvm::enumerate(wanted)) {
      if (llvm::is_contained(used, axis) ||
          llvm::is_contained(state.partial, axis) != reduces)
        return;
      next.dims[dim].push_back(axis);
      llvm::erase(next.partial, axis);
      add(reduces ? Step::ReduceScatter : Step::Slice, dim, dim,
          wanted.take_front(index + 1), next);
    }
  }

  const Extents &shape;
  TensorLayout target;
  double bound;
};

} // namespace

std::optional<Path> graph::searchAxes(const Extents &shape,
                                      const TensorLayout &from,
                                      const TensorLayout &to, double limit) {
  MeshAxes all = from.getSplitAxes();
  llvm::append_range(all, from.partial);
  llvm::append_range(all, to.getSplitAxes());
  MeshAxes pieces = refine(all, all);
  for (MeshAxis a : pieces)
    for (MeshAxis b : pieces)
      if (a != b && !isIndependent(a, b))
        return std::nullopt;

  auto onCommonMesh = [&](TensorLayout layout) {
    for (MeshAxes &axes : layout.dims)
      axes = refine(axes, all);
    layout.partial = refine(layout.partial, all);
    return layout;
  };
  AxisMoves moves{shape, onCommonMesh(to),
                  std::max(countTile(shape, from), countTile(shape, to))};
  return findCheapestPath(onCommonMesh(from), moves.target, limit, stateBudget,
                          moves);
}
