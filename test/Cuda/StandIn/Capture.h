// Lets the stand-in's calls be captured into graphs.

#ifndef GRAPH_TEST_CUDA_STANDIN_CAPTURE_H
#define GRAPH_TEST_CUDA_STANDIN_CAPTURE_H

#include <cublasLt.h>
#include <cudnn.h>

#include <functional>

namespace standin {

/// Keeps `work` for a graph if this thread is capturing, and says whether it
/// did. Work on any other stream would be missing from the graph, and aborts.
bool record(cudaStream_t stream, std::function<void()> work);
/// Aborts under capture: `action` would happen now, and never in a replay.
void forbidInCapture(const char *action);
/// The same, unless the thread has relaxed its capture mode.
void forbidInStrictCapture(const char *action);

cudaStream_t getStream(cudnnHandle_t handle);

/// Records a library's call, to be made again with the same addresses.
template <typename Function, typename Handle, typename... Arguments>
bool isCaptured(Function *function, Handle handle, Arguments... arguments) {
  return record(getStream(handle), [=] { function(handle, arguments...); });
}

} // namespace standin

#endif // GRAPH_TEST_CUDA_STANDIN_CAPTURE_H
