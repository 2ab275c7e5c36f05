// Convolutions and their gradients on cuDNN.

#include "cuda/Search.h"
#include "cuda/Tensors.h"
#include "cuda/TrialBuffers.h"

#include <algorithm>

using namespace graph::runtime;

static cudnnMathType_t getMathType(GraphElementType element, bool allowsTf32) {
  if (element == GraphF32)
    return allowsTf32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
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

  void attach(const CudaContext &device) final;
  void run(void **buffers, std::byte *scratch) final {
    check(queue(buffers, scratch), "cuDNN's convolution");
  }

protected:
  /// The algorithms that may be used, in the order of cuDNN's heuristic. Their
  /// variant is the math type.
  virtual std::vector<Algorithm> rank() = 0;
  /// Runs `algorithm`.
  virtual cudnnStatus_t queue(void **buffers, std::byte *scratch) = 0;

  /// Those that are direct and deterministic, and work in a bounded workspace.
  template <typename Candidate, typename Suggest, typename QueryWorkspace>
  std::vector<Algorithm> keepUsable(Suggest suggest,
                                    QueryWorkspace queryWorkspace) {
    cudnnMathType_t allowed =
        getMathType(problem.element, context->tf32Convolutions);
    setMathType(allowed);
    std::vector<Candidate> ranked(maxCandidates);
    int count = 0;
    suggest(&count, ranked.data());
    std::vector<Algorithm> usable;
    for (const Candidate &candidate : std::span(ranked).first(count)) {
      if (candidate.status != CUDNN_STATUS_SUCCESS ||
          candidate.determinism != CUDNN_DETERMINISTIC ||
          !isDirect(candidate.algo))
        continue;
      // For f32 cuDNN also suggests math that rounds more than is allowed.
      Algorithm next{candidate.algo,
                     problem.element == GraphF32 ? allowed : candidate.mathType,
                     0};
      setMathType(next.variant);
      if (queryWorkspace(candidate.algo, &next.workspaceBytes) ==
              CUDNN_STATUS_SUCCESS &&
          next.workspaceBytes <= maxWorkspaceBytes &&
          std::ranges::count(usable, next) == 0)
        usable.push_back(next);
    }
    if (usable.empty())
      fail(
          "cuDNN has no direct and deterministic algorithm that needs at most ",
          maxWorkspaceBytes, " bytes of workspace");
    return usable;
  }

  /// An algorithm can be listed once for each math type.
  static constexpr int maxCandidates = 32;
  static constexpr size_t maxWorkspaceBytes = size_t{1} << 31;

  ConvolutionProblem problem;
  const void *alpha, *beta;
  TensorDescriptor x, y;
  FilterDescriptor w;
  Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor> window;
  Algorithm algorithm{};

private:
  void setMathType(int math) {
    GRAPH_CHECKED(cudnnSetConvolutionMathType, window.get(),
                  static_cast<cudnnMathType_t>(math));
  }
  void use(const Algorithm &next) {
    algorithm = next;
    setMathType(next.variant);
  }

  std::vector<int64_t> identify() const;
  Algorithm findFastest();
};

class Forward final : public Convolution {
public:
  using Convolution::Convolution;

private:
  std::vector<Algorithm> rank() override {
    return keepUsable<cudnnConvolutionFwdAlgoPerf_t>(
        [&](int *count, auto *ranked) {
          GRAPH_CHECKED(cudnnGetConvolutionForwardAlgorithm_v7, context->cudnn,
                        x.get(), w.get(), window.get(), y.get(), maxCandidates,
                        count, ranked);
        },
        [&](auto number, size_t *bytes) {
          return cudnnGetConvolutionForwardWorkspaceSize(
              context->cudnn, x.get(), w.get(), window.get(), y.get(), number,
              bytes);
        });
  }

  cudnnStatus_t queue(void **buffers, std::byte *scratch) override {
    return cudnnConvolutionForward(
        context->cudnn, alpha, x.get(), buffers[0], w.get(), buffers[1],
        window.get(), static_cast<cudnnConvolutionFwdAlgo_t>(algorithm.number),
        scratch, algorithm.workspaceBytes, beta, y.get(), buffers[2]);
  }
};

class BackwardData final : public Convolution {
public:
  using Convolution::Convolution;

private:
  std::vector<Algorithm> rank() override {
    return keepUsable<cudnnConvolutionBwdDataAlgoPerf_t>(
        [&](int *count, auto *ranked) {
          GRAPH_CHECKED(cudnnGetConvolutionBackwardDataAlgorithm_v7,
                        context->cudnn, w.get(), y.get(), window.get(), x.get(),
                        maxCandidates, count, ranked);
        },
        [&](auto number, size_t *bytes) {
          return cudnnGetConvolutionBackwardDataWorkspaceSize(
              context->cudnn, w.get(), y.get(), window.get(), x.get(), number,
              bytes);
        });
  }

  cudnnStatus_t queue(void **buffers, std::byte *scratch) override {
    return cudnnConvolutionBackwardData(
        context->cudnn, alpha, w.get(), buffers[1], y.get(), buffers[0],
        window.get(),
        static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm.number), scratch,
        algorithm.workspaceBytes, beta, x.get(), buffers[2]);
  }
};

