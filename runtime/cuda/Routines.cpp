// The table of CUDA routines.

#include "cuda/Routines.h"

using namespace graph::runtime;

using Describe = std::unique_ptr<CudaRoutine>(const Descriptor &);

template <ConvolutionPass Pass>
static std::unique_ptr<CudaRoutine> convolution(const Descriptor &descriptor) {
  return describeConvolution(ConvolutionProblem(descriptor, Pass));
}

static constexpr RoutineEntry<Describe> routines[] = {
    // Libraries and lowered modules that release 0.1 wrote use this name.
    {"cublasGemmStridedBatchedEx", describeMatmul},
    {"cublasLtMatmul", describeMatmul},
#ifdef GRAPH_HAS_CUDNN_FRONTEND
    {"cudnnAttentionBackward", describeAttentionBackward},
    {"cudnnAttentionForward", describeAttentionForward},
#endif
    {"cudnnBatchNormalizationBackward", describeBatchNormBackward},
    {"cudnnBatchNormalizationBackwardEx", describeFusedBatchNormBackward},
    {"cudnnBatchNormalizationForwardTraining", describeBatchNormForward},
    {"cudnnBatchNormalizationForwardTrainingEx", describeFusedBatchNormForward},
    {"cudnnConvolutionBackwardData",
     convolution<ConvolutionPass::BackwardData>},
    {"cudnnConvolutionBackwardFilter",
     convolution<ConvolutionPass::BackwardFilter>},
    {"cudnnConvolutionForward", convolution<ConvolutionPass::Forward>},
    {"cudnnPoolingBackward", describePoolingBackward},
    {"cudnnPoolingForward", describePoolingForward},
    {"cudnnSoftmaxForward", describeSoftmax},
};

std::unique_ptr<CudaRoutine>
graph::runtime::describeCudaRoutine(const Descriptor &descriptor) {
  Describe *describe = findRoutine(routines, descriptor);
  return describe ? describe(descriptor) : nullptr;
}
