// The two searches for a plan between block layouts of one shape.

#ifndef GRAPH_LIB_ANALYSIS_REDISTRIBUTION_SEARCH_H
#define GRAPH_LIB_ANALYSIS_REDISTRIBUTION_SEARCH_H

#include "graph/Analysis/Redistribution/Redistribution.h"

#include <algorithm>
#include <optional>
#include <set>

namespace mlir::graph {

/// The elements of one rank's slice.
double countTile(const Extents &shape, const TensorLayout &layout);

struct Move {
  RedistributionStep::Kind kind;
  unsigned joined, split;
  int64_t ranks;
  /// The axes that move, where the search knows them.
  MeshAxes axes;
};

struct Path {
  SmallVector<Move, 4> moves;
  double received = 0;

  std::pair<double, size_t> getCost() const { return {received, moves.size()}; }
};

/// Moves whole axes of a mesh that both layouts fit, and so needs no permute.
/// Finds nothing if there is no such mesh, or no path within the bound on the
/// peak that receives at most `limit`.
std::optional<Path> searchAxes(const Extents &shape, const TensorLayout &from,
                               const TensorLayout &to, double limit);

/// Looks only at how many parts each dimension has, and lets one permute put
/// the slices on the right ranks. `from` is not partial. Always succeeds.
Path searchCounts(const Extents &shape, const TensorLayout &from,
                  const TensorLayout &to, int64_t devices);

/// Works out the groups of a path that `searchCounts` found.
SmallVector<RedistributionStep, 2> placeOnRanks(const Path &path,
                                                const TensorLayout &from,
                                                const TensorLayout &to,
                                                int64_t devices);

/// Dijkstra's algorithm. `expand(state, offer)` calls `offer(move, received,
/// next)` for each move. It gives up after `budget` states.
template <typename State, typename Expand>
std::optional<Path> findCheapestPath(const State &start, const State &goal,
                                     double limit, size_t budget,
                                     Expand expand) {
  std::map<State, Path> best{{start, {}}};
  std::set<std::pair<std::pair<double, size_t>, State>> open{{{0, 0}, start}};
  for (; !open.empty() && budget > 0; --budget) {
    const State state = open.extract(open.begin()).value().second;
    const Path &path = best[state];
    if (state == goal)
      return path;
    expand(state, [&](const Move &move, double received, const State &next) {
      Path longer = path;
      longer.moves.push_back(move);
      longer.received += received;
      if (longer.received > limit)
        return;
      auto [known, isNew] = best.try_emplace(next, longer);
      if (!isNew && known->second.getCost() <= longer.getCost())
        return;
      open.erase({known->second.getCost(), next});
      open.insert({longer.getCost(), next});
      known->second = longer;
    });
  }
  return std::nullopt;
}

} // namespace mlir::graph

#endif // GRAPH_LIB_ANALYSIS_REDISTRIBUTION_SEARCH_H
