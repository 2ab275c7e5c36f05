// Orders a block's tasks so that transfers run behind compute.

#ifndef GRAPH_LIB_TRANSFORMS_OVERLAP_LISTSCHEDULER_H
#define GRAPH_LIB_TRANSFORMS_OVERLAP_LISTSCHEDULER_H

#include "MemoryBudget.h"

namespace mlir::graph {

struct Schedule {
  /// Every task once, the terminator last.
  std::vector<unsigned> order;
  /// The starts that had to wait for memory.
  BitVector lackedMemory;
};

Schedule scheduleTasks(ArrayRef<Task> tasks, MemoryBudget memory);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OVERLAP_LISTSCHEDULER_H
