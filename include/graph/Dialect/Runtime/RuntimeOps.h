// The dialect in which a lowered program calls its libraries.

#ifndef GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_H
#define GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#include "graph/Dialect/Runtime/RuntimeDialect.h.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/Runtime/RuntimeOps.h.inc"

namespace mlir::graph::rt {

/// On a lowered module: the name of its target.
constexpr StringLiteral targetMark = "graph_rt.target";
/// On a function's argument: a buffer for a result, or for the frame. A result
/// of dynamic shape is returned instead, marked with its number among all.
constexpr StringLiteral resultMark = "graph_rt.result";
constexpr StringLiteral frameMark = "graph_rt.frame";
/// Unit: the function reads the buffer, and leaves one of its results there.
constexpr StringLiteral updatedMark = "graph_rt.updated";
/// On a call that may be part of a cycle of calls.
constexpr StringLiteral recursiveMark = "graph_rt.recursive";

/// Lets upstream's --one-shot-bufferize turn `graph_rt.call` into a call of
/// `graphCpuCall`.
void registerBufferization(DialectRegistry &registry);

} // namespace mlir::graph::rt

#endif // GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_H
