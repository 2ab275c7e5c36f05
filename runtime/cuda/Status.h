// Turns the statuses of CUDA, cuDNN and cuBLAS into errors.

#ifndef GRAPH_RUNTIME_CUDA_STATUS_H
#define GRAPH_RUNTIME_CUDA_STATUS_H

#include "core/Error.h"

#include <cublasLt.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <climits>
#include <memory>
#include <type_traits>

namespace graph::runtime {

inline void check(cudaError_t status, const char *function) {
  if (status == cudaSuccess)
    return;
  cudaGetLastError(); // Or the next library to ask would take it for its own.
  fail(function, " failed: ", cudaGetErrorString(status));
}

inline void check(cudnnStatus_t status, const char *function) {
  if (status != CUDNN_STATUS_SUCCESS)
    fail(function, " failed: ", cudnnGetErrorString(status));
}

inline void check(cublasStatus_t status, const char *function) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail(function, " failed: ", cublasLtGetStatusName(status));
}

#define GRAPH_CHECKED(function, ...)                                           \
  ::graph::runtime::check(function(__VA_ARGS__), #function)

/// These libraries take sizes as `int`.
inline int toInt(int64_t size) {
  if (size > INT_MAX)
    fail("size ", size, " is too large for CUDA's libraries");
  return static_cast<int>(size);
}

/// A destructor has nobody to tell, so this is the one status that is dropped.
template <auto Destroy>
struct Destroyer {
  template <typename Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

/// Owns a library's handle.
template <typename Handle, auto Destroy>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

inline Event createEvent(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  GRAPH_CHECKED(cudaEventCreateWithFlags, &event, flags);
  return Event(event);
}

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_STATUS_H
