// Stands in for cuDNN's convolutions and their choice of algorithm.

#include "Capture.h"
#include "Timeline.h"
#include "View.h"

#include <cstring>
#include <vector>

using namespace standin;

namespace {
/// In all three passes cuDNN's algorithms 0 and 1 are direct, and 5 is an FFT
/// or Winograd's method. The runtime has to find out that only the first two
/// can be used, and only a search tells which is faster: the second, unless it
/// has to accumulate.
enum Algorithm { Usable, Fastest, WithoutWorkspaceSize = 3, Transforming = 5 };

size_t countWorkspaceBytes(int algorithm) {
  return algorithm == Fastest ? 3000 : 1000;
}

bool isAllZero(const View &view) {
  bool isZero = true;
  view.forEachElement([&](const Index &at, int plane) {
    isZero = isZero && view.get(at, plane) == 0;
  });
  return isZero;
}

struct Element {
  Index index;
  int plane;

  double in(const View &view) const { return view.get(index, plane); }
};

struct Convolution {
  Convolution(cudnnConvolutionDescriptor_t descriptor, View x, View w, View y,
              int algorithm, void *workspace, size_t givenWorkspaceBytes);

  /// Writes to `result`, for each of its elements, the sum of `term`'s values.
  /// `term` maps the elements of one product's x, w and y to an element of the
  /// result and a value.
  template <typename Term>
  cudnnStatus_t sumInto(const View &result, const void *alpha, const void *beta,
                        Term term) const {
    bool accumulates = x.type == CUDNN_DATA_DOUBLE
                           ? *static_cast<const double *>(beta) != 0
                           : *static_cast<const float *>(beta) != 0;
    spend(algorithm != Fastest ? 2 : accumulates ? 3 : 1);
    if (isAsked("skip-products"))
      return CUDNN_STATUS_SUCCESS;
    // Zeros throughout are a search's trial, and stay zeros.
    if (isAllZero(x) && isAllZero(w) && isAllZero(y))
      return isAsked("refuse-search") ? CUDNN_STATUS_INTERNAL_ERROR
                                      : CUDNN_STATUS_SUCCESS;
    trace(algorithm == Fastest ? "fastest algorithm" : "suggested algorithm");
    if (usesTf32)
      trace("tf32");
    std::vector<double> sums(result.getSpan());
    y.forEachElement([&](const Index &atY, int yPlane) {
      int firstChannel = atY[1] / (y.sizes[1] / groups) * w.sizes[1];
      for (int wPlane = 0; wPlane < w.planes; ++wPlane)
        forEachIndex({1, w.sizes[1], w.sizes[2], w.sizes[3]}, [&](Index atW) {
          atW[0] = atY[1];
          int plane = locate(0, yPlane, wPlane),
              row = locate(1, atY[2], atW[2]),
              column = locate(2, atY[3], atW[3]);
          if (plane < 0 || plane >= x.planes || row < 0 || row >= x.sizes[2] ||
              column < 0 || column >= x.sizes[3])
            return;
          auto [to, value] =
              term(Element{{atY[0], firstChannel + atW[1], row, column}, plane},
                   Element{atW, wPlane}, Element{atY, yPlane});
          sums[result.getOffset(to.index, to.plane)] += value;
        });
    });
    result.forEachElement([&](const Index &index, int plane) {
      result.blend(index, sums[result.getOffset(index, plane)], alpha, beta,
                   plane);
    });
    return CUDNN_STATUS_SUCCESS;
  }

  int locate(int side, int window, int tap) const {
    return (window * strides[side]) - pads[side] + (tap * dilations[side]);
  }

  View x, w, y;
  /// For the planes, the rows and the columns.
  std::array<int, 3> pads{}, strides{}, dilations{};
  int groups = 1, algorithm;
  bool usesTf32;
};
} // namespace

Convolution::Convolution(cudnnConvolutionDescriptor_t descriptor, View x,
                         View w, View y, int algorithm, void *workspace,
                         size_t givenWorkspaceBytes)
    : x(x), w(w), y(y), algorithm(algorithm) {
  cudnnConvolutionMode_t mode{};
  cudnnDataType_t computeType{};
  cudnnMathType_t math{};
  int sides = 0;
  require(!cudnnGetConvolutionNdDescriptor(descriptor, 3, &sides, pads.data(),
                                           strides.data(), dilations.data(),
                                           &mode, &computeType) &&
              !cudnnGetConvolutionGroupCount(descriptor, &groups) &&
              !cudnnGetConvolutionMathType(descriptor, &math),
          "the convolution's descriptor can be read");
  if (sides == 2)
    for (std::array<int, 3> *numbers : {&pads, &strides, &dilations})
      *numbers = {0, (*numbers)[0], (*numbers)[1]};
  bool isDouble = x.type == CUDNN_DATA_DOUBLE;
  require(mode == CUDNN_CROSS_CORRELATION, "filters are not flipped");
  require(x.type == w.type && x.type == y.type, "the tensors have one type");
  require(computeType == (isDouble ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT),
          "sums are in at least f32");
  usesTf32 = x.type == CUDNN_DATA_FLOAT && math != CUDNN_FMA_MATH;
  require(!usesTf32 || (isAsked("tf32") && math == CUDNN_DEFAULT_MATH),
          "f32 is rounded to TF32 at most, and only on request");
  require(!isDouble || x.strides[3] == 1, "f64 is channels-first");
  require(sides == 2 || x.type != CUDNN_DATA_FLOAT || x.strides[3] == 1,
          "volumes of f32 are channels-first");
  require(algorithm <= Fastest, "the algorithm is a usable one");
  require(givenWorkspaceBytes >= countWorkspaceBytes(algorithm),
          "the workspace suffices");
  requireOnDevice(workspace, givenWorkspaceBytes);
  std::memset(workspace, 0xFF, givenWorkspaceBytes);
}

