// Convolutions and their gradients on cuDNN.

#include "cuda/Routines.h"
#include "cuda/Tensors.h"
#include "cuda/TrialBuffers.h"

#include <algorithm>

using namespace graph::runtime;

static cudnnMathType_t getMathType(GraphElementType element) {
  if (element == GraphF32)
    return CUDNN_FMA_MATH; // The default would allow TF32.
  return element == GraphF64 ? CUDNN_DEFAULT_MATH : CUDNN_TENSOR_OP_MATH;
}

// These sum each window's own products. Winograd's method and the FFT mix
// neighbouring windows, which turns zeros into noise and spreads a NaN.

static bool isDirect(cudnnConvolutionFwdAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM ||
         algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM ||
         algorithm == CUDNN_CONVOLUTION_FWD_ALGO_GEMM ||
         algorithm == CUDNN_CONVOLUTION_FWD_ALGO_DIRECT;
}

static bool isDirect(cudnnConvolutionBwdDataAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_BWD_DATA_ALGO_0 ||
         algorithm == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
}

static bool isDirect(cudnnConvolutionBwdFilterAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0 ||
         algorithm == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1 ||
         algorithm == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3;
}

namespace {
/// What the three passes share. The pads are symmetric.
class Convolution : public CudaRoutine {
public:
  explicit Convolution(const ConvolutionProblem &problem);

protected:
  using enum TrialBuffers::Part;

  /// Takes the fastest algorithm that is direct and deterministic, and works in
  /// a bounded workspace. Where none can be timed, cuDNN's ranking stands in.
  template <typename Candidate, typename Suggest, typename QueryWorkspace,
            typename Time>
  auto chooseAlgorithm(Suggest suggest, QueryWorkspace queryWorkspace,
                       Time time) {
    auto tryOut = [&](const Candidate &candidate) {
      if (candidate.status != CUDNN_STATUS_SUCCESS ||
          candidate.determinism != CUDNN_DETERMINISTIC ||
          !isDirect(candidate.algo))
        return false;
      setMathType(element == GraphF32 ? getMathType(element)
                                      : candidate.mathType);
      return queryWorkspace(candidate.algo) == CUDNN_STATUS_SUCCESS &&
             workspaceBytes <= maxWorkspaceBytes;
    };
    std::vector<Candidate> ranked(maxCandidates), timed(maxCandidates);
    int numRanked = 0, numTimed = 0;
    suggest(&numRanked, ranked.data());
    ranked.resize(numRanked);

    if (context->searches) {
      size_t room = 0;
      for (const Candidate &candidate : ranked)
        if (tryOut(candidate))
          room = std::max(room, workspaceBytes);
      setMathType(getMathType(element));
      TrialBuffers trial({xBytes, wBytes, yBytes, static_cast<int64_t>(room)},
                         context->stream);
      if (!trial ||
          time(trial, room, &numTimed, timed.data()) != CUDNN_STATUS_SUCCESS)
        numTimed = 0;
    }
    timed.resize(numTimed);
    // cuDNN also times its default math, which for f32 is TF32.
    if (element == GraphF32)
      std::ranges::stable_partition(timed, [](const Candidate &candidate) {
        return candidate.mathType == CUDNN_FMA_MATH;
      });

    for (const std::vector<Candidate> *list : {&timed, &ranked})
      if (auto best = std::ranges::find_if(*list, tryOut);
          best != list->end()) {
        reserveScratch(static_cast<int64_t>(workspaceBytes));
        return best->algo;
      }
    fail("cuDNN has no direct and deterministic algorithm that needs at most ",
         maxWorkspaceBytes, " bytes of workspace");
  }

  void setMathType(cudnnMathType_t math) {
    GRAPH_CHECKED(cudnnSetConvolutionMathType, window.get(), math);
  }

  /// An algorithm can be listed once for each math type.
  static constexpr int maxCandidates = 32;
  static constexpr size_t maxWorkspaceBytes = size_t{1} << 31;

