// A program's blocks of GPU memory, from the caller's allocator or from CUDA.

#ifndef GRAPH_RUNTIME_CUDA_CUDAMEMORY_H
#define GRAPH_RUNTIME_CUDA_CUDAMEMORY_H

#include "cuda/Routines.h"

#include <unordered_map>

namespace graph::runtime {

/// Releases what it still holds when it is destroyed.
class CudaMemory {
public:
  explicit CudaMemory(const CudaContext &context) : context(context) {}
  CudaMemory(const CudaMemory &) = delete;
  ~CudaMemory();

  void setAllocator(const GraphGpuAllocator &next) { allocator = next; }
  bool isLentPerRun() const {
    return allocator.allocate && allocator.lendsPerRun;
  }

  /// For use in a run. Returns null if there is not enough memory.
  void *allocate(int64_t bytes);
  void release(void *block) noexcept;
  /// Puts off the release of the present blocks for good, as a caller's graph
  /// is about to take their addresses.
  void pinBlocks();

private:
  struct Origin {
    /// Null for a block from cudaMalloc.
    int32_t (*release)(void *);
    cudaStream_t stream;
    bool isPinned = false;
  };

  void giveBack(void *block, const Origin &origin) const noexcept;

  const CudaContext &context;
  GraphGpuAllocator allocator{};
  std::unordered_map<void *, Origin> blocks;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_CUDAMEMORY_H
