// What lets a lowered program update its arguments all together or not at all.

#ifndef GRAPH_DIALECT_RUNTIME_COMMITOPS_H
#define GRAPH_DIALECT_RUNTIME_COMMITOPS_H

#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Runtime/CommitOps.h.inc"

namespace mlir::graph::rt {

/// On a kernel on tensors: for each output the function's result that it may
/// write in place, or -1.
constexpr StringLiteral writesMark = "graph_rt.writes";
/// i64, on the buffer for a result: the argument whose memory it may be.
constexpr StringLiteral mayBeMark = "graph_rt.may_be";
/// Unit, on a function: before a run in place, the runtime must go through it
/// without computing, to meet whatever can fail.
constexpr StringLiteral rehearsedMark = "graph_rt.rehearsed";
/// Unit, on a GPU kernel: it may share a launch with its marked neighbours.
constexpr StringLiteral batchedMark = "graph_rt.batched";

} // namespace mlir::graph::rt

#endif // GRAPH_DIALECT_RUNTIME_COMMITOPS_H
