// The handles of cuDNN and cuBLAS, which all programs of a process share.

#include "cuda/Handles.h"

#include "cuda/OutsideCapture.h"

#include <map>
#include <mutex>
#include <vector>

using namespace graph::runtime;

namespace {
struct IdleHandles {
  std::mutex mutex;
  std::map<int, std::vector<Handles *>> byGpu;
};
} // namespace

/// It outlives the process's destructors, as CUDA may have shut down by then.
static IdleHandles &getIdleHandles() {
  static auto *idle = new IdleHandles;
  return *idle;
}

static BorrowedHandles createHandles(int gpu) {
  OutsideCapture outside;
  auto handles = std::make_unique<Handles>(Handles{gpu});
  cudnnHandle_t cudnn = nullptr;
  GRAPH_CHECKED(cudnnCreate, &cudnn);
  handles->cudnn.reset(cudnn);
  cublasLtHandle_t cublas = nullptr;
  GRAPH_CHECKED(cublasLtCreate, &cublas);
  handles->cublas.reset(cublas);
  return BorrowedHandles(handles.release());
}

BorrowedHandles graph::runtime::borrowHandles(int gpu) {
  IdleHandles &idle = getIdleHandles();
  std::unique_lock lock(idle.mutex);
  std::vector<Handles *> &spares = idle.byGpu[gpu];
  if (spares.empty()) {
    lock.unlock();
    return createHandles(gpu);
  }
  BorrowedHandles handles(spares.back());
  spares.pop_back();
  return handles;
}

void graph::runtime::returnHandles(Handles *handles) {
  IdleHandles &idle = getIdleHandles();
  std::lock_guard lock(idle.mutex);
  idle.byGpu[handles->gpu].push_back(handles);
}
