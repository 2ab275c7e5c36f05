// Combines the values that the lanes of a task hold.

#ifndef GRAPH_LIB_CODEGEN_GPU_LANEEXCHANGE_H
#define GRAPH_LIB_CODEGEN_GPU_LANEEXCHANGE_H

#include "KernelFrame.h"

namespace mlir::graph {

/// Within a warp by shuffles, and between warps through shared memory. The
/// order is fixed, and gives every lane the same bits.
class LaneExchange {
public:
  struct Share {
    arith::AtomicRMWKind kind;
    Value value;
  };

  /// Every thread of the block must come here.
  LaneExchange(KernelFrame &frame, ArrayRef<Share> shares, Scalar taskInBlock,
               Scalar lane);
  /// Only the lanes that need the totals must come here.
  SmallVector<Value> getTotals();

private:
  Value getSlot(size_t share, Scalar group);

  KernelFrame &frame;
  SmallVector<Share> shares;
  Scalar taskInBlock;
  /// The warps that a task's lanes lie in.
  int64_t groups;
  SmallVector<Value> arrays;
};

Value combineInPairs(arith::AtomicRMWKind kind, ArrayRef<Value> values,
                     ImplicitLocOpBuilder &builder);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_LANEEXCHANGE_H