  GraphElementType element;
  const void *alpha, *beta;
  TensorDescriptor x, y;
  FilterDescriptor w;
  int64_t xBytes, wBytes, yBytes;
  Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor> window;
  size_t workspaceBytes = 0;
};

class Forward final : public Convolution {
public:
  using Convolution::Convolution;

  void attach(const CudaContext &device) override {
    CudaRoutine::attach(device);
    algorithm = chooseAlgorithm<cudnnConvolutionFwdAlgoPerf_t>(
        [&](int *count, auto *ranked) {
          GRAPH_CHECKED(cudnnGetConvolutionForwardAlgorithm_v7, device.cudnn,
                        x.get(), w.get(), window.get(), y.get(), maxCandidates,
                        count, ranked);
        },
        [&](auto candidate) {
          return cudnnGetConvolutionForwardWorkspaceSize(
              device.cudnn, x.get(), w.get(), window.get(), y.get(), candidate,
              &workspaceBytes);
        },
        [&](const TrialBuffers &trial, size_t room, int *count,
            cudnnConvolutionFwdAlgoPerf_t *timed) {
          return cudnnFindConvolutionForwardAlgorithmEx(
              device.cudnn, x.get(), trial[X], w.get(), trial[W], window.get(),
              y.get(), trial[Y], maxCandidates, count, timed, trial[Workspace],
              room);
        });
  }

  void run(void **buffers, std::byte *scratch) override {
    GRAPH_CHECKED(cudnnConvolutionForward, context->cudnn, alpha, x.get(),
                  buffers[0], w.get(), buffers[1], window.get(), algorithm,
                  scratch, workspaceBytes, beta, y.get(), buffers[2]);
  }

private:
  cudnnConvolutionFwdAlgo_t algorithm{};
};

class BackwardData final : public Convolution {
public:
  using Convolution::Convolution;

  void attach(const CudaContext &device) override {
    CudaRoutine::attach(device);
    algorithm = chooseAlgorithm<cudnnConvolutionBwdDataAlgoPerf_t>(
        [&](int *count, auto *ranked) {
          GRAPH_CHECKED(cudnnGetConvolutionBackwardDataAlgorithm_v7,
                        device.cudnn, w.get(), y.get(), window.get(), x.get(),
                        maxCandidates, count, ranked);
        },
        [&](auto candidate) {
          return cudnnGetConvolutionBackwardDataWorkspaceSize(
              device.cudnn, w.get(), y.get(), window.get(), x.get(), candidate,
              &workspaceBytes);
        },
        [&](const TrialBuffers &trial, size_t room, int *count,
            cudnnConvolutionBwdDataAlgoPerf_t *timed) {
          return cudnnFindConvolutionBackwardDataAlgorithmEx(
              device.cudnn, w.get(), trial[W], y.get(), trial[Y], window.get(),
              x.get(), trial[X], maxCandidates, count, timed, trial[Workspace],
              room);
        });
  }

  void run(void **buffers, std::byte *scratch) override {
    GRAPH_CHECKED(cudnnConvolutionBackwardData, context->cudnn, alpha, w.get(),
                  buffers[1], y.get(), buffers[0], window.get(), algorithm,
                  scratch, workspaceBytes, beta, x.get(), buffers[2]);
  }

private:
  cudnnConvolutionBwdDataAlgo_t algorithm{};
};

class BackwardFilter final : public Convolution {
public:
  using Convolution::Convolution;

  void attach(const CudaContext &device) override {
    CudaRoutine::attach(device);
    algorithm = chooseAlgorithm<cudnnConvolutionBwdFilterAlgoPerf_t>(
        [&](int *count, auto *ranked) {
          GRAPH_CHECKED(cudnnGetConvolutionBackwardFilterAlgorithm_v7,
                        device.cudnn, x.get(), y.get(), window.get(), w.get(),
                        maxCandidates, count, ranked);
        },
        [&](auto candidate) {
          return cudnnGetConvolutionBackwardFilterWorkspaceSize(
              device.cudnn, x.get(), y.get(), window.get(), w.get(), candidate,
              &workspaceBytes);
        },
        [&](const TrialBuffers &trial, size_t room, int *count,
            cudnnConvolutionBwdFilterAlgoPerf_t *timed) {
          return cudnnFindConvolutionBackwardFilterAlgorithmEx(
              device.cudnn, x.get(), trial[X], y.get(), trial[Y], window.get(),
              w.get(), trial[W], maxCandidates, count, timed, trial[Workspace],
              room);
        });
  }

