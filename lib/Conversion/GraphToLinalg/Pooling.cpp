// Lowers pooling. Every load is clamped into its tensor instead of guarded, so
// that the loop over channels can be vectorized.

#include "Lowerings.h"
#include "graph/Dialect/Window.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

using Position = ImageDims<Scalar>;
using Sizes = ImageDims<Extent>;

/// The windows that take an image `x` to `y`.
class Pooling {
public:
  template <typename Op>
  Pooling(Op op, Value image, Value output, Emitter &emit)
      : emit(emit), geometry(Window::get(op)), kernel(op.getKernel()),
        x(Sizes::read(emit.getShape(image), geometry.format)),
        y(Sizes::read(emit.getShape(output), geometry.format)) {}

  using Step = function_ref<Scalars(const Position &, Scalar isReal,
                                    ArrayRef<Scalar> carried)>;

  Position getPosition() {
    return Position::read(emit.getPosition(4), geometry.format);
  }

  Scalar load(Value tensor, const Position &at) {
    return emit.load(tensor, at.write(geometry.format));
  }

  /// Visits the elements of this iteration's window in row-major order. Padding
  /// repeats the nearest real element.
  Scalars forEachElement(ArrayRef<Scalar> initial, Step step) {
    Position at = getPosition();
    return emit.loop(kernel[0], kernel[1], initial,
                     [&](Scalar r, Scalar s, ArrayRef<Scalar> carried) {
                       Scalar row = geometry.locate(0, at.sides[0]) + r,
                              column = geometry.locate(1, at.sides[1]) + s;
                       return step({at.n,
                                    at.c,
                                    {emit.clampTo(row, x.sides[0]),
                                     emit.clampTo(column, x.sides[1])}},
                                   emit.isWithin(row, x.sides[0]) &
                                       emit.isWithin(column, x.sides[1]),
                                   carried);
                     });
  }

  /// Visits the windows that hold this iteration's element.
  Scalars forEachWindow(ArrayRef<Scalar> initial, Step step) {
    Position at = getPosition();
    return emit.loop(
        llvm::divideCeil(kernel[0], geometry.strides[0]),
        llvm::divideCeil(kernel[1], geometry.strides[1]), initial,
        [&](Scalar i, Scalar j, ArrayRef<Scalar> carried) {
          Scalar row =
              (at.sides[0] + geometry.pads[0]) / geometry.strides[0] - i;
          Scalar column =
              (at.sides[1] + geometry.pads[2]) / geometry.strides[1] - j;
          Scalar holds =
              emit.isWithin(row, y.sides[0]) &
              emit.isWithin(column, y.sides[1]) &
              emit.isWithin(at.sides[0] - geometry.locate(0, row), kernel[0]) &
              emit.isWithin(at.sides[1] - geometry.locate(1, column),
                            kernel[1]);
          return step({at.n,
                       at.c,
                       {emit.clampTo(row, y.sides[0]),
                        emit.clampTo(column, y.sides[1])}},
                      holds, carried);
        });
  }

  /// An element's number within a window.
  Scalar getNumber(const Position &element, const Position &window) {
    Scalar row = element.sides[0] - geometry.locate(0, window.sides[0]),
           column = element.sides[1] - geometry.locate(1, window.sides[1]);
    return (row * kernel[1] + column).to(getNumberType());
  }

  Scalar countElements(const Position &window, bool includePad) {
    if (includePad)
      return emit.index(kernel[0] * kernel[1]);
    auto count = [&](int side, Scalar index, Extent size) {
      Scalar start = geometry.locate(side, index);
      return min(start + kernel[side], emit.index(size)) -
             max(start, emit.index(0));
    };
    return count(0, window.sides[0], x.sides[0]) *
           count(1, window.sides[1], x.sides[1]);
  }

  /// The maximum of this iteration's window, and its number.
  Scalars findMaximum(Value image) {
    Position at = getPosition();
    Position first{at.n,
                   at.c,
                   {emit.clampTo(geometry.locate(0, at.sides[0]), x.sides[0]),
                    emit.clampTo(geometry.locate(1, at.sides[1]), x.sides[1])}};
    return forEachElement(
        {load(image, first), getNumber(first, at)},
        [&](const Position &element, Scalar isReal, ArrayRef<Scalar> best) {
          Scalar value = load(image, element);
          Scalar wins = isReal & (value.compare("gt", best[0]) |
                                  value.compare("ne", value));
          return Scalars{select(wins, value, best[0]),
                         select(wins, getNumber(element, at), best[1])};
        });
  }

  Type getNumberType() {
    return emit.getBuilder().getIntegerType(
        kernel[0] * kernel[1] > INT32_MAX ? 64 : 32);
  }

