// The CPU device: threaded kernels, and routines from oneDNN.

#include "core/Error.h"
#include "core/HostDevice.h"
#include "cpu/Routines.h"
#include "cpu/Threads.h"

using namespace graph::runtime;

using Prepare = std::unique_ptr<Routine>(const Descriptor &,
                                         const dnnl::stream &);

template <ConvolutionPass Pass>
static std::unique_ptr<Routine> convolution(const Descriptor &descriptor,
                                            const dnnl::stream &stream) {
  return prepareConvolution(ConvolutionProblem(descriptor, Pass), stream);
}

static std::unique_ptr<Routine> matmul(const Descriptor &descriptor,
                                       const dnnl::stream &stream) {
  return prepareMatmul(MatmulProblem(descriptor), stream);
}

template <bool IsGradient>
static std::unique_ptr<Routine> groupedMatmul(const Descriptor &descriptor,
                                              const dnnl::stream &stream) {
  return prepareGroupedMatmul(descriptor, IsGradient, stream);
}

static std::unique_ptr<Routine> argsort(const Descriptor &descriptor,
                                        const dnnl::stream &) {
  return prepareArgsort(descriptor);
}

static std::unique_ptr<Routine> softmax(const Descriptor &descriptor,
                                        const dnnl::stream &stream) {
  return prepareSoftmax(SoftmaxProblem(descriptor), stream);
}

template <bool IsGradient>
static std::unique_ptr<Routine> attention(const Descriptor &descriptor,
                                          const dnnl::stream &) {
  return prepareAttention(descriptor, IsGradient);
}

static constexpr RoutineEntry<Prepare> routines[] = {
    {"attention_forward", attention<false>},
    {"attention_backward", attention<true>},
    {"dnnl_convolution_forward", convolution<ConvolutionPass::Forward>},
    {"dnnl_convolution_backward_data",
     convolution<ConvolutionPass::BackwardData>},
    {"dnnl_convolution_backward_weights",
     convolution<ConvolutionPass::BackwardFilter>},
    {"dnnl_matmul", matmul},
    {"dnnl_softmax_forward", softmax},
    {"grouped_matmul", groupedMatmul<false>},
    {"grouped_matmul_grad", groupedMatmul<true>},
    {"argsort", argsort},
};

namespace {
class CpuDevice final : public HostDevice {
public:
  // oneDNN sizes a primitive's scratch space for the threads that it sees then.
  int getConfiguration() const override { return getThreadCount(); }

  void limitCores(int64_t cores) override {
    if (cores < getThreadCount())
      omp_set_num_threads(static_cast<int>(cores));
  }

  void launch(GraphKernel kernel, void **buffers, const int64_t *parameters,
              int64_t tasks, int64_t work) override {
    if (tasks == 1 || work < minParallelWork)
      return kernel(buffers, parameters, 0, tasks);
    forEachShare(tasks, [&](int64_t begin, int64_t end) {
      kernel(buffers, parameters, begin, end);
    });
  }

  std::unique_ptr<Routine> prepare(const Descriptor &descriptor) override {
    Prepare *prepareRoutine = findRoutine(routines, descriptor);
    return prepareRoutine ? prepareRoutine(descriptor, stream) : nullptr;
  }

private:
  /// Less than this is done in about the time that waking the pool takes.
  static constexpr int64_t minParallelWork = 1 << 15;

  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
};
} // namespace

GraphDevice *graphCpuDevice() {
  return reportErrors<GraphDevice *>(nullptr, [] { return new CpuDevice; });
}
