// The CUDA device: its memory, its stream and generated PTX kernels.

#include "cuda/DeviceCount.h"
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

  bool isHost() const override { return false; }
  void *allocate(int64_t bytes) override;
  // This waits for the work that may still use the block.
  void release(void *block, int64_t bytes) noexcept override {
    cudaFree(block);
  }

  std::shared_ptr<void> allocateShared(int64_t bytes) override {
    void *block = nullptr;
    GRAPH_CHECKED(cudaHostAlloc, &block, bytes, cudaHostAllocMapped);
    return {block, Destroyer<cudaFreeHost>()};
  }

  void copy(void *to, const void *from, int64_t bytes) override {
    GRAPH_CHECKED(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault,
                  context.stream);
  }

  void *getStream() const override { return context.stream; }
  void beginRun(void *stream) override;
  void endRun() override;
  void wait() override { GRAPH_CHECKED(cudaStreamSynchronize, context.stream); }

  bool replay(std::span<void *const> arguments,
              const std::function<bool()> &queue) override {
    return replays && replayer.replay(context, arguments, queue);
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
  struct Module {
    Owned<cudaLibrary_t, cudaLibraryUnload> library;
    std::unordered_map<const char *, cudaKernel_t> kernels;
  };

  void readSwitches();
  cudaKernel_t getKernel(const char *ptx, const char *name);

  bool searches = true, replays = true;
  int ordinal = 0, callersOrdinal = 0;
  Owned<cudnnHandle_t, cudnnDestroy> cudnn;
  Owned<cublasHandle_t, cublasDestroy> cublas;
  Owned<cudaEvent_t, cudaEventDestroy> endOfLastRun;
  CudaContext context;
  std::unordered_map<const char *, Module> modules;
  std::vector<void *> kernelArguments;
  // Its graphs hold kernels of the modules, so it goes first.
  Replayer replayer;
};
} // namespace

void CudaDevice::readSwitches() {
  const char *extra = std::getenv("GRAPH_CUDA_ON");
  context.fusesNorms = extra && *extra;
  if (context.fusesNorms && std::string_view(extra) != "fused-norm")
    fail("GRAPH_CUDA_ON is '", extra, "'; expected fused-norm");
  const char *list = std::getenv("GRAPH_CUDA_OFF");
  std::istringstream names(list ? list : "");
  for (std::string name; std::getline(names, name, ',');) {
    if (name == "search")
      searches = false;
    else if (name == "fused-norm")
      context.fusesNorms = false;
    else if (name == "replay")
      replays = false;
    else
      fail("GRAPH_CUDA_OFF lists '", name,
           "'; expected search, fused-norm or replay");
  }
}

CudaDevice::CudaDevice() {
  readSwitches();
  countDevices();
  if (size_t version = cudnnGetVersion(); version / 10000 != CUDNN_MAJOR)
    fail("cuDNN ", CUDNN_MAJOR, " is needed, but version ", version,
         " is loaded");

  GRAPH_CHECKED(cudaGetDevice, &ordinal);
  GRAPH_CHECKED(cudnnCreate, &context.cudnn);
  cudnn.reset(context.cudnn);
  GRAPH_CHECKED(cublasCreate, &context.cublas);
  cublas.reset(context.cublas);
  // Leaves TF32 off, and keeps the sums of half types in f32.
  GRAPH_CHECKED(cublasSetMathMode, context.cublas,
                CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);

  cudaEvent_t event = nullptr;
  GRAPH_CHECKED(cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
  endOfLastRun.reset(event);
}

void *CudaDevice::allocate(int64_t bytes) {
  void *block = nullptr;
  cudaError_t status = cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError(); // Or the next library to ask would take it for its own.
    return nullptr;
  }
  check(status, "cudaMalloc");
  return block;
}

void CudaDevice::beginRun(void *stream) {
  GRAPH_CHECKED(cudaGetDevice, &callersOrdinal);
  GRAPH_CHECKED(cudaSetDevice, ordinal);
  context.useStream(static_cast<cudaStream_t>(stream));
  // The last run may still be using the arena, on another stream.
  GRAPH_CHECKED(cudaStreamWaitEvent, context.stream, endOfLastRun.get(), 0);
}

void CudaDevice::endRun() {
  cudaError_t recorded = cudaEventRecord(endOfLastRun.get(), context.stream);
  if (callersOrdinal != ordinal)
    GRAPH_CHECKED(cudaSetDevice, callersOrdinal);
  check(recorded, "cudaEventRecord");
}

cudaKernel_t CudaDevice::getKernel(const char *ptx, const char *name) {
  Module &module = modules[ptx];
  if (!module.library) {
    cudaLibrary_t library = nullptr;
    GRAPH_CHECKED(cudaLibraryLoadData, &library, ptx, nullptr, nullptr, 0,
                  nullptr, nullptr, 0);
    module.library.reset(library);
  }
  cudaKernel_t &kernel = module.kernels[name];
  if (!kernel)
    GRAPH_CHECKED(cudaLibraryGetKernel, &kernel, module.library.get(), name);
  return kernel;
}

void CudaDevice::launchPtx(const char *ptx, const char *name,
                           std::span<void *> buffers,
                           std::span<const int64_t> parameters, int64_t tasks) {
  constexpr int64_t blockSize = 256;
  kernelArguments.clear();
  for (void *&buffer : buffers)
    kernelArguments.push_back(&buffer);
  for (const int64_t &parameter : parameters)
    kernelArguments.push_back(const_cast<int64_t *>(&parameter));
  kernelArguments.push_back(&tasks);

  try {
    dim3 grid(toInt(roundUp(tasks, blockSize) / blockSize));
    GRAPH_CHECKED(cudaLaunchKernel, getKernel(ptx, name), grid, dim3(blockSize),
                  kernelArguments.data(), 0, context.stream);
  } catch (const std::exception &cause) {
    fail(cause.what(), ", in kernel '", name, "'");
  }
}

GraphDevice *graphCudaDevice() {
  return reportErrors<GraphDevice *>(nullptr, [] { return new CudaDevice; });
}
