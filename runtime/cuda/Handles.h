// The handles of cuDNN and cuBLAS, which all programs of a process share.

#ifndef GRAPH_RUNTIME_CUDA_HANDLES_H
#define GRAPH_RUNTIME_CUDA_HANDLES_H

#include "cuda/Status.h"

namespace graph::runtime {

/// They hold GPU memory that no allocator sees, and destroying them waits for
/// the whole device. So a run borrows a pair, and pairs are never destroyed.
struct Handles {
  int gpu;
  Owned<cudnnHandle_t, cudnnDestroy> cudnn;
  Owned<cublasLtHandle_t, cublasLtDestroy> cublas;
};

void returnHandles(Handles *handles);
using BorrowedHandles = Owned<Handles *, returnHandles>;

/// `gpu` must be current. Nobody else uses the pair until it is returned.
BorrowedHandles borrowHandles(int gpu);

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_HANDLES_H
