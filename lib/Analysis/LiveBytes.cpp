// The memory that a block's values hold while its ops run, in any order.

#include "graph/Analysis/LiveBytes.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/Storage.h"
#include "graph/Dialect/CollectiveOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;

/// Keeps sums over a million values within 64 bits.
constexpr int64_t mostHeldBytes = int64_t(1) << 40;

SmallVector<Value> graph::listReadValues(Operation *op) {
  SetVector<Value, SmallVector<Value>, DenseSet<Value>, 8> values(
      op->operand_begin(), op->operand_end());
  if (op->getNumRegions())
    visitUsedValuesDefinedAbove(
        op->getRegions(), [&](OpOperand *use) { values.insert(use->get()); });
  if (isa<WaitOp>(op))
    if (auto start = op->getOperand(0).getDefiningOp<CollectiveOpInterface>())
      values.insert_range(start->getOperands());
  return values.takeVector();
}

static bool isComputed(Value value) {
  Operation *op = value.getDefiningOp();
  while (isView(op))
    op = op->getOperand(0).getDefiningOp();
  return op && !op->hasTrait<OpTrait::ConstantLike>();
}

int64_t HeldBytes::get(Value value) {
  return isa<TupleType, ClosureType>(value.getType()) ? get(value.getType())
                                                      : sizes.countBytes(value);
}

int64_t HeldBytes::get(Type type) {
  if (!isa<TupleType, ClosureType>(type))
    return countBytes(type);
  if (auto found = known.find(type); found != known.end())
    return found->second;
  int64_t bytes = 0;
  if (auto tuple = dyn_cast<TupleType>(type))
    for (Type element : tuple.getTypes())
      bytes += get(element);
  for (Operation *maker : callees.getMakers(type)) {
    int64_t captured = 0;
    for (Value capture : listReadValues(maker))
      if (isComputed(capture))
        captured += sizes.countBytes(capture);
    bytes = std::max(bytes, captured);
  }
  return known[type] = std::min(bytes, mostHeldBytes);
}

/// The operands whose memory is the op's result; nothing if it has its own.
static std::optional<OperandRange> getSharedOperands(Operation *op) {
  if (op->hasTrait<Bundling>())
    return op->getOperands();
  if (auto accumulating = dyn_cast<AccumulatingOpInterface>(op);
      accumulating && accumulating.getAcc() &&
      accumulating.getAcc().getDefiningOp())
    return OperandRange(accumulating.getAccMutable());
  // An element of a call's tuple counts by itself, or one loss would keep its
  // micro-batch's residuals alive.
  if (auto item = dyn_cast<TupleGetItemOp>(op);
      item && item.getTuple().getDefiningOp<CallOpInterface>())
    return std::nullopt;
  if (isView(op) || op->hasTrait<Forwarding>() || isa<WaitOp>(op))
    return op->getOperands().take_front();
  return std::nullopt;
}

static bool isOnlyTakenApart(Value value) {
  return isa<TupleType>(value.getType()) &&
         value.getDefiningOp<CallOpInterface>() &&
         llvm::all_of(value.getUsers(), llvm::IsaPred<TupleGetItemOp>);
}

LiveBytes::LiveBytes(Block &block, HeldBytes &held) {
  DenseMap<Value, unsigned> numbers;
  auto refer = [&](auto values, SmallVectorImpl<unsigned> &references) {
    for (Value value : values)
      if (auto found = numbers.find(value); found != numbers.end()) {
        references.push_back(found->second);
        ++slots[found->second].references;
      }
  };
  for (Operation &op : block) {
    Step &step = steps.emplace_back();
    refer(listReadValues(&op), step.read);
    step.firstResult = step.endResult = slots.size();
    if (op.hasTrait<OpTrait::ConstantLike>())
      continue;
    std::optional<OperandRange> shared = getSharedOperands(&op);
    for (Value result : op.getResults()) {
      // The op that makes a value refers to it while it runs.
      Slot slot{.references = 1};
      if (shared)
        refer(*shared, slot.held);
      else if (!isOnlyTakenApart(result))
        slot.bytes = held.get(result);
      numbers[result] = step.endResult++;
      slots.push_back(std::move(slot));
    }
  }
}

int64_t LiveBytes::getAllocated(unsigned op) const {
  int64_t bytes = 0;
  for (unsigned result : llvm::seq(steps[op].firstResult, steps[op].endResult))
    bytes += slots[result].bytes;
  return bytes;
}

int64_t LiveBytes::getFreed(unsigned op) const {
  // Views nest only a few deep, but an accumulation may be long.
  constexpr unsigned mostLevels = 16;
  int64_t bytes = 0;
  for (unsigned value : steps[op].read) {
    const Slot *slot = &slots[value];
    for (unsigned level = 0; level < mostLevels && slot->references == 1;
         ++level) {
      bytes += slot->bytes;
      if (slot->held.size() != 1)
        break;
      slot = &slots[slot->held.front()];
    }
  }
  return bytes;
}

void LiveBytes::run(unsigned op, function_ref<void(unsigned, int64_t)> onFree) {
  live += getAllocated(op);
  SmallVector<unsigned, 4> released = steps[op].read;
  llvm::append_range(released,
                     llvm::seq(steps[op].firstResult, steps[op].endResult));
  while (!released.empty()) {
    unsigned value = released.pop_back_val();
    Slot &slot = slots[value];
    if (--slot.references)
      continue;
    live -= slot.bytes;
    released.append(slot.held);
    if (onFree && slot.bytes)
      onFree(value, slot.bytes);
  }
}
