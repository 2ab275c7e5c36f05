// Stands in for loading and launching PTX. It checks each launch against the
// kernel's declaration, and has the executor in Ptx/ run it.

#include "Capture.h"
#include "Ptx/Traffic.h"
#include "View.h"

#include <cstdio>
#include <cstring>
#include <optional>

using namespace standin;

// NOLINTBEGIN(readability-identifier-naming): CUDA's headers set these names.
struct CUkern_st {
  const ptx::Module &module;
  const ptx::Kernel &code;
};
struct CUlib_st {
  ptx::Module module;
  std::map<const ptx::Kernel *, CUkern_st> kernels;
};
// NOLINTEND(readability-identifier-naming)

constexpr unsigned maxBlockSize = 1024;
constexpr size_t maxStaticSharedBytes = 48 << 10;

static unsigned getCapability() { return isAsked("old-gpu") ? 75 : 90; }

template <typename Action>
static void abortOnFault(Action action) {
  try {
    action();
  } catch (const ptx::Fault &fault) {
    require(false, fault.what());
  }
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int) {
  bool isMajor = attribute == cudaDevAttrComputeCapabilityMajor;
  require(isMajor || attribute == cudaDevAttrComputeCapabilityMinor,
          "only the compute capability is asked for");
  *value = isMajor ? getCapability() / 10 : getCapability() % 10;
  return cudaSuccess;
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                cudaJitOption *, void **, unsigned,
                                cudaLibraryOption *, void **, unsigned) {
  forbidInCapture("load code");
  abortOnFault([&] {
    *library = new CUlib_st{ptx::Module(static_cast<const char *>(code))};
  });
  require((*library)->module.target <= getCapability(),
          "PTX is not for a later GPU than the device");
  trace("load");
  return cudaSuccess;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  delete library;
  return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library,
                                 const char *name) {
  const ptx::Kernel *code = nullptr;
  abortOnFault([&] { code = library->module.getKernel(name); });
  if (!code)
    return cudaErrorSymbolNotFound;
  require(code->maxThreads <= maxBlockSize, "a block has at most 1024 threads");
  require(code->sharedBytes <= maxStaticSharedBytes,
          "static shared memory has at most 48 KiB");
  *kernel = &library->kernels.emplace(code, CUkern_st{library->module, *code})
                 .first->second;
  return cudaSuccess;
}

static void execute(const ptx::Launch &launch) {
  // The order changes from launch to launch, so that none can be relied on.
  static thread_local bool isOdd = true;
  isOdd = !isOdd;
  std::optional<ptx::Traffic> traffic;
  if (isAsked("traffic"))
    traffic.emplace(launch);
  abortOnFault([&] {
    ptx::runGrid(launch, isOdd != isAsked("reverse"),
                 traffic ? &*traffic : nullptr);
  });
  if (!traffic)
    return;
  auto [touched, least] = traffic->getTotals();
  std::printf("stand-in: traffic %s touched %zu least %zu\n",
              std::string(launch.kernel.name).c_str(), touched, least);
  std::fflush(stdout);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                             void **arguments, size_t dynamicSharedBytes,
                             cudaStream_t stream) {
  const auto &[module, code] = *static_cast<const CUkern_st *>(kernel);
  require(grid.y == 1 && grid.z == 1 && block.y == 1 && block.z == 1,
          "a launch has one dimension");
  require(grid.x > 0 && block.x > 0, "a launch has threads");
  require(dynamicSharedBytes == 0, "shared memory is static");
  require(code.needsMaxThreads
              ? block.x == code.maxThreads
              : block.x <= (code.maxThreads ? code.maxThreads : maxBlockSize),
          "a block has the size that its kernel declares");

  ptx::Launch launch{module, code, grid.x, block.x,
                     std::vector<char>(code.argumentBytes)};
  for (size_t index = 0; index < code.arguments.size(); ++index) {
    auto [start, bytes] = code.arguments[index];
    require(bytes == 8, "arguments have 8 bytes");
    std::memcpy(&launch.argumentBytes[start], arguments[index], bytes);
  }
  require(!code.arguments.empty(), "the last argument is the number of tasks");
  long tasks = *static_cast<long *>(arguments[code.arguments.size() - 1]);
  long threads = long{grid.x} * block.x;
  require(threads - block.x < tasks && tasks <= threads,
          "the grid just covers the tasks");
  auto run = [=] {
    trace(("launch " + std::to_string(tasks) + " tasks").c_str());
    execute(launch);
  };
  if (!record(stream, run))
    run();
  return cudaSuccess;
}
