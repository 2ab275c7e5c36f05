// Chooses which buffers to let go of, and which launches to repeat for them.

#ifndef GRAPH_LIB_TRANSFORMS_RECOMPUTE_EVICTION_H
#define GRAPH_LIB_TRANSFORMS_RECOMPUTE_EVICTION_H

#include "LaunchList.h"

namespace mlir::graph {

struct EvictionPlan {
  struct Repetition {
    unsigned launch;
    /// The launch that it runs in front of.
    unsigned before;
    /// The outputs that are read from here on in place of the earlier ones.
    SmallVector<unsigned, 1> restored;
  };
  struct Choice {
    unsigned buffer;
    /// Seconds to compute it again from what was kept when it was chosen.
    double time;
  };

  std::vector<Repetition> repetitions;
  std::vector<Choice> choices;
  int64_t peakBytes = 0;
  /// For each launch, what the block holds while it runs, without inner bytes.
  std::vector<int64_t> heldBytes;
};

/// The plan that repeats nothing.
EvictionPlan keepEverything(const LaunchList &list);

/// A plan that holds at most `budget` bytes, or else the least that a bisection
/// finds. It keeps buffers of fewer than `smallest` bytes, and at most doubles
/// the time of the block's kernels.
EvictionPlan planEvictions(const LaunchList &list, int64_t budget,
                           int64_t smallest);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_RECOMPUTE_EVICTION_H
