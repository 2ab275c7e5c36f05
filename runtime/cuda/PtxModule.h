// A program's generated kernels, loaded on a GPU.

#ifndef GRAPH_RUNTIME_CUDA_PTXMODULE_H
#define GRAPH_RUNTIME_CUDA_PTXMODULE_H

#include "cuda/Status.h"

#include <string_view>
#include <unordered_map>

namespace graph::runtime {

class PtxModule {
public:
  struct Kernel {
    cudaKernel_t handle = nullptr;
    int blockSize = 0;
  };

  PtxModule(const char *ptx, int gpu);
  /// A name is known by its address.
  Kernel getKernel(const char *name);

private:
  std::string_view text;
  Owned<cudaLibrary_t, cudaLibraryUnload> library;
  std::unordered_map<const char *, Kernel> kernels;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_PTXMODULE_H
