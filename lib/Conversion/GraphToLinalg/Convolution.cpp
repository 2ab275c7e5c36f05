// Lowers convolutions to one sum for each result element.

#include "graph/Dialect/Convolution.h"
#include "Lowerings.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

using Position = ImageDims<Scalar>;
using Sizes = ImageDims<Extent>;
using Sides = decltype(Position::sides);

/// The sums of a convolution of `x` and `w` that gives `y`, and its gradients.
class ConvolutionSums {
public:
  ConvolutionSums(const Convolution &op, Emitter &emit)
      : emit(emit), op(op), x(getSizes(op.x)), w(getSizes(op.w)),
        y(getSizes(op.y)),
        sumType(emit.getSumType(getTensorType(op.y).getElementType())) {}

  Scalar compute() {
    auto at =
        Position::read(emit.getPosition(x.sides.size() + 2), op.window.format);
    if (op.pass == Convolution::Forward)
      return computeOutput(at);
    return op.pass == Convolution::ImageGradient ? computeImageGradient(at)
                                                 : computeFilterGradient(at);
  }

private:
  Scalar computeOutput(const Position &at) {
    Scalar firstChannel = at.c / getOutputsPerGroup() * emit.index(w.c);
    return sumOver(w.sides, [&](const Sides &tap, Scalar sum) {
      Sides read = locate(at.sides, tap);
      return addProducts(isInside(read, x), w.c, sum, [&](Scalar c) {
        return load(op.x, {at.n, firstChannel + c, read}) *
               load(op.w, {at.c, c, tap});
      });
    });
  }

  Scalar computeImageGradient(const Position &at) {
    Scalar group = at.c / emit.index(w.c), outputs = getOutputsPerGroup();
    Scalar channel = at.c - group * emit.index(w.c),
           firstOutput = group * outputs;
    const Window &window = op.window;
    return sumOver(w.sides, [&](const Sides &tap, Scalar sum) {
      Sides place;
      for (auto [side, index] : llvm::enumerate(at.sides))
        place.push_back((index + window.pads[2 * side] -
                         tap[side] * window.dilations[side]) /
                        window.strides[side]);
      Scalar isRead = isInside(place, y);
      for (auto [side, index] : llvm::enumerate(at.sides))
        isRead =
            isRead &
            window.locate(side, place[side], tap[side]).compare("eq", index);
      return addProducts(isRead, outputs.get(), sum, [&](Scalar k) {
        return load(op.y, {at.n, firstOutput + k, place}) *
               load(op.w, {firstOutput + k, channel, tap});
      });
    });
  }

  Scalar computeFilterGradient(const Position &at) {
    Scalar channel = at.n / getOutputsPerGroup() * emit.index(w.c) + at.c;
    return sumOver(y.sides, [&](const Sides &place, Scalar sum) {
      Sides read = locate(place, at.sides);
      return addProducts(isInside(read, x), x.n, sum, [&](Scalar n) {
        return load(op.y, {n, at.n, place}) * load(op.x, {n, channel, read});
      });
    });
  }

  Sizes getSizes(Value tensor) {
    return Sizes::read(emit.getShape(tensor), op.window.format);
  }

  Scalar getOutputsPerGroup() { return emit.index(y.c) / op.groups; }

  Scalar load(Value tensor, const Position &at) {
    return emit.load(tensor, at.write(op.window.format)).to(sumType);
  }

  /// Where in the image a tap of the window at a place reads.
  Sides locate(const Sides &place, const Sides &tap) const {
    Sides read;
    for (size_t side : llvm::seq(place.size()))
      read.push_back(op.window.locate(side, place[side], tap[side]));
    return read;
  }

  Scalar isInside(const Sides &at, const Sizes &sizes) {
    Scalar holds = emit.isWithin(at[0], sizes.sides[0]);
    for (size_t side : llvm::seq<size_t>(1, at.size()))
      holds = holds & emit.isWithin(at[side], sizes.sides[side]);
    return holds;
  }

  using Add = function_ref<Scalar(const Sides &, Scalar sum)>;

  Scalar sumOver(ArrayRef<Extent> counts, Add add) {
    return nest(counts, {}, emit.constant(sumType, 0), add);
  }

  /// A loop for each of `counts`, within those that have reached `outer`.
  Scalar nest(ArrayRef<Extent> counts, const Sides &outer, Scalar sum,
              Add add) {
    if (counts.empty())
      return add(outer, sum);
    return emit.loop(
        counts.front(), sum, [&](Scalar i, ArrayRef<Scalar> total) {
          Sides at = outer;
          at.push_back(i);
          return Scalars{nest(counts.drop_front(), at, total[0], add)};
        })[0];
  }

  Scalar addProducts(Scalar condition, Extent count, Scalar sum,
                     function_ref<Scalar(Scalar)> product) {
    auto add = [&](Scalar i, ArrayRef<Scalar> total) {
      return Scalars{total[0] + product(i)};
    };
    return emit.guard(
        condition, [&] { return emit.loop(count, sum, add)[0]; }, sum);
  }

  Emitter &emit;
  const Convolution &op;
  Sizes x, w, y;
  Type sumType;
};

} // namespace

void graph::addConvolutionLowerings(MLIRContext &context) {
  addLowering<ConvolutionOpInterface>(
      context, [](ConvolutionOpInterface op, Emitter &emit) {
        Convolution roles = op.getConvolution();
        ConvolutionSums sums(roles, emit);
        return mapOnto(
            roles.acc, op->getResult(0), {},
            [&](ArrayRef<Scalar>) { return sums.compute(); }, emit);
      });
}
