// When a block's collectives can really start, and when they are really needed.

#ifndef GRAPH_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVETIMING_H
#define GRAPH_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVETIMING_H

#include "mlir/IR/Operation.h"

#include <vector>

namespace mlir::graph {

/// Times are positions in the block. Only work counts: matmuls, convolutions,
/// calls, regions and side effects. A scheduler moves the cheap ops around a
/// collective along with it.
struct CollectiveTiming {
  enum Role : uint8_t {
    /// No work precedes it, as with a weight's gather.
    Prefetch,
    /// It lies between work and work, as batch statistics do.
    Critical,
    /// No work follows it, as with a gradient's reduction.
    Drain,
  };

  Operation *op;
  Role role;
  /// Along every path from one collective to another, (role, level) grows. So
  /// those with equal pairs can be joined, in any way, without a cycle.
  int64_t level;
  /// The last work that it depends on, and the first that depends on it.
  int64_t lastWork, firstNeed;
  /// The last work that it shares with the rest of the block, and how much work
  /// is for it alone, wherever that stands now.
  std::pair<int64_t, int64_t> ready;
};

/// Whether the kernel takes long enough to hide a transfer.
bool isHeavy(Operation *op);

/// For each plain collective, in the block's order.
std::vector<CollectiveTiming> timeCollectives(Block &block);

/// Visits the ops of `op`'s block that use its results, or hold one that does.
void forEachUser(Operation *op, function_ref<void(Operation *)> visit);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVETIMING_H
