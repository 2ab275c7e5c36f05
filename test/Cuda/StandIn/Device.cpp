// Stands in for the device: its memory and its streams.

#include "Capture.h"
#include "SecondStream.h"
#include "Timeline.h"
#include "View.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

using namespace standin;

/// The size of each block, by address, highest first. It is never destroyed,
/// because programs may be.
static auto &getBlocks() {
  static auto *blocks = new std::map<uintptr_t, size_t, std::greater<>>;
  return *blocks;
}

/// The same for the host memory that kernels can reach.
static auto &getMappedBlocks() {
  static auto *blocks = new std::map<uintptr_t, size_t, std::greater<>>;
  return *blocks;
}

/// Ranks that are threads share the blocks.
static std::mutex blocksMutex;

static bool isOnDevice(const void *data, size_t bytes) {
  std::lock_guard lock(blocksMutex);
  auto address = reinterpret_cast<uintptr_t>(data);
  auto block = getBlocks().lower_bound(address);
  return block != getBlocks().end() &&
         address + bytes <= block->first + block->second;
}

void standin::requireOnDevice(const void *data, size_t bytes) {
  require(isOnDevice(data, bytes), "operands lie in device memory");
}

std::span<char> standin::findBlock(const void *data) {
  std::lock_guard lock(blocksMutex);
  auto address = reinterpret_cast<uintptr_t>(data);
  for (auto *blocks : {&getBlocks(), &getMappedBlocks()})
    if (auto block = blocks->lower_bound(address);
        block != blocks->end() && address < block->first + block->second)
      return {reinterpret_cast<char *>(block->first), block->second};
  return {};
}

cudaError_t cudaMalloc(void **block, size_t bytes) {
  forbidInStrictCapture("allocate");
  if (isAsked("memory"))
    trace("cudaMalloc");
  constexpr size_t capacity = size_t{1} << 32;
  if (bytes > capacity || posix_memalign(block, 256, bytes))
    return cudaErrorMemoryAllocation;
  std::memset(*block, 0xFF, bytes); // NaN in every float type.
  std::lock_guard lock(blocksMutex);
  getBlocks()[reinterpret_cast<uintptr_t>(*block)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void *block) {
  forbidInStrictCapture("free");
  std::lock_guard lock(blocksMutex);
  require(getBlocks().erase(reinterpret_cast<uintptr_t>(block)),
          "only blocks from cudaMalloc are freed");
  std::free(block);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **block, size_t bytes, unsigned flags) {
  forbidInCapture("allocate");
  require(flags == cudaHostAllocMapped, "kernels can reach shared memory");
  *block = std::memset(std::malloc(bytes), 0xFF, bytes);
  std::lock_guard lock(blocksMutex);
  getMappedBlocks()[reinterpret_cast<uintptr_t>(*block)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void *block) {
  forbidInStrictCapture("free");
  std::lock_guard lock(blocksMutex);
  getMappedBlocks().erase(reinterpret_cast<uintptr_t>(block));
  std::free(block);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes,
                            cudaStream_t stream) {
  if (record(stream, [=] { cudaMemsetAsync(to, value, bytes, stream); }))
    return cudaSuccess;
  requireOnDevice(to, bytes);
  second::noteWork(stream, to, bytes);
  std::memset(to, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  second::noteWork(stream, to, bytes);
  int sidesOnDevice = isOnDevice(to, bytes) + isOnDevice(from, bytes);
  require(sidesOnDevice >= (kind == cudaMemcpyDeviceToDevice ? 2 : 1),
          "a copy involves the device");
  if (sidesOnDevice < 2)
    forbidInCapture("copy pageable host memory");
  if (!record(stream, [=] { cudaMemcpyAsync(to, from, bytes, kind, stream); }))
    std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from,
                              size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind, cudaStream_t stream) {
  require(width <= toPitch && width <= fromPitch, "a row fits its pitch");
  for (size_t row = 0; row < height; ++row)
    cudaMemcpyAsync(static_cast<char *>(to) + row * toPitch,
                    static_cast<const char *>(from) + row * fromPitch, width,
                    cudaMemcpyDeviceToDevice, stream);
  return cudaSuccess;
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy,
                              cudaStream_t stream) {
  if (record(stream,
             [kept = *copy, stream] { cudaMemcpy3DAsync(&kept, stream); }))
    return cudaSuccess;
  const cudaExtent &extent = copy->extent;
  auto getRow = [&](const cudaPitchedPtr &planes, const cudaPos &corner,
                    size_t z, size_t y) {
    require(corner.x + extent.width <= planes.pitch &&
                corner.y + extent.height <= planes.ysize,
            "a copied box fits its planes");
    char *row = static_cast<char *>(planes.ptr) + corner.x +
                ((corner.z + z) * planes.ysize + corner.y + y) * planes.pitch;
    requireOnDevice(row, extent.width);
    return row;
  };
  for (size_t z = 0; z < extent.depth; ++z)
    for (size_t y = 0; y < extent.height; ++y)
      std::memcpy(getRow(copy->dstPtr, copy->dstPos, z, y),
                  getRow(copy->srcPtr, copy->srcPos, z, y), extent.width);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = 4;
  return cudaSuccess;
}

/// The thread's GPU, and the one on which it last began a run.
static thread_local int currentGpu, busyGpu;

cudaError_t cudaSetDevice(int ordinal) {
  currentGpu = ordinal;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *ordinal) {
  *ordinal = currentGpu;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  forbidInCapture("wait for the device");
  require(stream || currentGpu == busyGpu,
          "the default stream is that of the GPU with the work");
  if (isAsked("waits"))
    trace("wait");
  second::synchronize(stream);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  forbidInCapture("record an event that others wait for");
  stamp(event);
  second::record(event, stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                unsigned) {
  forbidInCapture("wait for an event");
  busyGpu = currentGpu;
  second::wait(stream, event);
  return cudaSuccess;
}

// All work is done at once, so streams hold nothing.

cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
  static char handle;
  *stream = reinterpret_cast<cudaStream_t>(&handle);
  return cudaSuccess;
}
