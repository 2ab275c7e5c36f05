// A program's blocks of GPU memory, from the caller's allocator or from CUDA.

#include "cuda/CudaMemory.h"

#include "cuda/OutsideCapture.h"

using namespace graph::runtime;

CudaMemory::~CudaMemory() {
  for (const auto &[block, origin] : blocks)
    giveBack(block, origin);
}

static void *askCudaFor(int64_t bytes) {
  void *block = nullptr;
  cudaError_t status = cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError(); // Or the next library to ask would take it for its own.
    return nullptr;
  }
  check(status, "cudaMalloc");
  return block;
}

void *CudaMemory::allocate(int64_t bytes) {
  if (context.isCaptured && !isLentPerRun())
    fail("cannot capture a run that allocates; first run the program outside "
         "the capture, on tensors that are aligned as these are");
  void *block = nullptr;
  if (!allocator.allocate)
    block = askCudaFor(bytes);
  else if (allocator.allocate(bytes, &block) != 0)
    return nullptr;
  if (!block)
    return nullptr;
  blocks[block] = {allocator.release, context.stream};
  if (reinterpret_cast<uintptr_t>(block) % alignment != 0) {
    release(block);
    fail("the allocator gave a block that is not aligned to ", alignment,
         " bytes");
  }
  return block;
}

void CudaMemory::release(void *block) noexcept {
  auto found = blocks.find(block);
  if (found->second.isPinned)
    return;
  giveBack(block, found->second);
  blocks.erase(found);
}

void CudaMemory::pinBlocks() {
  for (auto &[block, origin] : blocks)
    origin.isPinned = true;
}

void CudaMemory::giveBack(void *block, const Origin &origin) const noexcept {
  OutsideCapture outside;
  if (!origin.release) {
    cudaFree(block); // This waits for the work that may still use the block.
    return;
  }
  // The allocator may hand the block out at once on its own stream. Only the
  // present run's stream is known to be alive, and to follow all earlier runs.
  if (!context.isRunning)
    cudaEventSynchronize(context.endOfLastRun);
  else if (origin.stream != context.stream)
    cudaStreamSynchronize(context.stream);
  origin.release(block);
}
