// A block as a target will run it: launches that read and write buffers.

#ifndef GRAPH_LIB_TRANSFORMS_RECOMPUTE_LAUNCHLIST_H
#define GRAPH_LIB_TRANSFORMS_RECOMPUTE_LAUNCHLIST_H

#include "graph/Analysis/LiveBytes.h"
#include "graph/Analysis/Machine.h"
#include "llvm/ADT/Sequence.h"

namespace mlir::graph {

/// What the launches of a module are measured with.
struct LaunchCosts {
  const Machine &machine;
  const PlannedSizes &sizes;
  HeldBytes &held;
  /// The peak within an op's callees or regions.
  function_ref<int64_t(Operation *)> getInnerBytes;
};

/// A view, or an elementwise op that will fuse into its reader, has no launch
/// and no buffer: it is absorbed, and its reader reads what it does. Arguments
/// and constants have no buffers either.
struct LaunchList {
  struct Launch {
    auto getOutputs() const { return llvm::seq(firstOutput, endOutput); }

    Operation *op;
    SmallVector<unsigned, 4> inputs;
    unsigned firstOutput = 0, endOutput = 0;
    /// Seconds.
    double time = 0;
    int64_t innerBytes = 0;
    bool isRepeatable = false;
    /// Whether an output can take the place of an input that dies.
    bool worksInPlace = false;
  };

  struct Buffer {
    Value value;
    /// 0 for a result, which lies in the caller's memory.
    int64_t bytes;
    unsigned launch;
    /// Ascending.
    SmallVector<unsigned, 2> readers;
    /// Whether its last reader accumulates into it, so that keeping it longer
    /// would cost a copy.
    bool isOverwritten = false;
    /// Whether a started collective reads it.
    bool isInFlight = false;
  };

  LaunchList(Block &block, const LaunchCosts &costs);
  /// A cell's ops without `partial`, and then those of the function that it
  /// binds, as if that read the captures themselves.
  LaunchList(Operation *partial, Block &backward, const LaunchCosts &costs);

  /// Whether the launch belongs to the function of a closure.
  bool isInClosure(unsigned launch) const { return launch > cellEnd; }

  std::vector<Launch> launches;
  std::vector<Buffer> buffers;
  DenseMap<Value, unsigned> numbers;
  /// Each with the number of the launch that follows it.
  DenseMap<Operation *, unsigned> absorbed;
  /// The launch of the cell's terminator.
  unsigned cellEnd = UINT_MAX;
  /// How many closures of the cell are alive at once, each with its captures.
  int64_t closures = 1;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_RECOMPUTE_LAUNCHLIST_H