template <typename Suggestion>
static cudnnStatus_t suggest(int capacity, int *count, Suggestion *results) {
  *count = 0;
  auto add = [&](Algorithm algorithm,
                 cudnnDeterminism_t determinism = CUDNN_DETERMINISTIC,
                 cudnnStatus_t status = CUDNN_STATUS_SUCCESS) {
    require(*count < capacity, "there is room for every suggestion");
    results[(*count)++] = {.algo =
                               static_cast<decltype(results->algo)>(algorithm),
                           .status = status,
                           .determinism = determinism};
  };
  add(Fastest, CUDNN_DETERMINISTIC, CUDNN_STATUS_NOT_SUPPORTED);
  add(Fastest, CUDNN_NON_DETERMINISTIC);
  for (Algorithm algorithm :
       {Transforming, WithoutWorkspaceSize, Usable, Fastest})
    add(algorithm);
  return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t getWorkspaceSize(int algorithm, size_t *bytes) {
  if (algorithm == WithoutWorkspaceSize)
    return CUDNN_STATUS_NOT_SUPPORTED;
  *bytes = countWorkspaceBytes(algorithm);
  return CUDNN_STATUS_SUCCESS;
}

using Handle = cudnnHandle_t;
using Tensor = cudnnTensorDescriptor_t;
using Filter = cudnnFilterDescriptor_t;
using Window = cudnnConvolutionDescriptor_t;

cudnnStatus_t
cudnnGetConvolutionForwardAlgorithm_v7(Handle, Tensor, Filter, Window, Tensor,
                                       int capacity, int *count,
                                       cudnnConvolutionFwdAlgoPerf_t *results) {
  return suggest(capacity, count, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    Handle, Filter, Tensor, Window, Tensor, int capacity, int *count,
    cudnnConvolutionBwdDataAlgoPerf_t *results) {
  return suggest(capacity, count, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    Handle, Tensor, Tensor, Window, Filter, int capacity, int *count,
    cudnnConvolutionBwdFilterAlgoPerf_t *results) {
  return suggest(capacity, count, results);
}

cudnnStatus_t
cudnnGetConvolutionForwardWorkspaceSize(Handle, Tensor, Filter, Window, Tensor,
                                        cudnnConvolutionFwdAlgo_t algorithm,
                                        size_t *bytes) {
  return getWorkspaceSize(algorithm, bytes);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    Handle, Filter, Tensor, Window, Tensor,
    cudnnConvolutionBwdDataAlgo_t algorithm, size_t *bytes) {
  return getWorkspaceSize(algorithm, bytes);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    Handle, Tensor, Tensor, Window, Filter,
    cudnnConvolutionBwdFilterAlgo_t algorithm, size_t *bytes) {
  return getWorkspaceSize(algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionForward(Handle handle, const void *alpha,
                                      Tensor xDesc, const void *x, Filter wDesc,
                                      const void *w, Window window,
                                      cudnnConvolutionFwdAlgo_t algorithm,
                                      void *workspace, size_t bytes,
                                      const void *beta, Tensor yDesc, void *y) {
  if (isCaptured(cudnnConvolutionForward, handle, alpha, xDesc, x, wDesc, w,
                 window, algorithm, workspace, bytes, beta, yDesc, y))
    return CUDNN_STATUS_SUCCESS;
  Convolution c(window, {xDesc, x}, {wDesc, w}, {yDesc, y}, algorithm,
                workspace, bytes);
  return c.sumInto(c.y, alpha, beta,
                   [&](Element atX, Element atW, Element atY) {
                     return std::pair(atY, atX.in(c.x) * atW.in(c.w));
                   });
}

cudnnStatus_t cudnnConvolutionBackwardData(
    Handle handle, const void *alpha, Filter wDesc, const void *w,
    Tensor dyDesc, const void *dy, Window window,
    cudnnConvolutionBwdDataAlgo_t algorithm, void *workspace, size_t bytes,
    const void *beta, Tensor dxDesc, void *dx) {
  if (isCaptured(cudnnConvolutionBackwardData, handle, alpha, wDesc, w, dyDesc,
                 dy, window, algorithm, workspace, bytes, beta, dxDesc, dx))
    return CUDNN_STATUS_SUCCESS;
  Convolution c(window, {dxDesc, dx}, {wDesc, w}, {dyDesc, dy}, algorithm,
                workspace, bytes);
  return c.sumInto(c.x, alpha, beta,
                   [&](Element atX, Element atW, Element atY) {
                     return std::pair(atX, atY.in(c.y) * atW.in(c.w));
                   });
}

cudnnStatus_t cudnnConvolutionBackwardFilter(
    Handle handle, const void *alpha, Tensor xDesc, const void *x,
    Tensor dyDesc, const void *dy, Window window,
    cudnnConvolutionBwdFilterAlgo_t algorithm, void *workspace, size_t bytes,
    const void *beta, Filter dwDesc, void *dw) {
  if (isCaptured(cudnnConvolutionBackwardFilter, handle, alpha, xDesc, x,
                 dyDesc, dy, window, algorithm, workspace, bytes, beta, dwDesc,
                 dw))
    return CUDNN_STATUS_SUCCESS;
  Convolution c(window, {xDesc, x}, {dwDesc, dw}, {dyDesc, dy}, algorithm,
                workspace, bytes);
  return c.sumInto(c.w, alpha, beta,
                   [&](Element atX, Element atW, Element atY) {
                     return std::pair(atW, atY.in(c.y) * atX.in(c.x));
                   });
}
