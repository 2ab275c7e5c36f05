// What each block of a module holds, and what its callers hold meanwhile.

#ifndef GRAPH_LIB_TRANSFORMS_RECOMPUTE_MEMORYSURVEY_H
#define GRAPH_LIB_TRANSFORMS_RECOMPUTE_MEMORYSURVEY_H

#include "Eviction.h"

#include <deque>

namespace mlir::graph {

class MemorySurvey {
public:
  struct Body {
    int64_t getTotalBytes() const { return outerBytes + asItIs.peakBytes; }

    Block *block;
    LaunchList list;
    EvictionPlan asItIs;
    /// The most that is held around it while it runs.
    int64_t outerBytes = 0;
  };

  MemorySurvey(ModuleOp module, const Machine &machine);
  MemorySurvey(const MemorySurvey &) = delete;
  MemorySurvey &operator=(const MemorySurvey &) = delete;

  /// Each follows those that it runs, but in a cycle of calls.
  const std::deque<Body> &getBodies() const { return bodies; }
  /// Null for a block that is not surveyed.
  const Body *find(Block &block) const { return byBlock.lookup(&block); }
  /// The blocks that the op may run.
  SmallVector<Body *> listInner(Operation *op) const;

  int64_t getPeakBytes() const { return peakBytes; }
  const Callees &getCallees() const { return callees; }
  LaunchList listLaunches(Operation *partial, Block &backward);

private:
  int64_t getInnerBytes(Operation *op) const;
  void countClosures(const LaunchList &list);

  const Machine &machine;
  Callees callees;
  PlannedSizes sizes;
  HeldBytes held;
  std::deque<Body> bodies;
  DenseMap<Block *, Body *> byBlock;
  /// The most closures of each type that one block holds at once.
  DenseMap<Type, int64_t> aliveClosures;
  int64_t peakBytes = 0;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_RECOMPUTE_MEMORYSURVEY_H
