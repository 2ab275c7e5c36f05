// Stands in for stream capture and graphs. Captured work does not run; a launch
// runs it on the addresses of the capture, and on what they hold by then.

#include "Capture.h"

#include "View.h"

#include <string>
#include <utility>
#include <vector>

using namespace standin;

using Nodes = std::vector<std::function<void()>>;

// NOLINTBEGIN(readability-identifier-naming): CUDA's headers set these names.
struct CUgraph_st : Nodes {};
struct CUgraphExec_st : Nodes {};
struct cudnnContext {
  cudaStream_t stream = nullptr;
};
struct cublasLtContext {};
// NOLINTEND(readability-identifier-naming)

static thread_local cudaStream_t capturedStream;
static thread_local cudaGraph_t openGraph;
static thread_local cudaStreamCaptureMode threadsMode;

bool standin::record(cudaStream_t stream, std::function<void()> work) {
  if (!openGraph)
    return false;
  require(stream == capturedStream, "work goes to the stream under capture");
  openGraph->push_back(std::move(work));
  return true;
}

void standin::forbidInCapture(const char *action) {
  require(!openGraph, (std::string("a capture does not ") + action).c_str());
}

void standin::forbidInStrictCapture(const char *action) {
  if (threadsMode != cudaStreamCaptureModeRelaxed)
    forbidInCapture(action);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  std::swap(*mode, threadsMode);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  cudaStreamCaptureStatus *status) {
  *status = openGraph && stream == capturedStream
                ? cudaStreamCaptureStatusActive
                : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream,
                                   cudaStreamCaptureMode mode) {
  forbidInCapture("begin another");
  require(stream && stream != cudaStreamLegacy,
          "the default stream is not captured");
  require(mode == cudaStreamCaptureModeThreadLocal,
          "a capture restricts its own thread alone");
  capturedStream = stream;
  openGraph = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  require(openGraph && stream == capturedStream,
          "a capture ends where it began");
  *graph = std::exchange(openGraph, nullptr);
  trace("capture");
  if (!isAsked("refuse-capture"))
    return cudaSuccess;
  delete std::exchange(*graph, nullptr);
  return cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long) {
  require(graph, "only a whole capture is instantiated");
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  forbidInCapture("launch a graph");
  require(stream != capturedStream, "a graph runs on the caller's stream");
  trace("replay");
  for (const std::function<void()> &node : *executable)
    node();
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

cudaStream_t standin::getStream(cudnnHandle_t handle) { return handle->stream; }

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
  if (isAsked("memory"))
    trace("handle");
  *handle = new cudnnContext;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
  *handle = new cublasLtContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  forbidInCapture("wait for the device, as cublasLtDestroy does");
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}
