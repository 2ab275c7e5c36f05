// Reads and checks the descriptors of the routines that libraries share.

#include "core/Problems.h"

#include "core/Error.h"

#include <algorithm>
#include <functional>
#include <numeric>

using namespace graph::runtime;

static std::string_view getFormat(const Descriptor &descriptor) {
  std::string_view format = descriptor.getWord("format");
  if (format != "NCHW" && format != "NHWC" && format != "NCDHW" &&
      format != "NDHWC")
    fail("format must be NCHW, NHWC, NCDHW or NDHWC, but is '", format, "'");
  return format;
}

bool graph::runtime::isChannelsLast(const Descriptor &descriptor) {
  return getFormat(descriptor).ends_with('C');
}

size_t graph::runtime::countSides(const Descriptor &descriptor) {
  return getFormat(descriptor).size() - 2;
}

Numbers graph::runtime::getSizes(const Descriptor &descriptor,
                                 const TensorType &type) {
  Numbers sizes = type.shape;
  if (size_t rank = countSides(descriptor) + 2; sizes.size() != rank)
    fail("expected a tensor of rank ", rank, ", but got ",
         spell(type.getView()));
  if (isChannelsLast(descriptor))
    std::rotate(sizes.begin() + 1, sizes.end() - 1, sizes.end());
  return sizes;
}

/// The one element type of a product's two operands.
static GraphElementType getFactorType(const Descriptor &descriptor,
                                      bool hasBias = false) {
  descriptor.expectTensors(hasBias ? 3 : 2, 1);
  GraphElementType a = descriptor.getInputs()[0].element,
                   b = descriptor.getInputs()[1].element,
                   result = descriptor.getOutputs()[0].element;
  bool isWidened =
      a == b && (a == GraphF16 || a == GraphBF16) && result == GraphF32;
  if ((a != result || b != result) && !isWidened)
    fail("an input holds ", graphElementTypeName(a != result ? a : b),
         ", but the output holds ", graphElementTypeName(result));
  return a;
}

Window::Window(const Descriptor &descriptor)
    : strides(descriptor.getIntegers("strides", countSides(descriptor))) {
  Numbers pads = descriptor.getIntegers("pads", 2 * strides.size());
  for (size_t side = 0; side < strides.size(); ++side) {
    padsBefore.push_back(pads[2 * side]);
    padsAfter.push_back(pads[(2 * side) + 1]);
  }
  if (std::ranges::count(strides, 0) > 0)
    fail("strides must be positive");
}

ConvolutionProblem::ConvolutionProblem(const Descriptor &descriptor,
                                       ConvolutionPass pass)
    : pass(pass), window(descriptor), channelsLast(isChannelsLast(descriptor)),
      accumulate(descriptor.getFlag("beta")),
      groups(descriptor.getInteger("groups")),
      element(getFactorType(descriptor)),
      resultElement(descriptor.getOutputs()[0].element),
      dilations(descriptor.getIntegers("dilations", window.strides.size())) {
  auto read = [&](int buffer) {
    const TensorType &type = buffer == 2 ? descriptor.getOutputs()[0]
                                         : descriptor.getInputs()[buffer];
    return Tensor{getSizes(descriptor, type), buffer};
  };
  bool forward = pass == ConvolutionPass::Forward;
  bool filter = pass == ConvolutionPass::BackwardFilter;
  x = read(forward ? 0 : filter ? 1 : 2);
  w = read(filter ? 2 : 1);
  y = read(forward ? 2 : 0);

  // cuDNN's query of the output's sizes does not notice this one.
  if (groups == 0 || w.sizes[0] % groups != 0)
    fail(w.sizes[0], " filters do not divide into ", groups, " groups");
}

MatmulProblem::MatmulProblem(const Descriptor &descriptor)
    : hasBias(descriptor.getInputs().size() == 3),
      transposeA(descriptor.getFlag("transpose_a")),
      transposeB(descriptor.getFlag("transpose_b")),
      accumulate(descriptor.getFlag("beta")),
      element(getFactorType(descriptor, hasBias)),
      resultElement(descriptor.getOutputs()[0].element) {
  const std::vector<int64_t> &a = descriptor.getInputs()[0].shape;
  const std::vector<int64_t> &b = descriptor.getInputs()[1].shape;
  const std::vector<int64_t> &c = descriptor.getOutputs()[0].shape;
  if (std::min({a.size(), b.size(), c.size()}) < 2)
    fail("matrices must have rank 2 or more");

  batch = std::reduce(c.begin(), c.end() - 2, int64_t{1}, std::multiplies());
  m = c.end()[-2];
  n = c.back();
  k = a.end()[transposeA ? -2 : -1];
  batchedA = a.size() > 2;
  batchedB = b.size() > 2;

  auto getShape = [&](bool batched, bool transposed, int64_t rows,
                      int64_t columns) {
    std::vector<int64_t> shape(c.begin(), batched ? c.end() - 2 : c.begin());
    shape.push_back(transposed ? columns : rows);
    shape.push_back(transposed ? rows : columns);
    return shape;
  };
  if (a != getShape(batchedA, transposeA, m, k) ||
      b != getShape(batchedB, transposeB, k, n))
    fail("the operands' shapes do not give the result's");
  if (const TensorType &bias = descriptor.getInputs().back();
      hasBias &&
      (bias.element != resultElement || bias.shape != std::vector{n}))
    fail("the bias is ", spell(bias.getView()), ", not a row of the result");

  // One tall product is faster than a batch of short ones.
  if (batchedA && !batchedB && !transposeA) {
    m *= batch;
    batch = 1;
    batchedA = false;
  }
}

SoftmaxProblem::SoftmaxProblem(const Descriptor &descriptor)
    : isLog(descriptor.getFlag("log")) {
  descriptor.expectTensors(1, 1);
  const TensorType &x = descriptor.getInputs()[0],
                   &y = descriptor.getOutputs()[0];
  if (x.element != y.element || x.shape != y.shape)
    fail("the input is ", spell(x.getView()), ", but the output is ",
         spell(y.getView()));
  int64_t axis = descriptor.getInteger("axis");
  if (axis >= std::ssize(x.shape))
    fail("axis ", axis, " is out of range for ", spell(x.getView()));
  element = x.element;
  for (int64_t i = 0; i < std::ssize(x.shape); ++i)
    (i < axis ? outer : i == axis ? size : inner) *= x.shape[i];
}
