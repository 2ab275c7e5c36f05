// The started collectives of a function whose buffers are planned.

#ifndef GRAPH_VERIFIER_PENDINGCOLLECTIVES_H
#define GRAPH_VERIFIER_PENDINGCOLLECTIVES_H

#include "BufferStates.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"

namespace mlir::graph::verifier {

/// Until its wait, a collective's operand may only be read, and its result not
/// be used at all. Buffers are given by their numbers in `memory`.
class PendingCollectives {
public:
  explicit PendingCollectives(const BufferStates &memory) : memory(memory) {}

  LogicalResult start(rt::CallOp call, ArrayRef<size_t> buffers);
  LogicalResult wait(rt::CallOp call, ArrayRef<size_t> buffers);
  LogicalResult checkUse(Operation *op, size_t buffer, bool changes) const;
  /// Whether all that the block starts has been waited for.
  LogicalResult checkEnd(Block &block) const;

private:
  struct Pending {
    rt::CallOp start;
    size_t operand;
  };

  const BufferStates &memory;
  /// By result.
  std::map<size_t, Pending> flights;
  /// The starts that read each buffer.
  DenseMap<size_t, SetVector<Operation *>> readers;
};

} // namespace mlir::graph::verifier

#endif // GRAPH_VERIFIER_PENDINGCOLLECTIVES_H
