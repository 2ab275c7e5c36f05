// The routines of fused attention and its gradient.

#include "cuda/Attention.h"

using namespace graph::runtime;

/// Axes between the batch and the positions are all heads.
static AttentionProblem::Tensor describeHeads(const TensorType &type,
                                              bool hasFeatures,
                                              bool hasPositionsFirst) {
  std::vector<int64_t> shape = type.shape;
  if (!hasFeatures)
    shape.push_back(1);
  if (shape.size() != 4 && (shape.size() != 5 || hasPositionsFirst))
    fail(spell(type.getView()), " has no batch, heads and positions");
  if (shape.size() == 5) {
    shape[1] *= shape[2];
    shape.erase(shape.begin() + 2);
  }
  AttentionProblem::Tensor tensor{
      type.element,
      shape,
      {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1}};
  if (hasPositionsFirst) {
    std::swap(tensor.sizes[1], tensor.sizes[2]);
    std::swap(tensor.strides[1], tensor.strides[2]);
  }
  return tensor;
}

AttentionProblem::AttentionProblem(const Descriptor &descriptor,
                                   bool isGradient)
    : isGradient(isGradient), isCausal(descriptor.getFlag("causal")),
      scale(descriptor.getReal("scale")) {
  descriptor.expectTensors(isGradient ? 6 : 3, isGradient ? 3 : 2);
  std::vector<TensorType> types = descriptor.getInputs();
  types.insert(types.end(), descriptor.getOutputs().begin(),
               descriptor.getOutputs().end());
  size_t statistics =
      isGradient ? size_t{Backward::LogSumExp} : size_t{Forward::LogSumExp};
  for (int64_t flag : descriptor.getIntegers("positions_first", types.size())) {
    const TensorType &type = types[tensors.size()];
    bool hasFeatures = tensors.size() != statistics;
    if (type.element != (hasFeatures ? GraphBF16 : GraphF32))
      fail("tensor ", tensors.size(), " is ", spell(type.getView()),
           ", but must hold ", hasFeatures ? "bf16" : "f32");
    tensors.push_back(describeHeads(type, hasFeatures, flag != 0));
  }
}

namespace {
class Attention final : public CudaRoutine {
public:
  Attention(const Descriptor &descriptor, bool isGradient)
      : problem(descriptor, isGradient) {
    validateAttention(problem);
  }

  void attach(const CudaContext &device) override {
    CudaRoutine::attach(device);
    plan = planAttention(problem, device.cudnn);
    reserveScratch(plan->getWorkspaceBytes());
  }

  void run(void **buffers, std::byte *scratch) override {
    plan->run(context->cudnn, buffers, scratch);
  }

private:
  AttentionProblem problem;
  std::unique_ptr<AttentionPlan> plan;
};
} // namespace

std::unique_ptr<CudaRoutine>
graph::runtime::describeAttentionForward(const Descriptor &descriptor) {
  return std::make_unique<Attention>(descriptor, /*isGradient=*/false);
}

std::unique_ptr<CudaRoutine>
graph::runtime::describeAttentionBackward(const Descriptor &descriptor) {
  return std::make_unique<Attention>(descriptor, /*isGradient=*/true);
}