  /// What numbers are kept in until the gradient reads them.
  Type getStoredNumberType() {
    return kernel[0] * kernel[1] > INT8_MAX ? getNumberType()
                                            : emit.getBuilder().getI8Type();
  }

private:
  Emitter &emit;
  Window geometry;
  ArrayRef<int64_t> kernel;
  Sizes x, y;
};

} // namespace

/// Windows are short, so their sums need no wider type than the body's.
static Scalar getZero(RankedTensorType type, Emitter &emit) {
  Type element = type.getElementType();
  return emit.constant(
      element.isF64() ? element : emit.getBuilder().getF32Type(), 0);
}

static Value lower(MaxPoolOp op, Emitter &emit) {
  Pooling pooling(op, op.getX(), op, emit);
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    return pooling.forEachElement(
        getZero(op.getType(), emit)
            .like(-std::numeric_limits<double>::infinity()),
        [&](const Position &element, Scalar, ArrayRef<Scalar> best) {
          return Scalars{max(best[0], pooling.load(op.getX(), element))};
        })[0];
  });
}

/// The number of each window's maximum. If the forward op is in sight it finds
/// them as it goes, so the image need not be kept for the gradient.
static Value numberMaxima(MaxPoolGradOp op, Emitter &emit) {
  auto forward = op.getY().getDefiningOp<MaxPoolOp>();
  if (!forward || forward.getX() != op.getX() ||
      forward.getKernel() != op.getKernel() ||
      forward.getStrides() != op.getStrides() ||
      forward.getPads() != op.getPads() ||
      forward.getFormat() != op.getFormat()) {
    Pooling pooling(op, op.getX(), op.getDy(), emit);
    return emit.map(emit.getShape(op.getDy()), pooling.getStoredNumberType(),
                    {}, [&](ArrayRef<Scalar>) {
                      return Scalars{pooling.findMaximum(op.getX())[1]};
                    })[0];
  }
  OpBuilder::InsertionGuard guard(emit.getBuilder());
  emit.getBuilder().setInsertionPoint(forward);
  Pooling pooling(forward, forward.getX(), forward, emit);
  Tensors found = emit.map(
      emit.getShape(forward),
      {forward.getType().getElementType(), pooling.getStoredNumberType()}, {},
      [&](ArrayRef<Scalar>) { return pooling.findMaximum(forward.getX()); });
  // A type that says less than the shape does is left to the op's own kernel.
  if (found[0].getType() == forward.getType())
    forward.replaceAllUsesWith(found[0]);
  return found[1];
}

static Value lower(MaxPoolGradOp op, Emitter &emit) {
  Pooling pooling(op, op.getX(), op.getDy(), emit);
  Value maxima = numberMaxima(op, emit);
  auto gather = [&](ArrayRef<Scalar>) {
    Position element = pooling.getPosition();
    return pooling.forEachWindow(
        getZero(op.getType(), emit),
        [&](const Position &window, Scalar holds, ArrayRef<Scalar> sum) {
          Scalar dy = pooling.load(op.getDy(), window);
          Scalar won =
              holds & pooling.load(maxima, window)
                          .to(pooling.getNumberType())
                          .compare("eq", pooling.getNumber(element, window));
          return Scalars{sum[0] + select(won, dy, dy.like(0))};
        })[0];
  };
  return mapOnto(op.getAcc(), op, {}, gather, emit);
}

static Value lower(AvgPoolOp op, Emitter &emit) {
  Pooling pooling(op, op.getX(), op, emit);
  Type sumType = emit.getSumType(op.getType().getElementType());
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    Scalar sum = pooling.forEachElement(
        emit.constant(sumType, 0),
        [&](const Position &element, Scalar isReal, ArrayRef<Scalar> sum) {
          Scalar value = pooling.load(op.getX(), element).to(sumType);
          return Scalars{sum[0] + select(isReal, value, value.like(0))};
        })[0];
    return sum /
           pooling.countElements(pooling.getPosition(), op.getIncludePad())
               .to(sumType);
  });
}

static Value lower(AvgPoolGradOp op, Emitter &emit) {
  Pooling pooling(op, op, op.getDy(), emit);
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    return pooling.forEachWindow(
        getZero(op.getType(), emit),
        [&](const Position &window, Scalar holds, ArrayRef<Scalar> sum) {
          Scalar dy = pooling.load(op.getDy(), window);
          Scalar count = pooling.countElements(window, op.getIncludePad());
          return Scalars{
              sum[0] + select(holds, dy / count.to(dy.getType()), dy.like(0))};
        })[0];
  });
}

void graph::addPoolingLowerings(MLIRContext &context) {
  addLowering<MaxPoolOp, MaxPoolGradOp, AvgPoolOp, AvgPoolGradOp>(
      context, [](auto op, Emitter &emit) { return lower(op, emit); });
}
