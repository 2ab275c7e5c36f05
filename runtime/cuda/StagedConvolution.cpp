// Convolutions that cuDNN can only run on rearranged copies of their tensors.

#include "cuda/Routines.h"
#include "cuda/Tensors.h"

#include <algorithm>

using namespace graph::runtime;

namespace {
/// Runs another convolution, whose scratch space follows this one's.
class StagedConvolution : public CudaRoutine {
public:
  void attach(const CudaContext &device) final {
    CudaRoutine::attach(device);
    inner->attach(device);
    innerScratch = reserveScratch(inner->getScratchBytes());
  }

protected:
  std::unique_ptr<CudaRoutine> inner;
  int64_t innerScratch = 0;
};

/// cuDNN has one pad for each axis, so the difference goes into a copy of x. To
/// accumulate into dx, the earlier sum goes into the copy too. The copies are
/// the CUDA runtime's: the image may start inside the padded one at an address
/// that is too poorly aligned for cuDNN.
class PaddedConvolution final : public StagedConvolution {
public:
  explicit PaddedConvolution(const ConvolutionProblem &problem)
      : problem(problem), paddedSizes(problem.x.sizes) {
    ConvolutionProblem symmetric = problem;
    Window &window = symmetric.window;
    for (size_t axis = 0; axis < problem.countSides(); ++axis) {
      int64_t &before = window.padsBefore[axis],
              &after = window.padsAfter[axis];
      int64_t common = std::min(before, after);
      corner.push_back(before - common);
      paddedSizes[2 + axis] += before + after - 2 * common;
      before = after = common;
    }
    symmetric.x.sizes = paddedSizes;
    inner = describeConvolution(symmetric);
    reserveScratch(countBytes(problem.element, paddedSizes));
  }

  void run(void **buffers, std::byte *scratch) override {
    void *image = buffers[problem.x.buffer];
    void *innerBuffers[] = {buffers[0], buffers[1], buffers[2]};
    innerBuffers[problem.x.buffer] = scratch;

    bool writesImage = problem.pass == ConvolutionPass::BackwardData;
    if (!writesImage || problem.accumulate) {
      GRAPH_CHECKED(cudaMemsetAsync, scratch, 0,
                    countBytes(problem.element, paddedSizes), context->stream);
      copyImage(image, scratch, /*toPadded=*/true);
    }
    inner->run(innerBuffers, scratch + innerScratch);
    if (writesImage)
      copyImage(image, scratch, /*toPadded=*/false);
  }

private:
  /// One copy takes the same plane of each volume; an image has one plane.
  void copyImage(void *image, void *padded, bool toPadded) const {
    const Numbers &sizes = problem.x.sizes;
    bool isVolume = problem.countSides() == 3;
    size_t pixelBytes = graphElementTypeBytes(problem.element) *
                        (problem.channelsLast ? sizes[1] : 1);
    auto countPlanes = [&](const Numbers &of) { return isVolume ? of[2] : 1; };
    auto getHeight = [](const Numbers &of) -> size_t { return of.end()[-2]; };
    auto describeRows = [&](void *data, const Numbers &of) {
      size_t rowBytes = of.back() * pixelBytes;
      return cudaPitchedPtr{data, rowBytes, rowBytes,
                            countPlanes(of) * getHeight(of)};
    };

    for (int64_t plane = 0; plane < countPlanes(sizes); ++plane) {
      int64_t paddedPlane = isVolume ? corner[0] + plane : 0;
      cudaMemcpy3DParms copy{};
      copy.srcPtr = describeRows(image, sizes);
      copy.srcPos = {0, plane * getHeight(sizes), 0};
      copy.dstPtr = describeRows(padded, paddedSizes);
      copy.dstPos = {corner.back() * pixelBytes,
                     (paddedPlane * getHeight(paddedSizes)) + corner.end()[-2],
                     0};
      copy.extent = {sizes.back() * pixelBytes, getHeight(sizes),
                     static_cast<size_t>(
                         sizes[0] * (problem.channelsLast ? 1 : sizes[1]))};
      copy.kind = cudaMemcpyDeviceToDevice;
      if (!toPadded) {
        std::swap(copy.srcPtr, copy.dstPtr);
        std::swap(copy.srcPos, copy.dstPos);
      }
      GRAPH_CHECKED(cudaMemcpy3DAsync, &copy, context->stream);
    }
  }

  ConvolutionProblem problem;
  Numbers paddedSizes;
  /// Where the image starts in the padded one.
  Numbers corner;
};

/// Accumulates while it transposes the result back.
class TransposedConvolution final : public StagedConvolution {
public:
  explicit TransposedConvolution(const ConvolutionProblem &problem)
      : one(getScalar(problem.element, true)),
        zero(getScalar(problem.element, false)),
        beta(problem.accumulate ? one : zero) {
    for (const auto &[sizes, buffer] : {problem.x, problem.w, problem.y})
      copies[buffer] = {
          describeTensor(problem.element, sizes, /*channelsLast=*/true),
          describeTensor(problem.element, sizes, /*channelsLast=*/false),
          reserveScratch(countBytes(problem.element, sizes))};
    ConvolutionProblem channelsFirst = problem;
    channelsFirst.channelsLast = channelsFirst.accumulate = false;
    inner = describeConvolution(channelsFirst);
  }

  void run(void **buffers, std::byte *scratch) override {
    void *staged[] = {scratch + copies[0].offset, scratch + copies[1].offset,
                      scratch + copies[2].offset};
    for (int input : {0, 1})
      GRAPH_CHECKED(cudnnTransformTensor, context->cudnn, one,
                    copies[input].given.get(), buffers[input], zero,
                    copies[input].staged.get(), staged[input]);
    inner->run(staged, scratch + innerScratch);
    GRAPH_CHECKED(cudnnTransformTensor, context->cudnn, one,
                  copies[2].staged.get(), staged[2], beta,
                  copies[2].given.get(), buffers[2]);
  }

private:
  struct Copy {
    TensorDescriptor given, staged;
    int64_t offset = 0;
  };

  const void *one, *zero, *beta;
  /// In the order of the call's buffers.
  std::array<Copy, 3> copies;
};
} // namespace

std::unique_ptr<CudaRoutine>
graph::runtime::describePaddedConvolution(const ConvolutionProblem &problem) {
  return std::make_unique<PaddedConvolution>(problem);
}

std::unique_ptr<CudaRoutine> graph::runtime::describeTransposedConvolution(
    const ConvolutionProblem &problem) {
  return std::make_unique<TransposedConvolution>(problem);
}
