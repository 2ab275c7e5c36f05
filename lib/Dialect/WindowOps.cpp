// Ops that slide a window over an image: convolution and pooling.

#include "Assembly.h"
#include "graph/Dialect/Convolution.h"

using namespace mlir;
using namespace mlir::graph;

using Shape = SmallVector<int64_t>;
using Sizes = ImageDims<int64_t>;

static ArrayRef<int64_t> getShape(Value image) {
  return getTensorType(image).getShape();
}

static LogicalResult checkNumbers(StringRef name, ArrayRef<int64_t> numbers,
                                  size_t count, int64_t least,
                                  TypeInference &types) {
  if (numbers.size() == count && llvm::all_of(numbers, [&](int64_t number) {
        return number >= least && number <= INT32_MAX;
      }))
    return success();
  return types.error() << name << " must hold " << count << " numbers from "
                       << least << " to " << INT32_MAX << ", but is ["
                       << numbers << "]";
}

/// Replaces each side by the number of places for the window.
static LogicalResult slide(Sizes &image, ArrayRef<int64_t> kernel,
                           const Window &window, TypeInference &types) {
  size_t count = window.countSides();
  if (failed(checkNumbers("strides", window.strides, count, 1, types)) ||
      failed(checkNumbers("pads", window.pads, 2 * count, 0, types)) ||
      failed(checkNumbers("dilations", window.dilations, count, 1, types)))
    return failure();
  constexpr StringLiteral names[] = {"depth", "height", "width"};
  for (auto [side, size, taps, name] :
       llvm::enumerate(image.sides, kernel, ArrayRef(names).take_back(count))) {
    if (ShapedType::isDynamic(size) || ShapedType::isDynamic(taps)) {
      size = ShapedType::kDynamic;
      continue;
    }
    if (taps < 1 || taps > INT32_MAX || size > INT32_MAX)
      return types.error() << "kernel " << name << " " << taps
                           << " must be positive and, like image " << name
                           << " " << size << ", at most " << INT32_MAX;
    if (window.getRoom(side, size, taps) < 0)
      return types.error() << "window " << name << " "
                           << window.getSpan(side, taps)
                           << " exceeds the padded image " << name << " "
                           << window.getPadded(side, size);
    size = window.countPlaces(side, size, taps);
  }
  return success();
}

/// The shape of the convolution of these shapes under `op`'s attributes.
static FailureOr<Shape> convolve(const Convolution &op, ArrayRef<int64_t> image,
                                 ArrayRef<int64_t> filter,
                                 TypeInference &types) {
  auto x = Sizes::read(image, op.window.format);
  auto w = Sizes::read(filter, op.window.format);
  int64_t groups = op.groups;
  if (groups < 1)
    return types.error() << "groups must be positive, but is " << groups;
  for (int64_t channels : {x.c, w.n})
    if (ShapedType::isStatic(channels) && channels % groups)
      return types.error() << "splits " << channels << " channels into "
                           << groups << " groups; they must divide evenly";
  if (ShapedType::isStatic(x.c) && !areCompatible(x.c / groups, w.c))
    return types.error() << "image has " << x.c / groups
                         << " channels a group, but the filter reads " << w.c;
  if (failed(slide(x, w.sides, op.window, types)))
    return failure();
  x.c = w.n;
  return x.write(op.window.format);
}

template <typename Adaptor>
static FailureOr<Shape> pool(Adaptor op, ArrayRef<int64_t> image,
                             TypeInference &types) {
  auto x = Sizes::read(image, op.getFormat());
  if (llvm::is_contained(x.sides, 0))
    return types.error() << "image must have a height and a width above 0";
  if (failed(checkNumbers("kernel", op.getKernel(), 2, 1, types)) ||
      failed(slide(x, op.getKernel(), Window::get(op), types)))
    return failure();
  for (auto [i, pad] : llvm::enumerate(op.getPads()))
    if (pad >= op.getKernel()[i / 2])
      return types.error() << "pad " << pad
                           << " must be smaller than the kernel's "
                           << op.getKernel()[i / 2];
  return x.write(op.getFormat());
}

/// Fails unless `tensor` has the shape of the forward op's result.
static LogicalResult checkForward(StringRef name, Value tensor,
                                  const FailureOr<Shape> &forward,
                                  TypeInference &types) {
  if (failed(forward))
    return failure();
  Type expected = getTensorType(tensor).clone(*forward);
  if (areCompatible(tensor.getType(), expected))
    return success();
  return types.error() << name << " has type " << tensor.getType()
                       << ", but the forward op gives " << expected;
}

static FailureOr<Shape> getImageShape(Value sizes, Value dy,
                                      TypeInference &types) {
  if (int64_t rank = getTensorType(dy).getRank(); getShape(sizes)[0] != rank)
    return types.error() << "sizes must hold " << rank
                         << " numbers, but has type " << sizes.getType();
  return types.getResultShape(sizes);
}

static LogicalResult yieldLike(Value like, const FailureOr<Shape> &shape,
                               TypeInference &types, Value acc = {}) {
  if (failed(shape))
    return failure();
  return types.yieldSum(*shape, getTensorType(like).getElementType(), acc);
}

LogicalResult Convolution::infer(TypeInference &types) const {
  if (pass == Forward) {
    if (failed(types.checkElementTypes({x, w})))
      return failure();
    return yieldLike(x, convolve(*this, getShape(x), getShape(w), types),
                     types);
  }
  bool ofImage = pass == ImageGradient;
  FailureOr<Shape> result = getImageShape(sizes, y, types);
  if (failed(result) || failed(types.checkElementTypes({y, ofImage ? w : x})))
    return failure();
  FailureOr<Shape> forward = ofImage
                                 ? convolve(*this, *result, getShape(w), types)
                                 : convolve(*this, getShape(x), *result, types);
  if (failed(checkForward("dy", y, forward, types)))
    return failure();
  return yieldLike(y, result, types, acc);
}

LogicalResult MaxPoolOp::infer(Adaptor op, TypeInference &types) {
  return yieldLike(op.getX(), pool(op, getShape(op.getX()), types), types);
}

LogicalResult MaxPoolGradOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<Shape> y = pool(op, getShape(op.getX()), types);
  if (failed(checkForward("y", op.getY(), y, types)) ||
      failed(checkForward("dy", op.getDy(), y, types)) ||
      failed(types.checkElementTypes({op.getX(), op.getY(), op.getDy()})))
    return failure();
  return yieldLike(op.getX(), Shape(getShape(op.getX())), types, op.getAcc());
}

LogicalResult AvgPoolOp::infer(Adaptor op, TypeInference &types) {
  return yieldLike(op.getX(), pool(op, getShape(op.getX()), types), types);
}

LogicalResult AvgPoolGradOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<Shape> dx = getImageShape(op.getSizes(), op.getDy(), types);
  if (failed(dx) ||
      failed(checkForward("dy", op.getDy(), pool(op, *dx, types), types)))
    return failure();
  return yieldLike(op.getDy(), dx, types);
}

#define GET_OP_CLASSES
#include "graph/Dialect/WindowOps.cpp.inc"
