// Generates the function that computes one linalg.generic on a GPU.

#ifndef GRAPH_CODEGEN_GPU_GPUKERNEL_H
#define GRAPH_CODEGEN_GPU_GPUKERNEL_H

#include "graph/Codegen/Kernels/Kernel.h"

namespace mlir::graph {

/// The function's last argument is the count of threads, which the kernel
/// gives as its tasks.
Kernel buildGpuKernel(linalg::GenericOp op, const LoopNest &nest,
                      const Buffers &buffers);

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_GPU_GPUKERNEL_H