  void run(void **buffers, std::byte *scratch) override {
    GRAPH_CHECKED(cudnnConvolutionBackwardFilter, context->cudnn, alpha,
                  x.get(), buffers[1], y.get(), buffers[0], window.get(),
                  algorithm, scratch, workspaceBytes, beta, w.get(),
                  buffers[2]);
  }

private:
  cudnnConvolutionBwdFilterAlgo_t algorithm{};
};
} // namespace

Convolution::Convolution(const ConvolutionProblem &problem)
    : element(problem.element), alpha(getScalar(element, true)),
      beta(getScalar(element, problem.accumulate)),
      x(describeTensor(element, problem.x.sizes, problem.channelsLast)),
      y(describeTensor(element, problem.y.sizes, problem.channelsLast)),
      w(describeFilter(element, problem.w.sizes, problem.channelsLast)),
      xBytes(countBytes(element, problem.x.sizes)),
      wBytes(countBytes(element, problem.w.sizes)),
      yBytes(countBytes(element, problem.y.sizes)) {
  cudnnConvolutionDescriptor_t created = nullptr;
  GRAPH_CHECKED(cudnnCreateConvolutionDescriptor, &created);
  window.reset(created);

  const Extent &pads = problem.window.padsBefore;
  const Extent &strides = problem.window.strides;
  GRAPH_CHECKED(cudnnSetConvolution2dDescriptor, window.get(), toInt(pads[0]),
                toInt(pads[1]), toInt(strides[0]), toInt(strides[1]),
                toInt(problem.dilations[0]), toInt(problem.dilations[1]),
                CUDNN_CROSS_CORRELATION,
                element == GraphF64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT);
  GRAPH_CHECKED(cudnnSetConvolutionGroupCount, window.get(),
                toInt(problem.groups));
  setMathType(getMathType(element));

  std::array<int, 4> sizes{};
  GRAPH_CHECKED(cudnnGetConvolution2dForwardOutputDim, window.get(), x.get(),
                w.get(), &sizes[0], &sizes[1], &sizes[2], &sizes[3]);
  checkOutputSizes(sizes, problem.y.sizes);
}

/// The trailing pad only decides how many windows fit. Where the leading pad
/// would fit as many, it can stand for both.
static void evenOutPads(ConvolutionProblem &problem) {
  Window &window = problem.window;
  for (int axis : {0, 1}) {
    int64_t reach = (problem.w.sizes[2 + axis] - 1) * problem.dilations[axis];
    int64_t room =
        problem.x.sizes[2 + axis] + window.padsBefore[axis] - reach - 1;
    int64_t given = room + window.padsAfter[axis];
    int64_t evened = room + window.padsBefore[axis];
    if (given >= 0 && evened >= 0 &&
        given / window.strides[axis] == evened / window.strides[axis])
      window.padsAfter[axis] = window.padsBefore[axis];
  }
}

std::unique_ptr<CudaRoutine>
graph::runtime::describeConvolution(ConvolutionProblem problem) {
  if (problem.resultElement != problem.element)
    fail("an input holds ", graphElementTypeName(problem.element),
         ", but the output holds ",
         graphElementTypeName(problem.resultElement));
  // cuDNN's NHWC algorithms are for the half types and f32.
  if (problem.channelsLast && problem.element == GraphF64)
    return describeTransposedConvolution(problem);
  evenOutPads(problem);
  if (problem.window.padsBefore != problem.window.padsAfter)
    return describePaddedConvolution(problem);

  if (problem.pass == ConvolutionPass::Forward)
    return std::make_unique<Forward>(problem);
  if (problem.pass == ConvolutionPass::BackwardData)
    return std::make_unique<BackwardData>(problem);
  return std::make_unique<BackwardFilter>(problem);
}
