// Lowers convolutions to one sum for each result element.

#include "Lowerings.h"
#include "graph/Dialect/GraphOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

using Position = Image<Scalar>;
using Sizes = Image<Extent>;

/// The sums of a convolution of `x` and `w` that gives `y`, and its gradients.
class Convolution {
public:
  template <typename Op>
  Convolution(Op op, Value image, Value filter, Value output, Emitter &emit)
      : emit(emit), format(op.getFormat()), strides(op.getStrides()),
        pads(op.getPads()), dilations(op.getDilations()), image(image),
        filter(filter), output(output), x(getSizes(image)), w(getSizes(filter)),
        y(getSizes(output)), groups(op.getGroups()),
        sumType(emit.getSumType(op.getType().getElementType())) {}

  Scalar computeOutput() {
    Position at = getPosition();
    Scalar firstChannel = at.c / getOutputsPerGroup() * emit.index(w.c);
    return sumOver(w.h, w.w, [&](Scalar r, Scalar s, Scalar sum) {
      Scalar row = locate(0, at.h, r), column = locate(1, at.w, s);
      return addProducts(emit.isWithin(row, x.h) & emit.isWithin(column, x.w),
                         w.c, sum, [&](Scalar c) {
                           return load(image,
                                       {at.n, firstChannel + c, row, column}) *
                                  load(filter, {at.c, c, r, s});
                         });
    });
  }

  Scalar computeImageGradient() {
    Position at = getPosition();
    Scalar group = at.c / emit.index(w.c), outputs = getOutputsPerGroup();
    Scalar channel = at.c - group * emit.index(w.c),
           firstOutput = group * outputs;
    return sumOver(w.h, w.w, [&](Scalar r, Scalar s, Scalar sum) {
      Scalar row = (at.h + pads[0] - r * dilations[0]) / strides[0];
      Scalar column = (at.w + pads[2] - s * dilations[1]) / strides[1];
      Scalar isRead = emit.isWithin(row, y.h) & emit.isWithin(column, y.w) &
                      locate(0, row, r).compare("eq", at.h) &
                      locate(1, column, s).compare("eq", at.w);
      return addProducts(isRead, outputs.get(), sum, [&](Scalar k) {
        return load(output, {at.n, firstOutput + k, row, column}) *
               load(filter, {firstOutput + k, channel, r, s});
      });
    });
  }

  Scalar computeFilterGradient() {
    Position at = getPosition();
    Scalar channel = at.n / getOutputsPerGroup() * emit.index(w.c) + at.c;
    return sumOver(y.h, y.w, [&](Scalar i, Scalar j, Scalar sum) {
      Scalar row = locate(0, i, at.h), column = locate(1, j, at.w);
      return addProducts(emit.isWithin(row, x.h) & emit.isWithin(column, x.w),
                         x.n, sum, [&](Scalar n) {
                           return load(output, {n, at.n, i, j}) *
                                  load(image, {n, channel, row, column});
                         });
    });
  }

private:
  Sizes getSizes(Value tensor) {
    return Sizes::read(emit.getShape(tensor), format);
  }

  Scalar getOutputsPerGroup() { return emit.index(y.c) / groups; }

  Position getPosition() { return Position::read(emit.getPosition(4), format); }

  Scalar load(Value tensor, const Position &at) {
    return emit.load(tensor, at.write(format)).to(sumType);
  }

  /// The image's row (side 0) or column that a tap of a window reads.
  Scalar locate(int side, Scalar window, Scalar tap) {
    return window * strides[side] + tap * dilations[side] - pads[2 * side];
  }

  Scalar sumOver(Extent rows, Extent columns,
                 function_ref<Scalar(Scalar, Scalar, Scalar)> add) {
    return emit.loop(rows, columns, emit.constant(sumType, 0),
                     [&](Scalar i, Scalar j, ArrayRef<Scalar> sum) {
                       return Scalars{add(i, j, sum[0])};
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
  StringRef format;
  ArrayRef<int64_t> strides, pads, dilations;
  Value image, filter, output;
  Sizes x, w, y;
  int64_t groups;
  Type sumType;
};

} // namespace

Lowered graph::lowerConvolution(Operation *op, Emitter &emit) {
  auto build = [&](Convolution convolution, Scalar (Convolution::*compute)(),
                   Value acc) {
    return Tensors{mapOnto(
        acc, op->getResult(0), {},
        [&](ArrayRef<Scalar>) { return (convolution.*compute)(); }, emit)};
  };
  return llvm::TypeSwitch<Operation *, Lowered>(op)
      .Case([&](Conv2DOp y) {
        return build({y, y.getX(), y.getW(), y, emit},
                     &Convolution::computeOutput, {});
      })
      .Case([&](Conv2DBackpropInputOp dx) {
        return build({dx, dx, dx.getW(), dx.getDy(), emit},
                     &Convolution::computeImageGradient, dx.getAcc());
      })
      .Case([&](Conv2DBackpropFilterOp dw) {
        return build({dw, dw.getX(), dw, dw.getDy(), emit},
                     &Convolution::computeFilterGradient, dw.getAcc());
      })
      .Default(std::nullopt);
}
