// Convolutions that are one matrix product: those of 1x1 filters, and any
// gradient of filters.

#include "cpu/simd/BlockProduct.h"
#include "cpu/simd/Routines.h"

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

namespace {
/// The pixels of x that the strides select pass through scratch space.
class Strided final : public SharedRoutine {
public:
  Strided(const ConvolutionProblem &problem, std::unique_ptr<Routine> product)
      : problem(problem), product(std::move(product)) {
    reserveScratch(this->product->getScratchBytes());
    auto [batch, filters, height, width] = problem.y.getImageSizes();
    selected = reserve(batch * height * width * problem.x.sizes[1]);
  }

  void run(void **buffers, std::byte *scratch) override {
    // The product's result is added to x, and must not be rounded before that.
    if (problem.pass != ConvolutionPass::BackwardData)
      return runOn<Element, Element>(buffers, scratch);
    if (problem.resultElement == GraphF32)
      return runOn<float, float>(buffers, scratch);
    runOn<Element, float>(buffers, scratch);
  }

private:
  template <typename Image, typename Dense>
  void runOn(void **buffers, std::byte *scratch) {
    void *operands[] = {buffers[0], buffers[1], buffers[2]};
    auto *x = static_cast<Image *>(buffers[problem.x.buffer]);
    auto *dense = reinterpret_cast<Dense *>(selected.get(scratch));
    operands[problem.x.buffer] = dense;
    bool writesX = problem.pass == ConvolutionPass::BackwardData;
    if (writesX)
      product->run(operands, scratch);
    forEachPart([&](int64_t part) {
      Range rows =
          getShare(problem.x.sizes[0] * problem.x.sizes[2], part, parts);
      for (int64_t row = rows.begin; row < rows.end; ++row)
        moveRow(row, x, dense, writesX);
    });
    if (!writesX)
      product->run(operands, scratch);
  }

  template <typename Image, typename Dense>
  GRAPH_SIMD void moveRow(int64_t row, Image *x, Dense *dense,
                          bool writesX) const {
    auto [batch, channels, height, width] = problem.x.getImageSizes();
    int64_t down = problem.window.strides[0],
            across = problem.window.strides[1];
    x += row * width * channels;
    if (writesX && !problem.accumulate)
      std::fill_n(x, width * channels, Image(0.0F));
    if (row % height % down != 0)
      return;
    dense += (row / height * problem.y.sizes[2] + row % height / down) *
             problem.y.sizes[3] * channels;
    for (int64_t column = 0; column < width; column += across) {
      Image *pixel = x + column * channels;
      for (int64_t c = 0; c < channels; c += lanes) {
        Mask mask = getMask(channels - c);
        prefetch(pixel + across * channels + c);
        if (writesX)
          store(pixel + c, load(dense + c, mask), mask, /*accumulate=*/true);
        else
          store(dense + c, load(pixel + c, mask), mask);
      }
      dense += channels;
    }
  }

  ConvolutionProblem problem;
  std::unique_ptr<Routine> product;
  Space selected;
};
} // namespace

std::unique_ptr<Routine>
GRAPH_ISA::tryAsProduct(const ConvolutionProblem &problem) {
  auto [filters, channels, height, width] = problem.w.getImageSizes();
  bool isPointwise = problem.isPointwise();
  if (!problem.channelsLast || problem.groups != 1 ||
      !areAll(problem.dilations, 1) ||
      (!isPointwise && problem.pass != ConvolutionPass::BackwardFilter))
    return nullptr;

  bool isStrided = !areAll(problem.window.strides, 1);
  int64_t pixels = problem.y.sizes[0] * problem.y.sizes[2] * problem.y.sizes[3];
  MatmulProblem matmul;
  matmul.element = problem.element;
  matmul.resultElement = problem.resultElement;
  matmul.accumulate = problem.accumulate;
  auto sizes = std::tie(matmul.m, matmul.n, matmul.k);
  switch (problem.pass) {
  case ConvolutionPass::Forward:
    sizes = std::tuple(pixels, filters, channels);
    matmul.transposeB = true;
    break;
  case ConvolutionPass::BackwardData:
    sizes = std::tuple(pixels, channels, filters);
    if (isStrided) {
      matmul.accumulate = false;
      matmul.resultElement = GraphF32;
    }
    break;
  case ConvolutionPass::BackwardFilter:
    sizes = std::tuple(filters, height * width * channels, pixels);
    matmul.transposeA = true;
    if (!isPointwise || isStrided)
      return channels < lanes ? nullptr : tryProduct(matmul, problem);
  }
  std::unique_ptr<Routine> product = tryProduct(matmul);
  if (product && isStrided)
    return std::make_unique<Strided>(problem, std::move(product));
  return product;
}
