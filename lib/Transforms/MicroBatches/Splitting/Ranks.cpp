// Makes a step one rank's, where each rank has some rows and all weights.

#include "Ranks.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

Value graph::reduceOverRanks(ImplicitLocOpBuilder &builder, Value x,
                             int64_t ranks, StringRef reduction) {
  DenseIntElementsAttr all = getGroupOfAll(builder.getContext(), ranks);
  return AllReduceOp::create(builder, x.getType(), x, all, reduction);
}

Value graph::weighOverRanks(ImplicitLocOpBuilder &builder, Value x,
                            Value weight, int64_t ranks) {
  Type element = getElementTypeOrSelf(x);
  Type wide = element.isF64() ? element : builder.getF32Type();
  Value factor = builder.createOrFold<CastOp>(weight, wide);
  Value zero = CountBuilder(builder).createScalar(0, wide);
  Value addend =
      MulOp::create(builder, builder.createOrFold<CastOp>(x, wide), factor);
  addend = SelectOp::create(
      builder, CompareOp::create(builder, "ne", factor, zero), addend, zero);
  return builder.createOrFold<CastOp>(reduceOverRanks(builder, addend, ranks),
                                      element);
}

DictionaryAttr graph::getRowsLayout(Value tensor, int64_t dim, int64_t ranks) {
  return EdgeLayout::along(dim, getTensorType(tensor).getRank(), ranks)
      .toAttribute(tensor.getContext());
}

void graph::averageOverRanks(TrainingStep &step, int64_t ranks) {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(step.function.getLoc(),
                                                    &step.getBody());
  CountBuilder counts(builder);
  auto [argument, dim] = step.batch.front();
  Value filled =
      counts.createScalar(counts.min(counts.getSize(argument, dim), step.count),
                          builder.getF64Type());
  Value weight =
      DivOp::create(builder, filled, reduceOverRanks(builder, filled, ranks));
  builder.setInsertionPoint(step.getExit());
  for (OpOperand &result : step.getExit()->getOpOperands())
    if (!step.getUpdated(result.getOperandNumber()))
      result.set(weighOverRanks(builder, result.get(), weight, ranks));
}

/// True on one rank: the first that has rows, or else rank 0.
static Value createIsFirst(TrainingStep &step, int64_t ranks) {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(step.function.getLoc(),
                                                    &step.getBody());
  CountBuilder counts(builder);
  auto [argument, dim] = step.batch.front();
  Count lead = counts.mul(counts.min(counts.getSize(argument, dim), 1), ranks);
  Value rank = RankOp::create(builder);
  Value claim = SubOp::create(
      builder, counts.createScalar(lead, builder.getI64Type()), rank);
  return CompareOp::create(builder, "eq", claim,
                           reduceOverRanks(builder, claim, ranks, "max"));
}

/// A sum, unlike a broadcast, can share a bucket with others.
static Value takeFromFirst(ImplicitLocOpBuilder &builder, Value x,
                           Value isFirst, int64_t ranks) {
  CountBuilder counts(builder);
  Type element = getElementTypeOrSelf(x);
  Type number = element.isInteger(1) ? builder.getI8Type() : element;
  Value wide = builder.createOrFold<CastOp>(x, number);
  Value addend =
      SelectOp::create(builder, isFirst, wide, counts.createScalar(0, number));
  return builder.createOrFold<CastOp>(reduceOverRanks(builder, addend, ranks),
                                      element);
}

void graph::finishForRanks(TrainingStep &step, int64_t ranks) {
  FuncOp function = step.function;
  ImplicitLocOpBuilder builder(function.getLoc(), step.getExit());
  Value isFirst;
  for (OpOperand &result : step.getExit()->getOpOperands()) {
    Value old = step.getUpdated(result.getOperandNumber());
    if (!old || old == result.get())
      continue;
    isFirst = isFirst ? isFirst : createIsFirst(step, ranks);
    result.set(takeFromFirst(builder, result.get(), isFirst, ranks));
  }

  Operation *module = function->getParentOp();
  module->walk([&](NextSeedOp key) {
    // The low bits tell micro-batches apart.
    constexpr int64_t stride = int64_t(1) << 32;
    builder.setInsertionPointAfter(key);
    Value rank = RankOp::create(builder);
    Value offset = MulOp::create(
        builder, rank,
        CountBuilder(builder).createScalar(stride, builder.getI64Type()));
    auto own = AddOp::create(builder, key.getResult(), offset);
    key.getResult().replaceAllUsesExcept(own, own);
  });
  for (auto [argument, dim] : step.batch)
    function.setArgAttr(argument.getArgNumber(), marks::layout,
                        getRowsLayout(argument, dim, ranks));
  module->setAttr(marks::devices, builder.getI64IntegerAttr(ranks));
}
