// What the plain and the fused batch norm routines share.

#ifndef GRAPH_RUNTIME_CUDA_BATCHNORM_H
#define GRAPH_RUNTIME_CUDA_BATCHNORM_H

#include "cuda/Routines.h"
#include "cuda/Tensors.h"

namespace graph::runtime {

class BatchNorm : public CudaRoutine {
protected:
  /// The buffers of each pass start with five inputs.
  struct Forward {
    enum Input { X, Scale, Bias, OldMean, OldVariance };
    enum Output { Y, Mean, InvStd, NewMean, NewVariance };
  };
  struct Backward {
    enum Input { Dy, X, Scale, Mean, InvStd };
    enum Output { Dx, Dscale, Dbias };
  };

  explicit BatchNorm(const Descriptor &descriptor);

  /// cuDNN updates the running statistics in place.
  void copyRunningStatistics(void **in, void **out) const;
  /// The calls that take every type and layout.
  void normalize(void **in, void **out, const void *beta) const;
  void differentiate(void **in, void **out, const void *dy) const;

  const void *one, *zero;
  Numbers sizes;
  TensorDescriptor image, perChannel;
  int64_t perChannelBytes;
  size_t numInputs;
  double epsilon = CUDNN_BN_MIN_EPSILON, momentum = 0;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_BATCHNORM_H
