// The arithmetic that a routine's result needs.

#include "graph/Dialect/Runtime/RuntimeOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::rt;

static ArrayRef<int64_t> getSizes(Value operand) {
  return cast<ShapedType>(operand.getType()).getShape();
}

static double countElements(ArrayRef<int64_t> sizes) {
  return std::reduce(sizes.begin(), sizes.end(), 1.0, std::multiplies());
}

static double countConvolutionFlops(Value y, Value filters) {
  return 2 * countElements(getSizes(y)) *
         countElements(getSizes(filters).drop_front());
}

/// The gradient's scores are computed again by choice, so they do not count.
static double countAttentionFlops(rt::CallOp call, bool isGradient) {
  unsigned keys = isGradient ? 2 : 1;
  auto fused = dyn_cast<FusedAttentionOptionsAttr>(call.getOptions());
  bool isCausal =
      fused ? fused.getCausal()
            : cast<AttentionOptionsAttr>(call.getOptions()).getCausal();
  ArrayRef<int64_t> k = getSizes(call.getOperand(keys)),
                    v = getSizes(call.getOperand(keys + 1));
  Value logSumExp = isGradient ? call.getOperand(5) : call.getOutputs()[1];
  double scores =
      countElements(getSizes(logSumExp)) *
      static_cast<double>(
          k.end()[fused && fused.getPositionsFirst()[keys] ? -3 : -2]);
  return scores * static_cast<double>(k.back() + v.back()) *
         (isGradient ? 2 : 1) * (isCausal ? 1 : 2);
}

double rt::CallOp::countFlops() {
  using enum Routine;
  switch (getRoutine()) {
  case dnnl_convolution_forward:
  case cudnnConvolutionForward:
    return countConvolutionFlops(getOutputs()[0], getOperand(1));
  case dnnl_convolution_backward_data:
  case cudnnConvolutionBackwardData:
    return countConvolutionFlops(getOperand(0), getOperand(1));
  case dnnl_convolution_backward_weights:
  case cudnnConvolutionBackwardFilter:
    return countConvolutionFlops(getOperand(0), getOutputs()[0]);
  case dnnl_matmul:
  case cublasGemmStridedBatchedEx:
  case cublasLtMatmul:
  case grouped_matmul: {
    bool isTransposed = cast<MatmulOptionsAttr>(getOptions()).getTransposeA();
    return 2 * countElements(getSizes(getOutputs()[0])) *
           static_cast<double>(
               getSizes(getOperand(0)).end()[isTransposed ? -2 : -1]);
  }
  case grouped_matmul_grad:
    return 2 * countElements(getSizes(getOperand(0))) *
           static_cast<double>(getSizes(getOperand(1)).back());
  case attention_forward:
  case cudnnAttentionForward:
    return countAttentionFlops(*this, /*isGradient=*/false);
  case attention_backward:
  case cudnnAttentionBackward:
    return countAttentionFlops(*this, /*isGradient=*/true);
  default:
    return 0;
  }
}
