// Searches for a plan by the number of parts of each dimension alone.
//
// The replicas count as one more dimension, the last. Every step then moves a
// factor between two dimensions: out of the replicas it is a slice, into them a
// gather, and otherwise an all-to-all. Slicing first and gathering last keeps
// the peak within the bound. Steps before the permute follow from the source's
// placement, and those after it, backwards, from the target's.

#include "Search.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::graph;

using Step = RedistributionStep;

static Extents getCounts(const TensorLayout &layout, int64_t devices) {
  Extents counts;
  for (const MeshAxes &axes : layout.dims)
    counts.push_back(countParts(axes));
  counts.push_back(devices / llvm::product_of(counts));
  return counts;
}

Path graph::searchCounts(const Extents &shape, const TensorLayout &from,
                         const TensorLayout &to, int64_t devices) {
  // The counts, and whether the permute has been made.
  using State = std::pair<Extents, bool>;
  const Extents source = getCounts(from, devices);
  const Extents target = getCounts(to, devices);
  const unsigned replicas = shape.size();
  const double perReplica =
      countTile(shape, from) / static_cast<double>(source.back());
  const int64_t mostReplicas = std::max(source.back(), target.back());

  auto expand = [&](const State &state, auto offer) {
    const Extents &counts = state.first;
    double tile = perReplica * static_cast<double>(counts.back());
    if (!state.second)
      offer({Step::Permute, 0, 0, 2, {}}, countReceived(Step::Permute, tile, 2),
            {counts, true});
    auto add = [&](Step::Kind kind, unsigned i, unsigned j, int64_t factor) {
      State next = state;
      next.first[i] /= factor;
      next.first[j] *= factor;
      if (factor > 1 && next.first.back() <= mostReplicas)
        offer({kind, i, j, factor, {}}, countReceived(kind, tile, factor),
              next);
    };
    auto surplus = [&](unsigned i) {
      return counts[i] / std::gcd(counts[i], target[i]);
    };
    auto deficit = [&](unsigned i) {
      return target[i] / std::gcd(counts[i], target[i]);
    };
    for (unsigned i : llvm::seq(replicas)) {
      add(Step::Slice, replicas, i, std::gcd(counts.back(), deficit(i)));
      add(Step::AllGather, i, replicas, surplus(i));
      add(Step::AllGather, i, replicas,
          std::gcd(surplus(i), deficit(replicas)));
      for (unsigned j : llvm::seq(replicas))
        add(Step::AllToAll, i, j, std::gcd(surplus(i), deficit(j)));
    }
  };
  return *findCheapestPath(State{source, false}, State{target, true}, HUGE_VAL,
                           SIZE_MAX, expand);
}

namespace {

/// The block of each dimension, and the replica, that each rank holds.
class Placement {
public:
  Placement(const TensorLayout &layout, int64_t devices)
      : counts(getCounts(layout, devices)), blocks(devices) {
    MeshAxes replicas = layout.getReplicaAxes(devices);
    for (auto [rank, block] : llvm::enumerate(blocks)) {
      for (const MeshAxes &axes : layout.dims)
        block.push_back(getPosition(axes, rank));
      block.push_back(getPosition(replicas, rank));
    }
  }

  /// Makes the minor `factor` of dimension i that of j; returns the groups.
  RankGroups move(unsigned i, unsigned j, int64_t factor) {
    RankGroups groups{factor, std::vector<int64_t>(blocks.size())};
    counts[i] /= factor;
    for (auto [rank, block] : llvm::enumerate(blocks)) {
      int64_t position = block[i] % factor;
      block[i] /= factor;
      groups.ranks[flatten(block) * factor + position] = rank;
      block[j] = block[j] * factor + position;
    }
    counts[j] *= factor;
    return groups;
  }

  /// The pairs that give each rank what it holds in `other`. A rank that has it
  /// already is its own source.
  RankGroups permuteTo(const Placement &other) const {
    auto getTile = [&](const Extents &block) {
      return flatten(block) / counts.back();
    };
    std::vector<std::vector<int64_t>> spare(blocks.size() / counts.back());
    for (auto [rank, own, wanted] : llvm::enumerate(blocks, other.blocks))
      if (getTile(own) != getTile(wanted))
        spare[getTile(own)].push_back(rank);
    RankGroups pairs{2, {}};
    for (auto [rank, own, wanted] : llvm::enumerate(blocks, other.blocks)) {
      int64_t source = rank;
      if (getTile(own) != getTile(wanted)) {
        source = spare[getTile(wanted)].back();
        spare[getTile(wanted)].pop_back();
      }
      pairs.ranks.insert(pairs.ranks.end(),
                         {source, static_cast<int64_t>(rank)});
    }
    return pairs;
  }

private:
  int64_t flatten(const Extents &block) const {
    int64_t index = 0;
    for (auto [count, digit] : llvm::zip_equal(counts, block))
      index = index * count + digit;
    return index;
  }

  Extents counts;
  std::vector<Extents> blocks;
};

} // namespace

SmallVector<Step, 2> graph::placeOnRanks(const Path &path,
                                         const TensorLayout &from,
                                         const TensorLayout &to,
                                         int64_t devices) {
  Placement before(from, devices), after(to, devices);
  SmallVector<Step, 2> steps(path.moves.size());
  auto place = [&](size_t index, RankGroups groups) {
    const Move &move = path.moves[index];
    steps[index] = {move.kind, move.joined, move.split,
                    std::make_shared<RankGroups>(std::move(groups))};
  };
  size_t permute = 0;
  for (; path.moves[permute].kind != Step::Permute; ++permute) {
    const Move &move = path.moves[permute];
    place(permute, before.move(move.joined, move.split, move.ranks));
  }
  for (size_t index = steps.size() - 1; index > permute; --index) {
    const Move &move = path.moves[index];
    place(index, after.move(move.split, move.joined, move.ranks));
  }
  place(permute, before.permuteTo(after));
  // Sources in ascending order are the targets themselves.
  if (llvm::is_sorted(steps[permute].groups->ranks))
    steps.erase(steps.begin() + permute);
  return steps;
}
