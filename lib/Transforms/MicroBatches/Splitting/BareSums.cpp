// Takes out of a sum over rows what must count only once.

#include "BareSums.h"

#include "BatchAxes.h"
#include "graph/Dialect/Axes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

bool graph::isZeros(Value value) {
  if (auto repeat = value.getDefiningOp<BroadcastToOp>())
    value = repeat.getX();
  return matchPattern(value, m_AnyZeroFloat()) || matchPattern(value, m_Zero());
}

bool graph::isScalar(Value value) {
  RankedTensorType type = getTensorType(value);
  return type.hasStaticShape() && type.getNumElements() == 1;
}

bool graph::roundsAddends(Operation *op) {
  auto cast = dyn_cast<CastOp>(op);
  return cast && cast.getType().getElementTypeBitWidth() <
                     cast.getX().getType().getElementTypeBitWidth();
}

Count graph::separateDivision(ReduceMeanOp mean, int64_t parts) {
  ImplicitLocOpBuilder builder(mean.getLoc(), mean->getNextNode());
  CountBuilder counts(builder);
  Value x = mean.getX();
  Type element = mean.getType().getElementType();
  Type wide = element.isF64() ? element : builder.getF32Type();
  Count count = 1;
  for (int64_t axis : mean.getAxes())
    count = counts.mul(
        count,
        counts.getSize(x, normalizeAxis(axis, getTensorType(x).getRank())));
  Value divisor = counts.createScalar(counts.mul(count, parts), wide);
  Value sum =
      ReduceSumOp::create(builder, builder.createOrFold<CastOp>(x, wide),
                          mean.getAxes(), mean.getKeepDims());
  mean.replaceAllUsesWith(builder.createOrFold<CastOp>(
      DivOp::create(builder, sum, divisor), element));
  return count;
}

bool graph::separateAccumulator(Operation *op) {
  std::optional<unsigned> number = getRule(op)->accumulator;
  if (!number || isZeros(op->getOperand(*number)))
    return false;
  ImplicitLocOpBuilder builder(op->getLoc(), op->getNextNode());
  CountBuilder counts(builder);
  Value acc = op->getOperand(*number), result = op->getResult(0);
  Value zeros = counts.createZeros(getTensorType(acc), counts.getSizes(acc));
  Operation *bare = builder.clone(*op);
  bare->setOperand(*number, zeros);
  result.replaceAllUsesWith(
      AddOp::create(builder, result.getType(), acc, bare->getResult(0)));
  return true;
}
