// Combines the values that the lanes of a task hold.

#include "LaneExchange.h"

#include "graph/Codegen/Kernels/Elements.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::graph;

/// The value of the thread whose number differs in the bit `distance`.
static Value shuffle(Value value, int64_t distance,
                     ImplicitLocOpBuilder &builder) {
  Type i32 = builder.getI32Type(), i64 = builder.getI64Type();
  auto getWord = [&](int64_t number) {
    return arith::ConstantIntOp::create(builder, number, 32);
  };
  auto exchange = [&](Scalar bits) {
    Value word = NVVM::ShflOp::create(
        builder, i32, getWord(-1), bits.to(i32).get(), getWord(distance),
        getWord(warpSize - 1), NVVM::ShflKind::bfly, UnitAttr());
    return Scalar(builder, arith::ExtUIOp::create(builder, i64, word));
  };
  Scalar bits(builder, packParameter(builder, value));
  Scalar other = exchange(bits), half = bits.like(32);
  if (value.getType().getIntOrFloatBitWidth() > 32)
    other =
        other |
        exchange(bits.apply<arith::ShRUIOp>(half)).apply<arith::ShLIOp>(half);
  return unpackParameter(builder, other.get(), value.getType());
}

LaneExchange::LaneExchange(KernelFrame &frame, ArrayRef<Share> given,
                           Scalar taskInBlock, Scalar lane)
    : frame(frame), shares(given), taskInBlock(taskInBlock) {
  ImplicitLocOpBuilder &builder = frame.builder;
  const ThreadPlan &plan = frame.plan;
  int64_t spacing = plan.reducesRows ? 1 : plan.getTasksInBlock();
  int64_t inWarp = std::clamp<int64_t>(warpSize / spacing, 1, plan.lanes);
  groups = plan.lanes / inWarp;
  for (int64_t distance = 1; distance < inWarp; distance *= 2)
    for (auto &[kind, value] : shares)
      value =
          arith::getReductionOp(kind, builder, builder.getLoc(), value,
                                shuffle(value, distance * spacing, builder));
  if (groups == 1 || shares.empty())
    return;

  for (const Share &share : shares)
    arrays.push_back(frame.allocateShared(
        groups * plan.getTasksInBlock() *
        getStoredType(share.value.getType()).getIntOrFloatBitWidth() / 8));
  Scalar size = frame.getNumber(inWarp);
  frame.emitIf(frame.getRemainder(lane, size).compare("eq", lane.like(0)), [&] {
    for (auto [number, share] : llvm::enumerate(shares))
      storeElement(builder, share.value,
                   getSlot(number, frame.divide(lane, size)));
  });
  NVVM::Barrier0Op::create(builder);
}

Value LaneExchange::getSlot(size_t share, Scalar group) {
  Scalar slot =
      group * frame.getNumber(frame.plan.getTasksInBlock()) + taskInBlock;
  return getAddress(frame.builder, arrays[share], shares[share].value.getType(),
                    slot.get());
}

SmallVector<Value> LaneExchange::getTotals() {
  ImplicitLocOpBuilder &builder = frame.builder;
  SmallVector<Value> totals;
  for (auto [number, share] : llvm::enumerate(shares)) {
    SmallVector<Value> values{share.value};
    if (groups > 1) {
      values.clear();
      for (int64_t group = 0; group < groups; ++group)
        values.push_back(loadElement(builder,
                                     getSlot(number, frame.getNumber(group)),
                                     share.value.getType()));
    }
    totals.push_back(combineInPairs(share.kind, values, builder));
  }
  return totals;
}

Value graph::combineInPairs(arith::AtomicRMWKind kind, ArrayRef<Value> values,
                            ImplicitLocOpBuilder &builder) {
  if (values.size() == 1)
    return values.front();
  size_t half = values.size() / 2;
  Value first = combineInPairs(kind, values.take_front(half), builder);
  Value second = combineInPairs(kind, values.drop_front(half), builder);
  return arith::getReductionOp(kind, builder, builder.getLoc(), first, second);
}
