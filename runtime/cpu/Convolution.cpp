// Convolutions and their gradients on oneDNN.

#include "cpu/PrimitiveChain.h"
#include "cpu/Routines.h"
#include "cpu/Threads.h"
#include "cpu/simd/RoutineSet.h"

#include <functional>
#include <numeric>
#include <optional>

using namespace graph::runtime;
using dnnl::memory;
using Tag = memory::format_tag;

namespace {
struct Layouts {
  memory::desc x, w, y;
};

/// The window as oneDNN takes it.
struct Geometry {
  memory::dims strides, gaps, before, after;
};

constexpr bool allowEmpty = true;
} // namespace

static Geometry getGeometry(const ConvolutionProblem &problem) {
  memory::dims gaps = problem.dilations;
  for (int64_t &gap : gaps)
    --gap;
  return {problem.window.strides, gaps, problem.window.padsBefore,
          problem.window.padsAfter};
}

static Tag getImageTag(const ConvolutionProblem &problem, bool channelsLast) {
  if (problem.countSides() == 3)
    return channelsLast ? Tag::ndhwc : Tag::ncdhw;
  return channelsLast ? Tag::nhwc : Tag::nchw;
}

/// Without groups, a filter is laid out as an image is.
static Tag getFilterTag(const ConvolutionProblem &problem) {
  if (problem.groups == 1)
    return getImageTag(problem, problem.channelsLast);
  if (problem.countSides() == 3)
    return problem.channelsLast ? Tag::godhwi : Tag::goidhw;
  return problem.channelsLast ? Tag::gohwi : Tag::goihw;
}

/// `result` is the type of the tensor that the problem's pass computes.
static Layouts describe(const ConvolutionProblem &problem,
                        memory::data_type type, memory::data_type result,
                        Tag images, Tag filters) {
  memory::dims w = problem.w.sizes;
  if (problem.groups > 1) {
    w[0] /= problem.groups;
    w.insert(w.begin(), problem.groups);
  }
  auto getType = [&](ConvolutionPass writer) {
    return problem.pass == writer ? result : type;
  };
  using enum ConvolutionPass;
  return {{problem.x.sizes, getType(BackwardData), images},
          {w, getType(BackwardFilter), filters},
          {problem.y.sizes, getType(Forward), images}};
}

/// The layouts of the call's own buffers.
static Layouts describeBuffers(const ConvolutionProblem &problem) {
  memory::data_type type = getDataType(problem.element),
                    result = getDataType(problem.resultElement);
  return describe(problem, type, result,
                  getImageTag(problem, problem.channelsLast),
                  getFilterTag(problem));
}

/// The result is empty if oneDNN has no implementation.
static dnnl::primitive_desc createPrimitive(const ConvolutionProblem &problem,
                                            memory::data_type type, Tag images,
                                            const dnnl::engine &engine) {
  // oneDNN's Winograd would turn zeros into noise, and spread a NaN.
  constexpr auto direct = dnnl::algorithm::convolution_direct;
  auto [strides, gaps, before, after] = getGeometry(problem);

  bool isForward = problem.pass == ConvolutionPass::Forward;
  // A gradient is added afterwards, and must not be rounded before that.
  bool isWide =
      problem.resultElement == GraphF32 || (problem.accumulate && !isForward);
  auto [x, w, y] = describe(
      problem, type, isWide ? memory::data_type::f32 : type, images, Tag::any);
  Layouts hint = isForward ? Layouts{x, w, y}
                           : describe(problem, type, type, images, Tag::any);
  dnnl::convolution_forward::primitive_desc forward(
      engine, dnnl::prop_kind::forward_training, direct, hint.x, hint.w, hint.y,
      strides, gaps, before, after,
      makeAttributes(isForward && problem.accumulate), allowEmpty);
  if (isForward || !forward)
    return forward;
  if (problem.pass == ConvolutionPass::BackwardData)
    return dnnl::convolution_backward_data::primitive_desc(
        engine, direct, x, w, y, strides, gaps, before, after, forward,
        makeAttributes(/*sum=*/false), allowEmpty);
  return dnnl::convolution_backward_weights::primitive_desc(
      engine, direct, x, w, y, strides, gaps, before, after, forward,
      makeAttributes(/*sum=*/false), allowEmpty);
}

/// oneDNN multiplies half-precision numbers in pairs. It completes an odd count
/// with a neighbour times 0, so a NaN would leave its window. Only its
/// depthwise kernels take no pairs.
static bool readsNeighbours(const ConvolutionProblem &problem,
                            const dnnl::primitive_desc &primitive) {
  int64_t paired = problem.y.sizes.back();
  if (problem.pass == ConvolutionPass::Forward)
    paired = problem.w.sizes[1];
  else if (problem.pass == ConvolutionPass::BackwardData)
    paired = problem.w.sizes[0] / problem.groups;
  std::string_view name = primitive.impl_info_str();
  return paired % 2 != 0 && name.find("dw") == name.npos;
}

