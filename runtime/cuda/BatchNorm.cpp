// Batch normalization and its gradients on cuDNN.

#include "cuda/BatchNorm.h"

#include <functional>
#include <numeric>

using namespace graph::runtime;

// The persistent mode is faster, but can overflow.
static constexpr cudnnBatchNormMode_t mode = CUDNN_BATCHNORM_SPATIAL;

namespace {
class PlainForward final : public BatchNorm {
public:
  explicit PlainForward(const Descriptor &descriptor) : BatchNorm(descriptor) {
    epsilon = descriptor.getReal("epsilon");
    momentum = descriptor.getReal("momentum");
  }

  void run(void **buffers, std::byte *scratch) override {
    copyRunningStatistics(buffers, buffers + numInputs);
    normalize(buffers, buffers + numInputs, zero);
  }
};

/// The saved statistics already hold the forward pass's epsilon.
class PlainBackward final : public BatchNorm {
public:
  explicit PlainBackward(const Descriptor &descriptor)
      : BatchNorm(descriptor) {}

  void run(void **buffers, std::byte *scratch) override {
    differentiate(buffers, buffers + numInputs, buffers[Backward::Dy]);
  }
};
} // namespace

void BatchNorm::copyRunningStatistics(void **in, void **out) const {
  for (auto [to, from] :
       {std::pair(out[Forward::NewMean], in[Forward::OldMean]),
        {out[Forward::NewVariance], in[Forward::OldVariance]}})
    if (to != from)
      GRAPH_CHECKED(cudaMemcpyAsync, to, from, perChannelBytes,
                    cudaMemcpyDeviceToDevice, context->stream);
}

void BatchNorm::normalize(void **in, void **out, const void *beta) const {
  GRAPH_CHECKED(cudnnBatchNormalizationForwardTraining, context->cudnn, mode,
                one, beta, image.get(), in[Forward::X], image.get(),
                out[Forward::Y], perChannel.get(), in[Forward::Scale],
                in[Forward::Bias], momentum, out[Forward::NewMean],
                out[Forward::NewVariance], epsilon, out[Forward::Mean],
                out[Forward::InvStd]);
}

void BatchNorm::differentiate(void **in, void **out, const void *dy) const {
  GRAPH_CHECKED(cudnnBatchNormalizationBackward, context->cudnn, mode, one,
                zero, one, zero, image.get(), in[Backward::X], image.get(), dy,
                image.get(), out[Backward::Dx], perChannel.get(),
                in[Backward::Scale], out[Backward::Dscale],
                out[Backward::Dbias], epsilon, in[Backward::Mean],
                in[Backward::InvStd]);
}

/// Folds all axes but the batch and the channels into the rows.
static Numbers foldToImage(const Descriptor &descriptor,
                           const TensorType &type) {
  bool channelsLast = isChannelsLast(descriptor);
  const std::vector<int64_t> &shape = type.shape;
  if (shape.size() < 2)
    fail("expected a tensor of rank 2 or more, but got ",
         spell(type.getView()));
  if (shape.size() == 4)
    return getSizes(descriptor, type);
  auto first = shape.begin() + (channelsLast ? 1 : 2);
  auto last = shape.end() - (channelsLast ? 1 : 0);
  return {shape[0], channelsLast ? shape.back() : shape[1],
          std::reduce(first, last, int64_t{1}, std::multiplies()), 1};
}

/// Both passes have an image first and a per-channel tensor third.
BatchNorm::BatchNorm(const Descriptor &descriptor)
    : numInputs(descriptor.getInputs().size()) {
  const TensorType &x = descriptor.getInputs()[0];
  const TensorType &given = descriptor.getInputs()[2];
  one = getScalar(x.element, true);
  zero = getScalar(x.element, false);
  perChannelBytes = given.bytes;

  sizes = foldToImage(descriptor, x);
  image = describeTensor(x.element, sizes, isChannelsLast(descriptor));
  perChannel = createTensorDescriptor();
  GRAPH_CHECKED(cudnnDeriveBNTensorDescriptor, perChannel.get(), image.get(),
                mode);

  size_t derivedBytes = 0;
  GRAPH_CHECKED(cudnnGetTensorSizeInBytes, perChannel.get(), &derivedBytes);
  if (static_cast<int64_t>(derivedBytes) != given.bytes)
    fail("cuDNN derives per-channel tensors of ", derivedBytes,
         " bytes, but got ", spell(given.getView()));
}

std::unique_ptr<CudaRoutine>
graph::runtime::describeBatchNormForward(const Descriptor &descriptor) {
  descriptor.expectTensors(5, 5);
  return std::make_unique<PlainForward>(descriptor);
}

std::unique_ptr<CudaRoutine>
graph::runtime::describeBatchNormBackward(const Descriptor &descriptor) {
  descriptor.expectTensors(5, 3);
  return std::make_unique<PlainBackward>(descriptor);
}
