// Raises tosa's convolutions, matmul and add.

#include "Raiser.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Op>
static Value convolveLike(Op op, Value filter, int64_t groups, Raiser &raiser) {
  Value y = Conv2DOp::create(raiser, op.getType(), op.getInput(), filter,
                             op.getStride(), op.getPad(), op.getDilation(),
                             groups, "NHWC");
  return raiser.addUnlessZero(y, op.getBias());
}

/// Its filter is [height, width, channel, multiplier].
static Value raiseDepthwise(tosa::DepthwiseConv2DOp op, Raiser &raiser) {
  RankedTensorType type = getTensorType(op.getWeight());
  if (!type.hasStaticShape())
    return raiser.decline("its filter has a dynamic shape");
  return convolveLike(op, raiser.group(op.getWeight(), {{2, 3}, {0}, {1}, {}}),
                      type.getDimSize(2), raiser);
}

/// The gradient of a convolution whose pads are the negative `out_pad`.
static Value raiseTransposed(tosa::TransposeConv2DOp op, Raiser &raiser) {
  RankedTensorType type = getTensorType(op);
  if (!type.hasStaticShape())
    return raiser.decline("its result has a dynamic shape");
  SmallVector<int64_t> shape(type.getShape()), pads, low(4), high(4);
  for (int64_t axis : {1, 2}) {
    int64_t before = op.getOutPad()[2 * axis - 2],
            after = op.getOutPad()[2 * axis - 1];
    pads.append({std::max<int64_t>(-before, 0), std::max<int64_t>(-after, 0)});
    low[axis] = std::max<int64_t>(before, 0);
    // A gradient may end in less than a stride that no window reaches.
    high[axis] = after < op.getStride()[axis - 1] ? 0 : after;
    shape[axis] -= low[axis] + high[axis];
    if (shape[axis] < 1)
      return raiser.decline("its result is all padding");
  }
  Value y = Conv2DBackpropInputOp::create(
      raiser, type.clone(shape), op.getInput(),
      raiser.transpose(op.getWeight(), {3, 1, 2, 0}), raiser.list(shape),
      Value(), op.getStride(), pads, ArrayRef<int64_t>{1, 1}, 1, "NHWC");
  if (y.getType() != type)
    y = PadOp::create(raiser, type,
                      ValueRange{y, raiser.list(low), raiser.list(high)});
  return raiser.addUnlessZero(y, op.getBias());
}

Value graph::raiseTosa(Operation *op, Raiser &raiser) {
  if (!isa<tosa::AddOp, tosa::Conv2DOp, tosa::DepthwiseConv2DOp, tosa::MatMulOp,
           tosa::TransposeConv2DOp>(op))
    return {};
  // The zero points of floats are zero, by tosa's rules.
  SmallVector<Value> tensors(op->getOperands());
  tensors.push_back(op->getResult(0));
  if (!haveOneFloatType(tensors) &&
      !(isa<tosa::MatMulOp>(op) && isWideningProduct(op)))
    return raiser.decline("its tensors are not all of one float type");
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](tosa::AddOp add) {
        return AddOp::create(raiser, add.getType(), add->getOperands());
      })
      .Case([&](tosa::MatMulOp product) {
        return MatmulOp::create(
            raiser, product.getType(),
            ValueRange{raiser.widen(product.getA(), product),
                       raiser.widen(product.getB(), product)});
      })
      .Case([&](tosa::Conv2DOp y) {
        return convolveLike(y, y.getWeight(), 1, raiser);
      })
      .Case(
          [&](tosa::DepthwiseConv2DOp y) { return raiseDepthwise(y, raiser); })
      .Case([&](tosa::TransposeConv2DOp y) {
        return raiseTransposed(y, raiser);
      });
}
