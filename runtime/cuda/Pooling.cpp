// Max pooling and its gradient on cuDNN.

#include "cuda/Routines.h"
#include "cuda/Tensors.h"

using namespace graph::runtime;

namespace {
class Pooling : public CudaRoutine {
protected:
  Pooling(const Descriptor &descriptor, const TensorType &xType,
          const TensorType &yType);

  const void *alpha, *beta;
  TensorDescriptor x, y;
  Owned<cudnnPoolingDescriptor_t, cudnnDestroyPoolingDescriptor> window;
};

class Forward final : public Pooling {
public:
  explicit Forward(const Descriptor &descriptor)
      : Pooling(descriptor, descriptor.getInputs()[0],
                descriptor.getOutputs()[0]) {}

  void run(void **buffers, std::byte *scratch) override {
    GRAPH_CHECKED(cudnnPoolingForward, context->cudnn, window.get(), alpha,
                  x.get(), buffers[0], beta, y.get(), buffers[1]);
  }
};

class Backward final : public Pooling {
public:
  explicit Backward(const Descriptor &descriptor)
      : Pooling(descriptor, descriptor.getInputs()[0],
                descriptor.getInputs()[1]) {}

  void run(void **buffers, std::byte *scratch) override {
    GRAPH_CHECKED(cudnnPoolingBackward, context->cudnn, window.get(), alpha,
                  y.get(), buffers[1], y.get(), buffers[2], x.get(), buffers[0],
                  beta, x.get(), buffers[3]);
  }
};
} // namespace

Pooling::Pooling(const Descriptor &descriptor, const TensorType &xType,
                 const TensorType &yType)
    : alpha(getScalar(xType.element, true)),
      beta(getScalar(xType.element, descriptor.getFlag("beta"))) {
  if (countSides(descriptor) != 2)
    fail("pooling takes images, not volumes");
  bool channelsLast = isChannelsLast(descriptor);
  Numbers ySizes = getSizes(descriptor, yType);
  x = describeTensor(xType.element, getSizes(descriptor, xType), channelsLast);
  y = describeTensor(yType.element, ySizes, channelsLast);

  Window given(descriptor);
  if (given.padsBefore != given.padsAfter)
    fail("cuDNN's pooling needs symmetric pads");
  std::vector<int64_t> kernel = descriptor.getIntegers("kernel", 2);
  cudnnPoolingDescriptor_t created = nullptr;
  GRAPH_CHECKED(cudnnCreatePoolingDescriptor, &created);
  window.reset(created);
  GRAPH_CHECKED(cudnnSetPooling2dDescriptor, window.get(),
                CUDNN_POOLING_MAX_DETERMINISTIC, CUDNN_PROPAGATE_NAN,
                toInt(kernel[0]), toInt(kernel[1]), toInt(given.padsBefore[0]),
                toInt(given.padsBefore[1]), toInt(given.strides[0]),
                toInt(given.strides[1]));

  std::array<int, 4> sizes{};
  GRAPH_CHECKED(cudnnGetPooling2dForwardOutputDim, window.get(), x.get(),
                &sizes[0], &sizes[1], &sizes[2], &sizes[3]);
  checkOutputSizes(sizes, ySizes);
}

std::unique_ptr<CudaRoutine>
graph::runtime::describePoolingForward(const Descriptor &descriptor) {
  descriptor.expectTensors(1, 1);
  return std::make_unique<Forward>(descriptor);
}

std::unique_ptr<CudaRoutine>
graph::runtime::describePoolingBackward(const Descriptor &descriptor) {
  descriptor.expectTensors(3, 1);
  return std::make_unique<Backward>(descriptor);
}
