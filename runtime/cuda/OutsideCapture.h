// Keeps housekeeping from breaking a stream capture of the caller's.

#ifndef GRAPH_RUNTIME_CUDA_OUTSIDECAPTURE_H
#define GRAPH_RUNTIME_CUDA_OUTSIDECAPTURE_H

#include <cuda_runtime_api.h>

namespace graph::runtime {

/// While it lives, this thread may allocate, free and wait for uncaptured work.
/// A garbage collector can destroy a program in the middle of any capture,
/// which those calls would otherwise invalidate.
class OutsideCapture {
public:
  OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode); }
  OutsideCapture(const OutsideCapture &) = delete;
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode); }

private:
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_OUTSIDECAPTURE_H
