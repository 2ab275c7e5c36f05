// The CUDA device: its memory, its stream and generated PTX kernels.

#include "cuda/CudaMemory.h"
#include "cuda/DeviceCount.h"
#include "cuda/DeviceSeeds.h"
#include "cuda/Handles.h"
#include "cuda/OutsideCapture.h"
#include "cuda/PtxModule.h"
#include "cuda/Replayer.h"
#include "cuda/Routines.h"

#include <cstdlib>
#include <sstream>
#include <unordered_map>
#include <utility>

using namespace graph::runtime;

namespace {
/// Lives on the GPU that was current when it was opened.
class CudaDevice final : public GraphDevice {
public:
  CudaDevice();
  ~CudaDevice() override;

  bool isHost() const override { return false; }
  bool keepsMemory() const override { return !memory.isLentPerRun(); }
  int getConfiguration() const override {
    return (context.tf32Products ? 1 : 0) | (context.tf32Convolutions ? 2 : 0);
  }

  int getGpu() const override { return context.gpu; }
  void allowTf32(bool products, bool convolutions) override;
  void setAllocator(const GraphGpuAllocator &allocator) override {
    memory.setAllocator(allocator);
  }

  void *allocate(int64_t bytes) override { return memory.allocate(bytes); }
  void release(void *block, int64_t bytes) noexcept override {
    memory.release(block);
  }

  std::shared_ptr<void> allocateShared(int64_t bytes) override {
    void *block = nullptr;
    GRAPH_CHECKED(cudaHostAlloc, &block, bytes, cudaHostAllocMapped);
    return {block, [](void *shared) {
              OutsideCapture outside;
              cudaFreeHost(shared);
            }};
  }

  void copy(void *to, const void *from, int64_t bytes) override {
    GRAPH_CHECKED(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault,
                  context.stream);
  }

  void *getStream() const override { return context.stream; }
  void beginRun(void *stream) override;
  void endRun() override;
  void wait() override { GRAPH_CHECKED(cudaStreamSynchronize, context.stream); }
  bool isCaptured() const override { return context.isCaptured; }

  void setSeed(uint64_t seed) override { seeds.restart(seed); }
  uint64_t getSeed() override { return seeds.read(); }
  void drawSeed(void *result) override { seeds.draw(result); }

  bool replay(std::span<void *const> arguments,
              const std::function<bool()> &queue) override {
    return replays && !context.isCaptured &&
           replayer.replay(context, arguments, queue);
  }

  void launchPtx(const char *ptx, const char *name, std::span<void *> buffers,
                 std::span<const int64_t> parameters, int64_t tasks) override;

  std::unique_ptr<Routine> prepare(const Descriptor &descriptor) override {
    std::unique_ptr<CudaRoutine> routine = describeCudaRoutine(descriptor);
    // A search takes as long as many runs, and a dynamic shape may not return.
    context.searches = searches && !descriptor.wasDynamic();
    if (routine)
      routine->attach(context);
    return routine;
  }

private:
  void readSwitches();

  bool searches = true, replays = true;
  int callersGpu = 0;
  Event endOfLastRun;
  CudaContext context;
  /// Null between runs.
  BorrowedHandles handles;
  CudaMemory memory{context};
  DeviceSeeds seeds{*this};
  std::unordered_map<const char *, PtxModule> modules;
  std::vector<void *> kernelArguments;
  Replayer replayer;
};
} // namespace

void CudaDevice::readSwitches() {
  const char *list = std::getenv("GRAPH_CUDA_OFF");
  std::istringstream names(list ? list : "");
  for (std::string name; std::getline(names, name, ',');) {
    if (name == "search")
      searches = false;
    else if (name == "replay")
      replays = false;
    else
      fail("GRAPH_CUDA_OFF lists '", name, "'; expected search or replay");
  }
}

CudaDevice::CudaDevice() {
  readSwitches();
  countDevices();
  if (size_t version = cudnnGetVersion(); version / 10000 != CUDNN_MAJOR)
    fail("cuDNN ", CUDNN_MAJOR, " is needed, but version ", version,
         " is loaded");

  GRAPH_CHECKED(cudaGetDevice, &context.gpu);
  borrowHandles(context.gpu); // If the libraries cannot start, say so now.
  endOfLastRun = createEvent();
  context.endOfLastRun = endOfLastRun.get();
  context.memory = &memory;
}

CudaDevice::~CudaDevice() {
  OutsideCapture outside;
  // Queued work and graphs hold kernels of the modules.
  cudaEventSynchronize(context.endOfLastRun);
  replayer = {};
  modules.clear();
}

void CudaDevice::allowTf32(bool products, bool convolutions) {
  int before = getConfiguration();
  context.tf32Products = products;
  context.tf32Convolutions = convolutions;
  if (getConfiguration() != before)
    replayer.forgetRuns();
}

void CudaDevice::beginRun(void *stream) {
  callersGpu = context.gpu;
  context.stream = static_cast<cudaStream_t>(stream);
  GRAPH_CHECKED(cudaGetDevice, &callersGpu);
  GRAPH_CHECKED(cudaSetDevice, context.gpu);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  GRAPH_CHECKED(cudaStreamIsCapturing, context.stream, &capture);
  context.isCaptured = capture != cudaStreamCaptureStatusNone;
  // The last run may still be using the arena, on another stream. A graph
  // cannot wait for it, so there the order is the caller's to keep.
  if (context.isCaptured)
    memory.pinBlocks();
  else
    GRAPH_CHECKED(cudaStreamWaitEvent, context.stream, context.endOfLastRun, 0);
  context.isRunning = true;

  handles = borrowHandles(context.gpu);
  context.cudnn = handles->cudnn.get();
  context.cublas = handles->cublas.get();
  context.useStream(context.stream);
  seeds.flush();
}

void CudaDevice::endRun() {
  cudaError_t recorded = cudaSuccess;
  if (context.isRunning && !context.isCaptured)
    recorded = cudaEventRecord(context.endOfLastRun, context.stream);
  context.isRunning = context.isCaptured = false;
  context.cudnn = nullptr;
  context.cublas = nullptr;
  handles.reset();
  if (callersGpu != context.gpu)
    GRAPH_CHECKED(cudaSetDevice, callersGpu);
  check(recorded, "cudaEventRecord");
}

void CudaDevice::launchPtx(const char *ptx, const char *name,
                           std::span<void *> buffers,
                           std::span<const int64_t> parameters, int64_t tasks) {
  kernelArguments.clear();
  for (void *&buffer : buffers)
    kernelArguments.push_back(&buffer);
  for (const int64_t &parameter : parameters)
    kernelArguments.push_back(const_cast<int64_t *>(&parameter));
  kernelArguments.push_back(&tasks);

  try {
    auto [kernel, blockSize] = modules.try_emplace(ptx, ptx, context.gpu)
                                   .first->second.getKernel(name);
    if (tasks == 0)
      return;
    dim3 grid(toInt(roundUp(tasks, blockSize) / blockSize));
    GRAPH_CHECKED(cudaLaunchKernel, kernel, grid, dim3(blockSize),
                  kernelArguments.data(), 0, context.stream);
  } catch (const std::exception &cause) {
    fail(cause.what(), ", in kernel '", name, "'");
  }
}

GraphDevice *graphCudaDevice() {
  return reportErrors<GraphDevice *>(nullptr, [] { return new CudaDevice; });
}
