// Applies a schedule to a block, if the simulator finds it faster.

#ifndef GRAPH_LIB_TRANSFORMS_OVERLAP_BLOCKSCHEDULER_H
#define GRAPH_LIB_TRANSFORMS_OVERLAP_BLOCKSCHEDULER_H

#include "ListScheduler.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

class CollectiveOpInterface;

class BlockScheduler {
public:
  /// `memoryLimit` is for the whole module, and -1 for the default.
  BlockScheduler(Simulator &simulator, const Lockstep &lockstep,
                 int64_t memoryLimit, bool keepsOrder = false);

  /// The most that any function held before scheduling.
  int64_t getPeakBytes() const { return peakBytes; }

  /// Schedules each of its blocks, and leaves the simulator up to date on them.
  /// `remarks` may be null.
  void run(FunctionOpInterface function, const Remarks *remarks);

private:
  void run(Block &block);
  bool tryScheduling(Block &block, ArrayRef<CollectiveOpInterface> collectives);
  void report(ArrayRef<Task> tasks, const Schedule &schedule,
              ArrayRef<double> flights);
  void decline(Operation *op, StringRef name, const Twine &reason);

  Simulator &simulator;
  const Lockstep &lockstep;
  bool keepsOrder;
  const Remarks *remarks = nullptr;
  int64_t peakBytes = 0;
  /// Every block may pass its original peak by this much. What a callee uses of
  /// it is then gone for its caller, so it does not add up along calls.
  int64_t headroom;
  DenseMap<Block *, int64_t> originalPeaks;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OVERLAP_BLOCKSCHEDULER_H
