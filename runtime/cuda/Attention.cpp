// The routines of fused attention and its gradient.

#include "cuda/Attention.h"

using namespace graph::runtime;

/// Axes between the batch and the positions are all heads.
static AttentionProblem::Tensor describeHeads(int buffer,
                                              const TensorType &type,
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
      buffer,
      type.element,
      shape,
      {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1}};
  if (hasPositionsFirst) {
    std::swap(tensor.sizes[1], tensor.sizes[2]);
    std::swap(tensor.strides[1], tensor.strides[2]);
  }
  return tensor;
}

/// The scores' sizes, with a 1 for the batch or the heads that it repeats over.
static void fitToScores(AttentionProblem::Tensor &tensor,
                        const AttentionProblem::Tensor &q, int64_t keys,
                        bool mayRepeat) {
  for (int axis = 0; axis < 4; ++axis) {
    int64_t size = tensor.sizes[axis], full = axis < 3 ? q.sizes[axis] : keys;
    if (size != full && (size != 1 || !mayRepeat || axis == 3))
      fail("tensor ", tensor.buffer, " does not have the sizes of the scores");
  }
  if (tensor.sizes[2] != q.sizes[2]) {
    tensor.sizes[2] = q.sizes[2];
    tensor.strides[2] = 0;
  }
}

AttentionProblem::AttentionProblem(const Descriptor &descriptor,
                                   bool isGradient)
    : isGradient(isGradient), isCausal(descriptor.getFlag("causal")),
      scale(descriptor.getReal("scale")) {
  std::vector<TensorType> types = descriptor.getInputs();
  int required = isGradient ? 6 : 3;
  bool hasDropout = descriptor.has("dropout"),
       hasBias = std::ssize(types) > required + hasDropout;
  int inputs = required + hasDropout + hasBias;
  descriptor.expectTensors(inputs, isGradient ? 3 : 2);
  types.insert(types.end(), descriptor.getOutputs().begin(),
               descriptor.getOutputs().end());
  int statistics = isGradient ? int{Backward::LogSumExp} : inputs + 1;
  bool isF16 = types.front().element == GraphF16;
  GraphElementType half = isF16 ? GraphF16 : GraphBF16;
  const char *halfName = isF16 ? "f16" : "bf16";
  std::vector<int64_t> flags =
      descriptor.getIntegers("positions_first", types.size());
  for (int buffer = 0; buffer < std::ssize(types); ++buffer) {
    const TensorType &type = types[buffer];
    bool hasFeatures = buffer != statistics;
    if (type.element != (hasFeatures ? half : GraphF32))
      fail("tensor ", buffer, " is ", spell(type.getView()), ", but must hold ",
           hasFeatures ? halfName : "f32");
    Tensor tensor =
        describeHeads(buffer, type, hasFeatures, flags[buffer] != 0);
    if (buffer < required || buffer >= inputs) {
      tensors.push_back(tensor);
      continue;
    }
    bool isBias = hasBias && buffer == inputs - 1;
    int q = isGradient ? int{Backward::Q} : int{Forward::Q};
    fitToScores(tensor, tensors[q], tensors[q + 1].sizes[2], isBias);
    (isBias ? bias : kept) = tensor;
  }
  dropout = hasDropout ? descriptor.getReal("dropout") : 0;
  if (!(dropout >= 0 && dropout < 1))
    fail("dropout must be at least 0, and below 1");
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
