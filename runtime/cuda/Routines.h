// The CUDA device's routines.

#ifndef GRAPH_RUNTIME_CUDA_ROUTINES_H
#define GRAPH_RUNTIME_CUDA_ROUTINES_H

#include "core/Device.h"
#include "core/Problems.h"
#include "cuda/Status.h"

namespace graph::runtime {

class CudaMemory;

/// What routines use of an open device. The stream and the handles change from
/// run to run.
struct CudaContext {
  void useStream(cudaStream_t next) {
    stream = next;
    GRAPH_CHECKED(cudnnSetStream, cudnn, stream);
  }

  cudnnHandle_t cudnn = nullptr;
  cublasLtHandle_t cublas = nullptr;
  cudaStream_t stream = nullptr;
  int gpu = 0;
  CudaMemory *memory = nullptr;
  /// Follows all work that has been queued, outside the caller's graphs.
  cudaEvent_t endOfLastRun = nullptr;
  /// Whether a run has begun, and whether the caller is capturing it.
  bool isRunning = false, isCaptured = false;
  /// Whether f32 operands may be rounded to TF32. Routines are prepared again
  /// after a change.
  bool tf32Products = false, tf32Convolutions = false;
  /// Whether the routine being attached may time its algorithms.
  bool searches = false;
};

/// Constructing one builds its cuDNN descriptors and checks its shapes, which
/// needs no device. Whatever does need one waits for `attach`.
class CudaRoutine : public Routine {
public:
  virtual void attach(const CudaContext &device) { context = &device; }
  bool isReplayable() const final { return true; }

protected:
  const CudaContext *context = nullptr;
};

/// Returns null if there is no routine of that name.
GRAPH_API std::unique_ptr<CudaRoutine>
describeCudaRoutine(const Descriptor &descriptor);

std::unique_ptr<CudaRoutine> describeConvolution(ConvolutionProblem problem);
std::unique_ptr<CudaRoutine> describeMatmul(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describeAttentionForward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describeAttentionBackward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine> describeSoftmax(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describePoolingForward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describePoolingBackward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describeBatchNormForward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describeBatchNormBackward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describeFusedBatchNormForward(const Descriptor &descriptor);
std::unique_ptr<CudaRoutine>
describeFusedBatchNormBackward(const Descriptor &descriptor);

/// Runs an NHWC convolution as an NCHW one on transposed copies.
std::unique_ptr<CudaRoutine>
describeTransposedConvolution(const ConvolutionProblem &problem);
/// Runs a convolution with asymmetric pads on a padded copy of its image.
std::unique_ptr<CudaRoutine>
describePaddedConvolution(const ConvolutionProblem &problem);

/// The alpha or beta of a call on `element`s: f64 for f64, otherwise f32.
inline const void *getScalar(GraphElementType element, bool one) {
  static constexpr double doubles[] = {0, 1};
  static constexpr float floats[] = {0, 1};
  if (element == GraphF64)
    return &doubles[one];
  return &floats[one];
}

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_ROUTINES_H
