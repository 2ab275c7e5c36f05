// The dialect in which a lowered program calls its libraries.

#ifndef GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_H
#define GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_H

#include "graph/Dialect/Runtime/RuntimeAttrs.h"
#include "graph/Support/Target.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Runtime/RuntimeOps.h.inc"

namespace mlir::graph::rt {

/// On a module, the name of its target: once it is kernels on tensors, once
/// those have buffers, and once the buffers have places. It has one at most.
constexpr StringLiteral kernelsMark = "graph_rt.kernels";
constexpr StringLiteral buffersMark = "graph_rt.buffers";
constexpr StringLiteral targetMark = "graph_rt.target";
/// Unit, on a module: its source computes some values again.
constexpr StringLiteral checkpointsMark = "graph_rt.checkpoints";
/// On a function's argument: a buffer for a result, or for the frame. A result
/// of dynamic shape is returned instead, marked with its number among all.
constexpr StringLiteral resultMark = "graph_rt.result";
constexpr StringLiteral frameMark = "graph_rt.frame";
/// Unit: the function reads the buffer, and leaves one of its results there.
constexpr StringLiteral updatedMark = "graph_rt.updated";
/// On a call that may be part of a cycle of calls.
constexpr StringLiteral recursiveMark = "graph_rt.recursive";

/// Nothing if the module lacks the mark.
std::optional<Target> getTarget(ModuleOp module, StringRef mark);
/// Replaces the mark of the earlier stage.
void setTarget(ModuleOp module, StringRef mark, Target target);
/// Fails, with an error, if the module has the mark of any stage.
LogicalResult checkNotLowered(ModuleOp module);

} // namespace mlir::graph::rt

#endif // GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_H
