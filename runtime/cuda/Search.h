// Times algorithms, and remembers the winners for the whole process.

#ifndef GRAPH_RUNTIME_CUDA_SEARCH_H
#define GRAPH_RUNTIME_CUDA_SEARCH_H

#include "cuda/Routines.h"

#include <optional>
#include <vector>

namespace graph::runtime {

/// The milliseconds that the work of `queue` takes once it is warm, or nothing
/// if `queue` returns false. It waits for the stream.
std::optional<float> timeOnDevice(const CudaContext &context,
                                  const std::function<bool()> &queue);

/// A library's name for an algorithm, and the workspace that it needs.
struct Algorithm {
  int number, variant;
  size_t workspaceBytes;

  bool operator==(const Algorithm &) const = default;
};

/// What `search` gave when a program on this GPU first met `problem`, which
/// names the routine and all that its speed depends on. Timings vary, so two
/// programs round alike only if they share the answer.
Algorithm searchOnce(const CudaContext &context, std::vector<int64_t> problem,
                     const std::function<Algorithm()> &search);

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_SEARCH_H
