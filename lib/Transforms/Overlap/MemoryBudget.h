// Says whether an op may run ahead of its turn without breaking a memory limit.

#ifndef GRAPH_LIB_TRANSFORMS_OVERLAP_MEMORYBUDGET_H
#define GRAPH_LIB_TRANSFORMS_OVERLAP_MEMORYBUDGET_H

#include "TaskGraph.h"

namespace mlir::graph {

/// Adds to a range of numbers and finds a range's maximum, in logarithmic time.
class RangeMaximum {
public:
  RangeMaximum() = default;
  explicit RangeMaximum(ArrayRef<int64_t> numbers);

  void add(size_t begin, size_t end, int64_t amount);
  /// Far below zero for an empty range.
  int64_t get(size_t begin, size_t end) const;

private:
  struct Node {
    /// What was added to all below it, and their maximum with that.
    int64_t added = 0, maximum = 0;
  };
  struct Range {
    size_t node, begin, end;
  };

  void update(size_t node);
  int64_t get(Range range, size_t begin, size_t end) const;

  size_t leaves = 0;
  std::vector<Node> nodes;
};

/// The invariant: running the remaining tasks in the block's order stays within
/// the limit. So the first of them always fits, and scheduling cannot get
/// stuck.
class MemoryBudget {
public:
  /// A limit below the block's present peak is raised to that.
  MemoryBudget(ArrayRef<Task> tasks, LiveBytes live, int64_t limit);

  /// The first task that has not run.
  unsigned getFirst() const { return first; }
  bool fits(unsigned task) const;
  void run(unsigned task);

private:
  int64_t getHeldWhileRunning(const LiveBytes &before, unsigned task) const;

  ArrayRef<Task> tasks;
  LiveBytes live;
  int64_t limit;
  unsigned first = 0;
  BitVector hasRun;
  /// An upper bound on the bytes held at each remaining task, in that order.
  RangeMaximum profile;
  /// For each value, the task at which the block's order frees it.
  std::vector<unsigned> lastUses;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OVERLAP_MEMORYBUDGET_H