/// The best implementation, with the fewest conversions among equals.
static dnnl::primitive_desc choosePrimitive(const ConvolutionProblem &problem,
                                            const dnnl::engine &engine) {
  dnnl::primitive_desc best;
  for (auto type : {getDataType(problem.element), memory::data_type::f32}) {
    for (Tag images : {getImageTag(problem, /*channelsLast=*/true), Tag::any,
                       getImageTag(problem, /*channelsLast=*/false)}) {
      dnnl::primitive_desc candidate =
          createPrimitive(problem, type, images, engine);
      if (rate(candidate) > rate(best) &&
          (type == memory::data_type::f32 ||
           !readsNeighbours(problem, candidate)))
        best = candidate;
      if (rate(best) == Speed::Direct)
        return best;
    }
  }
  return best;
}

/// A gradient of a pointwise convolution as a product of the pixels-by-channels
/// matrices, where that is faster. A product can also accumulate in place.
static std::optional<MatmulProblem>
asMatmul(const ConvolutionProblem &problem) {
  if (!problem.channelsLast || problem.groups != 1 || !problem.isPointwise() ||
      !areAll(problem.window.strides, 1))
    return std::nullopt;

  const Numbers &x = problem.x.sizes;
  int64_t filters = problem.w.sizes[0], channels = problem.w.sizes[1];
  int64_t pixels = std::reduce(x.begin() + 2, x.end(), x[0], std::multiplies());
  MatmulProblem product;
  product.element = problem.element;
  product.resultElement = problem.resultElement;
  product.accumulate = problem.accumulate;
  product.n = channels;
  if (problem.pass == ConvolutionPass::BackwardData) {
    product.m = pixels;
    product.k = filters;
    return product;
  }
  // A product shares out its result among the threads, so that must be large
  // enough; a convolution shares out the pixels too.
  if (problem.pass == ConvolutionPass::BackwardFilter && channels >= 32 &&
      filters * channels >= 2048 * int64_t{getThreadCount()}) {
    product.transposeA = true;
    product.m = filters;
    product.k = pixels;
    return product;
  }
  return std::nullopt;
}

/// Backward-data has no sum post-op, but the equal deconvolution has, which
/// saves scratch space of dx's size. Only one of its implementations is fast.
static std::unique_ptr<Routine>
tryDeconvolution(const ConvolutionProblem &problem,
                 const dnnl::stream &stream) {
  if (problem.pass != ConvolutionPass::BackwardData || !problem.accumulate ||
      !problem.channelsLast || problem.groups != 1)
    return nullptr;
  auto [x, w, y] = describeBuffers(problem);
  std::vector<int> order = {1, 0, 2, 3, 4};
  order.resize(problem.w.sizes.size());
  memory::desc swapped = w.permute_axes(order);
  auto [strides, gaps, before, after] = getGeometry(problem);
  dnnl::deconvolution_forward::primitive_desc primitive(
      stream.get_engine(), dnnl::prop_kind::forward_inference,
      dnnl::algorithm::deconvolution_direct, y,
      {swapped.get_dims(), swapped.get_data_type(), Tag::any}, x, strides, gaps,
      before, after, makeAttributes(/*sum=*/true), allowEmpty);
  if (!primitive ||
      !std::string_view(primitive.impl_info_str()).starts_with("brg") ||
      (problem.element != GraphF32 && readsNeighbours(problem, primitive)))
    return nullptr;
  return std::make_unique<PrimitiveChain>(
      stream, primitive,
      std::initializer_list<Operand>{{DNNL_ARG_SRC, 0, y},
                                     {DNNL_ARG_WEIGHTS, 1, swapped}},
      Operand{DNNL_ARG_DST, 2, x}, /*accumulate=*/true);
}

static std::unique_ptr<Routine>
prepareOnOneDnn(const ConvolutionProblem &problem, const dnnl::stream &stream) {
  if (std::optional<MatmulProblem> product = asMatmul(problem))
    return prepareMatmul(*product, stream);
  if (std::unique_ptr<Routine> routine = tryDeconvolution(problem, stream))
    return routine;

  dnnl::primitive_desc primitive =
      choosePrimitive(problem, stream.get_engine());
  auto chain = [&](std::initializer_list<Operand> inputs,
                   const Operand &result) {
    return std::make_unique<PrimitiveChain>(stream, primitive, inputs, result,
                                            problem.accumulate);
  };
  auto [x, w, y] = describeBuffers(problem);
  if (problem.pass == ConvolutionPass::Forward)
    return chain({{DNNL_ARG_SRC, 0, x}, {DNNL_ARG_WEIGHTS, 1, w}},
                 {DNNL_ARG_DST, 2, y});
  if (problem.pass == ConvolutionPass::BackwardData)
    return chain({{DNNL_ARG_DIFF_DST, 0, y}, {DNNL_ARG_WEIGHTS, 1, w}},
                 {DNNL_ARG_DIFF_SRC, 2, x});
  return chain({{DNNL_ARG_DIFF_DST, 0, y}, {DNNL_ARG_SRC, 1, x}},
               {DNNL_ARG_DIFF_WEIGHTS, 2, w});
}

std::unique_ptr<Routine>
graph::runtime::prepareConvolution(const ConvolutionProblem &problem,
                                   const dnnl::stream &stream) {
  const RoutineSet *own = findOwnRoutines(problem.element);
  if (!own || problem.countSides() != 2)
    return prepareOnOneDnn(problem, stream);
  if (std::unique_ptr<Routine> routine = own->tryConvolution(problem))
    return routine;
  return own->withWinograd(problem, prepareOnOneDnn(problem, stream));
}
