// Keeps runs of a program as CUDA graphs.

#ifndef GRAPH_RUNTIME_CUDA_REPLAYER_H
#define GRAPH_RUNTIME_CUDA_REPLAYER_H

#include "cuda/Routines.h"

#include <list>

namespace graph::runtime {

/// A graph holds addresses, so it serves one list of arguments. A list is
/// captured when it comes a second time, as an allocator's soon do.
class Replayer {
public:
  /// As GraphDevice::replay.
  bool replay(CudaContext &context, std::span<void *const> arguments,
              const std::function<bool()> &queue);
  void forgetRuns() { runs.clear(); }

private:
  using Graph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;
  struct Run {
    std::vector<void *> arguments;
    Graph graph;
  };

  /// Returns null if CUDA or a library refuses. Nothing is executed.
  Graph capture(CudaContext &context, const std::function<bool()> &queue);

  static constexpr size_t capacity = 8;
  /// The latest first.
  std::list<Run> runs;
  /// The caller's may be the default stream, which cannot be captured.
  Owned<cudaStream_t, cudaStreamDestroy> stream;
  bool wasRefused = false;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_REPLAYER_H
