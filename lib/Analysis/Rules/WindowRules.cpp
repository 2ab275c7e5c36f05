// Shapes and costs of convolution and pooling.

#include "Families.h"
#include "graph/Dialect/Convolution.h"

using namespace mlir;
using namespace mlir::graph;

using SymbolicImage = ImageDims<Size>;

static SymbolicImage slideOver(SymbolicImage image, ArrayRef<Size> kernel,
                               const Window &window,
                               ShapeRules::Evidence evidence,
                               ShapeRules &rules) {
  for (auto [side, size, taps] : llvm::enumerate(image.sides, kernel)) {
    rules.requireNonNegative(window.getRoom(side, size, taps),
                             "has a window larger than the padded image",
                             evidence);
    size = window.countPlaces(side, size, taps);
  }
  return image;
}

static void requireForward(Value dy, const SymbolicType &y, ShapeRules &rules) {
  rules.requireSame(rules.getType(dy), y,
                    "has an operand unlike the forward op's result");
}

static SymbolicShape inferConvolution(ConvolutionOpInterface op,
                                      ShapeRules &rules) {
  Convolution roles = op.getConvolution();
  auto getType = [&](Value tensor) {
    return tensor == op->getResult(0) ? rules.getListedType(op, roles.sizes)
                                      : rules.getType(tensor);
  };
  SymbolicType x = getType(roles.x), w = getType(roles.w);
  StringRef format = roles.window.format;
  auto image = SymbolicImage::read(x.shape, format),
       filter = SymbolicImage::read(w.shape, format);
  rules.requireEqual(image.c, filter.c * roles.groups,
                     "has a filter for other channels than the image's",
                     {x, w});
  rules.requireEqual(filter.n, filter.n / roles.groups * roles.groups,
                     "cannot split its filters into the groups", {x, w});
  for (Size taps : filter.sides)
    rules.requireNonNegative(taps - 1, "has an empty filter", {x, w});
  image = slideOver(image, filter.sides, roles.window, {x, w}, rules);
  image.c = filter.n;
  SymbolicType y{SymbolicShape(image.write(format)), x.element};
  if (roles.pass == Convolution::Forward)
    return y.shape;
  requireForward(roles.y, y, rules);
  return roles.pass == Convolution::ImageGradient ? x.shape : w.shape;
}

/// Each pass makes every product of the forward one.
static OpCost getConvolutionCost(ConvolutionOpInterface op) {
  Convolution roles = op.getConvolution();
  OpCost cost = streams(op);
  cost.flops =
      2 * countStaticElements(getTensorType(roles.y).getShape()) *
      countStaticElements(getTensorType(roles.w).getShape().drop_front());
  return cost;
}

template <typename Op>
static SymbolicType getPooled(Op op, const SymbolicType &x, ShapeRules &rules) {
  auto image = SymbolicImage::read(x.shape, op.getFormat());
  rules.requireNonNegative(min(image.sides[0], image.sides[1]) - 1,
                           "pools an empty image", x);
  auto kernel = llvm::map_to_vector(
      op.getKernel(), [&](int64_t taps) { return rules.getNumber(taps); });
  image = slideOver(image, kernel, Window::get(op), x, rules);
  return {SymbolicShape(image.write(op.getFormat())), x.element};
}

void graph::addWindowRules(MLIRContext &context) {
  addRules<ConvolutionOpInterface>(
      context, [](auto op) { return getConvolutionCost(op); },
      [](auto op, ShapeRules &rules) { return inferConvolution(op, rules); });
  addRules<MaxPoolOp, AvgPoolOp>(
      context, streams, [](auto op, ShapeRules &rules) {
        return getPooled(op, rules.getType(op.getX()), rules).shape;
      });
  addRules<MaxPoolGradOp>(
      context, streams, [](MaxPoolGradOp op, ShapeRules &rules) {
        SymbolicType x = rules.getType(op.getX()), y = getPooled(op, x, rules);
        requireForward(op.getY(), y, rules);
        requireForward(op.getDy(), y, rules);
        return x.shape;
      });
  addRules<AvgPoolGradOp>(
      context, streams, [](AvgPoolGradOp op, ShapeRules &rules) {
        SymbolicType dx = rules.getListedType(op, op.getSizes());
        requireForward(op.getDy(), getPooled(op, dx, rules), rules);
        return dx.shape;
      });
}
