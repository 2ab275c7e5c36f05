// Stands in for cuDNN's ReLU.

#include "Capture.h"
#include "View.h"

using namespace standin;
using Tensor = cudnnTensorDescriptor_t;
using Activation = cudnnActivationDescriptor_t;

static void requireRelu(Activation activation) {
  cudnnActivationMode_t mode{};
  cudnnNanPropagation_t nan{};
  double ceiling = 0;
  require(
      activation &&
          !cudnnGetActivationDescriptor(activation, &mode, &nan, &ceiling) &&
          mode == CUDNN_ACTIVATION_RELU && nan == CUDNN_PROPAGATE_NAN,
      "the activation is a ReLU that keeps NaN");
}

static double applyRelu(double value) { return value < 0 ? 0 : value; }

cudnnStatus_t cudnnActivationForward(cudnnHandle_t handle,
                                     Activation activation, const void *alpha,
                                     Tensor xDesc, const void *xData,
                                     const void *beta, Tensor yDesc,
                                     void *yData) {
  if (isCaptured(cudnnActivationForward, handle, activation, alpha, xDesc,
                 xData, beta, yDesc, yData))
    return CUDNN_STATUS_SUCCESS;
  requireRelu(activation);
  View x(xDesc, xData), y(yDesc, yData);
  forEachIndex(y.sizes, [&](const Index &at) {
    y.blend(at, applyRelu(x.get(at)), alpha, beta);
  });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnActivationBackward(cudnnHandle_t handle,
                                      Activation activation, const void *alpha,
                                      Tensor yDesc, const void *yData,
                                      Tensor dyDesc, const void *dyData,
                                      Tensor xDesc, const void *xData,
                                      const void *beta, Tensor dxDesc,
                                      void *dxData) {
  if (isCaptured(cudnnActivationBackward, handle, activation, alpha, yDesc,
                 yData, dyDesc, dyData, xDesc, xData, beta, dxDesc, dxData))
    return CUDNN_STATUS_SUCCESS;
  requireRelu(activation);
  View x(xDesc, xData), y(yDesc, yData), dy(dyDesc, dyData), dx(dxDesc, dxData);
  forEachIndex(dx.sizes, [&](const Index &at) {
    require((x.get(at) > 0) == (y.get(at) > 0), "y is the ReLU of x");
    dx.blend(at, x.get(at) > 0 ? dy.get(at) : 0, alpha, beta);
  });
  return CUDNN_STATUS_SUCCESS;
}
