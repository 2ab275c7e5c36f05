// Memory for timing algorithms.

#ifndef GRAPH_RUNTIME_CUDA_TRIALBUFFERS_H
#define GRAPH_RUNTIME_CUDA_TRIALBUFFERS_H

#include "cuda/CudaMemory.h"

#include <vector>

namespace graph::runtime {

/// A search overwrites its output, which in a run may be an accumulator. So it
/// gets zeroed tensors of its own, and never sees a program's.
class TrialBuffers {
public:
  TrialBuffers(const CudaContext &context, std::span<const int64_t> tensorBytes,
               int64_t scratchBytes)
      : block(nullptr, {context.memory}) {
    for (int64_t bytes : tensorBytes)
      scratchOffset += roundUp(bytes, alignment);
    block.reset(static_cast<std::byte *>(
        context.memory->allocate(scratchOffset + scratchBytes)));
    if (!block)
      return;
    std::byte *next = block.get();
    for (int64_t bytes : tensorBytes) {
      tensors.push_back(next);
      next += roundUp(bytes, alignment);
    }
    GRAPH_CHECKED(cudaMemsetAsync, block.get(), 0, scratchOffset,
                  context.stream);
  }

  /// False if the device has no room.
  explicit operator bool() const { return block != nullptr; }
  void **getTensors() { return tensors.data(); }
  std::byte *getScratch() const { return block.get() + scratchOffset; }

private:
  struct Release {
    CudaMemory *memory;
    void operator()(std::byte *data) const { memory->release(data); }
  };

  std::unique_ptr<std::byte, Release> block;
  std::vector<void *> tensors;
  int64_t scratchOffset = 0;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_TRIALBUFFERS_H
