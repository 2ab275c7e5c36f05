// A block's ops as a scheduling problem: what must come first, and what should.

#ifndef GRAPH_LIB_TRANSFORMS_OVERLAP_TASKGRAPH_H
#define GRAPH_LIB_TRANSFORMS_OVERLAP_TASKGRAPH_H

#include "graph/Analysis/Simulation.h"
#include "graph/Transforms/Collectives/Lockstep.h"

namespace mlir::graph {

/// Tasks are numbered by their places in the block, so every edge leads to a
/// higher number.
struct Task {
  Operation *op;
  SmallVector<unsigned, 2> predecessors, successors;
  /// The seconds for which it occupies the rank; 0 for a start or a wait.
  double time = 0;
  /// For a call or a region, the most bytes that it holds while it runs.
  int64_t peakBytes = 0;

  /// A start is directly followed by its wait.
  bool isStart = false, isWait = false;
  TransferCost transfer;
  /// For a start, the place of the first op that does real work on its result.
  unsigned need = 0;
  /// For a start, the seconds of other work that stand before that op.
  double slack = 0;
  /// For a start, whether its result goes straight into another collective.
  bool feedsCollective = false;

  /// Of the tasks that can run, the one with the lowest does.
  std::tuple<unsigned, unsigned, unsigned> priority;
};

/// Each collective that can start must do so, with its wait as the next op.
std::vector<Task> listTasks(Block &block, const Lockstep &lockstep,
                            const Simulator &simulator, bool keepsOrder);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OVERLAP_TASKGRAPH_H
