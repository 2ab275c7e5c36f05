// What the host code of a program on buffers does at the planned sizes.

#ifndef GRAPH_CODEGEN_BUFFERS_PLANNEDRUN_H
#define GRAPH_CODEGEN_BUFFERS_PLANNEDRUN_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::graph {

/// Unit, on a `memref.view` of a room, which is a part of a frame that is set
/// aside for a buffer of dynamic size. If the buffer does not fit, the runtime
/// allocates it elsewhere, so a `memref.dealloc` follows as for an allocation.
constexpr StringLiteral spillsMark = "graph_rt.spills";

/// The most over the public functions' `graph.planned` sizes and a few smaller
/// ones, since neither a buffer nor a library's workspace need grow with them.
/// Both sides of each branch count, and the first trip of each loop.
struct PlannedRun {
  explicit PlannedRun(ModuleOp module);

  /// For each allocation of dynamic size.
  DenseMap<Operation *, int64_t> allocatedBytes;
  /// What the runtime allocates and holds at once.
  int64_t poolBytes = 0;
  /// Each `graph_rt.call`, with its inputs and outputs as static types.
  SetVector<std::pair<Operation *, FunctionType>> calls;
  /// An op whose bytes only a run can tell, if there is one.
  Operation *guessed = nullptr;
};

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_BUFFERS_PLANNEDRUN_H