class BackwardFilter final : public Convolution {
public:
  using Convolution::Convolution;

private:
  std::vector<Algorithm> rank() override {
    return keepUsable<cudnnConvolutionBwdFilterAlgoPerf_t>(
        [&](int *count, auto *ranked) {
          GRAPH_CHECKED(cudnnGetConvolutionBackwardFilterAlgorithm_v7,
                        context->cudnn, x.get(), y.get(), window.get(), w.get(),
                        maxCandidates, count, ranked);
        },
        [&](auto number, size_t *bytes) {
          return cudnnGetConvolutionBackwardFilterWorkspaceSize(
              context->cudnn, x.get(), y.get(), window.get(), w.get(), number,
              bytes);
        });
  }

  cudnnStatus_t queue(void **buffers, std::byte *scratch) override {
    return cudnnConvolutionBackwardFilter(
        context->cudnn, alpha, x.get(), buffers[1], y.get(), buffers[0],
        window.get(),
        static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm.number), scratch,
        algorithm.workspaceBytes, beta, w.get(), buffers[2]);
  }
};
} // namespace

Convolution::Convolution(const ConvolutionProblem &problem)
    : problem(problem), alpha(getScalar(problem.element, true)),
      beta(getScalar(problem.element, problem.accumulate)),
      x(describeTensor(problem.element, problem.x.sizes, problem.channelsLast)),
      y(describeTensor(problem.element, problem.y.sizes, problem.channelsLast)),
      w(describeFilter(problem.element, problem.w.sizes,
                       problem.channelsLast)) {
  cudnnConvolutionDescriptor_t created = nullptr;
  GRAPH_CHECKED(cudnnCreateConvolutionDescriptor, &created);
  window.reset(created);

  GRAPH_CHECKED(cudnnSetConvolutionNdDescriptor, window.get(),
                static_cast<int>(problem.countSides()),
                toInts(problem.window.padsBefore).data(),
                toInts(problem.window.strides).data(),
                toInts(problem.dilations).data(), CUDNN_CROSS_CORRELATION,
                problem.element == GraphF64 ? CUDNN_DATA_DOUBLE
                                            : CUDNN_DATA_FLOAT);
  GRAPH_CHECKED(cudnnSetConvolutionGroupCount, window.get(),
                toInt(problem.groups));

  std::vector<int> sizes(problem.y.sizes.size());
  GRAPH_CHECKED(cudnnGetConvolutionNdForwardOutputDim, window.get(), x.get(),
                w.get(), toInt(std::ssize(sizes)), sizes.data());
  checkOutputSizes(sizes, problem.y.sizes);
}

void Convolution::attach(const CudaContext &device) {
  CudaRoutine::attach(device);
  use(device.searches
          ? searchOnce(device, identify(), [&] { return findFastest(); })
          : rank().front());
  reserveScratch(static_cast<int64_t>(algorithm.workspaceBytes));
}

std::vector<int64_t> Convolution::identify() const {
  std::vector<int64_t> key{
      static_cast<int64_t>(problem.pass),
      problem.element,
      getMathType(problem.element, context->tf32Convolutions),
      problem.channelsLast,
      problem.accumulate,
      problem.groups};
  for (const Numbers &numbers :
       {problem.x.sizes, problem.w.sizes, problem.window.strides,
        problem.window.padsBefore, problem.dilations})
    key.insert(key.end(), numbers.begin(), numbers.end());
  return key;
}

/// Times the very call that a run makes: cuDNN's own search has no beta, and an
/// algorithm may take another pass to accumulate. Where none can be timed, the
/// ranking stands in.
Algorithm Convolution::findFastest() {
  std::vector<Algorithm> usable = rank();
  Algorithm fastest = usable.front();
  if (usable.size() == 1)
    return fastest;
  std::array<int64_t, 3> bytes{};
  for (const auto &[sizes, buffer] : {problem.x, problem.w, problem.y})
    bytes[buffer] = countBytes(problem.element, sizes);
  size_t room =
      std::ranges::max(usable, {}, &Algorithm::workspaceBytes).workspaceBytes;
  TrialBuffers trial(*context, bytes, static_cast<int64_t>(room));
  if (!trial)
    return fastest;

  std::optional<float> best;
  for (const Algorithm &candidate : usable) {
    use(candidate);
    std::optional<float> time = timeOnDevice(*context, [&] {
      return queue(trial.getTensors(), trial.getScratch()) ==
             CUDNN_STATUS_SUCCESS;
    });
    if (time && (!best || *time < *best)) {
      best = time;
      fastest = candidate;
    }
  }
  return fastest;
}

/// The trailing pad only decides how many windows fit. Where the leading pad
/// would fit as many, it can stand for both.
static void evenOutPads(ConvolutionProblem &problem) {
  Window &window = problem.window;
  for (size_t axis = 0; axis < problem.countSides(); ++axis) {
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
  // With channels last, cuDNN has algorithms for the half types, and for
  // images of f32.
  if (problem.channelsLast &&
      (problem.element == GraphF64 ||
       (problem.element == GraphF32 && problem.countSides() == 3)))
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
