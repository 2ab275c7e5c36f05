// How a program shares its GPU with the process that calls it. These functions
// are in libgraph_runtime, and do nothing to a program that runs on the host.

#ifndef GRAPH_RUNTIME_GPU_H
#define GRAPH_RUNTIME_GPU_H

#include "graph_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The number of the program's GPU, or -1.
GRAPH_API int32_t graphProgramGpu(const GraphProgram *program);

/// Lets later runs round the f32 operands of matrix products, of convolutions,
/// or of both to TF32. Both are off at first.
GRAPH_API void graphProgramAllowTf32(GraphProgram *program, int32_t products,
                                     int32_t convolutions);

/// An allocator that orders a block's uses by its stream, as PyTorch's does.
/// The functions return 0 on success, and must not use the program.
typedef struct GraphGpuAllocator {
  /// Called on the thread of a run, with the program's GPU current. The block
  /// is aligned to 256 bytes, and ready for work on that run's stream.
  int32_t (*allocate)(uint64_t bytes, void **block);
  /// Whatever still uses the block is ahead on the stream that it was made for.
  int32_t (*release)(void *block);
  /// If nonzero, each run takes its working memory and gives it back, so that
  /// programs share it. `allocate` must then work during a stream capture.
  int32_t lendsPerRun;
} GraphGpuAllocator;

/// Later blocks come from a copy of `allocator`, or from cudaMalloc if it is
/// null. Each block goes back to where it came from, so `release` must work
/// until the program is destroyed.
GRAPH_API void graphProgramSetGpuAllocator(GraphProgram *program,
                                           const GraphGpuAllocator *allocator);

#ifdef __cplusplus
}
#endif

#endif // GRAPH_RUNTIME_GPU_H
