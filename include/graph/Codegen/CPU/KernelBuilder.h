// Generates the function that computes one linalg.generic on the host.

#ifndef GRAPH_CODEGEN_CPU_KERNELBUILDER_H
#define GRAPH_CODEGEN_CPU_KERNELBUILDER_H

#include "graph/Codegen/Kernels/Kernel.h"

namespace mlir::graph {

/// What one of a kernel's independent tasks computes.
enum class TaskShape {
  /// A run along the innermost loop, for a processor to vectorize.
  Row,
  /// One element of the results, in the plainest code.
  Element,
};

/// Sizes and strides are parameters unless they are small, so one function
/// serves many shapes, and a network needs a few dozen.
/// The function computes the tasks from its last argument but one to its last.
Kernel buildKernel(linalg::GenericOp op, const LoopNest &nest,
                   const Buffers &buffers, TaskShape shape);

/// Tells LLVM that no iteration of a kernel's loops depends on another. It
/// would otherwise vectorize them only for outputs that lie apart from the
/// inputs.
void markIterationsIndependent(func::FuncOp kernel);

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_CPU_KERNELBUILDER_H
