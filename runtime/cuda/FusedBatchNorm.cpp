// Batch norm with its residual add and ReLU, as the libraries and lowered
// modules of release 0.1 call it. cuDNN's own fused calls can overflow on an
// outlier, so plain ones do the work, and the reserve goes unused.

#include "cuda/BatchNorm.h"

using namespace graph::runtime;

namespace {
class FusedBatchNorm : public BatchNorm {
protected:
  explicit FusedBatchNorm(const Descriptor &descriptor)
      : BatchNorm(descriptor), hasRelu(descriptor.getFlag("relu")),
        hasAdd(descriptor.getFlag("add")),
        imageBytes(descriptor.getInputs()[0].bytes) {
    if (hasAdd && !hasRelu)
      fail("a fused batch norm takes an add only before a ReLU");
    epsilon = descriptor.getReal("epsilon");
    momentum = descriptor.getReal("momentum");
    cudnnActivationDescriptor_t created = nullptr;
    GRAPH_CHECKED(cudnnCreateActivationDescriptor, &created);
    relu.reset(created);
    GRAPH_CHECKED(cudnnSetActivationDescriptor, created, CUDNN_ACTIVATION_RELU,
                  CUDNN_PROPAGATE_NAN, 0);
  }

  bool hasRelu, hasAdd;
  int64_t imageBytes;
  Owned<cudnnActivationDescriptor_t, cudnnDestroyActivationDescriptor> relu;
};

class FusedForward final : public FusedBatchNorm {
public:
  explicit FusedForward(const Descriptor &descriptor)
      : FusedBatchNorm(descriptor) {}

  void run(void **in, std::byte *scratch) override {
    void **out = in + numInputs, *y = out[Forward::Y];
    copyRunningStatistics(in, out);
    if (hasAdd)
      GRAPH_CHECKED(cudaMemcpyAsync, y, in[5], imageBytes,
                    cudaMemcpyDeviceToDevice, context->stream);
    normalize(in, out, hasAdd ? one : zero);
    if (hasRelu)
      GRAPH_CHECKED(cudnnActivationForward, context->cudnn, relu.get(), one,
                    image.get(), y, zero, image.get(), y);
  }
};

class FusedBackward final : public FusedBatchNorm {
public:
  explicit FusedBackward(const Descriptor &descriptor)
      : FusedBatchNorm(descriptor) {
    reserveScratch(hasRelu && !hasAdd ? imageBytes : 0);
  }

  void run(void **in, std::byte *scratch) override {
    void **out = in + numInputs, *dy = in[Backward::Dy];
    void *masked = hasAdd ? out[3] : hasRelu ? scratch : dy;
    // y is positive just where the ReLU's input was, so it stands for that too.
    if (hasRelu)
      GRAPH_CHECKED(cudnnActivationBackward, context->cudnn, relu.get(), one,
                    image.get(), in[7], image.get(), dy, image.get(), in[7],
                    zero, image.get(), masked);
    differentiate(in, out, masked);
  }
};
} // namespace

std::unique_ptr<CudaRoutine>
graph::runtime::describeFusedBatchNormForward(const Descriptor &descriptor) {
  descriptor.expectTensors(5 + descriptor.getFlag("add"), 6);
  return std::make_unique<FusedForward>(descriptor);
}

std::unique_ptr<CudaRoutine>
graph::runtime::describeFusedBatchNormBackward(const Descriptor &descriptor) {
  descriptor.expectTensors(7 + descriptor.getFlag("relu"),
                           3 + descriptor.getFlag("add"));
  return std::make_unique<FusedBackward>(descriptor);
}
